// SPDX-License-Identifier: BSD-3-Clause
/* stat: counts, for a command or for a while, and prints by socket. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "aliases/lookup.h"
#include "base/clock.h"
#include "cli/cli.h"
#include "job/child.h"
#include "job/meter.h"
#include "util/node.h"
#include "output/csv.h"
#include "output/json.h"
#include "output/spool.h"
#include "output/view_stat.h"
#include "util/terminal.h"

#define MAX_EVENTS 256
#define LIVE_NS (500 * NS_PER_MS)
#define QUIET_NS NS_PER_S /* between reads that nobody sees; an unseen stop costs one such span */
#define BACKED_UP_NS (60 * NS_PER_S)
#define PATIENCE_NS (2 * NS_PER_S) /* with a slow reader, before a signal may end us again */

enum format {
	FORMAT_TEXT = 1,
	FORMAT_CSV,
	FORMAT_JSON,
};

struct settings {
	const char *events[MAX_EVENTS];
	size_t nr_events;
	bool usual;	   /* the user named none */
	uint64_t interval; /* or 0 */
	enum format format;
	const char *file;
	char **command; /* or NULL */
};

static void add_events(struct settings *s, char *list)
{
	for (const char *name; (name = next_event_name(&list));) {
		if (!*name)
			cli_misuse("an event's name is empty; look for a stray comma");
		if (s->nr_events == MAX_EVENTS)
			cli_misuse("stat takes at most %d events", MAX_EVENTS);
		s->events[s->nr_events++] = name;
	}
}

static void read_options(struct settings *s, int argc, char **argv)
{
	static const struct option options[] = {
		{ "event", required_argument, NULL, 'e' },
		{ "interval", required_argument, NULL, 'I' },
		{ "output", required_argument, NULL, 'o' },
		{ "csv", no_argument, NULL, FORMAT_CSV },
		{ "json", no_argument, NULL, FORMAT_JSON },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	int option;

	while ((option = cli_option(argc, argv, "+e:I:o:h", options)) != -1) {
		if (option == 'e')
			add_events(s, optarg);
		else if (option == 'I')
			s->interval = cli_interval(optarg);
		else if (option == 'o')
			s->file = strcmp(optarg, "-") == 0 ? NULL : optarg;
		else if (s->format == FORMAT_TEXT || s->format == (enum format)option)
			s->format = (enum format)option;
		else
			cli_misuse("give --csv or --json, not both");
	}
	s->command = optind < argc ? argv + optind : NULL;
	s->usual = !s->nr_events;
}

/* An event that the user named must be countable. Of the usual ones, any one will do. */
static int check_events(const struct settings *s, const struct meter *meter)
{
	const char *told = "";
	int status = EXIT_FINE;

	for (size_t i = 0; s->usual && i < s->nr_events; i++)
		if (!meter_fault(meter, i))
			return EXIT_FINE;
	for (size_t i = 0; i < s->nr_events; i++) {
		const struct zen_error *fault = meter_fault(meter, i);

		if (!fault)
			continue;
		if (!s->usual)
			pr_err("%.160s: %s", s->events[i], fault->text);
		else if (strcmp(told, fault->text) != 0)
			pr_err("%s", fault->text);
		told = fault->text;
		if (fault->status == ZEN_EUNKNOWN || fault->status == ZEN_EQUALIFIER)
			status = EXIT_USAGE;
		status = MAX(status, EXIT_NO);
	}
	return status;
}

static void tell_translations(const struct settings *s, const struct zen_machine *machine)
{
	char text[TRANSLATION_MAX];

	for (size_t i = 0; i < s->nr_events; i++)
		if (lookup_translation(text, sizeof(text), machine, s->events[i]))
			pr_err("%.160s: %s", s->events[i], text);
}

/* Where the counts go, and in what form. */
struct output {
	enum format format;
	struct spool *spool;
	struct stat_view view;
	bool begun;
};

static struct output open_output(const struct settings *s, int fd)
{
	struct spool *spool = spool_open(fd);

	return (struct output){
		.format = s->format,
		.spool = spool,
		.view = { .stream = spool_stream(spool), .fd = fd, .usual = s->usual }
	};
}

static void print(struct output *out, const struct meter *meter, const struct profile *profile)
{
	const char *span = profile == meter->total ? "total" : "interval";

	if (out->format == FORMAT_CSV)
		csv_write_span(out->view.stream, profile, span, !out->begun);
	else if (out->format == FORMAT_JSON)
		json_write_span(out->view.stream, profile, span);
	else if (profile == meter->total)
		stat_print_totals(&out->view, profile);
	else
		stat_print_interval(&out->view, profile);
	out->begun = true;
}

/* Prints the totals and closes @out. Returns the errno of a write that failed, or 0. */
static int end_output(struct output *out, const struct meter *meter, const struct child *child)
{
	print(out, meter, meter->total);
	if (!spool_drain(out->spool, PATIENCE_NS))
		child_release_signals(child);
	return spool_close(out->spool);
}

/* Reads @meter until the run ends, printing what is due on the way. */
static void follow(const struct settings *s, struct meter *meter, struct output *out,
		   struct child *child)
{
	bool open_ended = !s->command && !s->interval;
	bool live = open_ended && s->format == FORMAT_TEXT &&
		    terminal_behind(NULL, out->view.fd).columns;
	uint64_t period = live ? LIVE_NS : QUIET_NS;
	bool more = true;

	if (s->interval)
		period = s->interval;
	while (more) {
		/* Deadlines are multiples of the period, so that they do not drift. */
		uint64_t passed = (zen_now() - meter->began) / period;
		bool backed_up = spool_is_full(out->spool);

		/* While the reader is far behind, intervals lengthen. None is dropped. */
		more = child_wait_until(child, backed_up ? zen_now() + BACKED_UP_NS
							 : meter->began + (passed + 1) * period) &&
		       (live || !open_ended);
		meter_read(meter);
		stat_erase_live(&out->view);
		if (s->interval && meter->interval->total->ns > 0)
			print(out, meter, meter->interval);
		if (live && more)
			stat_draw_live(&out->view, meter->interval);
		fflush(spool_stream(out->spool));
		more = more && (s->command || !spool_error(out->spool));
	}
}

static bool counted_any(const struct meter *meter)
{
	for (size_t i = 0; i < meter->nr_events; i++) {
		if (!isnan(meter_count(meter->total, i)->value))
			return true;
		for_each_row(socket, &meter->total->sockets)
			if (!isnan(row_count(socket, NR_QUANTITIES + (int)i)->value))
				return true;
	}
	return false;
}

/* A command's run may not be had again, so its totals outlive the output. */
static void rescue_totals(const struct settings *s, const struct meter *meter,
			  const struct child *child, int error)
{
	struct output out;

	pr_err("cannot write %s: %s%s", s->file ? s->file : "standard output", strerror(error),
	       s->command ? "; the totals follow here" : "");
	if (!s->command)
		return;
	out = open_output(s, STDERR_FILENO);
	end_output(&out, meter, child);
}

static void on_stop(bool stopped, uint64_t since, void *meter)
{
	meter_set_stopped(meter, stopped, since);
}

static bool empty_file(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && (!S_ISREG(status.st_mode) || ftruncate(fd, 0) == 0);
}

static bool start(const struct settings *s, struct meter *meter, struct child *child)
{
	struct rlimit limit = node_raise_descriptor_limit();
	struct zen_error err;

	if (meter_start(meter, &err)) {
		pr_err("%s", err.text);
		return false;
	}
	child_prepare(child, s->command, &limit);
	child->on_stop = on_stop;
	child->arg = meter;
	return child_start(child);
}

/* Closes @fd if it is a file's. Returns whether all went well, whatever the command's status. */
static bool measure(const struct settings *s, struct meter *meter, struct child *child, int fd)
{
	struct output out;
	int error;

	if (s->file && !empty_file(fd))
		pr_err("cannot empty %s: %s", s->file, strerror(errno));
	out = open_output(s, fd);
	follow(s, meter, &out, child);
	error = end_output(&out, meter, child);
	if (s->file && close(fd) && !error)
		error = errno;
	if (error)
		rescue_totals(s, meter, child, error);
	if (meter->cut)
		pr_err("stat was stopped with the command, so the counts and their time lack what "
		       "came between its last read and the stop");
	if (s->format != FORMAT_TEXT)
		stat_warn(meter->total);

	/* A reader that has had enough, as head has, is no failure. */
	return (!error || error == EPIPE) && (s->command || counted_any(meter));
}

/* The file is opened first, to fail early; but it is left as it was unless the command runs. */
static bool measure_into_file(const struct settings *s, struct meter *meter, struct child *child)
{
	bool is_new = s->file && faccessat(AT_FDCWD, s->file, F_OK, AT_SYMLINK_NOFOLLOW) != 0;
	int fd = s->file ? open(s->file, O_WRONLY | O_CREAT | O_CLOEXEC, 0666) : STDOUT_FILENO;

	if (fd < 0) {
		pr_err("cannot write %s: %s", s->file, strerror(errno));
		return false;
	}
	if (start(s, meter, child))
		return measure(s, meter, child, fd);
	if (is_new)
		unlink(s->file);
	return false;
}

static int run(int argc, char **argv)
{
	struct settings s = { .format = FORMAT_TEXT };
	struct child child = { 0 };
	struct zen_machine *machine;
	struct meter *meter;
	int status;

	read_options(&s, argc, argv);
	machine = node_open(NULL);
	if (!machine)
		return EXIT_NO;
	if (s.usual)
		s.nr_events = usual_events(s.events, machine);
	tell_translations(&s, machine);
	meter = meter_new(machine, s.events, s.nr_events);
	status = check_events(&s, meter);
	if (!status && !measure_into_file(&s, meter, &child))
		status = EXIT_NO;
	meter_delete(meter);
	zen_machine_close(machine);
	return child.status ? child_finish(&child) : status;
}

const struct command stat_command = {
	.name = "stat",
	.arguments = "[-I MS] [--csv|--json] [-o FILE] [-e EVENT,...] [-- COMMAND]",
	.summary = "What is the memory bandwidth and L3 traffic, by socket?",
	.help = "Counts the whole node's traffic while COMMAND runs, and exits with its status. With\n"
		"no COMMAND it shows a live view on a terminal, or a series with -I, until Ctrl-C;\n"
		"otherwise it counts for one second. It always ends with the totals.\n\n"
		"  -e, --event LIST     these events, in place of DRAM and L3 traffic; perf's\n"
		"                       syntax is taken too, as in amd_l3/event=0x4,umask=0xff/\n"
		"  -I, --interval MS    also print every MS milliseconds\n"
		"      --csv, --json    integer counts for programs; JSON is an object to a line\n"
		"  -o, --output FILE    write to FILE, apart from COMMAND's own output\n",
	.run = run,
};

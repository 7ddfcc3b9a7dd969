// SPDX-License-Identifier: BSD-3-Clause
/* verify: checks the DRAM events against a known amount of traffic. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "aliases/lookup.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/findings.h"
#include "cli/own.h"
#include "cli/verdicts.h"
#include "events/via.h"
#include "util/node.h"

#define MIB (UINT64_C(1) << 20)
#define DEFAULT_SIZE (1024 * MIB)
#define DEFAULT_L3S 32 /* even an L3 that kept all it could would then serve only 3% */
#define FEWEST_L3S 10
#define MARGIN VERDICTS_MARGIN

static const struct {
	enum zen_quantity quantity;
	double reads, writes; /* the part of each that it should count */
} sums[] = {
	{ .quantity = ZEN_DRAM_BYTES, .reads = 1, .writes = 1 },
	{ .quantity = ZEN_DRAM_READ_BYTES, .reads = 1 },
	{ .quantity = ZEN_DRAM_WRITE_BYTES, .writes = 1 },
};

static const enum zen_kind sources[ZEN_MAX_SOURCES] = { ZEN_UMC, ZEN_DF };

struct verifier {
	struct terminal out;
	const struct zen_machine *machine;
	uint64_t size;
	struct zen_bitmap cpus; /* one in each NUMA node of each socket, where we may run */
	struct dram_check check[ZEN_MAX_SOURCES * ZEN_COUNT(sums)];
	size_t checks;
	struct dram_check *channel;
	size_t channels;
	struct findings untried;
	bool confined; /* to some of the NUMA nodes */
	enum verdict worst;
	unsigned tried;			  /* a bit for each source */
	enum verdict worst_of[ZEN_KINDS]; /* by source */
};

static uint64_t largest_size(void)
{
	return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize() / 2 / MIB * MIB;
}

/* Takes "1073741824", "0x40000000", "1G", "1 GiB" and "1gb"; the multiples are all binary. */
static uint64_t read_size(const char *typed)
{
	static const char multiples[][2] = { "k", "m", "g", "t" };
	char copy[64], *text, *suffix;
	unsigned shift = 0;
	uint64_t size;

	snprintf(copy, sizeof(copy), "%s", typed);
	text = zen_trim(copy);
	suffix = text + strcspn(text, "kKmMgGtT");
	for (unsigned i = 0; i < ZEN_COUNT(multiples); i++)
		if (zen_same_start(suffix, multiples[i], 1) &&
		    (!suffix[1] || zen_same_word(suffix + 1, "b") ||
		     zen_same_word(suffix + 1, "ib")))
			shift = 10 * (i + 1);
	if (shift)
		*suffix = '\0';
	if (!zen_parse_number(zen_trim(text), &size))
		cli_misuse(
			"--size takes a whole number of bytes, such as 512M or 2G, not \"%.32s\"",
			typed);
	if (size > largest_size() >> shift || size << shift < MIB)
		cli_misuse("--size runs from 1M to half of the memory, which is %lluM",
			   (unsigned long long)(largest_size() / MIB));
	return (size << shift) / 4096 * 4096;
}

/* Of the first CPU that we may use; 0 if the kernel does not say. */
static uint64_t l3_size(const struct verifier *v)
{
	struct zen_error ignored;
	char text[32];

	if (zen_sysfs_text(&v->machine->fs, text, sizeof(text), &ignored,
			   ZEN_CPU_DIR "/cpu%d/cache/index3/size", zen_bitmap_next(&v->cpus, -1)))
		return 0;
	return strtoull(text, NULL, 10) * 1024;
}

static void choose_size(struct verifier *v)
{
	uint64_t l3 = l3_size(v);

	if (!v->size)
		v->size = MIN(MAX(DEFAULT_SIZE, DEFAULT_L3S * l3), largest_size());
	if (v->size < FEWEST_L3S * l3)
		pr_err("the sweep is under %d times the L3 cache, so reads may come out low",
		       FEWEST_L3S);
}

static bool has_source(const struct zen_event *event, enum zen_kind kind)
{
	for (unsigned i = 0; i < event->nr_sources; i++)
		if (event->sources[i].kind == kind)
			return true;
	return false;
}

/* Each sum from each source that both the processor and the kernel have. */
static void list_sums(struct verifier *v)
{
	for (const enum zen_kind *kind = sources; kind < sources + ZEN_COUNT(sources); kind++) {
		for (size_t i = 0; i < ZEN_COUNT(sums); i++) {
			struct dram_check check = { .source = *kind };

			check.expected[TRAFFIC_READ] = sums[i].reads;
			check.expected[TRAFFIC_WRITE] = sums[i].writes;
			if (!v->machine->pmu[*kind].fault.status &&
			    zen_catalog_find(&v->machine->processor.known, ZEN_AMD_DF,
					     zen_quantity_name(sums[i].quantity), &check.event) &&
			    has_source(&check.event, *kind))
				v->check[v->checks++] = check;
		}
	}
}

/* Which channels a desktop part has is not published, so each of perf's events for one is tried. */
static void list_channels(struct verifier *v)
{
	struct zen_request request;

	for (size_t i = 0; !v->machine->processor.known.server && i < ZEN_COUNT(sums); i++) {
		for (unsigned n = 0; zen_request_channel(&request, v->machine, sums[i].quantity, n);
		     n++) {
			v->channel = or_die(
				realloc(v->channel, (v->channels + 1) * sizeof(*v->channel)));
			v->channel[v->channels++] =
				(struct dram_check){ .event = request.event, .source = ZEN_DF };
		}
	}
}

static void note_untried(struct verifier *v, int socket, const char *why)
{
	char subject[32];

	snprintf(subject, sizeof(subject), "socket %d", socket);
	findings_add(&v->untried, subject, why);
	v->worst = MAX(v->worst, VERDICT_UNTRIED);
}

/*
 * Each NUMA node has channels of its own, and is judged alone: a source that counts some nodes
 * twice and the rest not at all would add up to the truth.
 */
static void choose_cpus(struct verifier *v, int socket, const struct zen_bitmap *allowed)
{
	const struct zen_topology *topology = &v->machine->topology;
	struct zen_bitmap nodes = { 0 }, reached = { 0 };

	for (int cpu = 0; cpu < topology->cpus; cpu++) {
		int node = MAX(topology->place[cpu].node, 0);

		if (topology->place[cpu].socket != socket)
			continue;
		zen_bitmap_set(&nodes, node);
		if (zen_bitmap_test(allowed, cpu) && !zen_bitmap_test(&reached, node)) {
			zen_bitmap_set(&reached, node);
			zen_bitmap_set(&v->cpus, cpu);
		}
	}
	if (memcmp(&nodes, &reached, sizeof(nodes)) == 0)
		return;
	v->confined = true;
	note_untried(v, socket,
		     "this process may not run on all of its NUMA nodes; ask for the whole node, "
		     "with no CPU binding");
}

static void check_sums(struct verifier *v, int cpu)
{
	const struct zen_place *place = &v->machine->topology.place[cpu];

	dram_checks_run(v->check, v->checks, 1, v->machine, cpu, v->size);
	verdicts_print_node(&v->out, v->check, v->checks, place, cpu);
	for (const struct dram_check *check = v->check; check < v->check + v->checks; check++) {
		enum verdict verdict = dram_check_verdict(check);

		if (verdict == VERDICT_UNTRIED)
			note_untried(v, place->socket, check->fault.text);
		v->worst = MAX(v->worst, verdict);
		v->worst_of[check->source] = MAX(v->worst_of[check->source], verdict);
		v->tried |= 1u << check->source;
	}
}

static void survey_channels(struct verifier *v, int cpu)
{
	if (v->checks || cpu != zen_bitmap_next(&v->cpus, -1))
		putchar('\n');
	dram_checks_run(v->channel, v->channels, v->machine->pmu[ZEN_DF].counters, v->machine, cpu,
			v->size);
	verdicts_print_channels(&v->out, v->channel, v->channels, &v->machine->topology.place[cpu],
				cpu, v->size);
}

static bool is_right(const struct verifier *v, enum zen_kind source)
{
	return v->tried & 1u << source && v->worst_of[source] == VERDICT_PASS;
}

static void advise(const struct verifier *v, enum zen_kind right)
{
	struct zen_request request;
	struct zen_error ignored;
	bool in_use = !lookup(&request, v->machine, zen_quantity_name(ZEN_DRAM_BYTES), &ignored) &&
		      request.formula.kind == right;

	terminal_item(
		&v->out, BOLD, "Source", MARGIN, "Only %s is right%s. %s", zen_kind_name(right),
		v->confined ? " in the NUMA nodes that were tried" : "",
		!in_use ? "DRAM events with no :via use the other, unless every job has:"
		: request.choice == ZEN_BY_VARIABLE
			? "DRAM events with no :via use it, in every job that has your setting:"
			: "DRAM events with no :via use it already, and this keeps them to it:");
	terminal_item(&v->out, PLAIN, "", MARGIN, "export " ZEN_VIA_VARIABLE "=%s",
		      zen_via_name(right));
}

static void conclude(struct verifier *v)
{
	const double percent = 100 * DRAM_CHECK_TOLERANCE;

	putchar('\n');
	if (dram_check_spans_sockets(&v->machine->topology))
		terminal_item(&v->out, BOLD, "Note", MARGIN,
			      "The sockets share their memory, so each row counts on all of them.");
	findings_flush(&v->untried, &v->out, YELLOW, "Untried", MARGIN);
	if (v->worst == VERDICT_PASS)
		terminal_item(&v->out, GREEN, "Pass", MARGIN,
			      "Every count is within %.0f%% of the bytes moved.", percent);
	else if (v->worst == VERDICT_FAIL)
		terminal_item(&v->out, RED, "Fail", MARGIN,
			      "The counts marked WRONG are off by over %.0f%% of the bytes moved. "
			      "If that repeats on an idle node, do not use them, and report this "
			      "output with the file from: " PROGRAM " capture FILE",
			      percent);
	else
		terminal_item(
			&v->out, YELLOW, "Undecided", MARGIN, "%s",
			v->worst == VERDICT_UNTRIED
				? "No count was found wrong, but not all were tried."
				: "Other traffic was too uneven to subtract; use an idle node.");

	for (size_t i = 0; v->worst == VERDICT_FAIL && i < ZEN_COUNT(sources); i++)
		if (is_right(v, sources[i]))
			advise(v, sources[i]);
}

static int verify(struct verifier *v)
{
	const char *total = zen_quantity_name(ZEN_DRAM_BYTES);
	struct zen_bitmap allowed = { 0 };
	struct zen_request request;
	struct zen_error err;

	list_sums(v);
	list_channels(v);
	if (!v->checks && lookup(&request, v->machine, total, &err))
		pr_err("%s: %s", total, err.text);
	if (!v->checks && !v->channels)
		return EXIT_NO;
	sched_getaffinity(0, sizeof(allowed), (cpu_set_t *)&allowed);
	for (int socket = 0; socket < v->machine->topology.sockets; socket++)
		choose_cpus(v, socket, &allowed);
	for (int i = 0; i < v->machine->topology.offline_sockets; i++)
		note_untried(v, v->machine->topology.sockets + i, "all its CPUs are offline");
	choose_size(v);
	node_raise_descriptor_limit();

	if (v->checks) {
		verdicts_print_heading(&v->out, v->size);
		zen_bitmap_for_each(cpu, &v->cpus)
			check_sums(v, cpu);
	}
	if (v->channels)
		zen_bitmap_for_each(cpu, &v->cpus)
			survey_channels(v, cpu);
	if (v->checks)
		conclude(v);
	else
		findings_flush(&v->untried, &v->out, YELLOW, "Untried", MARGIN);
	return v->checks && v->worst == VERDICT_PASS ? EXIT_FINE : EXIT_NO;
}

static int verify_own(struct verifier *v)
{
	sched_getaffinity(0, sizeof(v->cpus), (cpu_set_t *)&v->cpus);
	choose_size(v);
	return own_verify(v->machine, v->size);
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "own", no_argument, NULL, 'O' },
		{ "size", required_argument, NULL, 's' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct verifier v = { .out = terminal_of(stdout) };
	struct zen_machine *machine;
	bool own = false;
	int option, status;

	while ((option = cli_option(argc, argv, "s:h", options)) != -1) {
		if (option == 'O')
			own = true;
		else
			v.size = read_size(optarg);
	}
	cli_argument(argc, argv, 0);
	v.machine = machine = node_open(NULL);
	if (!machine)
		return EXIT_NO;
	status = own ? verify_own(&v) : verify(&v);
	free(v.channel);
	zen_machine_close(machine);
	return status;
}

const struct command verify_command = {
	.name = "verify",
	.arguments = "[--own] [--size BYTES]",
	.summary = "Check DRAM_BYTES against a known amount of traffic.",
	.help = "Reads and writes a known number of bytes in each NUMA node, subtracts the idle\n"
		"traffic, and compares each DRAM event from each source with that. Run it on an idle\n"
		"node, with no CPU binding. Exits with 0 only if all were tried and are within 10%.\n"
		"On a desktop part it also shows which of the fabric's channels carry the traffic.\n\n"
		"      --own            check a thread's own events instead; needs no permission\n"
		"  -s, --size BYTES     the memory to sweep, such as 4G (default: 1G, or 32 L3s)\n",
	.run = run,
};

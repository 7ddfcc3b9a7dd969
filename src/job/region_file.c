// SPDX-License-Identifier: BSD-3-Clause
#include "job/region_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/util.h"
#include "job/journal.h"

/* A part of a figure that is larger than this earns it a flag. */
#define NOTABLE 0.02

/* A thread's group that ran for this much of its CPU time is not scaled. */
#define WHOLE_SHARE 0.999

#define MOST_NAMES_WARNED_OF 10

/* These come and go with the intervals, and a region's bounds have their effect. */
#define PASSING_CAUSES (unsigned)(ZEN_GUESSED | ZEN_UNEVEN | ZEN_NO_TURN)

static long long whole(double number)
{
	return number < 0x1p63 ? llround(number) : LLONG_MAX;
}

static void add_mark(json_t *object, const char *mark, bool holds)
{
	if (holds)
		json_object_set_new(object, mark, json_true());
}

/* A counter that never counts, as one that a hypervisor blocks, is no sign that the job was idle.
 */
static bool is_untold(const struct attribution *attribution, size_t event)
{
	return !attribution->own_reads_seen && attribution->left_to_others[event] > 0;
}

/* A path that no interval has yet had has all zeros. */
static json_t *node_value(const struct region_record *record, uint32_t path, size_t event)
{
	const struct attributed *attributed = record->attribution->paths[path];
	const struct traffic traffic =
		attributed ? attributed->events[event] : (struct traffic){ 0 };
	const struct traffic_sums *total = &traffic.total;
	unsigned lasting = record->values[event].causes;
	struct zen_value value = {
		.count = whole(total->value),
		.low = whole(fmin(total->low, total->value)),
		.high = whole(fmax(traffic.high, total->value)),
		.enabled = whole(traffic.enabled_ns),
		.running = whole(fmax(traffic.running_ns, record->values[event].running > 0)),
		.causes = ((path ? traffic.causes & lasting : lasting) & ~PASSING_CAUSES) |
			  (lasting & ZEN_NO_TURN),
	};
	json_t *json = journal_extend(journal_value(&value),
				      json_pack("{sI sI}", "self", whole(traffic.self.value),
						"exact", whole(fmin(total->exact, total->value))));

	add_mark(json, "upper_bound", total->bound > NOTABLE * total->value);
	if (is_untold(record->attribution, event) && value.high > value.count)
		return journal_extend(json, json_pack("{sn sn sn sb}", "value", "self", "exact",
						      "no_own_reads", true));
	return json;
}

/* The group gives way to the program's own event sets, and is then scaled as perf does. */
static json_t *thread_value(const struct region_record *record, uint32_t path,
			    const double *weights)
{
	const struct thread_plan *plan = record->plan;
	const double *counts = record->sums->paths[path]->total.counts;
	double cpu_ns = counts[COUNT_CPU_NS], running_ns = fmin(counts[COUNT_RUNNING_NS], cpu_ns);
	double scale = running_ns < WHOLE_SHARE * cpu_ns ? cpu_ns / running_ns : 1;
	double count = threads_figure(plan, weights, counts);
	bool known = running_ns >= ZEN_LOW_SHARE_PERCENT / 100.0 * cpu_ns;
	json_t *json;

	if (!known)
		return or_die(json_pack("{sn sb}", "value", "multiplexed", true));
	json = or_die(json_pack(
		"{sI sI}", "value", whole(count * scale), "self",
		whole(threads_figure(plan, weights, record->sums->paths[path]->self.counts) *
		      scale)));
	add_mark(json, "multiplexed", scale > 1);
	add_mark(json, "interpolated",
		 fabs(threads_figure(plan, weights, record->sums->paths[path]->total.estimated)) >
			 NOTABLE * fabs(count));
	add_mark(json, "some_threads", record->missed_threads);
	return json;
}

/* These are counted only inside marks. */
static json_t *papi_value(const struct region_record *record, uint32_t path, unsigned index)
{
	const struct table *table = record->sums->table;

	if (path == PATH_ROOT || name_flags(table, path_name(table, path)) & NAME_FUNCTION)
		return json_null();
	if (table->errors & TABLE_PAPI)
		return or_die(json_pack("{sn}", "value"));
	return or_die(json_pack("{sI sI}", "value",
				whole(record->sums->paths[path]->total.counts[index]), "self",
				whole(record->sums->paths[path]->self.counts[index])));
}

static json_t *values_of(const struct region_record *record, uint32_t path)
{
	const struct table *table = record->sums->table;
	json_t *values = or_die(json_array());

	for (size_t e = 0; e < record->attribution->nr_events; e++)
		json_array_append_new(values, node_value(record, path, e));
	for (unsigned i = 0; i < record->plan->nr_figures; i++)
		json_array_append_new(values, thread_value(record, path, record->plan->weights[i]));
	for (unsigned t = nr_perf_counts(table); t < nr_thread_counts(table); t++)
		json_array_append_new(values, papi_value(record, path, t));
	if (path == PATH_ROOT)
		json_array_extend(values, record->total_values);
	return values;
}

/* These are most of a large job's file, so they are printed as they are found. */
static void print_ranks(FILE *stream, const struct region_sums *sums, uint32_t path, double most_ns)
{
	const struct region_sum *sum = sums->paths[path];
	double *calls = or_die(calloc(sums->nr_lanes + 1, sizeof(*calls)));
	const char *separator = "";

	for (uint32_t lane = 0; lane < sum->nr_lanes; lane++)
		if (sum->lanes[lane].calls)
			calls[sums->lanes[lane].first] =
				fmax(calls[sums->lanes[lane].first], sum->lanes[lane].calls);
	fputs(",\"ranks\":[", stream);
	for (uint32_t lane = 0; lane < sum->nr_lanes; lane++) {
		if (!sum->lanes[lane].rank_ns.stamp)
			continue;
		fprintf(stream, "%s%u,%lld,%lld", separator, sums->lanes[lane].rank,
			whole(calls[lane]), whole(fmin(sum->lanes[lane].rank_ns.sum, most_ns)));
		separator = ",";
	}
	fputs("]", stream);
	free(calls);
}

/* LIKWID resets a marker in one thread, and a region is of them all. */
static bool was_reset(const struct name *name)
{
	return name->resets && name->resets >= name->starts;
}

static bool reset_failed(const struct name *name)
{
	return name->state & NAME_RESET_REFUSED || (name->resets && !was_reset(name));
}

static void print_region(FILE *stream, const struct region_record *record, uint32_t path)
{
	const struct table *table = record->sums->table;
	uint32_t name = path_name(table, path);
	double ns = record->sums->paths[path]->total_ns;
	double self_ns = fmin(sums_self_ns(record->sums, path), ns);
	double flat_ns = fmax(self_ns + record->sums->paths[path]->flat_less_self_ns, 0);
	/* clang-format off */
	json_t *line = or_die(json_pack("{ss si so* so* sI sI so* so}",
		"type", path ? "region" : "total",
		"id", path,
		"parent", path ? json_integer(path_parent(table, path)) : NULL,
		"name", path ? journal_text(table_text(table, name)) : NULL,
		"ns", whole(ns),
		"self_ns", whole(self_ns),
		"flat_ns", whole(flat_ns) != whole(self_ns) ? json_integer(whole(flat_ns)) : NULL,
		"values", values_of(record, path)));
	/* clang-format on */

	add_mark(line, "function", name_flags(table, name) & NAME_FUNCTION);
	add_mark(line, "automatic", name_flags(table, name) & NAME_AUTOMATIC);
	add_mark(line, "reset", was_reset(&table->names[name]));
	add_mark(line, "folded", name == NAME_FOLDED);
	add_mark(line, "open", tracker_left_open(record->tracker, path));
	add_mark(line, "cut", !record->ended);
	add_mark(line, "mismatched", path < MAX_PATHS && table->paths[path].mismatched);
	fputc('{', stream);
	json_dumpf(line, stream, JSON_COMPACT | JSON_EMBED);
	if (path)
		print_ranks(stream, record->sums, path, ns);
	fputs("}\n", stream);
	json_decref(line);
}

static void warn_of_table(json_t *warnings, const struct table *table)
{
	if (table->errors & TABLE_NO_SLOT)
		journal_warn(warnings, ZEN_FLAG_SOME_THREADS,
			     "Some threads were not recorded: a node has room for %d at a time.",
			     MAX_SLOTS);
	if (table->errors & TABLE_NO_CELL)
		journal_warn(warnings, ZEN_FLAG_FOLDED,
			     "A node's table was full, so some threads' calls count as part of the "
			     "regions around them.");
	if (table->errors & TABLE_PAPI)
		journal_warn(
			warnings, ZEN_FLAG_NOT_COUNTED,
			"PAPI failed to count an event of -e in the program, or it went down.");
	if (table->errors & TABLE_LIKWID)
		journal_warn(warnings, ZEN_FLAG_NOT_COUNTED,
			     "The program ran under likwid-perfctr, which had its markers and its "
			     "threads' counters.");
}

static void warn_of_others(json_t *warnings, const struct region_record *record)
{
	const struct attributed *root = record->attribution->paths[PATH_ROOT];

	for (size_t e = 0; root && e < record->attribution->nr_events; e++) {
		const struct traffic_sums *total = &root->events[e].total;
		double others = record->attribution->left_to_others[e];

		if (!is_untold(record->attribution, e) &&
		    total->shared + others > NOTABLE * total->value) {
			journal_warn(warnings, ZEN_FLAG_OTHER_TRAFFIC,
				     "Other programs kept CPUs busy. The job's part of the traffic "
				     "in that time is estimated from its threads' own reads.");
			return;
		}
	}
}

static int count_ranks(const struct region_sums *sums)
{
	int ranks = 0;

	for (uint32_t lane = 0; lane < sums->nr_lanes; lane++)
		ranks += sums->lanes[lane].first == lane;
	return ranks;
}

static void warn_of_threads(json_t *warnings, const struct region_record *record)
{
	const double *counts = record->sums->paths[PATH_ROOT]->total.counts;

	if (record->missed_threads)
		journal_warn(
			warnings, ZEN_FLAG_SOME_THREADS,
			"A part of the job did not load the recorder, as a static program or one "
			"that clears LD_PRELOAD does not. It has no regions, and no counts of its own.");
	if (record->plan->nr_figures &&
	    counts[COUNT_RUNNING_NS] < WHOLE_SHARE * counts[COUNT_CPU_NS])
		journal_warn(
			warnings, ZEN_FLAG_ESTIMATED,
			"Threads had no counters for some of the time: the program's own event "
			"sets took them, or there were too few descriptors.");
}

static json_t *start_of(const struct region_record *record)
{
	json_t *let_go = or_die(json_array()), *warnings = or_die(json_array());
	const struct table *table = record->sums->table;

	for (uint32_t id = FIRST_NAME; id < table->nr_names && id < MAX_NAMES; id++) {
		const struct name *name = &table->names[id];
		bool room = json_array_size(warnings) < MOST_NAMES_WARNED_OF;

		if (name->state & NAME_LET_GO)
			json_array_append_new(let_go, journal_text(table_text(table, id)));
		if (room && name->state & NAME_WRONG_END)
			journal_warn(warnings, ZEN_FLAG_MISMATCHED,
				     "The program ended \"%.200s\", which was not open.",
				     table_text(table, id));
		if (room && reset_failed(name))
			journal_warn(warnings, ZEN_FLAG_MISMATCHED,
				     "\"%.200s\" includes calls from before a reset: only some of "
				     "its threads reset it, or they did so more than %d times.",
				     table_text(table, id), MAX_RESETS);
	}
	warn_of_table(warnings, table);
	warn_of_others(warnings, record);
	warn_of_threads(warnings, record);
	/* clang-format off */
	return or_die(json_pack("{ss ss sO si si so so}",
		"type", "start",
		"launch", record->launch,
		"events", record->events,
		"ranks", count_ranks(record->sums),
		"regions", record->sums->nr_paths - 1,
		"let_go", let_go,
		"warnings", warnings));
	/* clang-format on */
}

char *region_file_text(const struct region_record *record, size_t *length)
{
	char *text = NULL;
	FILE *stream = or_die(open_memstream(&text, length));
	json_t *start = start_of(record);

	json_dumpf(start, stream, JSON_COMPACT);
	fputc('\n', stream);
	for (uint32_t i = 0; i < record->sums->nr_paths; i++)
		print_region(stream, record, record->sums->order[i]);
	fclose(stream);

	json_decref(start);
	return or_die(text);
}

int region_file_write(int at, const char *path, const char *text, size_t length)
{
	char *draft = text_new("%s.new", path);
	int fd = openat(at, draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
	int error = fd < 0 ? errno : 0;

	while (!error && length) {
		ssize_t written = write(fd, text, length);

		if (written <= 0) {
			error = written ? errno : ENOSPC;
			break;
		}
		text += written;
		length -= (size_t)written;
	}
	if (fd >= 0 && close(fd) && !error)
		error = errno;
	if (!error && renameat(at, draft, at, path))
		error = errno;
	if (error)
		unlinkat(at, draft, 0);
	free(draft);
	return error;
}

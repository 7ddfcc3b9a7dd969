// SPDX-License-Identifier: BSD-3-Clause
#include "profile/regions.h"

#include <stdlib.h>
#include <string.h>

#include "counting/cause.h"
#include "util/util.h"

/* Any file has fewer; see recorder/table.h. */
#define MOST_IDS (1 << 20)
#define MOST_DEPTH 1024
#define MOST_COLUMNS 64

struct region_part {
	struct row *row; /* its parent is the profile's; NULL if the node lacks the region */
	struct rank_time *ranks;
	size_t nr_ranks;
};

/* One file. Several of its rows can be one region, when a function between them is let go. */
struct file {
	struct regions_reader *reader;
	const char *path;
	bool started, foreign;
	int events[MOST_COLUMNS];
	size_t nr_columns;
	struct row *total;
	unsigned nr_unread;

	struct place {
		bool known;
		struct row *region; /* that a row's children go into; NULL for the total */
	} * places;
	size_t nr_places;
};

static char *path_beside(const char *timeline)
{
	return text_new("%.*s.regions", (int)(strlen(timeline) - strlen(".jsonl")), timeline);
}

static void scan(struct regions_reader *reader, const char *path)
{
	struct zen_error ignored;
	size_t size;
	FILE *stream = input_open(path, &size, &ignored);
	json_t *start = NULL, *name;
	size_t i;

	/* An editor may have put a byte-order mark first. */
	if (stream && fscanf(stream, "%*3[^{]") != EOF)
		start = json_loadf(stream, JSON_DISABLE_EOF_CHECK, NULL);
	if (reader->launch->id && member_is(start, "launch", reader->launch->id))
		json_array_foreach(json_object_get(start, "let_go"), i, name)
			if (json_is_string(name))
				json_object_set_new(reader->let_go, json_string_value(name),
						    json_null());
	json_decref(start);
	if (stream)
		fclose(stream);
}

void regions_open(struct regions_reader *reader, struct profile *profile,
		  const struct paths *timelines, struct run_launch *launch)
{
	*reader = (struct regions_reader){ .profile = profile,
					   .launch = launch,
					   .expected = launch->in_every_file,
					   .let_go = or_die(json_object()) };
	for (size_t i = 0; i < timelines->count; i++) {
		char *path = path_beside(timelines->path[i]);

		scan(reader, path);
		free(path);
	}
}

void regions_close(struct regions_reader *reader)
{
	json_decref(reader->let_go);
	free(reader->parts);
}

/* Makes room for the element at @index, and zeroes what is new. */
static void *grow(void *array, size_t *count, size_t index, size_t size)
{
	size_t more = 2 * index + 16;

	if (index < *count)
		return array;
	array = or_die(reallocarray(array, more, size));
	memset((char *)array + *count * size, 0, (more - *count) * size);
	*count = more;
	return array;
}

static bool has(const json_t *object, const char *mark)
{
	return json_is_true(json_object_get(object, mark));
}

static bool take_start(struct file *file, const json_t *record)
{
	const json_t *events = json_object_get(record, "events"), *event;
	struct profile *profile = file->reader->profile;

	if (file->started || json_array_size(events) > MOST_COLUMNS)
		return false;
	file->foreign = !run_is_of_launch(profile, record, file->reader->launch, file->path);
	if (file->foreign)
		return true;
	file->started = true;
	file->reader->nr_ranks += member_count(record, "ranks");
	file->nr_unread = member_count(record, "regions");
	json_array_foreach(events, file->nr_columns, event)
		file->events[file->nr_columns] = event_parse(profile, event);
	warnings_parse(profile, json_object_get(record, "warnings"));
	return true;
}

static struct count parse_count(const json_t *value, bool per_thread)
{
	struct count count = count_parse(value, 1, !per_thread && json_object_get(value, "self"));

	count.self = (double)member_number(value, "self");
	count.exact = (double)member_number(value, "exact");
	count.reasons |= has(value, "upper_bound") ? REASON_UPPER_BOUND : 0;
	count.reasons |= has(value, "some_threads") ? REASON_SOME_THREADS : 0;
	count.reasons |= has(value, "interpolated") ? REASON_UNCOUNTED_CALLS : 0;
	count.reasons |= has(value, "multiplexed") ? REASON_ESTIMATED : 0;
	if (isnan(count.value) && (!per_thread || count.reasons) && !(count.causes & ZEN_WARNINGS))
		count.reasons = REASON_NO_TURN;
	if (has(value, "no_own_reads"))
		count.reasons = REASON_NO_OWN_READS;
	if (count.reasons & REASON_SOME_THREADS)
		count_forget(&count, 0);
	return count;
}

/* Returns NULL if @record is malformed. */
static struct row *parse_row(const struct file *file, const json_t *record)
{
	const json_t *values = json_object_get(record, "values");
	struct profile *profile = file->reader->profile;
	struct row *row;

	if (isnan(member_number(record, "ns")) || json_array_size(values) > file->nr_columns)
		return NULL;
	row = row_new(ROW_REGION, NULL, "");
	row->nr_nodes = 1;
	row->ns = (double)member_number(record, "ns");
	row->self_ns = (double)member_number(record, "self_ns");
	if (profile->view == VIEW_FLAT && json_object_get(record, "flat_ns"))
		row->self_ns = (double)member_number(record, "flat_ns");
	row->reasons |= has(record, "open") ? REASON_OPEN : 0;
	row->reasons |= has(record, "cut") ? REASON_CUT : 0;
	row->reasons |= has(record, "mismatched") ? REASON_MISMATCHED : 0;
	row->reasons |= has(record, "folded") ? REASON_FOLDED : 0;
	for (size_t i = 0; i < json_array_size(values); i++) {
		int event = file->events[i];

		if (event == NO_EVENT || !json_is_object(json_array_get(values, i)))
			continue;
		*row_edit(row, event) =
			parse_count(json_array_get(values, i), profile->events[event].per_thread);
		profile->events[event].total_only =
			!json_object_get(json_array_get(values, i), "self") &&
			!profile->events[event].per_thread;
	}
	row_complete(profile, row);
	return row;
}

static struct region_part *part_of(struct regions_reader *reader, struct row *region)
{
	struct region_part *part;

	reader->parts = grow(reader->parts, &reader->nr_parts, region->number, sizeof(*part));
	part = &reader->parts[region->number];
	if (!part->row)
		part->row = row_new(ROW_REGION, region, NULL);
	return part;
}

/* Or, unless @entered, takes their times out. */
static void add_ranks(struct region_part *part, const json_t *ranks, bool entered)
{
	size_t more = json_array_size(ranks) / 3;

	part->ranks =
		or_die(reallocarray(part->ranks, part->nr_ranks + more + 1, sizeof(*part->ranks)));
	for (size_t i = 0; i < 3 * more; i += 3)
		part->ranks[part->nr_ranks++] = (struct rank_time){
			(unsigned)json_integer_value(json_array_get(ranks, i)),
			entered ? fmax(json_number_value(json_array_get(ranks, i + 1)), 0) : 0,
			fmax(json_number_value(json_array_get(ranks, i + 2)), 0) *
				(entered ? 1 : -1),
		};
}

/* The row around it has its sums already, but for the self figures. */
static void fold(struct row *outer, const struct row *row)
{
	outer->self_ns += row->self_ns;
	for (int i = 0; i < row->nr_counts && i < outer->nr_counts; i++)
		outer->counts[i].self += row->counts[i].self;
}

/* Takes a @row that is inside @part out of what was certain to be @part's own. */
static void take_out(struct region_part *part, const struct row *row, const json_t *ranks)
{
	for (int i = 0; i < row->nr_counts && i < part->row->nr_counts; i++) {
		part->row->counts[i].low -= row->counts[i].high;
		part->row->counts[i].exact -= (double)row->counts[i].value;
	}
	add_ranks(part, ranks, false);
}

static bool take_region(struct file *file, const json_t *record)
{
	unsigned id = member_count(record, "id"), parent = member_count(record, "parent");
	struct regions_reader *reader = file->reader;
	const char *name = member_text(record, "name");
	struct row *row, *outer;
	struct region_part *part;

	if (!name || id >= MOST_IDS || parent >= id)
		return false;
	file->places = grow(file->places, &file->nr_places, id, sizeof(*file->places));
	outer = file->places[parent].region;
	if (file->places[id].known || (parent && !file->places[parent].known) ||
	    (outer && outer->depth >= MOST_DEPTH) || !(row = parse_row(file, record)))
		return false;
	file->nr_unread -= file->nr_unread > 0;

	if (has(record, "reset") ||
	    (has(record, "function") && json_object_get(reader->let_go, name))) {
		file->places[id] = (struct place){ true, outer };
		if (outer || file->total)
			fold(outer ? part_of(reader, outer)->row : file->total, row);
	} else {
		bool flat = reader->profile->view == VIEW_FLAT;
		struct row *region = profile_region(reader->profile, flat ? NULL : outer, name);

		if (flat && outer)
			take_out(part_of(reader, outer), row, json_object_get(record, "ranks"));
		file->places[id] = (struct place){ true, region };
		region->automatic = has(record, "automatic");
		part = part_of(reader, region);
		row_add_later(part->row, row);
		add_ranks(part, json_object_get(record, "ranks"), true);
	}
	row_free(row);
	return true;
}

static bool take_record(json_t *record, void *context)
{
	struct file *file = context;

	if (file->foreign)
		return true;
	if (member_is(record, "type", "start"))
		return take_start(file, record);
	if (file->started && member_is(record, "type", "total"))
		return !file->total && (file->total = parse_row(file, record));
	return !file->started || !member_is(record, "type", "region") || take_region(file, record);
}

bool regions_read(struct regions_reader *reader, const char *timeline, struct row *job)
{
	struct file file = { .reader = reader };
	char *path;

	if (!reader->expected)
		return true;
	file.path = path = path_beside(timeline);
	if (!input_lines(reader->profile, path, take_record, &file) && !file.foreign &&
	    (!file.total || file.nr_unread))
		profile_note(reader->profile, ZEN_FLAG_MISSING, "%s is cut short.", path);
	if (file.total) {
		row_add_counts(job, file.total, true);
		job->nr_nodes = 1;
		job->ns = file.total->ns;
		job->self_ns = fmin(file.total->self_ns, job->ns);
		row_free(file.total);
	} else {
		/* Nothing tells how much of the node's traffic was the job's. */
		for (int i = 0; i < job->nr_counts; i++)
			job->counts[i].low = isnan(job->counts[i].value) ? NAN : 0;
		job->reasons |= REASON_LOST;
	}
	free(file.places);
	free(path);
	reader->lost |= !file.started || file.nr_unread;
	return file.started && !file.nr_unread;
}

static void keep_self(struct row *row)
{
	for (struct count *count = row->counts; count < row->counts + row->nr_counts; count++) {
		count->value = count->self;
		count->low = count->low < 0 ? 0 : count->low;
		count->exact = count->exact < 0 ? 0 : count->exact;
	}
	row->ns = row->self_ns;
	row_set_rates(row);
}

static void end_part(struct profile *profile, struct region_part *part)
{
	struct rank_time *end = part->ranks + part->nr_ranks;
	struct row *row = part->row;

	qsort(part->ranks, part->nr_ranks, sizeof(*part->ranks), compare_rank_times);
	row->self_ns = fmin(row->self_ns, row->ns);
	if (profile->view == VIEW_FLAT)
		keep_self(row);
	row->calls = 0;
	for (struct rank_time *rank = part->ranks; rank < end; rank++) {
		if (rank + 1 < end && rank[1].rank == rank->rank) {
			rank[1].calls += rank->calls;
			rank[1].ns += rank->ns;
			continue;
		}
		rank->ns = fmax(rank->ns, 0);
		row_add_rank(profile, row->parent, *rank);
		row->calls = fmax(row->calls, rank->calls);
		row->nr_ranks++;
	}
	row_add_node(row->parent, row);
	row_free(row);
	free(part->ranks);
	*part = (struct region_part){ 0 };
}

void regions_end_node(struct regions_reader *reader)
{
	for (size_t i = 0; i < reader->nr_parts; i++)
		if (reader->parts[i].row)
			end_part(reader->profile, &reader->parts[i]);
}

void regions_finish(struct regions_reader *reader, unsigned nr_ranks, bool all_placed)
{
	struct profile *profile = reader->profile;
	bool partial = reader->lost_everywhere || (reader->lost && profile->view == VIEW_FLAT);
	bool node_lost = !all_placed && reader->nr_ranks < nr_ranks;

	for_each_row(row, &profile->regions) {
		if (partial || node_lost || (reader->lost && row->nr_nodes < profile->nodes.count))
			row_forget(row, REASON_LOST);
		if (partial) {
			row->calls = row->ns = row->self_ns = NAN;
			row->ranks.count = 0;
			row->reasons |= REASON_LOST;
		}
	}
}

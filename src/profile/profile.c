// SPDX-License-Identifier: BSD-3-Clause
#include "profile/profile.h"

#include <search.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "util/util.h"

static const struct {
	const char *name, *unit;
	bool per_thread;
} quantities[NR_QUANTITIES] = {
	[EVENT_DRAM_READ] = { "dram_read_bytes", "bytes", false },
	[EVENT_DRAM_WRITE] = { "dram_write_bytes", "bytes", false },
	[EVENT_DRAM] = { "dram_bytes", "bytes", false },
	[EVENT_L3_ACCESSES] = { "l3_accesses", "accesses", false },
	[EVENT_L3_MISSES] = { "l3_misses", "misses", false },
	[EVENT_OWN_READ] = { "own_read_bytes", "bytes", true },
	[EVENT_OWN_L3_MISSES] = { "own_l3_misses", "misses", true },
	[EVENT_FLOPS] = { "flops", "flops", true },
	[EVENT_THREAD_NS] = { "thread_ns", "ns", true },
	[EVENT_DRAM_LOCAL] = { "dram_local_bytes", "bytes", false },
	[EVENT_DRAM_REMOTE] = { "dram_remote_bytes", "bytes", false },
};

struct rank_cursor {
	struct row row;
	size_t index; /* in its parent's rank_times */
};

struct profile *profile_new(enum view view)
{
	struct profile *profile = or_die(calloc(1, sizeof(*profile)));

	profile->view = view;
	profile->cursor = or_die(calloc(1, sizeof(*profile->cursor)));
	profile->started = NAN;
	profile->total = row_new(ROW_JOB, NULL, "total");
	profile->peak = (struct peak){ NAN, NAN, NAN, 0, false };
	for (int i = 0; i < NR_QUANTITIES; i++) {
		profile_add_event(profile, quantities[i].name);
		profile->events[i].unit = text_new("%s", quantities[i].unit);
		profile->events[i].per_thread = quantities[i].per_thread;
	}
	return profile;
}

/* The indexes own nothing. */
static void keep(void *key)
{
	(void)key;
}

void profile_free(struct profile *profile)
{
	for (struct event *e = profile->events; e < profile->events + profile->nr_events; e++) {
		free(e->name);
		free(e->unit);
		free(e->scope);
		free(e->unconfirmed);
		free(e->approximate);
	}
	free(profile->events);
	tdestroy(profile->region_index, keep);
	tdestroy(profile->note_index, keep);
	row_free(profile->total);
	rows_free(&profile->regions);
	rows_free(&profile->nodes);
	rows_free(&profile->sockets);
	rows_free(&profile->channels);
	rows_free(&profile->intervals);
	notes_free(&profile->notes);
	free(profile->cursor);
	free(profile->directory);
	free(profile->launch);
	free(profile->command);
	free(profile->processor);
	free(profile->modelled);
	free(profile);
}

int profile_add_event(struct profile *profile, const char *name)
{
	char *copy = text_as_utf8(text_new("%s", name));

	profile->events = or_die(reallocarray(profile->events, (size_t)profile->nr_events + 1,
					      sizeof(*profile->events)));
	profile->events[profile->nr_events] = (struct event){ .name = copy, .label = copy };
	return profile->nr_events++;
}

int profile_event(struct profile *profile, const char *quantity, const char *name)
{
	for (int i = 0; quantity && i < NR_QUANTITIES; i++)
		if (strcmp(quantity, quantities[i].name) == 0)
			return i;
	for (int i = NR_QUANTITIES; i < profile->nr_events; i++)
		if (strcmp(profile->events[i].name, name) == 0)
			return i;
	if (profile->nr_events < MAX_REPORT_EVENTS)
		return profile_add_event(profile, name);
	profile_note(profile, ZEN_FLAG_NOT_COUNTED,
		     "%s is left out: a report has room for %d other events.", name,
		     MAX_OTHER_EVENTS);
	return NO_EVENT;
}

int profile_portable_event(const struct profile *profile, const char *name)
{
	for (int i = 0; i < NR_QUANTITIES; i++)
		if (!profile->events[i].per_thread && zen_same_word(name, profile->events[i].name))
			return i;
	return NO_EVENT;
}

bool profile_same_scope(const struct profile *profile, int a, int b)
{
	const char *x = profile->events[a].scope, *y = profile->events[b].scope;

	return x && y ? strcmp(x, y) == 0 : x == y;
}

static int compare_regions(const void *a, const void *b)
{
	const struct row *x = a, *y = b;

	if (x->parent != y->parent)
		return (uintptr_t)x->parent < (uintptr_t)y->parent ? -1 : 1;
	return strcmp(x->name, y->name);
}

struct row *profile_region(struct profile *profile, struct row *parent, const char *name)
{
	struct row key = { .parent = parent, .name = name }, *row;
	struct row **found = tfind(&key, &profile->region_index, compare_regions);
	struct row *around = parent ? parent : profile->total;

	if (found)
		return *found;
	row = row_new(ROW_REGION, parent, name);
	row->depth = parent ? parent->depth + 1 : 0;
	row->number = (unsigned)profile->regions.count;
	*(around->last_child ? &around->last_child->sibling : &around->first_child) = row;
	around->last_child = row;
	or_die(tsearch(row, &profile->region_index, compare_regions));
	return rows_append(&profile->regions, row);
}

static struct row *next_in_tree(const struct row *row)
{
	if (row->first_child)
		return row->first_child;
	while (row && !row->sibling)
		row = row->parent;
	return row ? row->sibling : NULL;
}

void profile_order_regions(struct profile *profile)
{
	profile->regions = (struct rows){ 0 };
	for (struct row *row = profile->total->first_child; row; row = next_in_tree(row)) {
		row->number = (unsigned)profile->regions.count;
		rows_append(&profile->regions, row);
	}
	profile->total->number = (unsigned)profile->regions.count;
}

void profile_take_regions(struct profile *profile, struct rows *regions)
{
	tdestroy(profile->region_index, keep);
	profile->region_index = NULL;
	profile->total->first_child = profile->total->last_child = NULL;
	*regions = profile->regions;
	profile->regions = (struct rows){ 0 };
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(a, b);
}

void profile_note(struct profile *profile, unsigned flag, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = text_as_utf8(vtext_new(format, args)); /* it can quote a path, which is any bytes */
	va_end(args);
	if (*(char **)or_die(tsearch(text, &profile->note_index, compare_texts)) == text)
		note_append(&profile->notes, flag, text, NULL);
	else
		free(text);
}

static struct row *next_socket_or_channel(const struct profile *profile, const struct row *row)
{
	if (!row)
		return profile->sockets.first;
	if (row->kind == ROW_SOCKET)
		return row->first_child ? row->first_child : row->next;
	return row->next && row->next->parent == row->parent ? row->next : row->parent->next;
}

static struct row *next_rank(const struct profile *profile, const struct row *row)
{
	struct row *region = row ? row->parent : profile->regions.first;
	size_t index = row ? profile->cursor->index + 1 : 0;

	for (; region && index == region->nr_rank_times; index = 0)
		region = region->next;
	if (!region && !(row && row->parent == profile->total))
		region = profile->total;
	if (!region || !region->nr_rank_times)
		return NULL;
	if (!index)
		qsort(region->rank_times, region->nr_rank_times, sizeof(struct rank_time),
		      compare_rank_times);
	profile->cursor->index = index;
	profile->cursor->row = (struct row){ .kind = ROW_RANK,
					     .parent = region,
					     .name = region->name,
					     .depth = region->depth,
					     .number = region->rank_times[index].rank,
					     .nr_nodes = 1,
					     .nr_ranks = 1,
					     .calls = region->rank_times[index].calls,
					     .ns = region->rank_times[index].ns,
					     .self_ns = NAN };
	return &profile->cursor->row;
}

struct row *profile_next(const struct profile *profile, const struct row *row)
{
	if (profile->view == VIEW_SOCKET)
		return next_socket_or_channel(profile, row);
	if (profile->view == VIEW_RANK)
		return next_rank(profile, row);
	if (row && row->next)
		return row->next;
	if (profile->view == VIEW_TIME)
		return row ? NULL : profile->intervals.first;

	if (!row && profile->regions.first)
		return profile->regions.first;
	if ((!row || row->kind == ROW_REGION) && profile->nodes.first)
		return profile->nodes.first;
	return row == profile->total ? NULL : profile->total;
}

struct row *row_new(enum row_kind kind, struct row *parent, const char *name)
{
	size_t size = name ? strlen(name) + 1 : 0;
	struct row *row = or_die(malloc(sizeof(*row) + size));
	const char *inherited = parent ? parent->name : "";

	*row = (struct row){ .kind = kind,
			     .parent = parent,
			     .name = name ? memcpy(row + 1, name, size) : inherited,
			     .calls = NAN,
			     .start_ns = NAN,
			     .ns = NAN,
			     .self_ns = NAN };
	return row;
}

struct row *row_numbered(enum row_kind kind, struct row *parent, unsigned number)
{
	char name[32];
	struct row *row;

	snprintf(name, sizeof(name), "%s %u", row_kind_name(kind), number);
	row = row_new(kind, parent, name);
	row->number = number;
	return row;
}

void row_free(struct row *row)
{
	if (row->host) {
		free(row->host->processor);
		free(row->host);
	}
	notes_free(&row->notes);
	free(row->rank_times);
	free(row->counts);
	free(row);
}

struct row *rows_append(struct rows *rows, struct row *row)
{
	*(rows->last ? &rows->last->next : &rows->first) = row;
	row->next = NULL;
	rows->count++;
	return rows->last = row;
}

void rows_free(struct rows *rows)
{
	for (struct row *row = rows->first, *next; row; row = next) {
		next = row->next;
		row_free(row);
	}
	*rows = (struct rows){ 0 };
}

void rows_sort(struct rows *rows, int (*compare)(const void *a, const void *b))
{
	struct row **array = or_die(calloc(rows->count + 1, sizeof(struct row *)));
	size_t count = 0;

	for_each_row(row, rows)
		array[count++] = row;
	qsort(array, count, sizeof(struct row *), compare);
	*rows = (struct rows){ 0 };
	for (size_t i = 0; i < count; i++)
		rows_append(rows, array[i]);
	free(array);
}

const char *row_kind_name(enum row_kind kind)
{
	static const char *const names[] = {
		[ROW_JOB] = "total",	     [ROW_NODE] = "node",     [ROW_SOCKET] = "socket",
		[ROW_CHANNEL] = "channel",   [ROW_REGION] = "region", [ROW_RANK] = "rank",
		[ROW_INTERVAL] = "interval",
	};

	return names[kind];
}

const struct row *row_node(const struct row *row)
{
	while ((row = row->parent) && row->kind != ROW_NODE)
		continue;
	return row;
}

const struct count *row_count(const struct row *row, int event)
{
	return event >= 0 && event < row->nr_counts ? &row->counts[event] : &no_count;
}

struct count *row_edit(struct row *row, int event)
{
	if (event >= row->nr_counts)
		row->counts =
			or_die(reallocarray(row->counts, (size_t)event + 1, sizeof(*row->counts)));
	while (row->nr_counts <= event)
		row->counts[row->nr_counts++] = no_count;
	return &row->counts[event];
}

void row_complete(struct profile *profile, struct row *row)
{
	struct count sum = *row_count(row, EVENT_DRAM_READ);
	const struct count *writes = row_count(row, EVENT_DRAM_WRITE);
	struct event *whole = &profile->events[EVENT_DRAM];

	if (row_count(row, EVENT_DRAM)->counted || !sum.counted || !writes->counted ||
	    sum.per_node != writes->per_node ||
	    !profile_same_scope(profile, EVENT_DRAM_READ, EVENT_DRAM_WRITE))
		return;
	count_add(&sum, writes);
	*row_edit(row, EVENT_DRAM) = sum;
	for (const struct event *part = &profile->events[EVENT_DRAM_READ]; part < whole; part++) {
		text_keep_first(&whole->scope, part->scope);
		text_keep_first(&whole->unconfirmed, part->unconfirmed);
		text_keep_first(&whole->approximate, part->approximate);
		whole->fixed |= part->fixed;
	}
}

void row_add_counts(struct row *row, const struct row *more, bool first)
{
	int events = row->nr_counts > more->nr_counts ? row->nr_counts : more->nr_counts;

	for (int i = events - 1; i >= 0; i--) {
		if (first)
			*row_edit(row, i) = *row_count(more, i);
		else
			count_add(row_edit(row, i), row_count(more, i));
	}
	row->reasons |= more->reasons;
}

void row_add_node(struct row *job, const struct row *node)
{
	row_add_counts(job, node, !job->nr_nodes);
	job->nr_nodes++;
	job->nr_ranks += node->nr_ranks;
	job->pooled |= node->pooled;
	job->calls = fmax(job->calls, node->calls);
	job->ns = fmax(job->ns, node->ns);
	job->self_ns = fmax(job->self_ns, node->self_ns);
}

void row_set_rates(struct row *row)
{
	for (struct count *count = row->counts; count < row->counts + row->nr_counts; count++)
		count->rate = row->ns > 0 ? (double)count->value / row->ns * 1e9 : NAN;
}

void row_add_later(struct row *row, const struct row *later)
{
	bool first = !row->nr_nodes;

	row_add_counts(row, later, first);
	row->nr_nodes += first;
	row->calls = (first ? 0 : row->calls) + later->calls;
	row->ns = (first ? 0 : row->ns) + later->ns;
	row->self_ns = (first ? 0 : row->self_ns) + later->self_ns;
	row_set_rates(row);
}

void row_forget(struct row *row, unsigned reason)
{
	for (int i = 0; i < row->nr_counts; i++)
		count_forget(&row->counts[i], reason);
}

void row_add_rank(const struct profile *profile, struct row *row, struct rank_time time)
{
	size_t count = row->nr_rank_times;

	if (!isnan(time.ns)) {
		if (!row->ranks.count || time.ns > row->ranks.max_ns ||
		    (time.ns == row->ranks.max_ns && time.rank < row->ranks.slowest)) {
			row->ranks.max_ns = time.ns;
			row->ranks.slowest = time.rank;
		}
		row->ranks.min_ns = row->ranks.count++ ? fmin(row->ranks.min_ns, time.ns) : time.ns;
		row->ranks.sum_ns += time.ns;
	}
	if (profile->view != VIEW_RANK)
		return;
	if (!(count & (count - 1))) /* the array doubles when it is full */
		row->rank_times =
			or_die(reallocarray(row->rank_times, count ? 2 * count : 1, sizeof(time)));
	row->rank_times[row->nr_rank_times++] = time;
}

int compare_rank_times(const void *a, const void *b)
{
	const struct rank_time *x = a, *y = b;

	return (x->rank > y->rank) - (x->rank < y->rank);
}

struct note *note_append(struct note_list *notes, unsigned flag, char *text, char *detail)
{
	struct note *note = or_die(malloc(sizeof(*note)));

	*note = (struct note){ .flag = flag, .text = text, .detail = detail };
	*(notes->last ? &notes->last->next : &notes->first) = note;
	return notes->last = note;
}

void notes_free(struct note_list *notes)
{
	for (struct note *note = notes->first, *next; note; note = next) {
		next = note->next;
		free(note->text);
		free(note->detail);
		free(note);
	}
}

char *note_sentence(const struct note *note)
{
	return note->detail ? text_new("%s (%s)", note->text, note->detail)
			    : text_new("%s", note->text);
}

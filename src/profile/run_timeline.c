// SPDX-License-Identifier: BSD-3-Clause
#include "profile/run_timeline.h"

#include <stdlib.h>
#include <string.h>

#include "counting/cause.h"
#include "profile/hl_file.h"
#include "util/util.h"

#define LASTING_FLAGS (ZEN_FLAG_FROZEN | ZEN_FLAG_WRAPPED | ZEN_FLAG_DISPUTED)

struct reader {
	struct run_timeline *timeline;
	struct profile *profile;
	struct run_launch *launch;
	bool bounded; /* from version 2 on */
	struct {
		int event;
		double weight;
	} columns[HL_MAX_EVENTS];
	size_t nr_columns;
	double enabled_ns[MAX_REPORT_EVENTS], running_ns[MAX_REPORT_EVENTS]; /* of the samples */

	size_t most, room;     /* intervals */
	size_t stride, filled; /* samples in an interval, and in the last so far */
};

unsigned lasting_causes(unsigned causes)
{
	unsigned lasting = causes & ZEN_STARVED;

	zen_for_each_cause(cause, causes)
		if (zen_causes_flags(cause) & LASTING_FLAGS)
			lasting |= cause;
	return lasting;
}

static bool take_start(struct reader *r, json_t *record)
{
	const json_t *events = json_object_get(record, "events"), *event;
	struct run_timeline *t = r->timeline;

	if (t->start || !member_text(record, "host") || isnan(run_start_ns(record)) ||
	    json_array_size(events) > HL_MAX_EVENTS)
		return false;
	t->foreign = !run_is_of_launch(r->profile, record, r->launch, t->path);
	if (t->foreign)
		return true;
	t->start = json_incref(record);
	t->start_ns = run_start_ns(record);
	r->bounded = member_text(record, "launch");
	json_array_foreach(events, r->nr_columns, event) {
		int index = event_parse(r->profile, event);

		r->columns[r->nr_columns].event = index;
		r->columns[r->nr_columns].weight =
			index < NR_QUANTITIES ? (double)member_number(event, "weight") : 1;
		if (index != NO_EVENT)
			*row_edit(t->moved, index) = count_of(NAN);
	}
	json_object_del(record, "events");
	return true;
}

/* Gives @row, which has its time, the counts in @values. */
static void parse_values(const struct reader *r, struct row *row, const json_t *values)
{
	for (size_t i = r->nr_columns; i--;) {
		const json_t *value = json_array_get(values, i);
		struct count count = count_parse(value, r->columns[i].weight, r->bounded), *sum;

		if (r->columns[i].event == NO_EVENT || !json_is_object(value))
			continue;
		if (isnan(count.value) && !(count.causes & ZEN_WARNINGS))
			count.reasons = REASON_NO_TURN;
		sum = row_edit(row, r->columns[i].event);
		if (sum->counted)
			count_add(sum, &count);
		else
			*sum = count;
	}
	row->nr_nodes = 1;
	row_complete(r->profile, row);
	row_set_rates(row);
}

/* The leader is kept by Boyer and Moore's vote, which finds any that has over half of the time. */
static void merge(struct run_interval *interval, struct run_interval *later)
{
	row_add_later(interval->row, later->row);
	row_free(later->row);
	if (interval->leader && later->leader && strcmp(interval->leader, later->leader) == 0) {
		interval->lead += later->lead;
	} else if (later->lead > interval->lead) {
		char *former = interval->leader;

		*interval = (struct run_interval){ interval->row, later->leader,
						   later->lead - interval->lead };
		later->leader = former;
	} else {
		interval->lead -= later->lead;
	}
	free(later->leader);
}

/* A full list is halved, so a long run takes no more memory than a short one, and loses no byte. */
static void add_interval(struct reader *r, struct run_interval sample)
{
	struct run_timeline *t = r->timeline;

	if (t->nr_intervals && r->filled < r->stride) {
		merge(&t->intervals[t->nr_intervals - 1], &sample);
		r->filled++;
		return;
	}
	if (r->most && t->nr_intervals == r->most) {
		t->nr_intervals /= 2;
		r->stride *= 2;
		for (size_t i = 0; i < t->nr_intervals; i++) {
			t->intervals[i] = t->intervals[2 * i];
			merge(&t->intervals[i], &t->intervals[2 * i + 1]);
		}
	} else if (t->nr_intervals == r->room) {
		r->room = 2 * r->room + 8;
		t->intervals = or_die(reallocarray(t->intervals, r->room, sizeof(*t->intervals)));
	}
	t->intervals[t->nr_intervals++] = sample;
	r->filled = 1;
}

/* Version 1 gives no length. After a lost line, the time that the values cover stands for it. */
static double length_of(const json_t *record, double since_last)
{
	const json_t *first = json_array_get(json_object_get(record, "values"), 0);
	double length = (double)member_number(record, "interval_ns");
	double enabled = (double)member_number(first, "enabled_ns");

	if (length <= since_last)
		return length;
	return enabled > 0 && since_last > 1.5 * enabled ? enabled : since_last;
}

/* The first of @regions, unless more of the time lay outside them all. */
static const char *leader_of(const json_t *regions)
{
	const json_t *first = json_array_get(regions, 0), *region;
	long double outside = 100;
	size_t i;

	json_array_foreach(regions, i, region)
		outside -= member_number(region, "percent");
	return member_number(first, "percent") < outside ? NULL : member_text(first, "name");
}

static void take_sample(struct reader *r, const json_t *record, double elapsed_ns)
{
	struct run_interval sample = { row_new(ROW_INTERVAL, NULL, ""), NULL, 0 };
	struct run_timeline *t = r->timeline;
	struct row *row = sample.row;

	row->ns = length_of(record, elapsed_ns - t->elapsed_ns);
	row->start_ns = elapsed_ns - row->ns;
	parse_values(r, row, json_object_get(record, "values"));
	row_add_later(t->moved, row);
	for (int i = 0; i < row->nr_counts; i++) {
		r->enabled_ns[i] += row->counts[i].enabled_ns;
		r->running_ns[i] += row->counts[i].running_ns;
	}
	if (!(member_number(record, "stopped_ns") > 0))
		row_add_later(t->job, row);

	text_keep_first(&sample.leader, leader_of(json_object_get(record, "regions")));
	sample.lead = row->ns;
	add_interval(r, sample);
}

static void take_sockets(struct reader *r, const json_t *record, double elapsed_ns)
{
	struct run_timeline *t = r->timeline;
	const json_t *socket, *channel;
	size_t i, j;

	rows_free(&t->sockets);
	rows_free(&t->channels);
	json_array_foreach(json_object_get(record, "sockets"), i, socket) {
		struct row *row = row_numbered(ROW_SOCKET, NULL, member_count(socket, "socket"));

		row->ns = elapsed_ns;
		parse_values(r, rows_append(&t->sockets, row), json_object_get(socket, "values"));
		json_array_foreach(json_object_get(socket, "channels"), j, channel) {
			struct row *part =
				row_numbered(ROW_CHANNEL, row, member_count(channel, "channel"));

			part->nr_nodes = 1;
			part->ns = elapsed_ns;
			*row_edit(part, EVENT_DRAM) =
				count_parse(json_object_get(channel, "bytes"), 1, true);
			row_set_rates(rows_append(&t->channels, part));
			row->first_child = row->first_child ? row->first_child : part;
		}
	}
}

/* Replaces the sum of the samples in *@row, but keeps what they found wrong with the counters. */
static void take_total(const struct reader *r, struct row **row, const json_t *values, double ns)
{
	struct row *total = row_new(ROW_NODE, NULL, "");

	total->ns = ns;
	parse_values(r, total, values);
	for (int i = 0; i < total->nr_counts; i++)
		total->counts[i].causes |= lasting_causes(row_count(*row, i)->causes);
	row_free(*row);
	*row = total;
}

static void take_end(struct reader *r, const json_t *record, double elapsed_ns)
{
	const json_t *values = json_object_get(record, "values");
	const json_t *job_values = json_object_get(record, "job_values");
	struct run_timeline *t = r->timeline;

	take_total(r, &t->moved, values, elapsed_ns);
	take_total(r, &t->job,
		   json_array_size(job_values) == r->nr_columns && job_values ? job_values : values,
		   elapsed_ns - fmax((double)member_number(record, "stopped_ns"), 0));
	t->ended = true;
}

static bool take_record(json_t *record, void *context)
{
	bool sample = member_is(record, "type", "sample"), end = member_is(record, "type", "end");
	double elapsed_ns = (double)member_number(record, "elapsed_ns");
	struct reader *r = context;
	struct run_timeline *t = r->timeline;

	if (member_is(record, "type", "start"))
		return take_start(r, record);
	if (!t->start || !(sample || end || member_is(record, "type", "total")))
		return true;
	if (t->ended || !(elapsed_ns >= t->elapsed_ns) ||
	    json_array_size(json_object_get(record, "values")) != r->nr_columns)
		return false;
	if (sample) {
		take_sample(r, record, elapsed_ns);
	} else {
		take_sockets(r, record, elapsed_ns);
		warnings_parse(r->profile, json_object_get(record, "warnings"));
	}
	if (end)
		take_end(r, record, elapsed_ns);
	if (sample || end)
		t->elapsed_ns = elapsed_ns;
	return true;
}

/* With no end, @row is the sum of the samples. */
static void settle_cut(const struct reader *r, struct row *row, bool damaged)
{
	row->reasons |= REASON_CUT | (damaged ? REASON_LOST : 0);
	for (int i = 0; i < row->nr_counts; i++) {
		row->counts[i].causes = lasting_causes(row->counts[i].causes);
		row->counts[i].enabled_ns = r->enabled_ns[i] > 0 ? r->enabled_ns[i] : NAN;
		row->counts[i].running_ns = r->running_ns[i];
	}
}

void run_timeline_read(struct run_timeline *t, struct profile *profile, const char *path,
		       struct run_launch *launch, size_t most)
{
	struct reader r = { t, profile, launch, .most = most, .stride = 1 };
	struct run_interval *last;
	long malformed;

	*t = (struct run_timeline){ .path = path,
				    .moved = row_new(ROW_NODE, NULL, ""),
				    .job = row_new(ROW_NODE, NULL, "") };
	malformed = input_lines(profile, path, take_record, &r);
	if (!malformed && !t->start && !t->foreign)
		profile_note(profile, ZEN_FLAG_MISSING, "%s has no start record.", path);
	if (!t->start)
		return;
	if (!t->job->nr_nodes) {
		row_add_counts(t->job, t->moved, true);
		row_forget(t->job, REASON_CUT);
	}
	if (!t->ended) {
		settle_cut(&r, t->moved, malformed);
		settle_cut(&r, t->job, malformed);
		for_each_row(row, &t->sockets)
			row->reasons |= REASON_CUT;
		for_each_row(row, &t->channels)
			row->reasons |= REASON_CUT;
	}

	/* The last sample ends with the job. Its rate, over next to no time, would be a spike. */
	last = most && t->nr_intervals > 2 ? &t->intervals[t->nr_intervals - 1] : NULL;
	if (last && last->row->ns < last[-1].row->ns / 2) {
		merge(last - 1, last);
		t->nr_intervals--;
	}
}

void run_timeline_free(struct run_timeline *t)
{
	for (size_t i = 0; i < t->nr_intervals; i++) {
		if (t->intervals[i].row)
			row_free(t->intervals[i].row);
		free(t->intervals[i].leader);
	}
	free(t->intervals);
	rows_free(&t->sockets);
	rows_free(&t->channels);
	row_free(t->moved);
	row_free(t->job);
	json_decref(t->start);
}

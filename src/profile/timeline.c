// SPDX-License-Identifier: BSD-3-Clause
#include "profile/timeline.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "util/util.h"
#include "profile/recipe.h"

#define TIMELINE_MAX_BYTES (256 * MIB)

/* The notes on the share measured, which regions have too, stand for the others. */
#define TOTAL_CAUSES (ZEN_WARNINGS & ~(unsigned)ZEN_LOW_SHARE)

struct reader {
	struct timeline *timeline;
	struct sheet *sheet;
	struct {
		enum slot slot;
		double weight;
	} event[HL_MAX_EVENTS];
	size_t events;
	double enabled[SLOTS], running[SLOTS];

	size_t room;	       /* for points */
	size_t stride, filled; /* samples in a point, and in the last so far */
};

static bool take_start(struct reader *r, json_t *record)
{
	const char *host = member_text(record, "host"), *boot_id = member_text(record, "boot_id");
	const char *processor = member_text(record, "processor");
	const json_t *events = json_object_get(record, "events");
	struct timeline *t = r->timeline;

	if (t->host || !host || isnan(member_number(record, "unix_ns")) ||
	    json_array_size(events) > HL_MAX_EVENTS)
		return false;
	t->host = text_new("%s", host);
	t->boot_id = text_new("%s", boot_id ? boot_id : "");
	t->start_ns = member_number(record, "unix_ns");
	if (!r->sheet->processor && processor)
		r->sheet->processor = text_new("%s", processor);
	for (; r->events < json_array_size(events); r->events++) {
		const json_t *event = json_array_get(events, r->events);
		enum slot slot = recipe_describe(r->sheet, event);

		r->event[r->events].slot = slot;
		r->event[r->events].weight =
			slot < SLOT_EVENTS ? (double)member_number(event, "weight") : 1;
		if (slot < SLOTS)
			t->sum[slot].counted = true;
		if (slot <= SLOT_DRAM && !t->trace) {
			t->trace = or_die(calloc(1, sizeof(*t->trace)));
			t->trace->point = or_die(calloc(r->room, sizeof(struct point)));
		}
	}
	return true;
}

static void merge(struct point *point, const struct point *later)
{
	point->end = later->end;
	for (int slot = 0; slot <= SLOT_DRAM; slot++)
		point->bytes[slot] += later->bytes[slot];
}

/* A full trace is halved, so a long run takes no more memory than a short one, and loses no byte.
 */
static void add_point(struct reader *r, const struct point *sample)
{
	struct trace *trace = r->timeline->trace;

	if (trace->points && r->filled < r->stride) {
		merge(&trace->point[trace->points - 1], sample);
		r->filled++;
		return;
	}
	if (trace->points == r->room) {
		trace->points /= 2;
		r->stride *= 2;
		for (size_t i = 0; i < trace->points; i++) {
			trace->point[i] = trace->point[2 * i];
			merge(&trace->point[i], &trace->point[2 * i + 1]);
		}
	}
	trace->point[trace->points++] = *sample;
	r->filled = 1;
}

static void add_value(struct reader *r, enum slot slot, long double count, const json_t *value,
		      unsigned kept)
{
	const json_t *names = json_object_get(value, "doubts");
	struct sum *sum = &r->timeline->sum[slot];

	sum->value += count;
	r->enabled[slot] += (double)member_number(value, "enabled_ns");
	r->running[slot] += (double)member_number(value, "running_ns");
	for (size_t i = 0; i < json_array_size(names); i++) {
		const char *name = json_string_value(json_array_get(names, i));

		if (name)
			sum->causes |= zen_cause_named(name) & kept;
	}
}

static bool take_values(struct reader *r, const json_t *record, bool end)
{
	const json_t *values = json_object_get(record, "values");
	struct timeline *t = r->timeline;
	struct point point = { .end = (double)(member_number(record, "elapsed_ns") / NS_PER_S) };

	if (!t->host || t->ended || !(point.end >= t->seconds) ||
	    json_array_size(values) != r->events)
		return false;
	for (int slot = 0; end && slot < SLOTS; slot++)
		t->sum[slot].value = r->enabled[slot] = r->running[slot] = 0;
	t->ended = end;
	t->seconds = point.end;

	for (size_t i = 0; i < r->events; i++) {
		const json_t *value = json_array_get(values, i);
		long double count = member_number(value, "value") * r->event[i].weight;
		enum slot slot = r->event[i].slot;

		if (slot < SLOTS)
			add_value(r, slot, count, value, end ? TOTAL_CAUSES : LASTING_CAUSES);
		if (slot <= SLOT_DRAM)
			point.bytes[slot] += (double)count;
	}
	for (int slot = 0; slot <= SLOT_DRAM; slot++)
		if (!t->sum[slot].counted)
			point.bytes[slot] = slot == SLOT_DRAM ? point.bytes[SLOT_DRAM_READ] +
									point.bytes[SLOT_DRAM_WRITE]
							      : NAN;
	if (!end && t->trace)
		add_point(r, &point);
	return true;
}

static bool take_record(json_t *record, void *context)
{
	bool end = member_is(record, "type", "end");

	if (member_is(record, "type", "start"))
		return take_start(context, record);
	return end || member_is(record, "type", "sample") ? take_values(context, record, end)
							  : true;
}

/* The last sample ends with the job. Its rate, over next to no time, would be a spike. */
static void smooth_end(struct trace *trace)
{
	struct point *last = trace && trace->points > 2 ? &trace->point[trace->points - 1] : NULL;

	if (last && last->end - last[-1].end < (last[-1].end - last[-2].end) / 2) {
		merge(last - 1, last);
		trace->points--;
	}
}

void timeline_read(struct timeline *timeline, struct sheet *sheet, const char *path, size_t points)
{
	struct reader r = { .timeline = timeline, .sheet = sheet, .room = points, .stride = 1 };
	struct zen_error err;

	*timeline = (struct timeline){ 0 };
	timeline->whole = input_lines(path, TIMELINE_MAX_BYTES, take_record, &r, &err);
	if (timeline->whole && !timeline->host)
		timeline->whole = !zen_fail(&err, ZEN_ESYSTEM, "%s has no start record", path);
	if (!timeline->whole)
		notes_append(&sheet->notes, "unreadable", text_new("%s.", err.text), NULL);
	smooth_end(timeline->trace);

	for (int slot = 0; slot < SLOTS; slot++) {
		struct sum *sum = &timeline->sum[slot];

		sum->measured =
			r.enabled[slot] > 0 ? fmin(r.running[slot] / r.enabled[slot], 1) : NAN;
		if (!timeline->whole)
			sum_forget(sum, REMARK_NO_TIMELINE);
		else if (timeline->seconds == 0)
			sum_forget(sum, REMARK_CUT);
		else if (isnan(sum->value) && !sum->causes)
			sum_forget(sum, REMARK_NO_TURN);
	}
}

void timeline_free(struct timeline *timeline)
{
	free(timeline->host);
	free(timeline->boot_id);
	trace_free(timeline->trace);
}

// SPDX-License-Identifier: BSD-3-Clause
#include "output/json.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "util/util.h"

#define STYLE (JSON_PRESERVE_ORDER | JSON_REAL_PRECISION(JSON_DIGITS))

/* Takes @value. Jansson gives NULL for a string that is NULL or not UTF-8, as a path may be. */
static void set(json_t *object, const char *key, json_t *value)
{
	json_object_set_new(object, key, value ? value : json_null());
}

static json_t *number_of(long double number, bool whole)
{
	if (!isfinite((double)number))
		return json_null();
	return or_die(whole && number <= INT64_MAX ? json_integer(llroundl(number))
						   : json_real((double)number));
}

static json_t *array_at(json_t *object, const char *key)
{
	if (!json_object_get(object, key))
		set(object, key, or_die(json_array()));
	return json_object_get(object, key);
}

static void add_flags(json_t *array, unsigned flags, const char *(*text_of)(unsigned flag))
{
	zen_for_each_flag(flag, flags)
		json_array_append_new(array, or_die(json_string(text_of(flag))));
}

void json_add_notes(json_t *object, const struct note_list *notes)
{
	json_t *texts = array_at(object, "notes"), *codes = array_at(object, "note_codes");

	for (const struct note *note = notes->first; note; note = note->next) {
		char *sentence = note_sentence(note);

		json_array_append_new(texts, or_die(json_string(sentence)));
		add_flags(codes, note->flag, zen_flag_name);
		free(sentence);
	}
}

/* Where @row is: in the tree of regions, in the machine, or in time. */
static void set_place(json_t *object, const struct row *row)
{
	const struct row *region = row->kind == ROW_RANK ? row->parent : row;

	if (row->kind == ROW_REGION || row->kind == ROW_RANK) {
		set(object, "parent", json_string(region->parent ? region->parent->name : NULL));
		set(object, "depth", json_integer(region->depth));
	}
	if (row_node(row))
		set(object, "node", json_string(row_node(row)->name));
	if (row->kind == ROW_CHANNEL)
		set(object, "socket", json_integer(row->parent->number));
	if (row->kind == ROW_RANK || row->kind == ROW_SOCKET || row->kind == ROW_CHANNEL)
		set(object, row_kind_name(row->kind), json_integer(row->number));
	if (row->kind == ROW_INTERVAL) {
		set(object, "start_seconds", number_of(row->start_ns / 1e9, false));
		set(object, "region", json_string(row->leader ? row->leader->name : NULL));
	}
	if (row->host) {
		set(object, "processor", json_string(row->host->processor));
		set(object, "cpus", row->host->nr_cpus ? json_integer(row->host->nr_cpus) : NULL);
		set(object, "job_cpus",
		    row->host->nr_job_cpus ? json_integer(row->host->nr_job_cpus) : NULL);
		set(object, "numa_nodes",
		    row->host->nr_numa_nodes ? json_integer(row->host->nr_numa_nodes) : NULL);
	}
}

json_t *json_of_row(const struct profile *profile, const struct row *row)
{
	json_t *object = or_die(json_pack("{s:s}", "name", row->name)), *events;

	for (enum field field = 0; field < NR_FIELDS; field++)
		set(object, fields[field].name,
		    number_of(field_value(profile, row, field), fields[field].whole));
	events = array_at(object, "events");
	for (int i = NR_QUANTITIES; i < profile->nr_events; i++)
		if (profile->events[i].counted)
			json_array_append_new(
				events,
				json_pack("{s:s, s:o, s:o, s:s?}", "event", profile->events[i].name,
					  "value", number_of(row_count(row, i)->value, true),
					  "per_s", number_of(row_count(row, i)->rate, false),
					  "unit", profile->events[i].unit));
	json_add_notes(object, &row->notes);
	if (!row->notes.first) { /* intervals have only flags */
		add_flags(array_at(object, "notes"), row->flags, zen_flag_meaning);
		add_flags(array_at(object, "note_codes"), row->flags, zen_flag_name);
	}
	set_place(object, row);
	return object;
}

/* Takes @value. */
static void put(FILE *stream, const char *before, json_t *value, size_t style)
{
	fputs(before, stream);
	json_dumpf(or_die(value), stream, style);
	json_decref(value);
}

/* Row by row, since a large job's would not fit in memory. NULL gives the rows of the view. */
static void put_rows(FILE *stream, const struct profile *profile, const char *key,
		     const struct rows *rows)
{
	const char *before = "\n  ";

	fprintf(stream, "\"%s\": [", key);
	for (const struct row *row = rows ? rows->first : profile_next(profile, NULL); row;
	     row = rows ? row->next : profile_next(profile, row), before = ",\n  ")
		put(stream, before, json_of_row(profile, row), STYLE);
	fputs("],\n", stream);
}

static void put_run(FILE *stream, const struct profile *profile)
{
	json_t *rest = or_die(json_pack(
		"{s:s, s:s?, s:s?, s:o, s:o, s:o?, s:o, s:s?}", "total_of",
		profile->whole_run ? "run" : "regions", "command", profile->command, "processor",
		profile->processor, "peak_bytes_per_s", number_of(profile->peak.bytes_per_s, false),
		"peak_flops_per_s", number_of(profile->peak.flops_per_s, false), "threads",
		profile->threads ? json_integer(profile->threads) : NULL, "started",
		number_of(profile->started, false), "modelled", profile->modelled));

	set(rest, "run", json_string(profile->directory));
	json_add_notes(rest, &profile->notes);
	fputs("{\n", stream);
	put_rows(stream, profile, "regions", &profile->regions);
	put_rows(stream, profile, "nodes", &profile->nodes);
	put_rows(stream, profile, "sockets", &profile->sockets);
	if (profile->view == VIEW_RANK)
		put_rows(stream, profile, "ranks", NULL);
	else if (profile->view == VIEW_SOCKET)
		put_rows(stream, profile, "channels", &profile->channels);
	else if (profile->view == VIEW_TIME)
		put_rows(stream, profile, "intervals", &profile->intervals);
	put(stream, "\"total\": ", json_of_row(profile, profile->total), STYLE);
	put(stream, ",\n", rest, STYLE | JSON_EMBED);
	fputs("\n}", stream);
}

static json_t *json_of_compared(const struct comparison *c, const struct compared *line,
				size_t variant)
{
	static const enum field compared[] = { FIELD_SECONDS, FIELD_DRAM_BYTES, FIELD_DRAM_GB_PER_S,
					       FIELD_GFLOP_PER_S };
	json_t *object = or_die(json_pack("{s:s}", "name", line->row->name));
	enum verdict verdict;

	set_place(object, line->row);
	for (size_t i = 0; i < ZEN_COUNT(compared); i++) {
		struct spread s = comparison_spread(c, line, variant, compared[i]);

		set(object, fields[compared[i]].name,
		    or_die(json_pack("{s:o, s:o, s:o}", "median", number_of(s.median, false), "min",
				     number_of(s.min, false), "max", number_of(s.max, false))));
	}
	set(object, "speedup", number_of(comparison_speedup(c, line, variant, &verdict), false));
	set(object, "ranges_meet",
	    verdict == VERDICT_NOISE || verdict == VERDICT_REAL
		    ? json_boolean(verdict == VERDICT_NOISE)
		    : NULL);
	return object;
}

static json_t *json_of_variant(const struct comparison *c, size_t index)
{
	const struct variant *variant = &c->variants[index];
	json_t *object = or_die(json_pack("{s:[], s:[]}", "runs", "regions"));

	for (size_t i = 0; i < variant->nr_runs; i++)
		json_array_append_new(array_at(object, "runs"),
				      json_string(variant->runs[i]->directory));
	for (size_t i = 0; i + 1 < c->nr_lines; i++)
		json_array_append_new(array_at(object, "regions"),
				      json_of_compared(c, &c->lines[i], index));
	set(object, "total", json_of_compared(c, &c->lines[c->nr_lines - 1], index));
	return object;
}

void json_write_report(FILE *stream, const struct comparison *comparison)
{
	json_t *rest;

	if (comparison->nr_runs == 1) {
		put_run(stream, comparison->runs[0]);
		fputc('\n', stream);
		return;
	}
	for (size_t i = 0; i < comparison->nr_runs; i++) {
		fputs(i ? ", " : "{\"runs\": [", stream);
		put_run(stream, comparison->runs[i]);
	}
	rest = or_die(json_object());
	for (size_t i = 0; i < comparison->nr_variants; i++)
		json_array_append_new(array_at(rest, "variants"), json_of_variant(comparison, i));
	json_add_notes(rest, &comparison->notes);
	put(stream, "],\n", rest, STYLE | JSON_EMBED);
	fputs("\n}\n", stream);
}

/* Returns @object, with @count's members added. */
static json_t *with_count(json_t *object, const struct count *count)
{
	set(or_die(object), "value", number_of(count->value, true));
	set(object, "enabled_ns", number_of(count->enabled_ns, true));
	set(object, "running_ns", number_of(count->running_ns, true));
	set(object, "missing", json_string(count->missing));
	add_flags(array_at(object, "doubts"), count_flags(count), zen_flag_name);
	return object;
}

/* Returns the lines of @reasons as one text, or NULL. */
static json_t *json_of_unconfirmed(const char *reasons)
{
	char text[4096] = "";

	for (; reasons && *reasons; reasons += *reasons == '\n') {
		int length = (int)strcspn(reasons, "\n");

		zen_append(text, sizeof(text), "%sUnconfirmed: %.*s", *text ? " " : "", length,
			   reasons);
		reasons += length;
	}
	return *text ? json_string(text) : NULL;
}

json_t *json_of_span(const struct profile *profile, const char *span)
{
	json_t *events = or_die(json_array());

	for (int i = NR_QUANTITIES; i < profile->nr_events; i++) {
		const struct event *e = &profile->events[i];
		json_t *event =
			with_count(json_pack("{s:s, s:s?, s:s?, s:o?}", "event", e->name, "unit",
					     e->unit, "source", e->source, "unconfirmed",
					     json_of_unconfirmed(e->unconfirmed)),
				   row_count(profile->total, i));
		json_t *sockets = array_at(event, "sockets");

		for_each_row(socket, &profile->sockets)
			if (row_count(socket, i)->counted)
				json_array_append_new(
					sockets,
					with_count(json_pack("{s:i}", "socket", socket->number),
						   row_count(socket, i)));
		json_array_append_new(events, event);
	}
	return or_die(json_pack("{s:s, s:o, s:o, s:o}", "span", span, "start_ns",
				number_of(profile->total->start_ns, true), "elapsed_ns",
				number_of(profile->total->ns, true), "events", events));
}

void json_write_span(FILE *stream, const struct profile *profile, const char *span)
{
	put(stream, "", json_of_span(profile, span), STYLE | JSON_COMPACT);
	fputc('\n', stream);
}

// SPDX-License-Identifier: BSD-3-Clause
#include "output/csv.h"

#include <stdlib.h>
#include <string.h>

#include "output/json.h"
#include "util/util.h"

static const char span_columns[] = "span start_ns elapsed_ns event socket value unit enabled_ns "
				   "running_ns source unconfirmed missing doubts";

static const char *const view_columns[] = {
	[VIEW_TREE] = "",
	[VIEW_FLAT] = "",
	[VIEW_RANK] = "rank",
	[VIEW_SOCKET] = "node socket channel",
	[VIEW_TIME] = "node start_seconds region",
};

/* A spreadsheet runs a cell that begins like a formula, quoted or not, unless a ' comes first. */
static void put_text(FILE *stream, const char *text)
{
	const char *start = text + strspn(text, " \t\r\n");
	const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";

	fprintf(stream, "%s%s", quote, *start && strchr("=+-@", *start) ? "'" : "");
	for (; *text; text++) {
		if (*text == '"')
			fputc('"', stream);
		fputc(*text, stream);
	}
	fputs(quote, stream);
}

/* An array is its strings, with spaces between them. Null, and a missing member, are empty. */
static void put_value(FILE *stream, const json_t *value)
{
	if (json_is_integer(value)) {
		fprintf(stream, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
	} else if (json_is_real(value)) {
		fprintf(stream, "%.*g", JSON_DIGITS, json_real_value(value));
	} else if (json_is_string(value)) {
		put_text(stream, json_string_value(value));
	} else if (json_array_size(value)) {
		char *text = NULL;
		size_t size;
		FILE *joined = or_die(open_memstream(&text, &size));

		for (size_t i = 0; i < json_array_size(value); i++)
			fprintf(joined, "%s%s", i ? " " : "",
				json_string_value(json_array_get(value, i)));
		put_text(stream, or_die(fclose(joined) ? NULL : text));
		free(text);
	}
}

/* @columns is an object whose members are their own names; so it serves as the heading's @row. */
static void put_line(FILE *stream, json_t *columns, const json_t *row)
{
	const char *between = "";

	for (void *at = json_object_iter(columns); at; at = json_object_iter_next(columns, at)) {
		fputs(between, stream);
		put_value(stream, json_object_get(row, json_object_iter_key(at)));
		between = ",";
	}
	fputc('\n', stream);
}

static void add_column(json_t *columns, const char *name)
{
	json_object_set_new(columns, name, or_die(json_string(name)));
}

/* @names has spaces between them. */
static json_t *add_columns(json_t *columns, const char *names)
{
	char *copy = text_new("%s", names), *rest;

	for (char *name = strtok_r(copy, " ", &rest); name; name = strtok_r(NULL, " ", &rest))
		add_column(columns, name);
	free(copy);
	return columns;
}

/* Gives each of the other events' members in @row, or each's column in @columns, its own name. */
static void flatten_events(json_t *row, json_t *columns)
{
	const json_t *events = json_object_get(row, "events");

	for (size_t i = 0; i < json_array_size(events); i++) {
		const json_t *event = json_array_get(events, i);
		const char *name = json_string_value(json_object_get(event, "event"));
		char *rate = text_new("%s per_s", name);

		if (columns) {
			add_column(columns, name);
			add_column(columns, rate);
		} else if (!json_object_get(row, name)) {
			json_object_set(row, name, json_object_get(event, "value"));
			json_object_set(row, rate, json_object_get(event, "per_s"));
		}
		free(rate);
	}
}

static json_t *report_columns(const struct comparison *comparison)
{
	json_t *columns = add_columns(or_die(json_object()), "kind name parent depth");

	for (enum field field = 0; field < FIRST_LATE_FIELD; field++)
		add_column(columns, fields[field].name);
	add_columns(columns, "note_codes notes");
	for (size_t i = 0; i < comparison->nr_runs; i++) {
		json_t *total = json_of_row(comparison->runs[i], comparison->runs[i]->total);

		flatten_events(total, columns);
		json_decref(total);
	}
	for (enum field field = FIRST_LATE_FIELD; field < NR_FIELDS; field++)
		add_column(columns, fields[field].name);
	add_columns(columns, view_columns[comparison->runs[0]->view]);
	return add_columns(columns, comparison->nr_runs > 1 ? "run threads" : "");
}

static void put_run(FILE *stream, json_t *columns, const struct profile *profile)
{
	bool told = false;

	profile_for_each_row(row, profile) {
		json_t *object = json_of_row(profile, row);
		json_t *more = or_die(
			json_pack("{s:s, s:i, s:o?, s:o?}", "kind", row_kind_name(row->kind),
				  "depth", 0, "run", json_string(profile->directory), "threads",
				  profile->threads ? json_integer(profile->threads) : NULL));

		json_object_update_missing(object, more);
		flatten_events(object, NULL);
		if (row == profile->total)
			json_add_notes(object, &profile->notes);
		told |= row == profile->total;
		put_line(stream, columns, object);
		json_decref(more);
		json_decref(object);
	}

	/* With no line for the total, the job's warnings would be lost. */
	for (const struct note *note = profile->notes.first; note && !told; note = note->next)
		if (!(note->flag & (ZEN_FLAG_HINT | ZEN_FLAG_IMBALANCE | ZEN_FLAG_NOT_COUNTED)))
			pr_err("%s: %s", profile->directory, note->text);
}

void csv_write_report(FILE *stream, const struct comparison *comparison)
{
	json_t *columns = report_columns(comparison);

	put_line(stream, columns, columns);
	for (size_t i = 0; i < comparison->nr_runs; i++)
		put_run(stream, columns, comparison->runs[i]);
	json_decref(columns);
}

void csv_write_span(FILE *stream, const struct profile *profile, const char *span, bool first)
{
	json_t *columns = add_columns(or_die(json_object()), span_columns);
	json_t *whole = json_of_span(profile, span), *event, *socket;
	size_t i, j;

	if (first)
		put_line(stream, columns, columns);
	json_array_foreach(json_object_get(whole, "events"), i, event) {
		json_t *line = or_die(json_pack("{s:s}", "socket", "all"));

		json_object_update(line, whole);
		json_object_update(line, event);
		json_array_foreach(json_object_get(event, "sockets"), j, socket) {
			json_t *part = or_die(json_copy(line));

			json_object_update(part, socket);
			put_line(stream, columns, part);
			json_decref(part);
		}
		put_line(stream, columns, line);
		json_decref(line);
	}
	json_decref(whole);
	json_decref(columns);
}

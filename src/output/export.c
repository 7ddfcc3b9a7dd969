// SPDX-License-Identifier: BSD-3-Clause
#include "output/export.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "util/util.h"
#include "output/csv.h"
#include "profile/figures.h"
#include "profile/input.h"

#define DIGITS 12 /* of a number with a fraction */

static void set(json_t *object, const char *key, json_t *value)
{
	json_object_set_new(object, key, or_die(value));
}

static json_t *number_of(long double number, bool whole)
{
	if (!isfinite((double)number))
		return json_null();
	return whole && number <= INT64_MAX ? json_integer((json_int_t)number)
					    : json_real((double)number);
}

static void set_notes(json_t *object, const struct sheet_notes *notes)
{
	json_t *texts = or_die(json_array()), *codes = or_die(json_array());

	for (const struct sheet_note *note = notes->first; note; note = note->next) {
		char *sentence = note_sentence(note);

		json_array_append_new(texts, or_die(json_string(sentence)));
		json_array_append_new(codes, or_die(json_string(note->code)));
		free(sentence);
	}
	set(object, "notes", texts);
	set(object, "note_codes", codes);
}

static json_t *json_of_row(const struct sheet *sheet, const struct sheet_row *row)
{
	json_t *object = or_die(json_pack("{s:s}", "name", row->name));
	json_t *events = or_die(json_array());

	for (enum field field = 0; field < FIELDS; field++)
		set(object, field_name(field), number_of(row->field[field], field_is_whole(field)));
	for (enum slot slot = SLOT_EVENTS; slot < SLOTS; slot++)
		if (slot_is_counted(sheet, slot))
			json_array_append_new(
				events,
				json_pack("{s:s, s:o, s:o}", "event", sheet->series[slot].name,
					  "value", number_of(row->sum[slot].value, true), "per_s",
					  number_of(row->sum[slot].rate, false)));
	set(object, "events", events);
	set_notes(object, &row->notes);
	return object;
}

static json_t *json_of_rows(const struct sheet *sheet, const struct sheet_rows *rows)
{
	json_t *array = or_die(json_array());

	for (const struct sheet_row *row = rows->first; row; row = row->next) {
		json_t *object = json_of_row(sheet, row);

		if (rows == &sheet->regions) {
			set(object, "parent",
			    row->parent ? json_string(row->parent->name) : json_null());
			set(object, "depth", json_integer(row->depth));
		}
		json_array_append_new(array, object);
	}
	return array;
}

void export_json(FILE *stream, const struct sheet *sheet)
{
	json_t *object = or_die(json_pack(
		"{s:o, s:o, s:o, s:s, s:s?, s:s?, s:o, s:o}", "regions",
		json_of_rows(sheet, &sheet->regions), "nodes", json_of_rows(sheet, &sheet->nodes),
		"total", json_of_row(sheet, sheet->total), "total_of",
		sheet->whole_run ? "run" : "regions", "command", sheet->command, "processor",
		sheet->processor, "peak_bytes_per_s", number_of(sheet->peak.bytes_per_s, false),
		"peak_flops_per_s", number_of(sheet->peak.flops_per_s, false)));

	set_notes(object, &sheet->notes);
	json_dumpf(object, stream,
		   JSON_INDENT(2) | JSON_PRESERVE_ORDER | JSON_REAL_PRECISION(DIGITS));
	fputc('\n', stream);
	json_decref(object);
}

/* A spreadsheet runs a cell that begins like a formula, quoted or not, unless a ' comes first. */
static void next_text(FILE *stream, const char *text)
{
	const char *start = text + strspn(text, " \t\r\n");
	char *safe = text_new("%s%s", *start && strchr("=+-@", *start) ? "'" : "", text);

	fputc(',', stream);
	csv_text(stream, safe);
	free(safe);
}

static void next_number(FILE *stream, long double number, bool whole)
{
	fputc(',', stream);
	if (isfinite(number) && whole)
		fprintf(stream, "%.0Lf", number);
	else if (isfinite(number))
		fprintf(stream, "%.*Lg", DIGITS, number);
}

/* The codes or the texts of @own and then of @more, as one cell. */
static void next_notes(FILE *stream, const struct sheet_note *own, const struct sheet_note *more,
		       bool codes)
{
	const struct sheet_note *lists[] = { own, more };
	char *cell = NULL;
	size_t size, count = 0;
	FILE *text = or_die(open_memstream(&cell, &size));

	for (int i = 0; i < 2; i++) {
		for (const struct sheet_note *note = lists[i]; note; note = note->next) {
			char *sentence = note_sentence(note);

			fprintf(text, "%s%s", count++ ? " " : "", codes ? note->code : sentence);
			free(sentence);
		}
	}
	next_text(stream, or_die(fclose(text) ? NULL : cell));
	free(cell);
}

static void print_csv_row(FILE *stream, const struct sheet *sheet, const char *kind,
			  const struct sheet_row *row)
{
	const struct sheet_note *of_job = row == sheet->total ? sheet->notes.first : NULL;

	fputs(kind, stream);
	next_text(stream, row->name);
	next_text(stream, row->parent ? row->parent->name : "");
	next_number(stream, row->depth, true);
	for (enum field field = 0; field < FIELDS; field++)
		next_number(stream, row->field[field], field_is_whole(field));
	next_notes(stream, row->notes.first, of_job, true);
	next_notes(stream, row->notes.first, of_job, false);
	for (enum slot slot = SLOT_EVENTS; slot < SLOTS; slot++) {
		if (slot_is_counted(sheet, slot)) {
			next_number(stream, row->sum[slot].value, true);
			next_number(stream, row->sum[slot].rate, false);
		}
	}
	fputc('\n', stream);
}

void export_csv(FILE *stream, const struct sheet *sheet)
{
	fputs("kind,name,parent,depth", stream);
	for (enum field field = 0; field < FIELDS; field++)
		next_text(stream, field_name(field));
	fputs(",note_codes,notes", stream);
	for (enum slot slot = SLOT_EVENTS; slot < SLOTS; slot++) {
		if (slot_is_counted(sheet, slot)) {
			char *rate = text_new("%s per_s", sheet->series[slot].name);

			next_text(stream, sheet->series[slot].name);
			next_text(stream, rate);
			free(rate);
		}
	}
	fputc('\n', stream);

	for (const struct sheet_row *row = sheet->regions.first; row; row = row->next)
		print_csv_row(stream, sheet, "region", row);
	for (const struct sheet_row *row = sheet->nodes.first; row; row = row->next)
		print_csv_row(stream, sheet, "node", row);
	print_csv_row(stream, sheet, "total", sheet->total);
}

// SPDX-License-Identifier: BSD-3-Clause
#include "output/grid.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "counting/cause.h"
#include "util/util.h"
#include "util/terminal.h"
#include "profile/figures.h"
#include "profile/input.h"

#define MOST_DETAILS 8 /* rows whose figures a footnote gives */
#define MOST_ALIKE 10  /* notes on the job with one code, such as a file each */

#define MOST_NUMBERS (REMARKS + ZEN_CAUSES)
_Static_assert(MOST_NUMBERS < 64, "a row's footnotes are bits in a word");

static const struct column usual[] = {
	{ "", "calls", FIELD_CALLS, .scale = 0 },
	{ "", "ranks", FIELD_RANKS, .scale = 0 },
	{ "", "seconds", FIELD_SECONDS, .scale = 1 },
	{ "read", "GB", FIELD_DRAM_READ_BYTES, .scale = 1e-9 },
	{ "written", "GB", FIELD_DRAM_WRITE_BYTES, .scale = 1e-9 },
	{ "moved", "GB", FIELD_DRAM_BYTES, .scale = 1e-9 },
	{ "read", "GB/s", FIELD_DRAM_READ_GB_PER_S, .scale = 1 },
	{ "written", "GB/s", FIELD_DRAM_WRITE_GB_PER_S, .scale = 1 },
	{ "DRAM", "GB/s", FIELD_DRAM_GB_PER_S, .scale = 1 },
	{ "of peak", "%", FIELD_PERCENT_OF_PEAK, .scale = 1 },
	{ "L3 access", "M", FIELD_L3_ACCESSES, .scale = 1e-6 },
	{ "L3 miss", "M", FIELD_L3_MISSES, .scale = 1e-6 },
	{ "L3 miss", "%", FIELD_L3_MISS_RATIO, .scale = 100 },
	{ "own read", "GB", FIELD_OWN_READ_BYTES, .scale = 1e-9 },
	{ "own miss", "M", FIELD_OWN_L3_MISSES, .scale = 1e-6 },
	{ "flops", "G", FIELD_FLOPS, .scale = 1e-9 },
	{ "flops", "/byte", FIELD_FLOPS_PER_BYTE, .scale = 1 },
	{ "measured", "%", FIELD_MEASURED, .scale = 100 },
};

static const struct sheet_row *past_lone_node(const struct sheet *sheet,
					      const struct sheet_row *row)
{
	bool lone = sheet->nodes.count == 1 && !sheet->nodes_missing;

	return lone && row == sheet->nodes.first ? sheet->total : row;
}

const struct sheet_row *grid_first(const struct grid *grid)
{
	return past_lone_node(grid->sheet, sheet_first(grid->sheet));
}

const struct sheet_row *grid_after(const struct grid *grid, const struct sheet_row *row)
{
	return past_lone_node(grid->sheet, sheet_after(grid->sheet, row));
}

bool grid_ends_part(const struct grid *grid, const struct sheet_row *row)
{
	return !row->next && row != grid->sheet->total;
}

const char *grid_name(const struct grid *grid, const struct sheet_row *row)
{
	if (row != grid->sheet->total)
		return row->name;
	return grid->sheet->whole_run ? "whole run" : "all regions";
}

static bool any_row_has(const struct grid *grid, unsigned remarks)
{
	for (const struct sheet_row *row = grid_first(grid); row; row = grid_after(grid, row))
		if (row->remarks & remarks)
			return true;
	return false;
}

/* Whether there are only rates of @slot, each that of an average node. */
static bool has_no_totals(const struct grid *grid, enum slot slot)
{
	for (const struct sheet_row *row = grid_first(grid); row; row = grid_after(grid, row))
		if (row->sum[slot].counted && !row->sum[slot].per_node)
			return false;
	return true;
}

static bool is_shown(const struct grid *grid, enum field field)
{
	const struct sheet *sheet = grid->sheet;

	switch (field) {
	case FIELD_CALLS:
		return sheet->regions.count;
	case FIELD_RANKS:
		return any_row_has(grid, REMARK_BIT(SOME_RANKS) | REMARK_BIT(LOST));
	case FIELD_DRAM_READ_BYTES:
		return !has_no_totals(grid, SLOT_DRAM_READ);
	case FIELD_DRAM_WRITE_BYTES:
		return !has_no_totals(grid, SLOT_DRAM_WRITE);
	case FIELD_DRAM_BYTES:
		return !has_no_totals(grid, SLOT_DRAM) &&
		       !(slot_is_counted(sheet, SLOT_DRAM_READ) &&
			 slot_is_counted(sheet, SLOT_DRAM_WRITE));
	case FIELD_DRAM_READ_GB_PER_S:
		return has_no_totals(grid, SLOT_DRAM_READ) || !slot_is_counted(sheet, SLOT_DRAM);
	case FIELD_DRAM_WRITE_GB_PER_S:
		return has_no_totals(grid, SLOT_DRAM_WRITE) || !slot_is_counted(sheet, SLOT_DRAM);
	case FIELD_L3_ACCESSES:
	case FIELD_L3_MISSES:
		return !field_is_counted(sheet, FIELD_L3_MISS_RATIO) ||
		       !sheet_same_scope(sheet, SLOT_L3_ACCESSES, SLOT_L3_MISSES);
	case FIELD_MEASURED:
		return any_row_has(grid, REMARK_BIT(ESTIMATED) | REMARK_BIT(STARVED));
	default:
		return true;
	}
}

static void choose_columns(struct grid *grid)
{
	const struct sheet *sheet = grid->sheet;

	for (const struct column *c = usual; c < usual + ZEN_COUNT(usual); c++) {
		if (!field_is_counted(sheet, c->field) || !is_shown(grid, c->field))
			continue;
		grid->column[grid->columns] = *c;
		grid->column[grid->columns++].qualified = field_is_qualified(sheet, c->field);
	}
	for (enum slot slot = SLOT_EVENTS; slot < SLOTS; slot++) {
		bool rate = has_no_totals(grid, slot);

		if (slot_is_counted(sheet, slot))
			grid->column[grid->columns++] =
				(struct column){ sheet->series[slot].name,
						 rate ? "/s" : "count",
						 FIELDS,
						 rate,
						 slot,
						 rate,
						 slot_is_qualified(sheet, slot) };
	}
}

/* Takes @text, and returns the new end of the list. */
static struct footnote **add_footnote(struct footnote **end, const char *mark, char *text)
{
	*end = or_die(calloc(1, sizeof(**end)));
	zen_append((*end)->mark, sizeof((*end)->mark), "%s", mark);
	(*end)->text = text;
	return &(*end)->next;
}

/* @first's text, and then the details of each row that it is true of, from @row on. */
static char *with_details(const struct grid *grid, const struct sheet_row *row,
			  const struct sheet_note *first)
{
	char *text = text_new("%s", first->text), *before;
	unsigned count = 0;

	for (; row; row = grid_after(grid, row)) {
		for (const struct sheet_note *note = row->notes.first; note; note = note->next) {
			if (!note->detail || strcmp(note->text, first->text) != 0 ||
			    count++ >= MOST_DETAILS)
				continue;
			before = text;
			text = text_new("%s%s%s: %s", before, count == 1 ? " (" : "; ",
					grid_name(grid, row), note->detail);
			free(before);
		}
	}
	before = text;
	text = count > MOST_DETAILS ? text_new("%s; and %u more)", before, count - MOST_DETAILS)
				    : text_new("%s%s", before, count ? ")" : "");
	free(before);
	return text;
}

static struct footnote **add_rows_notes(struct grid *grid, struct footnote **end, bool of_event)
{
	char mark[sizeof((*end)->mark)] = "*";

	for (const struct sheet_row *row = grid_first(grid); row; row = grid_after(grid, row)) {
		for (const struct sheet_note *note = row->notes.first; note; note = note->next) {
			json_int_t number = (json_int_t)json_object_size(grid->numbers) + 1;

			if (note->of_event != of_event ||
			    json_object_get(grid->numbers, note->text))
				continue;
			json_object_set_new(grid->numbers, note->text,
					    or_die(json_integer(number)));
			if (!of_event)
				snprintf(mark, sizeof(mark), "%d", (int)number);
			end = add_footnote(end, mark, with_details(grid, row, note));
		}
	}
	return end;
}

static void add_jobs_notes(const struct sheet *sheet, struct footnote **end)
{
	json_t *seen = or_die(json_object()); /* how often, by code */
	size_t more = 0;

	for (const struct sheet_note *note = sheet->notes.first; note; note = note->next) {
		json_int_t alike = json_integer_value(json_object_get(seen, note->code));

		json_object_set_new(seen, note->code, or_die(json_integer(alike + 1)));
		if (alike < MOST_ALIKE)
			end = add_footnote(end, "", note_sentence(note));
		else
			more++;
	}
	if (more)
		add_footnote(end, "",
			     text_new("--json gives %zu more such note%s.", more, plural(more)));
	json_decref(seen);
}

void grid_open(struct grid *grid, const struct sheet *sheet)
{
	struct footnote **end;

	*grid = (struct grid){ .sheet = sheet, .numbers = or_die(json_object()) };
	choose_columns(grid);
	end = add_rows_notes(grid, &grid->footnotes, false);
	end = add_rows_notes(grid, end, true);
	add_jobs_notes(sheet, end);
}

void grid_close(struct grid *grid)
{
	for (struct footnote *footnote = grid->footnotes, *next; footnote; footnote = next) {
		next = footnote->next;
		free(footnote->text);
		free(footnote);
	}
	json_decref(grid->numbers);
}

void grid_figure(char text[GRID_TEXT], long double number)
{
	if (number >= 1e15L || (number > 0 && number < 0.0001L))
		snprintf(text, GRID_TEXT, "%.2Le", number);
	else if (number > 0 && number < 1)
		snprintf(text, GRID_TEXT, "%#.3Lg", number);
	else
		snprintf(text, GRID_TEXT, "%.2Lf", number);
}

void grid_cell(char text[GRID_TEXT], const struct column *column, const struct sheet_row *row)
{
	const struct sum *sum = &row->sum[column->slot];
	long double number = column->rate ? sum->rate : sum->value;

	if (column->field != FIELDS)
		number = row->field[column->field];
	if (!isfinite(number))
		snprintf(text, GRID_TEXT, "%s", column->field == FIELD_CALLS ? "" : GRID_UNKNOWN);
	else if (column->scale == 0)
		snprintf(text, GRID_TEXT, "%.0Lf", number);
	else if (strcmp(column->unit, "%") == 0 && number * column->scale >= 0.1L)
		snprintf(text, GRID_TEXT, "%.1Lf", number * column->scale);
	else
		grid_figure(text, number * column->scale);
}

void grid_marks(char text[GRID_TEXT], const struct grid *grid, const struct sheet_row *row)
{
	uint64_t numbers = 0;

	for (const struct sheet_note *note = row->notes.first; note; note = note->next)
		if (!note->of_event)
			numbers |=
				UINT64_C(1)
				<< json_integer_value(json_object_get(grid->numbers, note->text));
	*text = '\0';
	for (int number = 1; number <= MOST_NUMBERS; number++)
		if (numbers >> number & 1)
			zen_append(text, GRID_TEXT, "%s%d", *text ? "," : "", number);
}

char *grid_caption(const struct grid *grid)
{
	const struct sheet *sheet = grid->sheet;
	const struct sheet_row *job = sheet->total;
	char nodes[GRID_TEXT] = "", peak[GRID_TEXT] = "";

	if (!job->pooled)
		zen_append(nodes, sizeof(nodes), " on %u node%s", job->nodes, plural(job->nodes));
	if (!isnan(sheet->peak.bytes_per_s))
		zen_append(peak, sizeof(peak), " A node's peak is %.1f GB/s and %.1f Gflop/s.",
			   sheet->peak.bytes_per_s / 1e9, sheet->peak.flops_per_s / 1e9);
	return text_new("%u rank%s%s%s%s.%s", job->ranks, plural(job->ranks), nodes,
			sheet->processor ? ", " : "", sheet->processor ? sheet->processor : "",
			peak);
}

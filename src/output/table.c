// SPDX-License-Identifier: BSD-3-Clause
#include "output/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>

#include "util/util.h"

#define DIGITS 4	/* of a column's largest figure, if its decimals allow */
#define MOST_SUBJECTS 6 /* that a footnote names */

void table_free(struct table *table)
{
	arena_free(&table->arena);
	free(table->lines);
}

void table_add_line(struct table *table, struct line line)
{
	size_t count = table->nr_lines++;

	if (powerof2(count))
		table->lines = or_die(reallocarray(table->lines, 2 * count + 1, sizeof(line)));
	table->lines[count] = line;
}

size_t table_prune(struct table *table, bool keep_minor)
{
	size_t before = table->nr_lines;
	unsigned depth = 0; /* of the nearest line below that is not minor */

	for (size_t i = before; i--;) {
		table->lines[i].minor &= table->lines[i].depth >= depth;
		if (!table->lines[i].minor)
			depth = table->lines[i].depth;
	}
	table->nr_lines = 0;
	for (size_t i = 0; i < before; i++)
		if (keep_minor || !table->lines[i].minor)
			table->lines[table->nr_lines++] = table->lines[i];
	return before - table->nr_lines;
}

struct column *table_add_column(struct table *table, const char *title, const char *unit)
{
	struct column **end = &table->columns;

	while (*end)
		end = &(*end)->next;
	*end = arena_array(&table->arena, 1, sizeof(**end) + table->nr_lines * sizeof(struct cell));
	(*end)->title = title;
	(*end)->unit = unit;
	table->nr_columns++;
	return *end;
}

struct paragraph *table_add_paragraph(struct table *table, struct paragraph **list,
				      const char *mark, const char *text)
{
	while (*list)
		list = &(*list)->next;
	*list = arena_array(&table->arena, 1, sizeof(**list));
	**list = (struct paragraph){ .mark = mark, .text = text, .body = text, .last_subject = "" };
	return *list;
}

struct paragraph *table_add_footnote(struct table *table, const char *mark, const char *lead,
				     const char *subject, const char *body)
{
	struct paragraph *note = table->footnotes;
	unsigned number = 1;

	for (; note && strcmp(note->body, body) != 0; note = note->next)
		number++;
	if (!note)
		note = table_add_paragraph(table, &table->footnotes,
					   mark ? mark : table_text(table, "%u", number),
					   table_text(table, "%s", body));
	if (!subject || strcmp(subject, note->last_subject) == 0 ||
	    note->nr_subjects > MOST_SUBJECTS)
		return note;
	note->last_subject = note->nr_subjects++ < MOST_SUBJECTS ? subject : "and more";
	note->subjects = note->subjects ? table_text(table, "%s%s %s", note->subjects,
						     lead ? "," : ";", note->last_subject)
					: subject;
	note->text = lead ? table_text(table, "%s (%s): %s", lead, note->subjects, body)
			  : table_text(table, "%s (%s)", body, note->subjects);
	return note;
}

/* The decimals that give a positive @value so many @digits. */
static int decimals_for(long double value, int digits)
{
	return digits - 1 - (int)floorl(log10l(value));
}

const char *table_figure(struct arena *arena, long double value, long double largest, int decimals)
{
	bool whole = !decimals;

	if (!isfinite(value))
		return TABLE_UNKNOWN;
	if (!whole && (value >= 1e15L || (value > 0 && value < 1e-4L)))
		return arena_text(arena, "%.1Le", value);
	if (largest > 0 && isfinite(largest))
		decimals = MAX(MIN(decimals_for(largest, DIGITS), decimals), 0);
	if (!whole && value > 0)
		decimals = MAX(decimals, decimals_for(value, 2));
	return arena_text(arena, "%.*Lf", decimals, value);
}

long double table_format(struct table *table, struct column *column, int decimals)
{
	struct cell *cells = column->cells;
	long double largest = 0;

	for_each_line(i, table)
		largest = table->lines[i].minor ? largest : fmaxl(largest, cells[i].value);
	for_each_line(i, table)
		if (!cells[i].text)
			cells[i].text =
				table_figure(&table->arena, cells[i].value, largest, decimals);
	return largest;
}

const char *table_mark(const struct paragraph *paragraph, const struct paragraph *before)
{
	const char *mark = paragraph->mark;

	return before && *mark != '-' && strcmp(mark, before->mark) == 0 ? "" : mark;
}

int table_text_width(const char *text)
{
	int width = 0;

	for (; text && *text; text++) {
		wchar_t wide;

		if ((*text & 0xc0) == 0x80)
			continue;
		if (mbtowc(&wide, text, MB_CUR_MAX) > 0 && wcwidth(wide) >= 0)
			width += wcwidth(wide);
		else
			width++;
	}
	return width;
}

int table_column_width(const struct table *table, const struct column *column)
{
	int width = MAX(table_text_width(column->title), table_text_width(column->unit));

	for_each_line(i, table)
		width = MAX(width, table_text_width(column->cells[i].text));
	return MAX(width, column->least_width);
}

const struct column *table_panel_end(const struct table *table, const struct column *first,
				     int room)
{
	const struct column *last_break = first;

	for (const struct column *column = first; column; column = column->next) {
		if (column->may_break)
			last_break = column;
		room -= TABLE_GAP + table_column_width(table, column);
		if (room < 0 && last_break != first)
			return last_break;
	}
	return NULL;
}

// SPDX-License-Identifier: BSD-3-Clause
#include "output/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>

#include "util/util.h"

#define DIGITS 4 /* of a column's largest figure, if its decimals allow */

static void free_paragraphs(struct paragraphs *paragraphs)
{
	for (size_t i = 0; i < paragraphs->count; i++) {
		free(paragraphs->list[i].mark);
		free(paragraphs->list[i].text);
	}
	free(paragraphs->list);
}

void table_free(struct table *table)
{
	for (size_t c = 0; c < table->nr_columns; c++) {
		struct column *column = table->columns[c];

		for (size_t i = 0; i < table->nr_lines; i++)
			free(column->cells[i].text);
		free(column->cells);
		free(column->title);
		free(column->unit);
		free(column);
	}
	for (size_t i = 0; i < table->nr_lines; i++)
		free(table->lines[i].name);
	free(table->columns);
	free(table->lines);
	free_paragraphs(&table->heading);
	free_paragraphs(&table->footnotes);
}

/* Makes room for one more than @count, by doubling at each power of two. */
static void *grown(void *array, size_t count, size_t size)
{
	return count & (count - 1) ? array : or_die(reallocarray(array, MAX(2 * count, 1), size));
}

void table_add_line(struct table *table, struct line line)
{
	line.starts_part &= table->nr_lines > 0;
	table->lines = grown(table->lines, table->nr_lines, sizeof(*table->lines));
	table->lines[table->nr_lines++] = line;
}

void table_add_paragraph(struct paragraphs *to, const char *mark, enum colour colour, char *text)
{
	to->list = grown(to->list, to->count, sizeof(*to->list));
	to->list[to->count++] = (struct paragraph){ text_new("%s", mark), text, colour };
}

struct column *table_add_column(struct table *table, const char *title, const char *unit)
{
	struct column *column = or_die(calloc(1, sizeof(*column)));

	column->title = text_new("%s", title);
	column->unit = text_new("%s", unit);
	column->cells = or_die(calloc(table->nr_lines + 1, sizeof(*column->cells)));
	table->columns = grown(table->columns, table->nr_columns, sizeof(struct column *));
	table->columns[table->nr_columns++] = column;
	return column;
}

/* The decimals that give a positive @value so many @digits. */
static int decimals_for(long double value, int digits)
{
	return digits - 1 - (int)floorl(log10l(value));
}

char *table_figure(long double value, long double largest, int decimals)
{
	bool whole = !decimals;

	if (!isfinite(value))
		return text_new(TABLE_UNKNOWN);
	if (!whole && (value >= 1e15L || (value > 0 && value < 1e-4L)))
		return text_new("%.1Le", value);
	if (largest > 0 && isfinite(largest))
		decimals = MAX(MIN(decimals_for(largest, DIGITS), decimals), 0);
	if (!whole && value > 0)
		decimals = MAX(decimals, decimals_for(value, 2));
	return text_new("%.*Lf", decimals, value);
}

struct column *table_add_figures(struct table *table, const char *title, const char *unit,
				 const long double *values, int decimals)
{
	struct column *column = table_add_column(table, title, unit);
	long double largest = 0;

	for (size_t i = 0; i < table->nr_lines; i++)
		largest = fmaxl(largest, values[i]);
	for (size_t i = 0; i < table->nr_lines; i++)
		column->cells[i].text = table_figure(values[i], largest, decimals);
	return column;
}

bool table_continues(const struct paragraphs *footnotes, size_t i)
{
	const char *mark = footnotes->list[i].mark;

	return i && *mark != '-' && strcmp(mark, footnotes->list[i - 1].mark) == 0;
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
	int title = table_text_width(column->title), unit = table_text_width(column->unit);
	int width = MAX(column->least_width, MAX(title, unit));

	for (size_t i = 0; i < table->nr_lines; i++) {
		int cell = table_text_width(column->cells[i].text);

		width = MAX(width, cell);
	}
	return width;
}

size_t table_panel_end(const struct table *table, size_t first, int room)
{
	size_t last_break = first;

	for (size_t c = first; c < table->nr_columns; c++) {
		if (table->columns[c]->may_break)
			last_break = c;
		room -= TABLE_GAP + table_column_width(table, table->columns[c]);
		if (room < 0 && last_break > first)
			return last_break;
	}
	return table->nr_columns;
}

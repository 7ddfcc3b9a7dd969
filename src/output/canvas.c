// SPDX-License-Identifier: BSD-3-Clause
#include "output/canvas.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "profile/figures.h"
#include "profile/input.h"

#define LONGEST_NAME 24 /* characters */
#define SHORTEST_PARENT 8
#define CUT "..."
#define LINE_INCHES 0.18

/* Okabe and Ito's, which colour-blind readers can tell apart. */
static const char *const colours[CANVAS_COLOURS] = { "#0072b2", "#e69f00", "#009e73", "#d55e00",
						     "#cc79a7", "#56b4e9", "#000000" };

static const struct {
	const char *mark, *meaning;
	unsigned remarks; /* 0 for the core's doubts */
} causes[] = {
	{ "*", "phases overlap",
	  REMARK_BIT(OVERLAP) | REMARK_BIT(SOME_RANKS) | REMARK_BIT(OWN_EXCEEDS) },
	{ "\u2020", "estimated", REMARK_BIT(ESTIMATED) | REMARK_BIT(STARVED) },
	{ "\u2021", "others' traffic too", REMARK_BIT(FOREIGN) },
	{ "\u00a7", "incomplete",
	  REMARK_BIT(LOST) | REMARK_BIT(CUT) | REMARK_BIT(OWNER_CALLS) | REMARK_BIT(NO_TIMELINE) },
	{ "\u00b6", "doubtful counts", 0 },
};

static const char *caveat(const struct sheet *sheet, enum field field)
{
	if (field_is_unconfirmed(sheet, field))
		return "; unconfirmed events";
	return field_is_qualified(sheet, field) ? "; see the table's notes" : "";
}

char *canvas_preamble(struct canvas *canvas)
{
	char types[256] = "", marks[256] = "";

	for (int i = 0; i < CANVAS_COLOURS; i++)
		zen_append(types, sizeof(types), "set linetype %d lc '%s'\n", i + 1, colours[i]);
	for (size_t i = 0; i < ZEN_COUNT(causes); i++)
		if (canvas->marks >> i & 1)
			zen_append(marks, sizeof(marks), "%s%s %s", *marks ? ",  " : "\\n",
				   causes[i].mark, causes[i].meaning);
	canvas->height += *marks ? LINE_INCHES : 0;
	return text_new("%sset border 3 lc '#404040'\n"
			"set tics nomirror out scale 0.6,0.3 textcolor 'black'\n"
			"set style line 100 lc '#dddddd' lw 0.6 dt solid\n"
			"set format xy '%%g'\n"
			"set clip two\n"
			"set key reverse Left samplen 2\n"
			"set xlabel \"%s%s%s\"\n"
			"set ylabel \"%s%s\"\n",
			types, canvas->x_label, caveat(canvas->sheet, canvas->x_field), marks,
			canvas->y_label ? canvas->y_label : "",
			caveat(canvas->sheet, canvas->y_field));
}

static int characters_in(const char *utf8)
{
	int count = 0;

	for (; *utf8; utf8++)
		count += (*utf8 & 0xc0) != 0x80;
	return count;
}

static const char *past_characters(const char *utf8, int count)
{
	while (count)
		count -= (*++utf8 & 0xc0) != 0x80;
	return utf8;
}

/* The middle goes, since names differ at their start (hosts) or at their end (levels, steps). */
static char *shortened(const char *name, int most)
{
	int length = characters_in(name), kept = most - (int)strlen(CUT), tail = kept / 3;

	if (length <= most)
		return text_new("%s", name);
	return text_new("%.*s" CUT "%s", (int)(past_characters(name, kept - tail) - name), name,
			past_characters(name, length - tail));
}

char *canvas_with_causes(struct canvas *canvas, const char *name, const struct sheet_row *row)
{
	char marks[32] = "";

	for (size_t i = 0; i < ZEN_COUNT(causes); i++) {
		if (causes[i].remarks ? row->remarks & causes[i].remarks : row->causes) {
			zen_append(marks, sizeof(marks), "%s", causes[i].mark);
			canvas->marks |= 1u << i;
		}
	}
	return text_new("%s%s%s", name, *marks ? " " : "", marks);
}

char *canvas_label(struct canvas *canvas, const struct sheet_row *row)
{
	const struct sheet_row *parent = row->parent;
	char *name = shortened(row->name, LONGEST_NAME);
	char *around = shortened(parent ? parent->name : "",
				 MAX(LONGEST_NAME - characters_in(name), SHORTEST_PARENT));
	char *path = text_new("%s%s%s%s", parent && parent->parent ? CUT "/" : "", around,
			      parent ? "/" : "", name);
	char *label = canvas_with_causes(canvas, path, row);

	free(path);
	free(around);
	free(name);
	return label;
}

const char *canvas_peak_caveat(const struct canvas *canvas)
{
	return canvas->sheet->peak.doubtful ? " (doubtful)" : "";
}

size_t canvas_choose(struct canvas *canvas, bool (*can_draw)(const struct sheet_row *row),
		     const struct sheet_row **chosen, size_t most)
{
	size_t count = 0;

	for (const struct sheet_row *row = canvas->sheet->regions.first; row; row = row->next) {
		size_t shortest = 0;

		if (!can_draw(row))
			continue;
		if (count == most) {
			canvas->lacks = "only the regions that took longest have room";
			for (size_t i = 1; i < count; i++)
				if (chosen[i]->seconds <= chosen[shortest]->seconds)
					shortest = i;
			if (row->seconds <= chosen[shortest]->seconds)
				continue;
			for (count--; shortest < count; shortest++)
				chosen[shortest] = chosen[shortest + 1];
		}
		chosen[count++] = row;
	}
	return count;
}

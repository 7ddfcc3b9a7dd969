// SPDX-License-Identifier: BSD-3-Clause
#include "profile/sheet.h"

#include <stdlib.h>
#include <string.h>

#include "util/util.h"
#include "profile/input.h"

static const char *const slot_names[SLOT_EVENTS] = {
	[SLOT_DRAM_READ] = "dram_read_bytes",
	[SLOT_DRAM_WRITE] = "dram_write_bytes",
	[SLOT_DRAM] = "dram_bytes",
	[SLOT_L3_ACCESSES] = "l3_accesses",
	[SLOT_L3_MISSES] = "l3_misses",
	[SLOT_OWN_READ] = "own_read_bytes",
	[SLOT_OWN_L3_MISSES] = "own_l3_misses",
	[SLOT_FLOPS] = "flops",
	[SLOT_THREAD_NS] = "thread_ns",
};

struct sheet *sheet_new(void)
{
	struct sheet *sheet = or_die(calloc(1, sizeof(*sheet)));

	for (enum slot slot = 0; slot < SLOT_EVENTS; slot++) {
		sheet->series[slot].name = text_new("%s", slot_names[slot]);
		sheet->series[slot].per_thread = slot >= SLOT_OWN_READ;
	}
	sheet->total = sheet_row_new(text_new("total"));
	sheet->peak = (struct ceiling){ NAN, NAN, false };
	return sheet;
}

static void notes_free(struct sheet_notes *notes)
{
	for (struct sheet_note *note = notes->first, *next; note; note = next) {
		next = note->next;
		free(note->text);
		free(note->detail);
		free(note);
	}
}

struct sheet_row *sheet_row_new(char *name)
{
	struct sheet_row *row = or_die(malloc(sizeof(*row)));

	*row = (struct sheet_row){ .name = name, .calls = NAN, .seconds = NAN };
	for (int slot = 0; slot < SLOTS; slot++)
		row->sum[slot] = (struct sum){ .value = NAN, .rate = NAN, .measured = NAN };
	return row;
}

void sheet_row_free(struct sheet_row *row)
{
	notes_free(&row->notes);
	free(row->name);
	free(row);
}

void sheet_rows_free(struct sheet_rows *rows)
{
	for (struct sheet_row *row = rows->first, *next; row; row = next) {
		next = row->next;
		sheet_row_free(row);
	}
	*rows = (struct sheet_rows){ 0 };
}

void trace_free(struct trace *trace)
{
	if (trace)
		free(trace->point);
	free(trace);
}

void sheet_free(struct sheet *sheet)
{
	for (struct trace *trace = sheet->traces, *next; trace; trace = next) {
		next = trace->next;
		trace_free(trace);
	}
	for (struct series *series = sheet->series; series < sheet->series + SLOTS; series++) {
		free(series->name);
		free(series->scope);
		free(series->unconfirmed);
		free(series->approximate);
	}
	sheet_rows_free(&sheet->regions);
	sheet_rows_free(&sheet->nodes);
	sheet_row_free(sheet->total);
	notes_free(&sheet->notes);
	free(sheet->command);
	free(sheet->processor);
	free(sheet);
}

void sheet_append(struct sheet_rows *rows, struct sheet_row *row)
{
	*(rows->last ? &rows->last->next : &rows->first) = row;
	rows->last = row;
	rows->count++;
}

struct sheet_row *sheet_first(const struct sheet *sheet)
{
	if (sheet->regions.first)
		return sheet->regions.first;
	return sheet->nodes.first ? sheet->nodes.first : sheet->total;
}

struct sheet_row *sheet_after(const struct sheet *sheet, const struct sheet_row *row)
{
	if (row->next || row == sheet->total)
		return row->next;
	return row == sheet->regions.last && sheet->nodes.first ? sheet->nodes.first : sheet->total;
}

const char *slot_name(enum slot slot)
{
	return slot_names[slot];
}

enum slot sheet_slot(struct sheet *sheet, const char *quantity, const char *event)
{
	for (enum slot slot = 0; quantity && slot < SLOT_EVENTS; slot++)
		if (strcmp(quantity, slot_names[slot]) == 0)
			return slot;
	for (enum slot slot = SLOT_EVENTS; slot < SLOTS; slot++) {
		struct series *series = &sheet->series[slot];

		if (!series->name)
			series->name = text_new("%s", event);
		if (strcmp(series->name, event) == 0)
			return slot;
	}
	sheet_note_once(sheet, "left_out",
			text_new("%s is left out: a report has room for %d other events.", event,
				 SLOTS - SLOT_EVENTS));
	return SLOTS;
}

bool sheet_same_scope(const struct sheet *sheet, enum slot a, enum slot b)
{
	const char *x = sheet->series[a].scope, *y = sheet->series[b].scope;

	return x && y ? strcmp(x, y) == 0 : x == y;
}

void sum_add(struct sum *sum, const struct sum *more)
{
	if (sum->counted != more->counted) {
		sum->counted = true;
		sum_forget(sum, REMARK_UNEVEN);
	}
	sum->value += more->value;
	sum->rate += more->rate;
	sum->measured = fmin(sum->measured, more->measured);
	sum->remarks |= more->remarks;
	sum->causes |= more->causes;
	sum->per_node |= more->per_node;
}

void sheet_complete(struct sheet *sheet, struct sheet_row *row)
{
	const struct sum *reads = &row->sum[SLOT_DRAM_READ], *writes = &row->sum[SLOT_DRAM_WRITE];
	struct series *whole = &sheet->series[SLOT_DRAM];

	if (row->sum[SLOT_DRAM].counted || !reads->counted || !writes->counted ||
	    reads->per_node != writes->per_node ||
	    !sheet_same_scope(sheet, SLOT_DRAM_READ, SLOT_DRAM_WRITE))
		return;
	row->sum[SLOT_DRAM] = *reads;
	sum_add(&row->sum[SLOT_DRAM], writes);
	for (enum slot slot = SLOT_DRAM_READ; slot <= SLOT_DRAM_WRITE; slot++) {
		const struct series *part = &sheet->series[slot];

		text_keep_first(&whole->scope, part->scope);
		text_keep_first(&whole->unconfirmed, part->unconfirmed);
		text_keep_first(&whole->approximate, part->approximate);
		whole->fixed |= part->fixed;
	}
}

void sum_forget(struct sum *sum, enum remark why)
{
	if (!sum->counted)
		return;
	sum->value = NAN;
	sum->rate = NAN;
	sum->remarks |= 1u << why;
}

void sheet_row_add(struct sheet_row *job, const struct sheet_row *node)
{
	for (int slot = 0; slot < SLOTS; slot++) {
		if (job->nodes)
			sum_add(&job->sum[slot], &node->sum[slot]);
		else
			job->sum[slot] = node->sum[slot];
	}
	job->nodes++;
	job->ranks += node->ranks;
	job->pooled |= node->pooled;
	job->calls = fmax(job->calls, node->calls);
	job->seconds = fmax(job->seconds, node->seconds);
	job->remarks |= node->remarks;
	if (node->slowest - node->fastest > job->slowest - job->fastest) {
		job->fastest = node->fastest;
		job->slowest = node->slowest;
	}
}

void notes_append(struct sheet_notes *notes, const char *code, char *text, char *detail)
{
	struct sheet_note *note = or_die(malloc(sizeof(*note)));

	/* A note can quote a path, which is any bytes. */
	*note = (struct sheet_note){ .code = code, .text = text_as_utf8(text), .detail = detail };
	*(notes->last ? &notes->last->next : &notes->first) = note;
	notes->last = note;
}

char *note_sentence(const struct sheet_note *note)
{
	return note->detail ? text_new("%s (%s)", note->text, note->detail)
			    : text_new("%s", note->text);
}

void sheet_note_once(struct sheet *sheet, const char *code, char *text)
{
	text = text_as_utf8(text);
	for (const struct sheet_note *note = sheet->notes.first; note; note = note->next) {
		if (strcmp(note->text, text) == 0) {
			free(text);
			return;
		}
	}
	notes_append(&sheet->notes, code, text, NULL);
}

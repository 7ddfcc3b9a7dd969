// SPDX-License-Identifier: BSD-3-Clause
#include "profile/figures.h"

#include "base/text.h"
#include "counting/cause.h"
#include "profile/input.h"
#include "profile/remarks.h"

#define SLOT(name) (1u << SLOT_##name)

/*
 * A node's traffic is far more than its threads' if it is this many times their reads, and over
 * FOREIGN_BYTES more. Threads miss the kernel's reads, and a copy writes half of what it reads.
 */
#define FOREIGN_READS 2
#define FOREIGN_TRAFFIC 3
#define FOREIGN_BYTES 1e8

/* Own reads are approximate, but not by this factor. */
#define OWN_EXCEEDS 1.5

/* Under these, the flops and the bytes are not of the same threads, or not of the same time. */
#define NOT_DIVISIBLE                                                                      \
	(REMARK_BIT(SOME_THREADS) | REMARK_BIT(THREADS_UNKNOWN) | REMARK_BIT(SOME_RANKS) | \
	 REMARK_BIT(OWN_EXCEEDS) | REMARK_BIT(CUT))

/* A region can beat peak's kernels by a little. */
#define OVER_PEAK_PERCENT 105

/* The shares of time below which a count is called an estimate, and a poor one. */
#define WHOLE_SHARE 0.9995
#define STARVED_SHARE (ZEN_LOW_SHARE_PERCENT / 100.0)

static const struct {
	const char *name;
	bool whole;
	unsigned slots; /* that it needs */
} fields[FIELDS] = {
	[FIELD_CALLS] = { "calls", true, 0 },
	[FIELD_RANKS] = { "ranks", true, 0 },
	[FIELD_SECONDS] = { "seconds", false, 0 },
	[FIELD_DRAM_READ_BYTES] = { "dram_read_bytes", true, SLOT(DRAM_READ) },
	[FIELD_DRAM_WRITE_BYTES] = { "dram_write_bytes", true, SLOT(DRAM_WRITE) },
	[FIELD_DRAM_BYTES] = { "dram_bytes", true, SLOT(DRAM) },
	[FIELD_DRAM_GB_PER_S] = { "dram_gb_per_s", false, SLOT(DRAM) },
	[FIELD_L3_ACCESSES] = { "l3_accesses", true, SLOT(L3_ACCESSES) },
	[FIELD_L3_MISSES] = { "l3_misses", true, SLOT(L3_MISSES) },
	[FIELD_L3_MISS_RATIO] = { "l3_miss_ratio", false, SLOT(L3_ACCESSES) | SLOT(L3_MISSES) },
	[FIELD_OWN_READ_BYTES] = { "own_read_bytes", true, SLOT(OWN_READ) },
	[FIELD_OWN_L3_MISSES] = { "own_l3_misses", true, SLOT(OWN_L3_MISSES) },
	[FIELD_FLOPS] = { "flops", true, SLOT(FLOPS) },
	[FIELD_FLOPS_PER_BYTE] = { "flops_per_byte", false, SLOT(FLOPS) | SLOT(DRAM) },
	[FIELD_PERCENT_OF_PEAK] = { "percent_of_peak", false, SLOT(DRAM) },
	[FIELD_MEASURED] = { "measured", false, 0 },
	[FIELD_DRAM_READ_GB_PER_S] = { "dram_read_gb_per_s", false, SLOT(DRAM_READ) },
	[FIELD_DRAM_WRITE_GB_PER_S] = { "dram_write_gb_per_s", false, SLOT(DRAM_WRITE) },
};

const char *field_name(enum field field)
{
	return fields[field].name;
}

bool field_is_whole(enum field field)
{
	return fields[field].whole;
}

bool slot_is_counted(const struct sheet *sheet, enum slot slot)
{
	return sheet->series[slot].counted;
}

bool field_is_counted(const struct sheet *sheet, enum field field)
{
	for (enum slot slot = 0; slot < SLOT_EVENTS; slot++)
		if (fields[field].slots >> slot & 1 && !slot_is_counted(sheet, slot))
			return false;
	return field != FIELD_PERCENT_OF_PEAK || !isnan(sheet->peak.bytes_per_s);
}

bool slot_is_qualified(const struct sheet *sheet, enum slot slot)
{
	const struct series *series = &sheet->series[slot];

	return series->unconfirmed || series->approximate || series->scope;
}

bool field_is_qualified(const struct sheet *sheet, enum field field)
{
	for (enum slot slot = 0; slot < SLOT_EVENTS; slot++)
		if (fields[field].slots >> slot & 1 && slot_is_qualified(sheet, slot))
			return true;
	return false;
}

bool field_is_unconfirmed(const struct sheet *sheet, enum field field)
{
	for (enum slot slot = 0; slot < SLOT_EVENTS; slot++)
		if (fields[field].slots >> slot & 1 && sheet->series[slot].unconfirmed)
			return true;
	return false;
}

static long double ratio(struct sheet_row *row, long double a, long double b)
{
	if (b == 0 && !isnan(a))
		row->remarks |= REMARK_BIT(NO_DIVISOR);
	return b != 0 ? a / b : NAN;
}

static long double miss_ratio(const struct sheet *sheet, struct sheet_row *row)
{
	const struct sum *misses = &row->sum[SLOT_L3_MISSES], *all = &row->sum[SLOT_L3_ACCESSES];

	if (misses->per_node != all->per_node ||
	    !sheet_same_scope(sheet, SLOT_L3_MISSES, SLOT_L3_ACCESSES))
		return NAN;
	return all->per_node ? ratio(row, misses->rate, all->rate)
			     : ratio(row, misses->value, all->value);
}

/* Only the flops of all that ran on the nodes may be divided by the nodes' bytes. */
static long double flops_per_byte(const struct sheet *sheet, struct sheet_row *row)
{
	if (sheet->series[SLOT_DRAM].fixed || row->remarks & NOT_DIVISIBLE)
		return NAN;
	return ratio(row, row->sum[SLOT_FLOPS].value, row->sum[SLOT_DRAM].value);
}

static long double percent_of_peak(const struct sheet *sheet, struct sheet_row *row)
{
	const struct sum *dram = &row->sum[SLOT_DRAM];
	double percent = 100 * dram->rate / (sheet->peak.bytes_per_s * row->nodes);

	if (isnan(percent) || sheet->series[SLOT_DRAM].fixed)
		return NAN;
	if (row->pooled && !dram->per_node) {
		row->remarks |= REMARK_BIT(PEAK_NODES);
		return NAN;
	}
	if (percent > OVER_PEAK_PERCENT)
		row->remarks |= REMARK_BIT(OVER_PEAK);
	return percent;
}

static bool passes_flops_peak(const struct sheet *sheet, const struct sheet_row *row)
{
	return !row->pooled && 100 * row->sum[SLOT_FLOPS].value > OVER_PEAK_PERCENT *
									  sheet->peak.flops_per_s *
									  row->nodes * row->seconds;
}

/* Holds the node's reads against the threads' own. */
static void compare_reads(const struct sheet *sheet, struct sheet_row *row)
{
	bool split = row->sum[SLOT_DRAM_READ].counted;
	enum slot slot = split ? SLOT_DRAM_READ : SLOT_DRAM;
	long double node = row->sum[slot].value, own = row->sum[SLOT_OWN_READ].value;

	if (node > (split ? FOREIGN_READS : FOREIGN_TRAFFIC) * own && node - own > FOREIGN_BYTES &&
	    !(row->remarks & REMARK_BIT(SOME_THREADS)))
		row->remarks |= REMARK_BIT(FOREIGN);
	if (own > OWN_EXCEEDS * node && own - node > FOREIGN_BYTES && !sheet->series[slot].scope &&
	    !(row->remarks & REMARK_BIT(CUT)))
		row->remarks |= REMARK_BIT(OWN_EXCEEDS);
}

/* Brings the sums' remarks into the row's. Returns the least share of time that any was counted. */
static double gather(const struct sheet *sheet, struct sheet_row *row)
{
	bool per_thread = false;
	double measured = NAN;

	for (enum slot slot = 0; slot < SLOTS; slot++) {
		const struct series *series = &sheet->series[slot];
		const struct sum *sum = &row->sum[slot];

		if (series->counted && !sum->counted &&
		    !(row->remarks & (REMARK_BIT(LOST) | REMARK_BIT(NO_TIMELINE))))
			row->remarks |= REMARK_BIT(NOT_HERE);
		if (!series->counted || !sum->counted)
			continue;
		per_thread |= series->per_thread;
		row->causes |= sum->causes;
		measured = fmin(measured, sum->measured);
		row->remarks |= sum->remarks | (series->unconfirmed ? REMARK_BIT(UNCONFIRMED) : 0) |
				(series->approximate ? REMARK_BIT(APPROXIMATE) : 0) |
				(series->scope ? REMARK_BIT(SCOPE) : 0);
	}
	if (!per_thread)
		row->remarks &= ~(REMARK_BIT(SOME_THREADS) | REMARK_BIT(THREADS_UNKNOWN));
	if (row->remarks & REMARK_BIT(OVERLAP))
		row->remarks &= ~REMARK_BIT(TIMES_DIFFER);
	if (row->remarks & REMARK_BIT(SOME_THREADS))
		row->remarks &= ~REMARK_BIT(THREADS_UNKNOWN);
	if (measured > 0 && measured < WHOLE_SHARE)
		row->remarks |=
			measured < STARVED_SHARE ? REMARK_BIT(STARVED) : REMARK_BIT(ESTIMATED);
	return measured;
}

static void finish_row(struct sheet *sheet, struct sheet_row *row)
{
	long double *field = row->field;

	field[FIELD_MEASURED] = gather(sheet, row);
	compare_reads(sheet, row);
	field[FIELD_CALLS] = row->calls;
	field[FIELD_RANKS] = row->ranks;
	field[FIELD_SECONDS] = row->seconds;
	for (enum field f = 0; f < FIELDS; f++)
		if (fields[f].whole && fields[f].slots)
			field[f] = roundl(row->sum[__builtin_ctz(fields[f].slots)].value);
	field[FIELD_DRAM_GB_PER_S] = row->sum[SLOT_DRAM].rate / 1e9;
	field[FIELD_DRAM_READ_GB_PER_S] = row->sum[SLOT_DRAM_READ].rate / 1e9;
	field[FIELD_DRAM_WRITE_GB_PER_S] = row->sum[SLOT_DRAM_WRITE].rate / 1e9;
	field[FIELD_L3_MISS_RATIO] = miss_ratio(sheet, row);
	field[FIELD_FLOPS_PER_BYTE] = flops_per_byte(sheet, row);
	field[FIELD_PERCENT_OF_PEAK] = percent_of_peak(sheet, row);
	if (passes_flops_peak(sheet, row))
		row->remarks |= REMARK_BIT(OVER_PEAK);
	remarks_write(sheet, row);
}

/* Says why the fields are unknown that no row has. */
static void note_absent(struct sheet *sheet)
{
	char names[256] = "";
	bool timed = !isnan(sheet->total->field[FIELD_MEASURED]);

	for (enum slot slot = 0; slot < SLOT_THREAD_NS; slot++)
		if (!slot_is_counted(sheet, slot))
			zen_append(names, sizeof(names), "%s%s", *names ? ", " : "",
				   slot_name(slot));
	if (*names)
		sheet_note_once(sheet, "not_counted", text_new("Not counted: %s.", names));
	if (!slot_is_counted(sheet, SLOT_DRAM) && !slot_is_counted(sheet, SLOT_L3_MISSES))
		return;
	if (!timed && !sheet->whole_run)
		sheet_note_once(
			sheet, "not_timed",
			text_new("It is not known whether the counts are estimates. Add each "
				 "event again with :time=enabled and with :time=running."));
	if (isnan(sheet->peak.bytes_per_s) && slot_is_counted(sheet, SLOT_DRAM))
		sheet_note_once(
			sheet, "no_peak",
			text_new("For the share of peak, run `papi_amd_uncore peak -o FILE` "
				 "on such a node, and give --peak FILE."));
}

void figures_finish(struct sheet *sheet)
{
	for (struct sheet_row *row = sheet_first(sheet); row; row = sheet_after(sheet, row))
		for (enum slot slot = 0; slot < SLOTS; slot++)
			sheet->series[slot].counted |=
				row->sum[slot].counted && slot != SLOT_THREAD_NS;
	for (struct sheet_row *row = sheet_first(sheet); row; row = sheet_after(sheet, row))
		finish_row(sheet, row);
	note_absent(sheet);
}

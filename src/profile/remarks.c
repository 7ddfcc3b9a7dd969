// SPDX-License-Identifier: BSD-3-Clause
#include "profile/remarks.h"

#include <string.h>

#include "base/text.h"
#include "counting/cause.h"
#include "profile/input.h"

/* The codes are output: docs/report.md lists them, and they do not change. */
/* clang-format off */
static const struct {
	const char *code, *text;
} remarks[REMARKS] = {
	[REMARK_LOST] = { "rank_lost",
		"A rank's record is missing or damaged, so the sums that need it are unknown." },
	[REMARK_NODES_UNKNOWN] = { "nodes_unknown",
		"Each rank counted its whole node, and the files do not say which ranks share "
		"one. So there are no totals, and rates are those of one node, on average. "
		"--ranks-per-node N settles it." },
	[REMARK_PEAK_NODES] = { "nodes_unknown",
		"The share of peak needs the number of nodes. --ranks-per-node N settles it." },
	[REMARK_LOCAL] = { "local_scope",
		"Each thread counted the domains local to it, and the files do not say which "
		"share one. Add :once to the event." },
	[REMARK_OWNER_MISSED] = { "owner_missed",
		"The thread that owns the :once counters never entered this region, so its "
		"traffic is unknown. Mark the region in every rank, or leave :once out." },
	[REMARK_OWNERS_UNPLACED] = { "owner_missed",
		"Some owners of :once counters never entered this region, and may hold part of "
		"a node that did. --ranks-per-node N settles it." },
	[REMARK_OWNER_CALLS] = { "owner_missed_calls",
		"The thread that owns the :once counters entered this region less often than "
		"others, and missed the traffic of their further calls." },
	[REMARK_NO_OWNER] = { "owner_missed",
		"No thread of a node is seen to own the :once counters here: the owner never "
		"entered this region, or belongs to another program. Mark the region in every "
		"rank, or leave :once out." },
	[REMARK_OVERLAP] = { "overlap",
		"Ranks or threads were in this region at different times, so phases overlap, "
		"and node-wide counters cannot part them. A barrier just inside each end of the "
		"region does." },
	[REMARK_TIMES_DIFFER] = { "times_differ",
		"Ranks or threads spent different times in this region, but all saw the same "
		"traffic. Rates are over the longest time." },
	[REMARK_WAVES] = { "waves",
		"Ranks, or processes of one rank, may have been in this region one after another, "
		"so none saw all of it. Its rates are unknown, and so are node-wide counts without "
		":once. Give each program of a script a `run` of its own." },
	[REMARK_SOME_RANKS] = { "some_ranks",
		"Only some ranks entered this region. Node-wide counts include whatever "
		"overlaps it in the node's other ranks, so flops a byte is unknown." },
	[REMARK_UNEVEN] = { "uneven_events",
		"Some ranks or nodes lack an event that others counted, so its sum is unknown." },
	[REMARK_NOT_HERE] = { "not_counted",
		"Some events were counted for other rows only, so they are unknown here." },
	[REMARK_NEGATIVE] = { "negative",
		"A count is below zero, so it is unknown." },
	[REMARK_SOME_THREADS] = { "some_threads",
		"Threads worked that did not mark this region. Their flops and own reads are "
		"missing, so flops a byte is unknown. Mark the region in every thread, inside "
		"the parallel section." },
	[REMARK_THREADS_UNKNOWN] = { "threads_unknown",
		"One thread of a rank marked this region, and others may have worked. Flops and "
		"own reads are that thread's, so flops a byte is unknown. Use `papi_amd_uncore "
		"run`, which can tell, or mark the region in every thread." },
	[REMARK_REGIONS_ONLY] = { "regions_only",
		"The threads' counters were busy with the regions, so flops and own reads over "
		"the whole run are unknown." },
	[REMARK_WRAPPED] = { "wraps_launcher",
		"A launcher's ranks need not be its children, so flops and own reads over the "
		"whole run are unknown." },
	[REMARK_OWN_EXCEEDS] = { "own_exceeds_node",
		"The job's threads read far more than the node is seen to, as when they enter a "
		"region one after another. The node's counts may be low, and flops a byte is "
		"unknown." },
	[REMARK_FOREIGN] = { "other_traffic",
		"The node moved far more than the job's own threads read. The rest is from "
		"other jobs, unmarked threads, the kernel or devices." },
	[REMARK_NO_TURN] = { "no_turn",
		"An event never had a turn on some counters, or was not read again within its "
		":grain, so its count is unknown." },
	[REMARK_ESTIMATED] = { "estimated",
		"Events took turns on the counters, so their counts are estimated from part of "
		"the time." },
	[REMARK_STARVED] = { "low_share",
		"Events had the counters for so little of the time that their counts are rough "
		"estimates. `papi_amd_uncore doctor` looks for what else holds them." },
	[REMARK_UNCONFIRMED] = { "unconfirmed", "Unconfirmed" },
	[REMARK_APPROXIMATE] = { "approximate", "Only an estimate" },
	[REMARK_SCOPE] = { "scope", "Of part of the node only" },
	[REMARK_OVER_PEAK] = { "over_peak",
		"This is above the peak, which may be from another kind of node, or from a busy "
		"one. Its flops are in double precision." },
	[REMARK_NO_DIVISOR] = { "no_divisor",
		"A ratio is unknown because its divisor is 0." },
	[REMARK_CUT] = { "cut",
		"A timeline has no end: the job was killed, or still runs. The figures go as "
		"far as its last sample, so flops a byte is unknown." },
	[REMARK_NO_TIMELINE] = { "no_timeline",
		"A node's timeline is missing or damaged, so its traffic over the whole run is "
		"unknown." },
	[REMARK_TIMELINES_OVERLAP] = { "timelines_overlap",
		"A node has timelines that overlap, as when its ranks are in separate "
		"containers. The figures are of the longest." },
};
/* clang-format on */

static char *detail_of(const struct sheet_row *row, enum remark remark)
{
	bool split = row->sum[SLOT_DRAM_READ].counted;

	switch (remark) {
	case REMARK_OVERLAP:
	case REMARK_TIMES_DIFFER:
		return row->slowest > 0 ? text_new("%.3g to %.3g s", row->fastest, row->slowest)
					: NULL;
	case REMARK_ESTIMATED:
	case REMARK_STARVED:
		return text_new("%.3Lg%% measured", 100 * row->field[FIELD_MEASURED]);
	case REMARK_FOREIGN:
	case REMARK_OWN_EXCEEDS:
		return text_new("%.2Lf GB %s, against %.2Lf",
				row->sum[split ? SLOT_DRAM_READ : SLOT_DRAM].value / 1e9,
				split ? "read" : "moved", row->sum[SLOT_OWN_READ].value / 1e9);
	default:
		return NULL;
	}
}

/* What a slot's series says under @remark, or NULL. */
static const char *reason_of(const struct sheet *sheet, const struct sheet_row *row, int slot,
			     enum remark remark)
{
	const struct series *series = &sheet->series[slot];

	if (!row->sum[slot].counted)
		return NULL;
	if (remark == REMARK_SCOPE)
		return series->scope;
	return remark == REMARK_UNCONFIRMED ? series->unconfirmed : series->approximate;
}

/* A note for each reason, which names the figures that it is true of. */
static void write_reasons(const struct sheet *sheet, struct sheet_row *row, enum remark remark)
{
	bool done[SLOTS] = { 0 };

	for (int slot = 0; slot < SLOTS; slot++) {
		const char *reason = done[slot] ? NULL : reason_of(sheet, row, slot, remark);
		char names[1024] = "";

		for (int other = slot; reason && other < SLOTS; other++) {
			const char *same = reason_of(sheet, row, other, remark);

			if (same && strcmp(same, reason) == 0) {
				zen_append(names, sizeof(names), "%s%s", *names ? ", " : "",
					   sheet->series[other].name);
				done[other] = true;
			}
		}
		if (!reason)
			continue;
		notes_append(&row->notes, remarks[remark].code,
			     text_new("%s (%s): %s%s", remarks[remark].text, names, reason,
				      full_stop(reason)),
			     NULL);
		row->notes.last->of_event = true;
	}
}

static void write_causes(struct sheet_row *row)
{
	char text[ZEN_CAUSE_TEXT];

	zen_for_each_cause(cause, row->causes & ~zen_causes_implied(row->causes)) {
		zen_cause_describe(text, cause, ZEN_COUNT_FEWER);
		notes_append(&row->notes, zen_cause_name(cause),
			     text_new("At some time in the run: %s.", text), NULL);
	}
}

void remarks_write(const struct sheet *sheet, struct sheet_row *row)
{
	write_causes(row);
	for (enum remark remark = 0; remark < REMARKS; remark++) {
		if (!(row->remarks >> remark & 1))
			continue;
		if (remark == REMARK_UNCONFIRMED || remark == REMARK_APPROXIMATE ||
		    remark == REMARK_SCOPE)
			write_reasons(sheet, row, remark);
		else
			notes_append(&row->notes, remarks[remark].code,
				     text_new("%s", remarks[remark].text), detail_of(row, remark));
	}
}

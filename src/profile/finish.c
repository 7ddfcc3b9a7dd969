// SPDX-License-Identifier: BSD-3-Clause
#include "profile/finish.h"

#include <string.h>

#include "base/text.h"
#include "counting/cause.h"
#include "profile/field.h"
#include "profile/flat.h"
#include "profile/imbalance.h"
#include "util/util.h"

/* A region can beat peak's kernels by a little. */
#define OVER_PEAK_PERCENT 105

/* Below this share of the time, a count is called an estimate. */
#define WHOLE_SHARE 0.9995

/*
 * A node's traffic is far more than its threads' if it is this many times their reads, and
 * FAR_BYTES more. Threads miss the kernel's reads, and a copy writes half of what it reads.
 */
#define FAR_MORE_READS 2
#define FAR_MORE_TRAFFIC 3
#define FAR_MORE_OWN 1.5
#define FAR_BYTES 1e8

static void mark_counted(struct profile *profile, const struct row *first)
{
	for (const struct row *row = first; row; row = row->next)
		for (int i = 0; i < row->nr_counts; i++)
			profile->events[i].counted |=
				row->counts[i].counted && i != EVENT_THREAD_NS;
}

static void compare_with_own_reads(const struct profile *profile, struct row *row)
{
	bool split = row_count(row, EVENT_DRAM_READ)->counted;
	int event = split ? EVENT_DRAM_READ : EVENT_DRAM;
	long double node = row_count(row, event)->value,
		    own = row_count(row, EVENT_OWN_READ)->value;

	if (node > (split ? FAR_MORE_READS : FAR_MORE_TRAFFIC) * own && node - own > FAR_BYTES &&
	    !(row->reasons & REASON_SOME_THREADS))
		row->reasons |= REASON_OTHER_TRAFFIC;
	if (own > FAR_MORE_OWN * node && own - node > FAR_BYTES && !profile->events[event].scope &&
	    !(row->reasons & REASON_CUT))
		row->reasons |= REASON_OWN_EXCEEDS;
}

/* Parts are read at slightly other moments than their whole, so they may pass it by a little. */
static double rest_of(long double whole, long double parts)
{
	return parts <= 1.01L * whole ? fmax((double)(whole - parts), 0) : NAN;
}

/* Where no file gave the self figures, they are what the regions inside @row leave. */
static void derive_self(struct row *row)
{
	long double parts = 0;

	if (!isnan(row->self_ns) || row->reasons & REASON_LOST)
		return;
	for (const struct row *child = row->first_child; child; child = child->sibling)
		parts += child->ns;
	row->self_ns = rest_of(row->ns, parts);
	for (int i = 0; i < row->nr_counts; i++) {
		parts = 0;
		for (const struct row *child = row->first_child; child; child = child->sibling)
			parts += row_count(child, i)->value;
		row->counts[i].self = rest_of(row->counts[i].value, parts);
	}
}

static unsigned reasons_of_peak(const struct profile *profile, const struct row *row)
{
	const struct count *dram = row_count(row, EVENT_DRAM);
	double flops_peak = row->pooled ? NAN : profile->peak.flops_per_s * row->nr_nodes;

	if (row->pooled && !dram->per_node && !isnan(dram->rate * profile->peak.bytes_per_s))
		return REASON_PEAK_NODES;
	if (field_value(profile, row, FIELD_PERCENT_OF_PEAK) > OVER_PEAK_PERCENT ||
	    100 * row_count(row, EVENT_FLOPS)->rate > OVER_PEAK_PERCENT * flops_peak)
		return REASON_OVER_PEAK;
	return 0;
}

/* Brings the counts' reasons into the row's, and adds those that follow from its figures. */
static void gather_reasons(const struct profile *profile, struct row *row)
{
	bool has_all = row->kind == ROW_REGION || row->kind == ROW_NODE || row->kind == ROW_JOB;
	long double measured = field_value(profile, row, FIELD_MEASURED);
	bool per_thread = false;

	for (int i = 0; i < profile->nr_events; i++) {
		const struct count *count = row_count(row, i);

		if (!profile->events[i].counted)
			continue;
		if (has_all && !count->counted &&
		    !(row->kind == ROW_REGION && profile->events[i].total_only))
			row->reasons |= REASON_NOT_EVERYWHERE;
		per_thread |= count->counted && profile->events[i].per_thread;
		row->reasons |= count->reasons;
	}
	if (row->reasons & REASON_LOST)
		row->reasons &= ~(unsigned)REASON_NOT_EVERYWHERE;
	if (!per_thread)
		row->reasons &= ~(unsigned)REASON_SOME_THREADS;
	if (measured > 0 && measured < WHOLE_SHARE)
		row->reasons |= 100 * measured < ZEN_LOW_SHARE_PERCENT ? REASON_LOW_SHARE
								       : REASON_ESTIMATED;
	row->reasons |= reasons_of_peak(profile, row);
}

static char *detail_of(const struct profile *profile, const struct row *row, unsigned reason)
{
	bool split = row_count(row, EVENT_DRAM_READ)->counted;

	if (reason == REASON_OVERLAP && row->ranks.max_ns > row->ranks.min_ns)
		return text_new("%.3g to %.3g s", row->ranks.min_ns / 1e9, row->ranks.max_ns / 1e9);
	if (reason & (REASON_ESTIMATED | REASON_LOW_SHARE) &&
	    field_value(profile, row, FIELD_MEASURED) < WHOLE_SHARE)
		return text_new("%.3Lg%% measured",
				100 * field_value(profile, row, FIELD_MEASURED));
	if (reason & (REASON_OTHER_TRAFFIC | REASON_OWN_EXCEEDS) &&
	    !isnan(row_count(row, EVENT_OWN_READ)->value))
		return text_new("%.2Lf GB %s, against %.2Lf",
				row_count(row, split ? EVENT_DRAM_READ : EVENT_DRAM)->value / 1e9,
				split ? "read" : "moved",
				row_count(row, EVENT_OWN_READ)->value / 1e9);
	return NULL;
}

/* Why @flag is true of @event, if @row has that; or NULL. */
static const char *cause_in_event(const struct profile *profile, const struct row *row, int event,
				  unsigned flag)
{
	const struct event *e = &profile->events[event];

	if (!row_count(row, event)->counted)
		return NULL;
	if (flag == ZEN_FLAG_SCOPE)
		return e->scope;
	return flag == ZEN_FLAG_UNCONFIRMED ? e->unconfirmed : e->approximate;
}

/* A note for each cause, which names the events that it is true of. */
static void note_events(const struct profile *profile, struct row *row, unsigned flag,
			const char *title)
{
	bool done[MAX_REPORT_EVENTS] = { 0 };

	for (int i = 0; i < row->nr_counts; i++) {
		const char *cause = done[i] ? NULL : cause_in_event(profile, row, i, flag);
		char names[1024] = "";

		if (!cause)
			continue;
		for (int other = i; other < row->nr_counts; other++) {
			const char *same = cause_in_event(profile, row, other, flag);

			if (!same || strcmp(same, cause) != 0)
				continue;
			zen_append(names, sizeof(names), "%s%s", *names ? ", " : "",
				   profile->events[other].name);
			done[other] = true;
		}
		note_append(&row->notes, flag,
			    text_new("%s (%s): %s%s", title, names, cause, full_stop(cause)), NULL)
			->of_event = true;
		row->flags |= flag;
	}
}

static void finish_row(const struct profile *profile, struct row *row)
{
	unsigned causes = 0;
	char text[ZEN_CAUSE_TEXT];

	gather_reasons(profile, row);
	for (int i = 0; i < row->nr_counts; i++)
		causes |= row->counts[i].causes;
	causes &= ZEN_WARNINGS & ~zen_causes_implied(causes);
	if (row->reasons & REASON_LOW_SHARE)
		causes &= ~(unsigned)ZEN_LOW_SHARE;
	row->flags = zen_causes_flags(causes) | reasons_flags(row->reasons);
	if (row->kind == ROW_INTERVAL)
		return;

	zen_for_each_cause(cause, causes) {
		zen_cause_describe(text, cause, ZEN_COUNT_FEWER);
		note_append(&row->notes, zen_causes_flags(cause),
			    text_new("At some time in the run: %s.", text), NULL);
	}
	for (unsigned reason = 1; reason < 1u << NR_REASONS; reason <<= 1)
		if (row->reasons & reason)
			note_append(&row->notes, reasons_flags(reason),
				    text_new("%s", reason_text(reason)),
				    detail_of(profile, row, reason));
	note_events(profile, row, ZEN_FLAG_UNCONFIRMED, "Unconfirmed");
	note_events(profile, row, ZEN_FLAG_APPROXIMATE, "Only an estimate");
	note_events(profile, row, ZEN_FLAG_SCOPE, "Of part of the node only");
}

/* Says why the fields are unknown that no row has. `run` has recorded what it left out, and why. */
static void note_absent(struct profile *profile)
{
	bool dram = profile->events[EVENT_DRAM].counted;
	char names[256] = "";

	for (int i = 0; !profile->whole_run && i <= EVENT_FLOPS; i++)
		if (!profile->events[i].counted)
			zen_append(names, sizeof(names), "%s%s", *names ? ", " : "",
				   profile->events[i].name);
	if (*names)
		profile_note(profile, ZEN_FLAG_NOT_COUNTED, "Not counted: %s.", names);
	if (!profile->whole_run && (dram || profile->events[EVENT_L3_MISSES].counted) &&
	    isnan(field_value(profile, profile->total, FIELD_MEASURED)))
		profile_note(profile, ZEN_FLAG_HINT,
			     "It is not known whether the counts are estimates. Add each event "
			     "again with :time=enabled and with :time=running.");
	if (dram && isnan(profile->peak.bytes_per_s))
		profile_note(profile, ZEN_FLAG_HINT,
			     "For the share of peak, run `papi_amd_uncore peak -o FILE` on such a "
			     "node, and give --peak FILE.");
}

void profile_finish(struct profile *profile)
{
	const struct rows *const lists[] = { &profile->regions, &profile->nodes, &profile->sockets,
					     &profile->channels, &profile->intervals };

	profile_order_regions(profile);
	mark_counted(profile, profile->regions.first);
	mark_counted(profile, profile->nodes.first);
	mark_counted(profile, profile->total);
	for_each_row(row, &profile->regions) {
		if (isnan(row->self_ns)) /* it is PAPI_hl's, and has no bounds */
			compare_with_own_reads(profile, row);
		derive_self(row);
	}
	for_each_row(node, &profile->nodes)
		compare_with_own_reads(profile, node);
	compare_with_own_reads(profile, profile->total);
	derive_self(profile->total);
	note_uneven_channels(profile);
	note_slow_rank(profile);
	if (profile->view == VIEW_FLAT)
		profile_flatten(profile);

	for (size_t i = 0; i < ZEN_COUNT(lists); i++)
		for_each_row(row, lists[i])
			finish_row(profile, row);
	finish_row(profile, profile->total);
	note_absent(profile);
}

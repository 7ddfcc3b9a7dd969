// SPDX-License-Identifier: BSD-3-Clause
#include "profile/imbalance.h"

#include "base/text.h"

/* The busiest channel, or the slowest rank, stands out at this many times the mean. */
#define STANDS_OUT 1.5

/* An idle node's traffic is always uneven. */
#define LEAST_BYTES_PER_S 1e9

/* A slow rank is worth a note if it is late by this share of the run. */
#define LEAST_DELAY 0.05

/* A region explains the delay in the one around it if it has this share of that. */
#define EXPLAINS 0.9

struct channel_load {
	const struct row *node;
	unsigned channels, busy; /* the second are above the mean */
	double sum, busy_sum;	 /* bytes a second */
	double excess;		 /* the busiest over the mean */
};

/* Returns the first channel of the next node. */
static const struct row *weigh_channels(struct channel_load *load, const struct row *first)
{
	const struct row *end, *row;

	*load = (struct channel_load){ .node = row_node(first) };
	for (end = first; end && row_node(end) == load->node; end = end->next) {
		load->sum += row_count(end, EVENT_DRAM)->rate;
		load->channels++;
	}
	for (row = first; row != end && load->sum >= LEAST_BYTES_PER_S; row = row->next) {
		double rate = row_count(row, EVENT_DRAM)->rate;
		double over_mean = rate * load->channels / load->sum;

		load->excess = fmax(load->excess, over_mean);
		if (over_mean > 1) {
			load->busy++;
			load->busy_sum += rate;
		}
	}
	return end;
}

void note_uneven_channels(struct profile *profile)
{
	struct channel_load worst = { 0 }, load;
	char where[256] = "";
	size_t uneven = 0;

	for (const struct row *channel = profile->channels.first; channel;) {
		channel = weigh_channels(&load, channel);
		uneven += load.excess >= STANDS_OUT;
		if (load.excess > worst.excess)
			worst = load;
	}
	if (!uneven || !worst.node)
		return;
	if (profile->nodes.count > 1)
		zen_append(where, sizeof(where), " on %.128s, and %zu of %zu nodes %s uneven",
			   worst.node->name, uneven, profile->nodes.count,
			   uneven == 1 ? "is" : "are");
	profile_note(
		profile, ZEN_FLAG_IMBALANCE,
		"%u of %u channels %s %.0f%% of the traffic%s. Check first touch, the binding "
		"of ranks and threads, and empty memory slots. --by socket lists the channels.",
		worst.busy, worst.channels, worst.busy == 1 ? "carries" : "carry",
		100 * worst.busy_sum / worst.sum, where);
}

static double mean_of_others(const struct row *row)
{
	return (row->ranks.sum_ns - row->ranks.max_ns) / (row->ranks.count - 1);
}

/* How much longer than the others @row's slowest rank took, if it stands out; or 0. */
static double delay_in(const struct row *row)
{
	if (row->ranks.count < 2 || row->ranks.max_ns < STANDS_OUT * mean_of_others(row))
		return 0;
	return row->ranks.max_ns - mean_of_others(row);
}

void note_slow_rank(struct profile *profile)
{
	const struct row *worst = profile->total;
	double delay = delay_in(worst);

	/* Regions come before those inside them, so the innermost that explains the delay stays. */
	for_each_row(row, &profile->regions) {
		bool inside = (row->parent ? row->parent : profile->total) == worst;

		if (delay_in(row) > (inside ? EXPLAINS * delay : delay)) {
			worst = row;
			delay = fmax(delay, delay_in(row));
		}
	}
	if (!(delay > LEAST_DELAY * profile->total->ns))
		return;
	profile_note(profile, ZEN_FLAG_IMBALANCE,
		     "Rank %u took %.3g s%s%s, and the other ranks %.3g s on average. --by rank "
		     "lists them.",
		     worst->ranks.slowest, worst->ranks.max_ns / 1e9,
		     worst == profile->total ? "" : " in ",
		     worst == profile->total ? "" : worst->name, mean_of_others(worst) / 1e9);
}

// SPDX-License-Identifier: BSD-3-Clause
#include "profile/visit.h"

#include "base/clock.h"

/* Threads disagree if they are further apart than this share, and than these amounts. */
#define APART 0.1
#define APART_NS 1e6
#define APART_COUNT 1e6

/* They saw the same traffic if their counts are within this share; estimates, within the second. */
#define ALIKE 0.01
#define ALIKE_ESTIMATES 0.05

static double per_second(long double value, double ns)
{
	return ns > 0 ? (double)value / ns * (double)NS_PER_S : NAN;
}

static void add_seeing(struct readings *r, long double value, double ns, double measured)
{
	/* Not the highest reading: the highest of many estimates is too high. */
	if (!r->seeing || ns > r->longest_ns) {
		r->longest = value;
		r->longest_ns = ns;
		r->longest_measured = measured;
	}
	r->least = r->seeing ? fminl(r->least, value) : value;
	r->least_measured = r->seeing ? fmin(r->least_measured, measured) : measured;
	r->most = fmaxl(r->most, value);
	r->all += value;
	r->all_ns += ns;
	r->seeing++;
}

static void add_owner(struct readings *r, const struct stay *stay, double measured)
{
	r->measured = r->owners ? fmin(r->measured, measured) : measured;
	r->owner_calls = r->owners ? fmin(r->owner_calls, stay->calls) : stay->calls;
	r->owner_ns = r->owners ? fmin(r->owner_ns, stay->ns) : stay->ns;
	r->owners++;
}

/*
 * The share of the time that each slot's worst term was on the counters, or NAN. A term whose clock
 * stood still saw nothing, as within one :grain; but with :once, it may be another thread's.
 */
static void find_shares(double measured[SLOTS], const struct stay *stay,
			const struct recipe *recipe)
{
	for (int slot = 0; slot < SLOTS; slot++)
		measured[slot] = NAN;
	for (size_t i = 0; i < recipe->terms; i++) {
		enum slot slot = recipe->term[i].slot;
		double enabled = stay->time[i].enabled;

		if (recipe->timed[slot] && enabled > 0)
			measured[slot] =
				fmin(measured[slot], fmin(stay->time[i].running / enabled, 1));
		else if (recipe->timed[slot] && recipe->sharing[slot] != SHARING_ONCE)
			measured[slot] = 0;
	}
	for (int slot = 0; slot < SLOTS; slot++)
		if (recipe->timed[slot] && isnan(measured[slot]))
			measured[slot] = 0;
}

void visit_add(struct visit *visit, const struct stay *stay, const struct recipe *recipe,
	       uint64_t owns)
{
	double measured[SLOTS];

	find_shares(measured, stay, recipe);
	visit->least_ns = visit->threads ? fmin(visit->least_ns, stay->ns) : stay->ns;
	visit->most_ns = fmax(visit->most_ns, stay->ns);
	visit->calls = fmax(visit->calls, stay->calls);
	visit->threads++;

	for (int slot = 0; slot < SLOTS; slot++) {
		struct readings *r = &visit->slot[slot];
		enum sharing sharing = recipe->sharing[slot];
		long double value = stay->value[slot];

		if (sharing == SHARING_NODE) {
			add_seeing(r, value, stay->ns, measured[slot]);
		} else if (sharing == SHARING_LOCAL) {
			r->local = true;
		} else if (sharing) {
			r->sum += value;
			r->rate += value != 0 ? per_second(value, stay->ns) : 0;
			r->adding++;
			r->once |= sharing == SHARING_ONCE;
			if (owns >> slot & 1)
				add_owner(r, stay, measured[slot]);
		}
	}
}

static bool are_apart(long double least, long double most, double floor)
{
	return most - least > fmaxl(APART * most, floor);
}

/* Every thread saw the node, so one of them speaks for it. */
static void settle_seeing(struct sum *sum, const struct readings *r, const struct node_facts *node)
{
	sum->measured = node->pooled ? r->least_measured : r->longest_measured;
	if (node->pooled) {
		sum->rate = per_second(r->all, r->all_ns);
		sum->per_node = true;
		sum->remarks |= REMARK_BIT(NODES_UNKNOWN);
		return;
	}
	sum->value = r->longest;
	sum->rate = per_second(r->longest, r->longest_ns);
	/* Estimates differ anyway. */
	if (!(sum->measured < 1) && are_apart(r->least, r->most, APART_COUNT))
		sum->remarks |= REMARK_BIT(OVERLAP);
}

static void settle_once(struct sum *sum, const struct readings *r, const struct visit *visit,
			const struct node_facts *node, unsigned owners)
{
	sum->measured = r->owners ? r->measured : NAN;
	if (node->lost)
		sum_forget(sum, REMARK_LOST); /* that rank may have owned some domains */
	else if (!owners)
		sum_forget(sum, REMARK_NO_OWNER);
	else if (r->owners < owners) /* several can split a node's domains and events */
		sum_forget(sum, node->pooled && r->owners ? REMARK_OWNERS_UNPLACED
							  : REMARK_OWNER_MISSED);
	else if (r->owner_calls < visit->calls && r->owner_ns < visit->most_ns / 2)
		sum_forget(sum, REMARK_OWNER_CALLS);
	else if (r->owner_calls < visit->calls)
		sum->remarks |= REMARK_BIT(OWNER_CALLS);
}

static void settle(struct sum *sum, const struct visit *visit, const struct node_facts *node,
		   int slot)
{
	const struct readings *r = &visit->slot[slot];

	*sum = (struct sum){ NAN, NAN, NAN, .counted = r->seeing || r->adding || r->local };
	if (r->seeing) {
		settle_seeing(sum, r, node);
	} else if (r->local) {
		sum_forget(sum, REMARK_LOCAL);
	} else if (r->adding) {
		sum->value = r->sum;
		sum->rate = r->rate;
		if (r->once)
			settle_once(sum, r, visit, node, node->owners[slot]);
		else if (node->lost)
			sum_forget(sum, REMARK_LOST);
		else if (r->adding < visit->threads)
			sum_forget(sum, REMARK_UNEVEN);
	}
	if (((node->waves && visit->ranks > 1) || visit->in_turn) && (r->seeing || r->adding)) {
		sum->value = r->seeing ? NAN : sum->value;
		sum->rate = NAN;
		sum->remarks |= REMARK_BIT(WAVES);
	}
	if (sum->measured == 0)
		sum_forget(sum, REMARK_NO_TURN);
	if (sum->value < 0 || sum->rate < 0)
		sum_forget(sum, REMARK_NEGATIVE);
}

/* If so, nothing happened while only some were in the region, as when those wait at a barrier. */
static bool all_saw_the_same(const struct visit *visit)
{
	for (const struct readings *r = visit->slot; r < visit->slot + SLOTS; r++) {
		double share = r->longest_measured < 1 ? ALIKE_ESTIMATES : ALIKE;

		if (r->once || (r->seeing && r->most - r->least > share * r->most))
			return false;
	}
	return true;
}

void visit_settle(struct sheet_row *row, const struct visit *visit, const struct node_facts *node)
{
	bool node_wide = false;

	row->nodes = 1;
	row->ranks = visit->ranks;
	row->pooled = node->pooled;
	row->calls = visit->calls;
	row->seconds = visit->most_ns / (double)NS_PER_S;
	row->remarks = visit->remarks | (node->lost ? REMARK_BIT(LOST) : 0);
	row->fastest = row->slowest = 0;
	for (int slot = 0; slot < SLOTS; slot++) {
		settle(&row->sum[slot], visit, node, slot);
		node_wide |= visit->slot[slot].seeing || visit->slot[slot].once;
	}
	if (node_wide && visit->ranks < node->ranks)
		row->remarks |= REMARK_BIT(SOME_RANKS);
	if (node_wide && are_apart(visit->least_ns, visit->most_ns, APART_NS)) {
		row->remarks |=
			all_saw_the_same(visit) ? REMARK_BIT(TIMES_DIFFER) : REMARK_BIT(OVERLAP);
		row->fastest = visit->least_ns / (double)NS_PER_S;
		row->slowest = row->seconds;
	}
}

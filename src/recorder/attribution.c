// SPDX-License-Identifier: BSD-3-Clause
#include "recorder/attribution.h"

#include <math.h>
#include <stdlib.h>

#include "util/util.h"

/* A thread that waits for others, in a region around theirs, does no more than this. */
#define QUIET_CPU 0.01
#define QUIET_READS 0.001

/* Own reads that are less of the bytes than this say little about them, as with streaming stores.
 */
#define TELLING_READS (1.0 / 16)

#define MOST_ERROR_TO_LEARN 0.25
#define MEMORY 0.95

/* Who may have moved an interval's traffic. */
struct cast {
	const struct interval *interval;
	bool anyone_ran;	 /* who is not quiet */
	bool one_path;		 /* all that take part are in @common itself */
	uint32_t common, widest; /* around those that take part; and around quiet ones too */
	double quiet_cpu_ns;
	double own_bytes, cpu_ns, ns; /* of those that take part */
	double all_own_bytes;
	bool by_own;
};

static struct attributed *path_of(struct attribution *attribution, uint32_t path)
{
	struct attributed **entry = &attribution->paths[path];

	if (!*entry)
		*entry = or_die(calloc(1, sizeof(**entry) +
						  attribution->nr_events * sizeof(struct traffic)));
	return *entry;
}

static bool is_quiet(const struct attribution *attribution, const struct cast *cast,
		     const struct share *share)
{
	return share->sole && share->cpu_ns < QUIET_CPU * cast->interval->ns &&
	       share->own_bytes <= QUIET_READS * cast->all_own_bytes &&
	       attribution->paths[share->path]->around == attribution->nr_intervals;
}

/* If no thread ran, the traffic is a device's, and goes to those that waited for it. */
static bool takes_part(const struct attribution *attribution, const struct cast *cast,
		       const struct share *share)
{
	return !is_quiet(attribution, cast, share) && (share->cpu_ns > 0 || !cast->anyone_ran);
}

#define for_each_share(share, interval)                      \
	for (const struct share *share = (interval)->shares; \
	     share < (interval)->shares + (interval)->nr_shares; share++)

static void mark_around(struct attribution *attribution, uint32_t path)
{
	path_of(attribution, path);
	while (path != PATH_ROOT) {
		struct attributed *outer;

		path = path_parent(attribution->table, path);
		outer = path_of(attribution, path);
		if (outer->around == attribution->nr_intervals)
			return;
		outer->around = attribution->nr_intervals;
	}
}

static double node_bytes(const struct attribution *attribution, const struct interval *interval)
{
	double bytes = 0;

	for (size_t e = 0; e < attribution->nr_events; e++)
		if (attribution->kinds[e] != TRAFFIC_EVENTS)
			bytes = fmax(bytes, interval->gains[e].value);
	return bytes;
}

static bool is_alone(const struct interval *interval)
{
	return !interval->others_ran && !interval->stopped_ns;
}

static struct cast cast_of(struct attribution *attribution, const struct interval *interval)
{
	const struct table *table = attribution->table;
	struct cast cast = { .interval = interval, .one_path = true };
	bool first = true;

	attribution->nr_intervals++;
	path_of(attribution, PATH_ROOT);
	for_each_share(share, interval)
	{
		mark_around(attribution, share->path);
		cast.all_own_bytes += share->own_bytes;
	}
	for_each_share(share, interval) cast.anyone_ran |=
		share->cpu_ns > 0 && !is_quiet(attribution, &cast, share);
	for_each_share(share, interval)
	{
		if (!takes_part(attribution, &cast, share))
			continue;
		cast.one_path &= first || share->path == cast.common;
		cast.common = first ? share->path : path_common(table, cast.common, share->path);
		cast.own_bytes += share->own_bytes;
		cast.cpu_ns += share->cpu_ns;
		cast.ns += share->ns;
		first = false;
	}
	cast.widest = cast.common;
	for_each_share(share, interval)
	{
		if (share->cpu_ns > 0 && is_quiet(attribution, &cast, share)) {
			cast.widest = path_common(table, cast.widest, share->path);
			cast.quiet_cpu_ns += share->cpu_ns;
		}
	}
	if (interval->unseen_ran)
		cast.common = cast.widest = PATH_ROOT;
	cast.by_own = interval->has_own && !interval->unseen_ran &&
		      (!is_alone(interval) ||
		       cast.own_bytes > TELLING_READS * node_bytes(attribution, interval));
	return cast;
}

void attribution_learn(struct attribution *attribution, const struct interval *interval)
{
	struct cast cast = cast_of(attribution, interval);
	struct attributed *path = attribution->paths[cast.common];

	if (!cast.one_path || !cast.anyone_ran || !is_alone(interval) || interval->unseen_ran)
		return;
	for (size_t e = 0; e < attribution->nr_events; e++) {
		const struct gain *gain = &interval->gains[e];

		if (gain->high - gain->low > MOST_ERROR_TO_LEARN * gain->value)
			return;
	}
	path->taught_cpu_ns = MEMORY * path->taught_cpu_ns + cast.cpu_ns;
	path->taught_own_bytes = MEMORY * path->taught_own_bytes + cast.own_bytes;
	for (size_t e = 0; e < attribution->nr_events; e++)
		path->events[e].taught = MEMORY * path->events[e].taught + interval->gains[e].value;
}

/* What @share should have moved, by its own counter or its path's exact calls; or NAN. */
static double expected(const struct attribution *attribution, const struct cast *cast,
		       const struct share *share, size_t event)
{
	const struct attributed *path = attribution->paths[share->path];
	double taught_bytes = 0;

	if (cast->by_own && attribution->kinds[event] == TRAFFIC_READ_BYTES)
		return share->own_bytes;
	if (!path->taught_cpu_ns || !cast->anyone_ran)
		return NAN;
	for (size_t e = 0; e < attribution->nr_events; e++)
		if (attribution->kinds[e] != TRAFFIC_EVENTS)
			taught_bytes = fmax(taught_bytes, path->events[e].taught);
	if (cast->by_own && path->taught_own_bytes > TELLING_READS * taught_bytes)
		return share->own_bytes * path->events[event].taught / path->taught_own_bytes;

	/* A path that now reads much, and did not then, is doing something else. */
	if (cast->by_own && share->own_bytes * path->taught_cpu_ns > taught_bytes * share->cpu_ns)
		return NAN;
	return share->cpu_ns * path->events[event].taught / path->taught_cpu_ns;
}

/* @share's part of all that take part, by the best measure that they have. */
static double plain_part(const struct cast *cast, const struct share *share)
{
	if (cast->by_own && cast->own_bytes > 0)
		return share->own_bytes / cast->own_bytes;
	if (cast->anyone_ran)
		return share->cpu_ns / cast->cpu_ns;
	return cast->ns > 0 ? share->ns / cast->ns : 0;
}

/* The job's part of the node's reads, or NAN. */
static double part_of_reads(const struct attribution *attribution, const struct cast *cast)
{
	for (size_t e = 0; cast->by_own && e < attribution->nr_events; e++) {
		double reads = cast->interval->gains[e].value;

		if (attribution->kinds[e] == TRAFFIC_READ_BYTES)
			return reads > cast->own_bytes ? cast->own_bytes / reads : 1;
	}
	return NAN;
}

/* A share that nothing is expected of gets its plain part of @amount. */
static double weight_of(const struct attribution *attribution, const struct cast *cast,
			const struct share *share, size_t event, double amount)
{
	double weight;

	if (!takes_part(attribution, cast, share))
		return 0;
	weight = expected(attribution, cast, share, event);
	if (!isnan(weight))
		return weight;
	return plain_part(cast, share) > 0 ? plain_part(cast, share) * amount : 0;
}

static double sum_weights(const struct attribution *attribution, const struct cast *cast,
			  size_t event, double amount)
{
	double sum = 0;

	for_each_share(share, cast->interval) sum +=
		weight_of(attribution, cast, share, event, amount);
	return sum;
}

static void credit(struct attribution *attribution, uint32_t path, size_t event, double amount,
		   const struct interval *interval, bool told)
{
	struct traffic *traffic = &attribution->paths[path]->events[event];

	traffic->self += amount;
	if (!is_alone(interval))
		*(told ? &traffic->shared : &traffic->bound) += amount;
}

static void divide(struct attribution *attribution, const struct cast *cast, size_t event)
{
	const struct interval *interval = cast->interval;
	double amount = interval->gains[event].value, plain = amount, sum = NAN, given = 0;
	double running_ns = interval->ns - interval->stopped_ns;
	bool told;

	if (!is_alone(interval) && cast->by_own) {
		plain = amount * part_of_reads(attribution, cast);
		sum = sum_weights(attribution, cast, event, plain);
	}
	told = !isnan(sum);
	if (told)
		amount = fmin(amount, sum);
	else if (interval->stopped_ns)
		amount = fmin(amount, attribution->rates[event] * running_ns);
	if (!told) {
		plain = amount;
		sum = sum_weights(attribution, cast, event, plain);
	}
	if (!interval->stopped_ns && running_ns > 0)
		attribution->rates[event] += (amount / running_ns - attribution->rates[event]) *
					     fmin(1, running_ns / (double)(100 * NS_PER_MS));

	for_each_share(share, interval)
	{
		double part = 0;

		if (sum > 0)
			part = amount * weight_of(attribution, cast, share, event, plain) / sum;
		else if (takes_part(attribution, cast, share))
			part = amount * plain_part(cast, share);
		credit(attribution, share->path, event, part, interval, told);
		given += part;
	}
	if (!given)
		credit(attribution, cast->common, event, amount, interval, told);
}

static void raise_low(struct attribution *attribution, const struct cast *cast, size_t event)
{
	const struct gain *gain = &cast->interval->gains[event];
	double most_quiet = cast->quiet_cpu_ns * (attribution->kinds[event] == TRAFFIC_EVENTS
							  ? MOST_EVENTS_PER_NS
							  : MOST_BYTES_PER_NS);
	struct traffic *common = &attribution->paths[cast->common]->events[event];
	struct traffic *widest = &attribution->paths[cast->widest]->events[event];

	common->low += fmax(gain->low - most_quiet, 0);
	widest->low += fmin(gain->low, most_quiet);
	common->exact += fmax(gain->value - most_quiet, 0);
	widest->exact += fmin(gain->value, most_quiet);
}

static void raise_high(struct attribution *attribution, const struct interval *interval,
		       uint32_t path)
{
	for (;; path = path_parent(attribution->table, path)) {
		struct attributed *entry = attribution->paths[path];

		if (entry->present == attribution->nr_intervals)
			return;
		entry->present = attribution->nr_intervals;
		for (size_t e = 0; e < attribution->nr_events; e++) {
			const struct gain *gain = &interval->gains[e];

			entry->events[e].high += gain->high;
			entry->events[e].enabled_ns += gain->enabled_ns;
			entry->events[e].running_ns += gain->running_ns;
			entry->events[e].causes |= gain->causes;
		}
	}
}

void attribution_add(struct attribution *attribution, const struct interval *interval)
{
	struct cast cast = cast_of(attribution, interval);

	if (interval->stopped_ns >= interval->ns && !cast.cpu_ns && !cast.quiet_cpu_ns &&
	    interval->stopped_ns)
		return;
	raise_high(attribution, interval, PATH_ROOT);
	for_each_share(share, interval) raise_high(attribution, interval, share->path);
	for (size_t e = 0; e < attribution->nr_events; e++) {
		divide(attribution, &cast, e);
		if (is_alone(interval))
			raise_low(attribution, &cast, e);
	}
}

void attribution_totals(const struct attribution *attribution, size_t event, struct traffic *totals)
{
	for (uint32_t path = 0; path < NR_PATH_IDS; path++)
		if (attribution->paths[path])
			totals[path] = attribution->paths[path]->events[event];
	for (uint32_t path = NR_PATH_IDS - 1; path; path--) {
		const struct traffic *inner = &totals[path];
		struct traffic *outer;

		if (!attribution->paths[path])
			continue;
		outer = &totals[path_parent(attribution->table, path)];
		outer->self += inner->self;
		outer->low += inner->low;
		outer->exact += inner->exact;
		outer->shared += inner->shared;
		outer->bound += inner->bound;
	}
}

void attribution_free(struct attribution *attribution)
{
	for (uint32_t path = 0; path < NR_PATH_IDS; path++)
		free(attribution->paths[path]);
}

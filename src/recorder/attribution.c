// SPDX-License-Identifier: BSD-3-Clause
#include "recorder/attribution.h"

#include <math.h>
#include <stdlib.h>

#include "util/util.h"

/* A thread that waits for others, in a region around theirs, does no more than this. */
#define QUIET_CPU 0.01
#define QUIET_READS 0.001

/* Own reads that are less of the bytes say little about them, as with streaming stores. */
#define SIGNIFICANT_READS (1.0 / 16)

/* If the job's own reads are this much of the node's, whatever else ran moved little. */
#define NEARLY_ALL_READS 0.98

#define MOST_ERROR_TO_CALIBRATE 0.25
#define MEMORY 0.95
#define RATE_MEMORY_NS 1e8

/* Own reads within this of the node's differ from them mostly by when each was read. */
#define AGREEING_READS 0.1

/* The reads in a list's intervals that own reads divide. Apart for those that others ran in. */
struct reads {
	double own, node;
	double most; /* that the job can have: the node's, and what was nobody's before */
};

/* Who may have moved an interval's traffic. */
struct activity {
	const struct interval *interval;
	bool anyone_ran;	      /* who is not quiet */
	bool anyone_long;	      /* takes part, whose stay is not brief */
	bool one_path;		      /* all such are in @common itself */
	uint32_t common;	      /* around all such */
	uint32_t widest;	      /* around all that ran */
	double minor_ns;	      /* the most CPU time that the others can have had */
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

static bool is_quiet(const struct attribution *attribution, const struct activity *activity,
		     const struct thread_delta *thread)
{
	return thread->sole && thread->cpu_ns < QUIET_CPU * activity->interval->ns &&
	       thread->own_bytes <= QUIET_READS * activity->all_own_bytes &&
	       attribution->paths[thread->path]->around == attribution->nr_intervals;
}

/* If no thread ran, the traffic is a device's, and goes to those that waited for it. */
static bool takes_part(const struct attribution *attribution, const struct activity *activity,
		       const struct thread_delta *thread)
{
	return !is_quiet(attribution, activity, thread) &&
	       (thread->cpu_ns > 0 || !activity->anyone_ran);
}

/* As when a rank has just left a region, and is about to wait for the read that ends it. */
static bool is_brief(const struct activity *activity, const struct thread_delta *thread)
{
	return thread->ns < BRIEF_STAY * activity->interval->ns &&
	       thread->own_bytes <= QUIET_READS * activity->all_own_bytes;
}

#define for_each_thread_delta(thread, interval)                       \
	for (const struct thread_delta *thread = (interval)->threads; \
	     thread < (interval)->threads + (interval)->nr_threads; thread++)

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
			bytes = fmax(bytes, interval->node[e].value);
	return bytes;
}

static bool is_alone(const struct interval *interval)
{
	return !interval->others_ran && !interval->stopped_ns;
}

static bool is_major(const struct attribution *attribution, const struct activity *activity,
		     const struct thread_delta *thread)
{
	return takes_part(attribution, activity, thread) &&
	       !(activity->anyone_long && is_brief(activity, thread));
}

static void find_common_paths(const struct attribution *attribution, struct activity *activity)
{
	const struct table *table = attribution->table;
	bool first = true;

	for_each_thread_delta(thread, activity->interval) {
		if (!is_major(attribution, activity, thread))
			continue;
		activity->one_path =
			first || (activity->one_path && thread->path == activity->common);
		activity->common =
			first ? thread->path : path_common(table, activity->common, thread->path);
		first = false;
	}
	activity->widest = activity->common;
	for_each_thread_delta(thread, activity->interval) {
		bool quiet = is_quiet(attribution, activity, thread);

		if (is_major(attribution, activity, thread) || !thread->cpu_ns ||
		    path_common(table, activity->common, thread->path) == activity->common)
			continue;
		activity->widest = path_common(table, activity->widest, thread->path);
		activity->minor_ns += quiet ? thread->cpu_ns : thread->ns;
	}
}

static struct activity activity_in(struct attribution *attribution, const struct interval *interval)
{
	struct activity activity = { .interval = interval };

	attribution->nr_intervals++;
	path_of(attribution, PATH_ROOT);
	for_each_thread_delta(thread, interval) {
		mark_around(attribution, thread->path);
		activity.all_own_bytes += thread->own_bytes;
	}
	for_each_thread_delta(thread, interval)
		activity.anyone_ran |=
			thread->cpu_ns > 0 && !is_quiet(attribution, &activity, thread);
	for_each_thread_delta(thread, interval) {
		if (!takes_part(attribution, &activity, thread))
			continue;
		activity.anyone_long |= !is_brief(&activity, thread);
		activity.own_bytes += thread->own_bytes;
		activity.cpu_ns += thread->cpu_ns;
		activity.ns += thread->ns;
	}
	find_common_paths(attribution, &activity);
	if (interval->unseen_ran)
		activity.common = activity.widest = PATH_ROOT;
	activity.by_own =
		interval->has_own && !interval->unseen_ran &&
		(!is_alone(interval) ||
		 activity.own_bytes > SIGNIFICANT_READS * node_bytes(attribution, interval));
	return activity;
}

/* NAN if they are not counted apart from the writes. */
static double node_reads(const struct attribution *attribution, const struct interval *interval)
{
	for (size_t e = 0; e < attribution->nr_events; e++)
		if (attribution->kinds[e] == TRAFFIC_READ_BYTES)
			return interval->node[e].value;
	return NAN;
}

static bool is_divided_by_own_reads(const struct activity *activity)
{
	const struct interval *interval = activity->interval;

	return interval->has_own && !interval->unseen_ran &&
	       !(activity->one_path && is_alone(interval));
}

/* Learns a region's traffic for each own read or CPU second, if it had the interval to itself. */
static void calibrate(struct attribution *attribution, const struct activity *activity)
{
	const struct interval *interval = activity->interval;
	struct attributed *path = attribution->paths[activity->common];

	if (!activity->one_path || !activity->anyone_ran || interval->unseen_ran)
		return;
	if (!is_alone(interval) &&
	    !(activity->by_own &&
	      activity->own_bytes >= NEARLY_ALL_READS * node_reads(attribution, interval)))
		return;
	for (size_t e = 0; e < attribution->nr_events; e++) {
		const struct node_delta *counted = &interval->node[e];

		if (counted->high - counted->low > MOST_ERROR_TO_CALIBRATE * counted->value)
			return;
	}
	path->calibration_cpu_ns = MEMORY * path->calibration_cpu_ns + activity->cpu_ns;
	path->calibration_own_bytes = MEMORY * path->calibration_own_bytes + activity->own_bytes;
	for (size_t e = 0; e < attribution->nr_events; e++)
		path->events[e].calibration =
			MEMORY * path->events[e].calibration + interval->node[e].value;
}

/* What @thread should have moved, by its own counter or its path's exact calls; or NAN. */
static double expected(const struct attribution *attribution, const struct activity *activity,
		       const struct thread_delta *thread, size_t event)
{
	const struct attributed *path = attribution->paths[thread->path];
	double calibration_bytes = 0;

	if (activity->by_own && attribution->kinds[event] == TRAFFIC_READ_BYTES)
		return thread->own_bytes;
	if (!path->calibration_cpu_ns || !activity->anyone_ran)
		return NAN;
	for (size_t e = 0; e < attribution->nr_events; e++)
		if (attribution->kinds[e] != TRAFFIC_EVENTS)
			calibration_bytes = fmax(calibration_bytes, path->events[e].calibration);
	if (activity->by_own && path->calibration_own_bytes > SIGNIFICANT_READS * calibration_bytes)
		return thread->own_bytes * path->events[event].calibration /
		       path->calibration_own_bytes;

	/* A path that now reads much, and did not then, is doing something else. */
	if (activity->by_own &&
	    thread->own_bytes * path->calibration_cpu_ns > calibration_bytes * thread->cpu_ns)
		return NAN;
	return thread->cpu_ns * path->events[event].calibration / path->calibration_cpu_ns;
}

/* @thread's part of all that take part, by the best measure that they have. */
static double plain_part(const struct activity *activity, const struct thread_delta *thread)
{
	if (activity->by_own && activity->own_bytes > 0)
		return thread->own_bytes / activity->own_bytes;
	if (activity->anyone_ran)
		return thread->cpu_ns / activity->cpu_ns;
	return activity->ns > 0 ? thread->ns / activity->ns : 0;
}

/* A stay that nothing is expected of gets its plain part of @amount. */
static double weight_of(const struct attribution *attribution, const struct activity *activity,
			const struct thread_delta *thread, size_t event, double amount)
{
	double weight;

	if (!takes_part(attribution, activity, thread))
		return 0;
	weight = expected(attribution, activity, thread, event);
	if (!isnan(weight))
		return weight;
	return plain_part(activity, thread) > 0 ? plain_part(activity, thread) * amount : 0;
}

static double sum_weights(const struct attribution *attribution, const struct activity *activity,
			  size_t event, double amount)
{
	double sum = 0;

	for_each_thread_delta(thread, activity->interval)
		sum += weight_of(attribution, activity, thread, event, amount);
	return sum;
}

static void credit(struct attribution *attribution, uint32_t path, size_t event, double amount,
		   const struct interval *interval, bool by_own)
{
	struct traffic *traffic = &attribution->paths[path]->events[event];

	traffic->self.value += amount;
	if (!is_alone(interval))
		*(by_own ? &traffic->self.shared : &traffic->self.bound) += amount;
}

/*
 * How much of the node's count is the job's, by its own reads; or NAN. Threads and the node are not
 * read at one instant, and a multiplexed count is smoothed, so the two are compared over the list.
 */
static double amount_by_own_reads(const struct attribution *attribution,
				  const struct activity *activity, const struct reads *reads,
				  size_t event)
{
	const struct node_delta *counted = &activity->interval->node[event];
	bool is_reads = attribution->kinds[event] == TRAFFIC_READ_BYTES;
	double part = reads->own >= reads->node ? 1 : reads->own / reads->node, sum;

	if (!is_divided_by_own_reads(activity))
		return NAN;
	if (is_alone(activity->interval))
		return is_reads && fabs(reads->own - reads->node) < AGREEING_READS * reads->node
			       ? activity->own_bytes * reads->node / reads->own
			       : NAN;
	if (is_reads)
		return reads->own > reads->most ? activity->own_bytes * reads->most / reads->own
						: activity->own_bytes;
	if (part >= NEARLY_ALL_READS && reads->node > 0)
		return counted->value;
	sum = sum_weights(attribution, activity, event, reads->node ? part * counted->value : 0);
	return isnan(sum) ? NAN : fmin(sum, counted->value);
}

static void divide(struct attribution *attribution, const struct activity *activity,
		   const struct reads *reads, size_t event)
{
	const struct interval *interval = activity->interval;
	double counted = interval->node[event].value;
	double running_ns = interval->ns - interval->stopped_ns;
	double amount = amount_by_own_reads(attribution, activity, reads, event), sum, given = 0;
	double *rate = &attribution->rates[event];
	bool by_own = !isnan(amount);

	if (!by_own)
		amount = interval->stopped_ns ? fmin(counted, *rate * running_ns) : counted;
	if (!interval->stopped_ns && running_ns > 0)
		*rate += (amount / running_ns - *rate) * fmin(1, running_ns / RATE_MEMORY_NS);
	if (attribution->kinds[event] == TRAFFIC_READ_BYTES)
		attribution->unclaimed_reads += counted - amount;
	if (by_own && interval->others_ran && !interval->stopped_ns)
		attribution->left_to_others[event] += counted - amount;

	sum = sum_weights(attribution, activity, event, amount);
	for_each_thread_delta(thread, interval) {
		double part = 0;

		if (sum > 0)
			part = amount * weight_of(attribution, activity, thread, event, amount) /
			       sum;
		else if (takes_part(attribution, activity, thread))
			part = amount * plain_part(activity, thread);
		credit(attribution, thread->path, event, part, interval, by_own);
		given += part;
	}
	if (!given)
		credit(attribution, activity->common, event, amount, interval, by_own);
}

static void raise_low(struct attribution *attribution, const struct activity *activity,
		      size_t event)
{
	const struct node_delta *counted = &activity->interval->node[event];
	double most_minor = activity->minor_ns * (attribution->kinds[event] == TRAFFIC_EVENTS
							  ? MOST_EVENTS_PER_NS
							  : MOST_BYTES_PER_NS);
	struct traffic_sums *common = &attribution->paths[activity->common]->events[event].self;
	struct traffic_sums *widest = &attribution->paths[activity->widest]->events[event].self;

	common->low += fmax(counted->low - most_minor, 0);
	widest->low += fmin(counted->low, most_minor);
	common->exact += fmax(counted->value - most_minor, 0);
	widest->exact += fmin(counted->value, most_minor);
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
			const struct node_delta *counted = &interval->node[e];

			entry->events[e].high += counted->high;
			entry->events[e].enabled_ns += counted->enabled_ns;
			entry->events[e].running_ns += counted->running_ns;
			entry->events[e].causes |= counted->causes;
		}
	}
}

static void add_interval(struct attribution *attribution, const struct interval *interval,
			 const struct reads *reads)
{
	struct activity activity = activity_in(attribution, interval);

	raise_high(attribution, interval, PATH_ROOT);
	for_each_thread_delta(thread, interval)
		raise_high(attribution, interval, thread->path);
	for (size_t e = 0; e < attribution->nr_events; e++) {
		divide(attribution, &activity, reads, e);
		if (is_alone(interval))
			raise_low(attribution, &activity, e);
	}
}

static bool is_nobodys(const struct interval *interval)
{
	for_each_thread_delta(thread, interval)
		if (thread->cpu_ns > 0)
			return false;
	return interval->stopped_ns > 0 && interval->stopped_ns >= interval->ns;
}

void attribution_add(struct attribution *attribution, const struct interval *intervals)
{
	struct reads alone = { 0 }, shared = { 0 };

	for (const struct interval *interval = intervals; interval; interval = interval->next) {
		struct activity activity = activity_in(attribution, interval);
		struct reads *reads = is_alone(interval) ? &alone : &shared;

		calibrate(attribution, &activity);
		attribution->own_reads_seen |= activity.own_bytes > 0;
		if (is_divided_by_own_reads(&activity) && !is_nobodys(interval)) {
			reads->own += activity.own_bytes;
			reads->node += node_reads(attribution, interval);
		}
	}
	shared.most = shared.node + fmax(attribution->unclaimed_reads, 0);
	for (const struct interval *interval = intervals; interval; interval = interval->next)
		if (!is_nobodys(interval))
			add_interval(attribution, interval, is_alone(interval) ? &alone : &shared);
}

static void add_sums(struct traffic_sums *sums, const struct traffic_sums *more)
{
	sums->value += more->value;
	sums->low += more->low;
	sums->exact += more->exact;
	sums->shared += more->shared;
	sums->bound += more->bound;
}

void attribution_add_up(struct attribution *attribution)
{
	struct attributed *const *paths = attribution->paths;

	for (uint32_t path = 0; path < NR_PATH_IDS; path++)
		for (size_t e = 0; paths[path] && e < attribution->nr_events; e++)
			paths[path]->events[e].total = paths[path]->events[e].self;
	for (uint32_t path = NR_PATH_IDS - 1; path; path--)
		for (size_t e = 0; paths[path] && e < attribution->nr_events; e++)
			add_sums(&paths[path_parent(attribution->table, path)]->events[e].total,
				 &paths[path]->events[e].total);
}

void attribution_free(struct attribution *attribution)
{
	for (uint32_t path = 0; path < NR_PATH_IDS; path++)
		free(attribution->paths[path]);
}

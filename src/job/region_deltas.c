// SPDX-License-Identifier: BSD-3-Clause
#include "job/region_deltas.h"

#include <math.h>
#include <stdlib.h>

#include "util/util.h"

/* An older interval counts for this much of the next. */
#define MEMORY 0.98

/* With fewer, the part of a segment that lies in the next interval is too much of the whole. */
#define FEWEST_SEGMENTS_TO_GO_BY 8

struct calibration {
	double segments, ns;
	struct {
		double sum;
		double error_by_segments, error_by_ns;
	} counts[];
};

struct path_delta *deltas_add(struct path_deltas *deltas, const struct path_delta *delta)
{
	if (deltas->count == deltas->room) {
		deltas->room = 2 * deltas->room + 16;
		deltas->items = or_die(reallocarray(deltas->items, deltas->room, sizeof(*delta)));
	}
	deltas->items[deltas->count] = *delta;
	return &deltas->items[deltas->count++];
}

static void calibrate(struct calibrations *calibrations, const struct path_delta *delta)
{
	unsigned nr_counts = nr_perf_counts(calibrations->table);
	struct calibration *calibration = calibrations->paths[delta->path];

	if (!calibration)
		calibration = calibrations->paths[delta->path] = or_die(
			calloc(1, sizeof(*calibration) + nr_counts * sizeof(*calibration->counts)));
	for (unsigned t = 0; t < nr_counts; t++) {
		typeof(*calibration->counts) *known = &calibration->counts[t];
		double count = delta->counts[t];

		if (calibration->segments) {
			known->error_by_segments +=
				fabs(count - known->sum * delta->counted / calibration->segments);
			known->error_by_ns +=
				fabs(count - known->sum * delta->counted_ns / calibration->ns);
		}
		known->sum = MEMORY * known->sum + count;
	}
	calibration->segments = MEMORY * calibration->segments + delta->counted;
	calibration->ns = MEMORY * calibration->ns + delta->counted_ns;
}

/* A kernel of a fixed size does the same in each call, however long it is held up. */
static double expected(const struct calibrations *calibrations, const struct path_delta *delta,
		       unsigned t, double mean_rate)
{
	const struct calibration *calibration = calibrations->paths[delta->path];

	if (t == COUNT_RUNNING_NS)
		t = COUNT_CPU_NS;
	if (!calibration)
		return mean_rate * delta->uncounted_ns;
	if (delta->uncounted >= FEWEST_SEGMENTS_TO_GO_BY &&
	    calibration->counts[t].error_by_segments < calibration->counts[t].error_by_ns)
		return calibration->counts[t].sum * delta->uncounted / calibration->segments;
	return calibration->counts[t].sum * delta->uncounted_ns / calibration->ns;
}

bool deltas_divide(struct path_deltas *deltas, size_t first, struct calibrations *calibrations,
		   const double *rest)
{
	struct path_delta *begin = deltas->items + first, *end = deltas->items + deltas->count;
	uint32_t common = PATH_ROOT;
	double ns = 0;

	for (struct path_delta *delta = begin; delta < end; delta++) {
		if (delta->counted && delta->counted_ns)
			calibrate(calibrations, delta);
		if (delta->uncounted_ns)
			common = ns ? path_common(calibrations->table, common, delta->path)
				    : delta->path;
		ns += delta->uncounted_ns;
	}
	for (unsigned t = 0; ns && t < nr_perf_counts(calibrations->table); t++) {
		double rate = rest[t == COUNT_RUNNING_NS ? COUNT_CPU_NS : t] / ns, sum = 0;

		for (struct path_delta *delta = begin; delta < end; delta++)
			sum += expected(calibrations, delta, t, rate);
		for (struct path_delta *delta = begin; delta < end; delta++) {
			delta->estimated[t] =
				rest[t] * (sum > 0 ? expected(calibrations, delta, t, rate) / sum
						   : delta->uncounted_ns / ns);
			delta->counts[t] += delta->estimated[t];
			delta->common = delta->uncounted_ns ? common : delta->path;
		}
	}
	return ns > 0;
}

void calibrations_free(struct calibrations *calibrations)
{
	for (uint32_t path = 0; path < NR_PATH_IDS; path++)
		free(calibrations->paths[path]);
}

/* A worker in @section follows its leader into marked regions, but calls its own functions. */
static uint32_t followed_path(const struct table *table, uint32_t section, uint32_t path)
{
	if (section == PATH_FOLLOW)
		return path;
	if (path_common(table, section, path) != section)
		return PATH_FOLLOW;
	while (path != section && name_flags(table, path_name(table, path)) & NAME_FUNCTION)
		path = path_parent(table, path);
	return path;
}

void deltas_follow(struct path_deltas *deltas, size_t index, size_t first, size_t end,
		   const struct table *table)
{
	const struct path_delta whole = deltas->items[index];
	uint32_t common = whole.path == PATH_FOLLOW ? PATH_ROOT : whole.path, widest;
	bool moved = false, placed = false;
	double ns = 0;

	for (size_t i = first; i < end; i++) {
		uint32_t path = followed_path(table, whole.path, deltas->items[i].path);

		if (path == PATH_FOLLOW || !deltas->items[i].ns)
			continue;
		common = ns ? path_common(table, common, path) : path;
		ns += deltas->items[i].ns;
		moved |= path != whole.path;
	}
	widest = whole.common == whole.path ? common : path_common(table, common, whole.common);
	if (!moved || !whole.ran) {
		deltas->items[index].path = common;
		deltas->items[index].common = widest;
		return;
	}
	for (size_t i = first; i < end; i++) {
		double share = deltas->items[i].ns / ns;
		struct path_delta part = whole;

		part.path = followed_path(table, whole.path, deltas->items[i].path);
		if (part.path == PATH_FOLLOW || !share)
			continue;
		part.calls = part.waited_ns = 0;
		part.ns *= share;
		part.sole &= share == 1;
		part.common = widest;
		for (unsigned t = 0; t < nr_perf_counts(table); t++) {
			part.counts[t] *= share;
			part.estimated[t] = share < 1 ? part.counts[t] : part.estimated[t];
		}
		if (placed)
			deltas_add(deltas, &part);
		else
			deltas->items[index] = part;
		placed = true;
	}
}

// SPDX-License-Identifier: BSD-3-Clause
#include "counting/estimate.h"

#include <stdlib.h>
#include <string.h>

#include "counting/reader.h"

/* In one channel set: each of its channels, and a repeat of some for each further part. */
#define MAX_SLOTS (ZEN_MAX_CHANNELS + ZEN_MAX_PARTS)

#define for_each_channel_set(set, estimator)                  \
	for (struct zen_channel_set *set = (estimator)->sets; \
	     (set) < (estimator)->sets + (estimator)->nr_sets; (set)++)

/*
 * Adds a channel set of @nr counters, with a part for each group that holds any of them. While the
 * estimator has no arrays, it only counts what they must hold.
 */
static bool add_channel_set(struct zen_estimator *e, const struct zen_schedule *schedule,
			    const struct zen_counter *counters, const bool *idle, unsigned nr)
{
	const struct zen_scheduled_group *group = schedule->groups, *end;
	unsigned sizes[ZEN_MAX_PARTS], channels[MAX_SLOTS], nr_parts = 0, nr_slots = 0;
	uint32_t at = 0, found = 0, idle_mask = 0;

	for (; group->instance != counters->instance; group++)
		at += ZEN_READING_WORDS(group->nr);
	for (end = group + group->instance_groups; group < end; group++) {
		struct zen_group_part part = { .at = at,
					       .instance_groups =
						       (uint16_t)group->instance_groups };

		for (unsigned channel = 0; channel < nr; channel++) {
			int slot = zen_scheduled_slot(group, &counters[channel].config);

			if (slot < 0)
				continue;
			if (e->slots)
				e->slots[e->nr_slots + nr_slots] = at + ZEN_READING_WORDS(slot);
			channels[nr_slots++] = channel;
			part.nr_slots++;
			if (!(found >> channel & 1))
				part.nr_channels++;
			found |= 1u << channel;
			idle_mask |= (uint32_t)idle[channel] << channel;
		}
		at += ZEN_READING_WORDS(group->nr);
		if (!part.nr_slots)
			continue;
		if (e->parts)
			e->parts[e->nr_parts + nr_parts] = part;
		sizes[nr_parts++] = part.nr_slots;
	}
	e->nr_sets++;
	e->nr_parts += nr_parts;
	e->nr_slots += nr_slots;
	if (!e->sets)
		return true;

	e->top_rate = (double)zen_top_rate(counters->instance->kind);
	if (nr_parts == 1)
		return true;
	e->sets[e->nr_sets - 1].weights = zen_weights_new(nr_parts, sizes, channels, idle_mask);
	return e->sets[e->nr_sets - 1].weights != NULL;
}

static bool add_channel_sets(struct zen_estimator *e, const struct zen_schedule *schedule,
			     const struct zen_counter_list *list, size_t first, size_t end)
{
	for (size_t next = first; first < end; first = next) {
		while (++next < end && list->counters[next].rank % ZEN_MAX_CHANNELS)
			;
		if (!add_channel_set(e, schedule, list->counters + first, list->idle + first,
				     (unsigned)(next - first)))
			return false;
	}
	return true;
}

bool zen_estimator_init(struct zen_estimator *estimator, const struct zen_schedule *schedule,
			const struct zen_counter_list *list, size_t first, size_t nr)
{
	struct zen_estimator sizes = { 0 };

	*estimator = (struct zen_estimator){ 0 };
	add_channel_sets(&sizes, schedule, list, first, first + nr);
	if (!sizes.nr_sets || !sizes.nr_parts || !sizes.nr_slots)
		return true;
	estimator->sets = calloc(sizes.nr_sets, sizeof(*estimator->sets));
	estimator->parts = calloc(sizes.nr_parts, sizeof(*estimator->parts));
	estimator->slots = calloc(sizes.nr_slots, sizeof(*estimator->slots));
	if (estimator->sets && estimator->parts && estimator->slots &&
	    add_channel_sets(estimator, schedule, list, first, first + nr))
		return true;
	zen_estimator_free(estimator);
	return false;
}

void zen_estimator_free(struct zen_estimator *estimator)
{
	for (size_t i = 0; estimator->sets && i < estimator->nr_sets; i++)
		free(estimator->sets[i].weights);
	free(estimator->sets);
	free(estimator->parts);
	free(estimator->slots);
	*estimator = (struct zen_estimator){ 0 };
}

void zen_estimator_start(struct zen_estimator *estimator, uint64_t slice_ns)
{
	struct zen_group_part *parts = estimator->parts;

	estimator->slice_ns = slice_ns;
	estimator->guessed_ns = 0;
	for_each_channel_set(set, estimator) {
		zen_channel_set_start(set, parts);
		parts += zen_channel_set_parts(set);
	}
}

void zen_estimator_continue(struct zen_estimator *estimator, const struct zen_estimator *old)
{
	estimator->slice_ns = old->slice_ns;
	estimator->guessed_ns = old->guessed_ns;
	for (size_t i = 0; i < estimator->nr_sets; i++) {
		estimator->sets[i].rates = old->sets[i].rates;
		if (estimator->sets[i].weights && old->sets[i].weights)
			zen_weights_continue(estimator->sets[i].weights, old->sets[i].weights);
	}
}

static inline const struct zen_reading *
add_times(struct zen_gain *gain, const struct zen_group_part *part, const uint64_t *interval)
{
	const struct zen_reading *group = (const struct zen_reading *)(interval + part->at);

	gain->enabled += group->enabled * part->nr_channels;
	gain->running += group->running * part->nr_slots;
	return group;
}

struct zen_gain zen_estimate_exact(const struct zen_estimator *estimator, const uint64_t *interval)
{
	struct zen_gain gain = { .counted = zen_estimator_count(estimator, interval) };

	for (size_t i = 0; i < estimator->nr_parts; i++)
		add_times(&gain, &estimator->parts[i], interval);
	return gain;
}

struct zen_gain zen_estimate(struct zen_estimator *estimator, const uint64_t *interval,
			     bool unwanted)
{
	struct zen_group_part *parts = estimator->parts;
	const uint32_t *slot = estimator->slots;
	struct zen_gain gain = { 0 };

	for_each_channel_set(set, estimator) {
		struct zen_context context = { .slice_ns = (double)estimator->slice_ns,
					       .guessed_ns = &estimator->guessed_ns,
					       .unwanted = unwanted };
		struct zen_counts counts[ZEN_MAX_PARTS];
		double values[MAX_SLOTS], *value = values;
		unsigned unmultiplexed = ZEN_UNMULTIPLEXED;
		struct zen_estimate estimate;

		for (size_t i = 0; i < zen_channel_set_parts(set); i++) {
			const struct zen_reading *group = add_times(&gain, &parts[i], interval);

			counts[i] = (struct zen_counts){ .enabled = (double)group->enabled,
							 .running = (double)group->running,
							 .values = value };
			for (size_t n = 0; n < parts[i].nr_slots; n++, slot++, value++) {
				gain.counted += interval[*slot];
				*value = (double)interval[*slot];
				counts[i].count += *value;
			}
			context.top_rate += estimator->top_rate * parts[i].nr_channels;
			context.causes |= (unsigned)group->causes & ~ZEN_UNMULTIPLEXED;
			unmultiplexed &= (unsigned)group->causes;
		}
		gain.estimate.causes |= context.causes;
		context.causes |= unmultiplexed;
		estimate = zen_channel_set_estimate(set, parts, counts, &context);
		parts += zen_channel_set_parts(set);
		gain.estimate.missed += estimate.missed;
		gain.estimate.less += estimate.less;
		gain.estimate.more += estimate.more;
		gain.estimate.causes |= estimate.causes;
	}
	return gain;
}

bool zen_estimator_is_same(const struct zen_estimator *a, const struct zen_estimator *b)
{
	return a->nr_slots && a->nr_slots == b->nr_slots &&
	       memcmp(a->slots, b->slots, a->nr_slots * sizeof(*a->slots)) == 0;
}

bool zen_estimator_idle_changed(const struct zen_estimator *estimator)
{
	for_each_channel_set(set, estimator)
		if (set->weights && zen_weights_idle(set->weights) != set->weights->idle)
			return true;
	return false;
}

void zen_estimator_mark_idle(struct zen_estimator *estimator, bool *idle)
{
	const struct zen_group_part *parts = estimator->parts;

	for_each_channel_set(set, estimator) {
		size_t nr_channels = set->weights ? set->weights->nr_channels : parts->nr_channels;
		uint32_t mask = 0;

		if (set->weights)
			mask = set->weights->idle = zen_weights_idle(set->weights);
		for (size_t channel = 0; channel < nr_channels; channel++)
			*idle++ = mask >> channel & 1;
		parts += zen_channel_set_parts(set);
	}
}

unsigned zen_estimator_causes(const struct zen_estimator *estimator)
{
	unsigned causes = 0;

	for_each_channel_set(set, estimator)
		causes |= zen_channel_set_causes(set);
	return causes;
}

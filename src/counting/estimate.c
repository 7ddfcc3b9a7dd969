// SPDX-License-Identifier: BSD-3-Clause
#include "counting/estimate.h"

#include <stdlib.h>
#include <string.h>

#include "counting/reader.h"

static uint32_t first_word(const struct zen_plan *plan, size_t group)
{
	return (uint32_t)(group * ZEN_WORD_VALUES +
			  (size_t)(plan->group[group].config - plan->config));
}

/* Adds a portion for each group that holds any of a pool's @count terms. */
static bool add_pool(struct zen_estimator *e, const struct zen_plan *plan,
		     const struct zen_seat *seat, size_t count)
{
	const struct zen_planned_group *some = &plan->group[seat->group];
	struct zen_pool *pool = &e->pool[e->pools++];
	const struct zen_portion *first = &e->portion[e->portions];
	size_t begin = seat->group - some->place, portions = 0;

	for (size_t group = begin; group < begin + some->instance_groups; group++) {
		struct zen_portion portion = { .at = first_word(plan, group),
					       .instance_groups = (uint16_t)some->instance_groups };

		for (size_t i = 0; i < count; i++) {
			if (seat[i].group != group)
				continue;
			e->word[e->terms++] = portion.at + ZEN_WORD_VALUES + seat[i].member;
			portion.terms++;
		}
		if (portion.terms)
			e->portion[e->portions + portions++] = portion;
	}
	e->portions += portions;
	if (portions == 1)
		return true;

	pool->spread = zen_spread_new(portions);
	for (size_t i = 0; pool->spread && i < portions; i++)
		pool->spread->of[i].even = pool->spread->of[i].weight =
			(double)first[i].terms / (double)count;
	return pool->spread != NULL;
}

static bool begins_pool(const struct zen_counter *term)
{
	return term->rank % ZEN_MAX_PORTIONS == 0;
}

bool zen_estimator_init(struct zen_estimator *estimator, const struct zen_plan *plan,
			const struct zen_counter *term, size_t first, size_t count)
{
	size_t end = first + count, pools = 1;
	bool made;

	*estimator = (struct zen_estimator){ 0 };
	if (!count)
		return true;
	for (size_t i = first + 1; i < end; i++)
		pools += begins_pool(&term[i]);
	estimator->pool = calloc(pools, sizeof(*estimator->pool));
	estimator->portion = calloc(count, sizeof(*estimator->portion));
	estimator->word = calloc(count, sizeof(*estimator->word));
	made = estimator->pool && estimator->portion && estimator->word;

	for (size_t next = first; made && first < end; first = next) {
		while (++next < end && !begins_pool(&term[next]))
			;
		made = add_pool(estimator, plan, &plan->seat[first], next - first);
	}
	if (!made)
		zen_estimator_free(estimator);
	return made;
}

void zen_estimator_free(struct zen_estimator *estimator)
{
	for (size_t i = 0; estimator->pool && i < estimator->pools; i++)
		free(estimator->pool[i].spread);
	free(estimator->pool);
	free(estimator->portion);
	free(estimator->word);
	*estimator = (struct zen_estimator){ 0 };
}

void zen_estimator_start(struct zen_estimator *estimator, uint64_t slice_ns)
{
	estimator->slice_ns = slice_ns;
	estimator->guessed_ns = 0;
	for (size_t i = 0, portion = 0; i < estimator->pools;
	     portion += zen_pool_portions(&estimator->pool[i++]))
		zen_pool_start(&estimator->pool[i], &estimator->portion[portion]);
}

/* Adds a portion to @gain, moves *@word past its terms, and returns their count. */
static inline uint64_t add_portion(struct zen_gain *gain, const struct zen_portion *portion,
				   const uint32_t **word, const uint64_t *interval)
{
	uint64_t count = 0;

	for (size_t i = 0; i < portion->terms; i++)
		count += interval[*(*word)++];
	gain->counted += count;
	gain->enabled += interval[portion->at + ZEN_WORD_ENABLED] * portion->terms;
	gain->running += interval[portion->at + ZEN_WORD_RUNNING] * portion->terms;
	return count;
}

struct zen_gain zen_estimate_calm(const struct zen_estimator *estimator, const uint64_t *interval)
{
	const uint32_t *word = estimator->word;
	struct zen_gain gain = { 0 };

	for (size_t i = 0; i < estimator->portions; i++)
		add_portion(&gain, &estimator->portion[i], &word, interval);
	return gain;
}

struct zen_gain zen_estimate(struct zen_estimator *estimator, const uint64_t *interval,
			     bool unwanted)
{
	const uint32_t *word = estimator->word;
	struct zen_portion *portion = estimator->portion;
	struct zen_gain gain = { 0 };

	for (struct zen_pool *pool = estimator->pool; pool < estimator->pool + estimator->pools;
	     portion += zen_pool_portions(pool++)) {
		struct zen_context context = { .slice_ns = (double)estimator->slice_ns,
					       .guessed_ns = &estimator->guessed_ns,
					       .unwanted = unwanted };
		struct zen_slice slice[ZEN_MAX_PORTIONS];
		unsigned calm = ZEN_CALM;

		for (size_t i = 0; i < zen_pool_portions(pool); i++) {
			const uint64_t *group = interval + portion[i].at;

			slice[i] = (struct zen_slice){
				.count = (double)add_portion(&gain, &portion[i], &word, interval),
				.enabled = (double)group[ZEN_WORD_ENABLED],
				.running = (double)group[ZEN_WORD_RUNNING],
			};
			context.flags |= (unsigned)group[ZEN_WORD_CAUSES] & ~ZEN_CALM;
			calm &= (unsigned)group[ZEN_WORD_CAUSES];
		}
		gain.causes |= context.flags;
		context.flags |= calm;
		gain.missed += zen_pool_estimate(pool, portion, slice, &context, &gain.causes);
	}
	gain.less = gain.more = gain.missed;
	return gain;
}

bool zen_estimator_is_same(const struct zen_estimator *a, const struct zen_estimator *b)
{
	return a->terms && a->terms == b->terms &&
	       memcmp(a->word, b->word, a->terms * sizeof(*a->word)) == 0;
}

unsigned zen_estimator_causes(const struct zen_estimator *estimator)
{
	unsigned causes = 0;

	for (size_t i = 0; i < estimator->pools; i++) {
		const struct zen_pool *pool = &estimator->pool[i];

		if (zen_pool_is_short(pool))
			causes |= ZEN_NO_TURN;
		if (pool->spread &&
		    zen_spread_is_lopsided(pool->spread, (double)estimator->slice_ns))
			causes |= ZEN_LOPSIDED;
	}
	return causes;
}

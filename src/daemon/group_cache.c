// SPDX-License-Identifier: BSD-3-Clause
/*
 * When its CPU goes offline, a group can fall apart, which a read shows, or freeze, which shows
 * only as a time_enabled that stands still (Linux 6.12.95, and any kernel once the whole domain is
 * gone). A group that a holder has disabled looks the same, and is as useless. One that was
 * disabled at the time can be enabled, and its time_enabled may then move, but it never runs.
 * And a memory controller's counter sticks at its top. The library gives up each such group and
 * asks for a new one, which must not be the same.
 */
#include "daemon/group_cache.h"

#include <stdlib.h>
#include <string.h>

#include "backend/perf.h"

#define LAG_NS (2 * NS_PER_MS)	       /* enough to doubt it */
#define STILL_NS (12 * NS_PER_MS)      /* longer than a kernel's clock stands between two ticks */
#define FRESH_NS (100 * NS_PER_MS)     /* for so long, a crowd of ranks is spared a read each */
#define LONGEST_WAIT_NS (2 * NS_PER_S) /* for a turn; a client asks again for twice as long */

static void close_all(const int *fd, size_t count)
{
	while (count)
		close(fd[--count]);
}

struct zen_stock *zen_stock_new(const struct zen_instance *instance,
				const struct zen_config *config, const int *fd, size_t count,
				uint64_t slice_ns)
{
	struct zen_stock *stock = calloc(1, sizeof(*stock));

	if (!stock) {
		close_all(fd, count);
		return NULL;
	}
	stock->instance = *instance;
	stock->count = count;
	memcpy(stock->config, config, count * sizeof(*config));
	memcpy(stock->fd, fd, count * sizeof(*fd));
	stock->seen_at = zen_now();
	stock->starved_ns = ZEN_STARVED_SLICES * slice_ns;
	if (stock->starved_ns > LONGEST_WAIT_NS)
		stock->starved_ns = LONGEST_WAIT_NS;
	return stock;
}

void zen_stock_delete(struct zen_stock *stock)
{
	close_all(stock->fd, stock->count);
	free(stock);
}

bool zen_stock_is(const struct zen_stock *stock, const struct zen_instance *instance,
		  const struct zen_config *config, size_t count)
{
	return !stock->dead && stock->instance.type == instance->type &&
	       stock->instance.cpu == instance->cpu &&
	       strcmp(stock->instance.pmu, instance->pmu) == 0 && stock->count == count &&
	       memcmp(stock->config, config, count * sizeof(*config)) == 0;
}

static bool read_it(struct zen_stock *stock, struct zen_group_read *reading)
{
	stock->dead |= !zen_perf_read(stock->fd[0], reading, stock->count);
	for (size_t i = 0; !stock->dead && i < stock->count; i++)
		stock->dead = stock->instance.kind == ZEN_UMC && zen_is_at_top(reading->value[i]);
	return !stock->dead;
}

static void note(struct zen_stock *stock, const struct zen_group_read *reading)
{
	if (reading->running != stock->seen_running)
		stock->waits_since = reading->enabled;
	stock->seen_enabled = reading->enabled;
	stock->seen_running = reading->running;
	stock->seen_at = zen_now();
}

/* Reads it, and if it is enabled, compares its clock with ours. */
static void look(struct zen_stock *stock, bool must_run)
{
	uint64_t elapsed = zen_now() - stock->seen_at;
	struct zen_group_read reading;

	if (!read_it(stock, &reading) || !stock->enabled)
		return;
	if (reading.enabled == stock->seen_enabled) {
		stock->doubted |= elapsed > LAG_NS;
		stock->dead = elapsed >= STILL_NS;
		return;
	}
	stock->doubted = elapsed > reading.enabled - stock->seen_enabled + LAG_NS ||
			 (must_run && reading.running == stock->seen_running);
	note(stock, &reading);
	stock->dead = reading.enabled - stock->waits_since >= stock->starved_ns;
}

static int set_enabled(struct zen_stock *stock, bool on)
{
	struct zen_group_read reading;
	int error;

	if (stock->enabled == on)
		return 0;
	if (!on)
		look(stock, false);
	error = zen_perf_enable(stock->fd[0], on);
	if (error) {
		stock->dead = true;
		return error;
	}
	stock->enabled = on;
	stock->seen_at = zen_now();
	/* Its clock will go on from here. A start for a runner needs no read: it has not moved. */
	if (!stock->runners && read_it(stock, &reading))
		note(stock, &reading);
	stock->waits_since = stock->seen_enabled;
	return 0;
}

int zen_stock_switch(struct zen_stock *stock)
{
	return set_enabled(stock, stock->runners > 0);
}

bool zen_stock_examine(struct zen_stock *stock)
{
	if (!stock->doubted && zen_now() - stock->seen_at < FRESH_NS)
		return true;
	if (!stock->enabled) {
		stock->doubted = true;
		set_enabled(stock, true);
	}
	look(stock, !stock->runners);
	if (stock->doubted && !stock->dead)
		return false;
	zen_stock_switch(stock);
	return true;
}

// SPDX-License-Identifier: BSD-3-Clause
/* The division of the node's counts, against random schedules whose true traffic is known. */
#include <math.h>

#include "../lib/check.h"
#include "recorder/attribution.h"

#define SCHEDULES 300
#define NR_PATHS 12
#define MOST_THREADS 6
#define LONGEST_LIST 5
#define TICK_NS 1000.0
#define ROUNDING 1e-3

enum {
	READS,
	WRITES,
	MISSES,
	NR_EVENTS
};

struct world {
	uint64_t seed;
	struct table *table;
	struct attribution *attribution;
	uint32_t paths[NR_PATHS];
	double rates[FIRST_PATH + NR_PATHS][NR_EVENTS]; /* for a tick on a CPU */
	double truth[FIRST_PATH + NR_PATHS][NR_EVENTS]; /* with the paths inside */
	double counted[NR_EVENTS];
	unsigned nr_threads;
	uint32_t where[MOST_THREADS];
	bool has_own, multiplexed, neighbours, steady;
};

static struct world *new_world(uint64_t seed)
{
	struct world *world = calloc(1, sizeof(*world));

	assert_non_null(world);
	world->seed = seed;
	world->table = calloc(1, sizeof(*world->table));
	world->attribution = calloc(1, sizeof(*world->attribution));
	assert_non_null(world->table);
	assert_non_null(world->attribution);
	world->table->nr_paths = FIRST_PATH;
	world->attribution->table = world->table;
	world->attribution->nr_events = NR_EVENTS;
	world->attribution->kinds[WRITES] = TRAFFIC_OTHER_BYTES;
	world->attribution->kinds[MISSES] = TRAFFIC_EVENTS;
	for (uint32_t i = 0; i < NR_PATHS; i++) {
		double *rates;

		if (i)
			world->paths[i] = table_path(
				world->table, world->paths[draw(&world->seed, i)], FIRST_NAME + i);
		rates = world->rates[world->paths[i]];
		rates[READS] = TICK_NS * (double)(1 + draw(&world->seed, 40));
		rates[WRITES] = rates[READS] * (double)draw(&world->seed, 3);
		rates[MISSES] = rates[READS] / 64;
	}
	return world;
}

static void delete_world(struct world *world)
{
	attribution_free(world->attribution);
	free(world->attribution);
	free(world->table);
	free(world);
}

static void run_tick(struct world *world, struct thread_delta *thread, struct node_delta *node)
{
	double pace = world->steady ? 1 : (double)draw(&world->seed, 11) / 10;

	thread->cpu_ns += TICK_NS;
	for (int e = 0; e < NR_EVENTS; e++) {
		double amount = pace * world->rates[thread->path][e];

		node[e].value += amount;
		thread->own_bytes += e == READS && world->has_own ? amount : 0;
		for (uint32_t path = thread->path; path; path = path_parent(world->table, path))
			world->truth[path][e] += amount;
		world->truth[PATH_ROOT][e] += amount;
	}
}

/* A thread is busy, mostly idle or asleep; and it stays, or moves now and then, or all the time. */
static void run_thread(struct world *world, struct interval *interval, unsigned number)
{
	static const unsigned one_in[] = { 1, 1, 300, 1000000000 };
	unsigned runs = one_in[draw(&world->seed, 4)], moves = one_in[1 + draw(&world->seed, 3)];
	struct thread_delta *first = interval->threads + interval->nr_threads, *thread;

	for (unsigned tick = 0; tick < (interval->ns - interval->stopped_ns) / TICK_NS; tick++) {
		bool ran = !draw(&world->seed, runs);

		if (ran && !draw(&world->seed, moves))
			world->where[number] = world->paths[draw(&world->seed, NR_PATHS)];
		for (thread = first; thread < interval->threads + interval->nr_threads &&
				     thread->path != world->where[number];)
			thread++;
		if (thread == interval->threads + interval->nr_threads)
			interval->threads[interval->nr_threads++] =
				(struct thread_delta){ .path = world->where[number] };
		thread->ns += TICK_NS;
		if (ran)
			run_tick(world, thread, interval->node);
	}
	if (first + 1 == interval->threads + interval->nr_threads)
		first->sole = true;
}

static void count(struct world *world, struct interval *interval)
{
	for (int e = 0; e < NR_EVENTS; e++) {
		struct node_delta *counted = &interval->node[e];
		double error = world->multiplexed ? (double)draw(&world->seed, 50) / 100 : 0;

		if (interval->others_ran || interval->stopped_ns)
			counted->value += (double)draw(&world->seed, 1000000);
		counted->low = counted->value * (1 - error);
		counted->high = counted->value * (1 + error);
		counted->value *= 1 + error * ((double)draw(&world->seed, 201) / 100 - 1);
		world->counted[e] += counted->value;
	}
}

static void add(struct world *world, struct interval *interval)
{
	count(world, interval);
	attribution_add(world->attribution, interval);
}

static void run_intervals(struct world *world, size_t length)
{
	struct thread_delta threads[LONGEST_LIST][MOST_THREADS * NR_PATHS];
	struct node_delta node[LONGEST_LIST][NR_EVENTS] = { 0 };
	struct interval list[LONGEST_LIST];

	for (size_t i = 0; i < length; i++) {
		uint64_t ticks = 1 + draw(&world->seed, draw(&world->seed, 8) ? 400 : 4000);

		list[i] =
			(struct interval){ .next = i + 1 < length ? &list[i + 1] : NULL,
					   .ns = TICK_NS * (double)ticks,
					   .has_own = world->has_own,
					   .others_ran = world->neighbours && draw(&world->seed, 2),
					   .node = node[i],
					   .threads = threads[i] };
		if (world->neighbours && !draw(&world->seed, 8))
			list[i].stopped_ns =
				fmin(list[i].ns, TICK_NS * (double)draw(&world->seed, 2 * ticks));
		for (unsigned thread = 0; thread < world->nr_threads; thread++)
			run_thread(world, &list[i], thread);
		count(world, &list[i]);
	}
	attribution_add(world->attribution, list);
}

static struct traffic traffic_of(const struct world *world, uint32_t path, int event)
{
	const struct attributed *attributed = world->attribution->paths[path];

	attribution_add_up(world->attribution);
	return attributed ? attributed->events[event] : (struct traffic){ 0 };
}

static void check_event(const struct world *world, int event, unsigned schedule)
{
	double selves = 0, total = traffic_of(world, PATH_ROOT, event).total.value;

	for (const uint32_t *path = world->paths; path < world->paths + NR_PATHS; path++) {
		const struct attributed *attributed = world->attribution->paths[*path];
		struct traffic traffic =
			attributed ? attributed->events[event] : (struct traffic){ 0 };
		double truth = world->truth[*path][event];

		if (!(traffic.total.low <= truth + ROUNDING && truth <= traffic.high + ROUNDING))
			stop_test("schedule %u, event %d, path %u: %f is not from %f to %f",
				  schedule, event, *path, truth, traffic.total.low, traffic.high);
		assert_true(traffic.self.value >= 0);
		selves += traffic.self.value;

		/* Own reads leave little to guess, even beside other programs. */
		if (event == READS && world->has_own && !world->multiplexed)
			assert_true(fabs(traffic.total.value - truth) <= 0.01 * total);
	}
	assert_near(selves, total, 1e-6);
	if (world->neighbours)
		assert_true(selves <= world->counted[event] + ROUNDING);
	else
		assert_near(selves, world->counted[event], 1e-6);
}

TEST(self_figures_add_up_and_the_truth_is_within_the_bounds)
{
	for (unsigned schedule = 0; schedule < SCHEDULES; schedule++) {
		struct world *world = new_world(schedule);

		world->nr_threads = 1 + (unsigned)draw(&world->seed, MOST_THREADS);
		world->has_own = schedule & 1;
		world->multiplexed = schedule & 2;
		world->neighbours = schedule & 4;
		world->steady = schedule & 8;
		for (uint64_t i = 1 + draw(&world->seed, 10); i; i--)
			run_intervals(world, 1 + draw(&world->seed, LONGEST_LIST));
		for (int e = 0; e < NR_EVENTS; e++)
			check_event(world, e, schedule);
		delete_world(world);
	}
}

/* One thread, for @ticks in each of the paths. */
static void run_in_turn(struct world *world, const uint32_t *paths, size_t nr_paths, unsigned ticks)
{
	struct node_delta node[NR_EVENTS] = { 0 };
	struct thread_delta threads[NR_PATHS];
	struct interval interval = {
		.has_own = world->has_own, .node = node, .threads = threads, .nr_threads = nr_paths
	};

	for (size_t i = 0; i < nr_paths; i++) {
		threads[i] = (struct thread_delta){ .path = paths[i],
						    .sole = nr_paths == 1,
						    .ns = ticks * TICK_NS };
		interval.ns += threads[i].ns;
		for (unsigned tick = 0; tick < ticks; tick++)
			run_tick(world, &threads[i], node);
	}
	add(world, &interval);
}

TEST(one_exact_call_of_each_parts_a_reader_from_a_writer)
{
	for (int has_own = 0; has_own < 2; has_own++) {
		struct world *world = new_world(0);
		const uint32_t both[] = { table_path(world->table, PATH_ROOT, FIRST_NAME + 1),
					  table_path(world->table, PATH_ROOT, FIRST_NAME) };

		world->has_own = has_own;
		world->steady = true;
		memcpy(world->rates[both[0]], (double[]){ 3000, 0, 10 }, sizeof(*world->rates));
		memcpy(world->rates[both[1]], (double[]){ 0, 2000, 1 }, sizeof(*world->rates));
		run_in_turn(world, both, 1, 1);
		run_in_turn(world, both + 1, 1, 1);
		run_in_turn(world, both, 2, 99);
		for (int i = 0; i < 2; i++) {
			for (int e = 0; e < NR_EVENTS; e++) {
				struct traffic_sums sum = traffic_of(world, both[i], e).total;

				assert_near(sum.value, 100 * world->rates[both[i]][e], 1e-6);
				assert_near(sum.low, world->rates[both[i]][e], 1e-6);
			}
		}
		delete_world(world);
	}
}

/* A thread that waits for a worker has a CPU for a moment, and the worker for no longer. */
TEST(a_thread_that_waits_in_an_outer_region_gets_nothing_but_widens_the_bounds)
{
	struct world *world = new_world(0);
	struct node_delta node[NR_EVENTS] = { { .value = 1e9 } };
	struct thread_delta threads[] = { { PATH_ROOT, true, 1e9, 1000, 0 },
					  { world->paths[1], true, 1e9, 1000, 0 } };
	struct traffic_sums worker;

	add(world,
	    &(struct interval){ .ns = 1e9, .node = node, .threads = threads, .nr_threads = 2 });
	worker = traffic_of(world, world->paths[1], READS).total;
	assert_near(worker.value, 1e9, 0);
	assert_near(worker.low, 1e9 - 1000 * MOST_BYTES_PER_NS, 0);
	delete_world(world);
}

TEST(a_moment_in_another_region_leaves_a_long_one_nearly_exact)
{
	struct world *world = new_world(0);
	uint32_t other = table_path(world->table, PATH_ROOT, FIRST_NAME);
	struct node_delta node[NR_EVENTS] = { { .value = 1e9 } };
	struct thread_delta threads[] = { { other, false, 200, 200, 0 },
					  { world->paths[1], false, 1e8, 1e8, 0 } };

	add(world,
	    &(struct interval){ .ns = 1e8, .node = node, .threads = threads, .nr_threads = 2 });
	assert_near(traffic_of(world, world->paths[1], READS).total.low,
		    1e9 - 200 * MOST_BYTES_PER_NS, 0);
	assert_near(traffic_of(world, other, READS).total.value, 2000, 0.1);
	assert_near(traffic_of(world, PATH_ROOT, READS).total.low, 1e9, 0);
	delete_world(world);
}

/* The node is read after the threads, so its count of a burst can come an interval before theirs.
 */
TEST(reads_that_the_node_counts_early_are_still_their_thread_s)
{
	for (int others_ran = 0; others_ran < 2; others_ran++) {
		struct world *world = new_world(0);
		uint32_t a = table_path(world->table, PATH_ROOT, FIRST_NAME), b = world->paths[1];
		struct node_delta node[2][NR_EVENTS] = { { { .value = 1e9, .high = 1e9 } } };
		struct thread_delta threads[2][2] = {
			{ { a, true, 1e8, 1e8, 0 }, { b, true, 1e8, 1e8, 0 } },
			{ { a, true, 1e8, 1e8, 1e9 }, { b, true, 1e8, 1e8, 0 } }
		};
		struct interval list[2];

		for (int i = 0; i < 2; i++)
			list[i] = (struct interval){ .next = i ? NULL : &list[1],
						     .ns = 1e8,
						     .has_own = true,
						     .others_ran = others_ran,
						     .node = node[i],
						     .threads = threads[i],
						     .nr_threads = 2 };
		attribution_add(world->attribution, list);
		assert_near(traffic_of(world, a, READS).total.value, 1e9, 0);
		assert_near(traffic_of(world, b, READS).total.value, 0, 0);
		delete_world(world);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(self_figures_add_up_and_the_truth_is_within_the_bounds),
		cmocka_unit_test(one_exact_call_of_each_parts_a_reader_from_a_writer),
		cmocka_unit_test(
			a_thread_that_waits_in_an_outer_region_gets_nothing_but_widens_the_bounds),
		cmocka_unit_test(a_moment_in_another_region_leaves_a_long_one_nearly_exact),
		cmocka_unit_test(reads_that_the_node_counts_early_are_still_their_thread_s),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

// SPDX-License-Identifier: BSD-3-Clause
/* The division of the node's counts, against random schedules whose true traffic is known. */
#include <math.h>

#include "../lib/check.h"
#include "recorder/attribution.h"

#define SCHEDULES 300
#define NR_PATHS 12
#define MOST_THREADS 6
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
	attribution_calibrate(world->attribution, interval);
	attribution_add(world->attribution, interval);
}

static void run_interval(struct world *world)
{
	struct thread_delta threads[MOST_THREADS * NR_PATHS];
	struct node_delta node[NR_EVENTS] = { 0 };
	unsigned ticks = 1 + (unsigned)draw(&world->seed, draw(&world->seed, 8) ? 400 : 4000);
	struct interval interval = {
		.ns = ticks * TICK_NS, .has_own = world->has_own, .node = node, .threads = threads
	};

	interval.others_ran = world->neighbours && draw(&world->seed, 2);
	if (world->neighbours && !draw(&world->seed, 8))
		interval.stopped_ns =
			TICK_NS *
			(double)(draw(&world->seed, 2) ? ticks : draw(&world->seed, ticks));
	for (unsigned thread = 0; thread < world->nr_threads; thread++)
		run_thread(world, &interval, thread);
	count(world, &interval);
}

static const struct traffic *totals_of(const struct world *world, int event)
{
	static struct traffic totals[NR_PATH_IDS];

	memset(totals, 0, (FIRST_PATH + NR_PATHS) * sizeof(*totals));
	attribution_totals(world->attribution, (size_t)event, totals);
	return totals;
}

static void check_event(const struct world *world, int event, unsigned schedule)
{
	const struct traffic *totals = totals_of(world, event);
	double selves = 0;

	for (unsigned i = 0; i < NR_PATHS; i++) {
		const struct attributed *own = world->attribution->paths[world->paths[i]];
		const struct traffic *sum = &totals[world->paths[i]];
		double truth = world->truth[world->paths[i]][event];

		if (!(sum->low <= truth + ROUNDING &&
		      fmax(truth, sum->self) <= sum->high + ROUNDING))
			stop_test("schedule %u, event %d, path %u: %f is %f, from %f to %f",
				  schedule, event, world->paths[i], truth, sum->self, sum->low,
				  sum->high);
		assert_true(!own || own->events[event].self >= 0);
		selves += own ? own->events[event].self : 0;

		/* Own reads leave little to guess, even beside other programs. */
		if (event == READS && world->has_own && world->steady && !world->multiplexed && !i)
			assert_near(sum->self, truth, 1);
	}
	assert_near(selves, totals[PATH_ROOT].self, 1e-6);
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
		for (uint64_t i = 1 + draw(&world->seed, 30); i; i--)
			run_interval(world);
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
	count(world, &interval);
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
				const struct traffic *sum = &totals_of(world, e)[both[i]];

				assert_near(sum->self, 100 * world->rates[both[i]][e], 1e-6);
				assert_near(sum->low, world->rates[both[i]][e], 1e-6);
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
	const struct traffic *worker;

	count(world,
	      &(struct interval){ .ns = 1e9, .node = node, .threads = threads, .nr_threads = 2 });
	worker = &totals_of(world, READS)[world->paths[1]];
	assert_near(worker->self, 1e9, 0);
	assert_near(worker->low, 1e9 - 1000 * MOST_BYTES_PER_NS, 0);
	delete_world(world);
}

TEST(a_moment_in_another_region_leaves_a_long_one_nearly_exact)
{
	struct world *world = new_world(0);
	uint32_t other = table_path(world->table, PATH_ROOT, FIRST_NAME);
	struct node_delta node[NR_EVENTS] = { { .value = 1e9 } };
	struct thread_delta threads[] = { { other, false, 200, 200, 0 },
					  { world->paths[1], false, 1e8, 1e8, 0 } };

	count(world,
	      &(struct interval){ .ns = 1e8, .node = node, .threads = threads, .nr_threads = 2 });
	assert_near(totals_of(world, READS)[world->paths[1]].low, 1e9 - 200 * MOST_BYTES_PER_NS, 0);
	assert_near(totals_of(world, READS)[other].self, 2000, 0.1);
	assert_near(totals_of(world, READS)[PATH_ROOT].low, 1e9, 0);
	delete_world(world);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(self_figures_add_up_and_the_truth_is_within_the_bounds),
		cmocka_unit_test(one_exact_call_of_each_parts_a_reader_from_a_writer),
		cmocka_unit_test(
			a_thread_that_waits_in_an_outer_region_gets_nothing_but_widens_the_bounds),
		cmocka_unit_test(a_moment_in_another_region_leaves_a_long_one_nearly_exact),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

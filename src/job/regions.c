// SPDX-License-Identifier: BSD-3-Clause
#include "job/regions.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#include "util/util.h"
#include "job/other_events.h"
#include "job/region_file.h"
#include "job/region_load.h"
#include "job/node_ranks.h"

/* How soon a killed thread is noticed, and how exactly a stop of the collector is timed. */
#define WATCH_NS (100 * NS_PER_MS)
#define WATCH_WITHOUT_REGIONS_NS NS_PER_S

/* The times between writes of the file double from the first to the last. */
#define FIRST_WRITE_NS NS_PER_S
#define LAST_WRITE_NS (8 * NS_PER_S)

/* Of --overhead. The rest is for the begins and ends themselves, and for our work after a read. */
#define BUDGETED_SHARE 0.85

/* So many take a few milliseconds to format, with the lock held. */
#define MOST_PATHS_TO_WAIT_FOR 200

#define MOST_PENDING_DELTAS (1 << 18)

/* Own reads that were counted for less of the threads' time than this do not divide an interval. */
#define TRUSTED_SHARE 0.9

_Static_assert(MAX_NODE_EVENTS <= MAX_TRAFFIC_EVENTS, "the attribution has room for all events");

struct regions {
	const struct directory *directory;
	char *path;
	struct table *table; /* NULL if there is none; only the set is read then */
	char address[TABLE_ADDRESS_MAX];
	pthread_t reader, writer;
	int quit; /* an eventfd, for the writer */
	json_t *events;
	struct thread_plan plan;
	struct other_events *others;

	pthread_mutex_t lock; /* for the rest */
	bool stopped, ended;
	const struct node_set *node;
	struct zen_value *values, last[MAX_NODE_EVENTS];
	unsigned *recent_causes;
	uint64_t read_at, awake_at;
	struct thread_groups groups;
	struct tracker *tracker;
	struct path_deltas deltas;
	struct region_sums sums;
	struct load load;
	struct interval *pending, **pending_end; /* until it is known whether others ran in them */
	size_t nr_pending;
	struct attribution attribution;
};

static void read_set(struct regions *regions)
{
	if (regions->node->set)
		zen_set_read_values(regions->node->set, regions->values);
	for (size_t i = 0; i < regions->node->nr_values; i++)
		regions->recent_causes[i] |= regions->values[i].recent_causes;
}

static void end_window(struct regions *regions)
{
	load_end_window(&regions->load, groups_ranks_cpu_ns(&regions->groups));
}

static void settle(struct regions *regions)
{
	struct load *load = &regions->load;

	load_judge(load, tracker_cpu_ns(regions->tracker));
	for (struct interval *interval = regions->pending; interval; interval = interval->next) {
		interval->others_ran |= load->others_ran;
		interval->unseen_ran = load->unseen_cpus > 0;
		if (interval->unseen_ran && !interval->stopped_ns)
			interval->threads[interval->nr_threads++] =
				(struct thread_delta){ .path = PATH_ROOT,
						       .ns = interval->ns,
						       .cpu_ns = load->unseen_cpus * interval->ns };
	}
	attribution_add(&regions->attribution, regions->pending);
	while (regions->pending) {
		struct interval *interval = regions->pending;

		regions->pending = interval->next;
		free(interval->node);
		free(interval->threads);
		free(interval);
	}
	regions->pending_end = &regions->pending;
	regions->nr_pending = 0;
}

/* It leaves room for one more, which stands for the threads that are not recorded. */
static void list_threads(struct interval *interval, const struct path_deltas *deltas,
			 const struct thread_plan *plan)
{
	double cpu_ns = 0, running_ns = 0;

	interval->threads = or_die(calloc(deltas->count + 1, sizeof(*interval->threads)));
	for (const struct path_delta *delta = deltas->items; delta < deltas->items + deltas->count;
	     delta++) {
		if (!delta->ns)
			continue;
		interval->threads[interval->nr_threads++] = (struct thread_delta){
			.path = delta->path,
			.sole = delta->sole,
			.ns = delta->ns,
			.cpu_ns = delta->ran ? fmax(delta->counts[COUNT_CPU_NS], 1) : 0,
			.own_bytes = plan->own_reads
					     ? threads_figure(plan, plan->own_reads, delta->counts)
					     : 0,
		};
		cpu_ns += delta->counts[COUNT_CPU_NS];
		running_ns += delta->counts[COUNT_RUNNING_NS];
	}
	interval->has_own = plan->own_reads && running_ns >= TRUSTED_SHARE * cpu_ns;
}

static void add_pending(struct regions *regions, double ns, double stopped_ns, bool was_stopped)
{
	struct interval *interval = or_die(malloc(sizeof(*interval)));
	size_t nr_events = regions->node->nr_events;

	*interval =
		(struct interval){ .ns = ns, .stopped_ns = stopped_ns, .others_ran = was_stopped };
	interval->node = or_die(calloc(nr_events + 1, sizeof(*interval->node)));
	for (size_t e = 0; e < nr_events; e++) {
		struct zen_value delta = value_between(&regions->last[e], &regions->values[e]);

		interval->node[e] = (struct node_delta){
			.value = (double)delta.count,
			.low = (double)delta.low,
			.high = (double)delta.high,
			.enabled_ns = (double)delta.enabled,
			.running_ns = (double)delta.running,
			.causes = delta.causes | regions->values[e].causes,
		};
		regions->last[e] = regions->values[e];
	}
	list_threads(interval, &regions->deltas, &regions->plan);
	regions->nr_pending += interval->nr_threads + 1;
	*regions->pending_end = interval;
	regions->pending_end = &interval->next;
}

/* A stop and its end are both found late, so the job ran for at least as long as a thread did. */
static double stopped_ns_until(const struct regions *regions, uint64_t now, bool was_stopped)
{
	double ns = (double)(now - regions->read_at), ran_ns = 0;

	for (size_t i = 0; i < regions->deltas.count; i++)
		ran_ns = fmax(ran_ns, regions->deltas.items[i].counts[COUNT_CPU_NS]);
	if (was_stopped)
		return ran_ns > 0 ? 0 : ns;
	if (!regions->stopped &&
	    (now - regions->awake_at < 2 * WATCH_NS || !node_ranks_missed_stop()))
		return 0;
	if (!regions->stopped)
		ran_ns = fmax(ran_ns, (double)(regions->awake_at - regions->read_at));
	return fmax(ns - ran_ns, 0);
}

/* Threads that wait for this read stand still from before the deltas are taken until after it. */
static void end_interval(struct regions *regions, bool was_stopped)
{
	bool settling =
		table_now() >= regions->load.due || regions->nr_pending > MOST_PENDING_DELTAS;
	double ns, stopped_ns;
	uint32_t asked;
	uint64_t now;

	if (settling)
		end_window(regions);
	asked = regions->table->asked;
	now = table_now();
	ns = (double)(now - regions->read_at);
	tracker_collect(regions->tracker, &regions->deltas);
	read_set(regions);
	tracker_add_latecomers(regions->tracker, &regions->deltas);
	table_serve(regions->table, asked);

	stopped_ns = stopped_ns_until(regions, now, was_stopped);
	regions->read_at = regions->awake_at = now;
	sums_add(&regions->sums, &regions->deltas, ns, stopped_ns);
	add_pending(regions, ns, stopped_ns, was_stopped);
	if (settling)
		settle(regions);
}

static bool has_regions(const struct table *table)
{
	return table->nr_paths > FIRST_PATH;
}

static void *serve_reads(void *arg)
{
	struct regions *regions = arg;
	struct table *table = regions->table;
	cpu_set_t all;

	/* A thread that waits leaves its CPU free, and that need not be one of the first rank's. */
	memset(&all, 0xff, sizeof(all));
	sched_setaffinity(0, sizeof(all), &all);
	for (bool ended = false; !ended;) {
		table_await_request(table,
				    has_regions(table) ? WATCH_NS : WATCH_WITHOUT_REGIONS_NS);
		pthread_mutex_lock(&regions->lock);
		ended = regions->ended;
		if (!ended && table->asked != table->served) {
			end_interval(regions, false);
			regions->stopped = false;
		} else if (!ended && !node_ranks_missed_stop()) {
			regions->awake_at = table_now();
			tracker_watch(regions->tracker);
		}
		pthread_mutex_unlock(&regions->lock);
	}
	return NULL;
}

/* It is called with the lock held, and gives that up before it writes. */
static int write_file(struct regions *regions)
{
	struct region_record record = { .launch = regions->directory->launch,
					.events = regions->events,
					.values = regions->values,
					.total_values = other_events_read(regions->others),
					.sums = &regions->sums,
					.attribution = &regions->attribution,
					.plan = &regions->plan,
					.tracker = regions->tracker,
					.ended = regions->ended };
	size_t length;
	char *text;
	int error;

	regions->table->busy = regions->sums.nr_paths > MOST_PATHS_TO_WAIT_FOR;
	attribution_add_up(&regions->attribution);
	sums_add_up(&regions->sums);
	record.missed_threads = load_missed_threads(&regions->load);
	text = region_file_text(&record, &length);
	json_decref(record.total_values);
	regions->table->busy = false;
	pthread_mutex_unlock(&regions->lock);
	error = region_file_write(regions->directory->fd, regions->path, text, length);
	free(text);
	return error;
}

static void *keep_file(void *arg)
{
	struct regions *regions = arg;
	struct pollfd news[] = { { regions->quit, POLLIN, 0 },
				 { regions->groups.socket, POLLIN, 0 } };
	uint64_t wait = FIRST_WRITE_NS, due = table_now() + wait;

	for (;;) {
		poll(news, 2, (int)((due - MIN(due, table_now())) / NS_PER_MS + 1));
		pthread_mutex_lock(&regions->lock);
		if (regions->ended) {
			pthread_mutex_unlock(&regions->lock);
			return NULL;
		}
		groups_receive(&regions->groups);
		if (table_now() < due) {
			pthread_mutex_unlock(&regions->lock);
			continue;
		}
		regions->load.due = 0;
		end_interval(regions, false);
		wait = has_regions(regions->table) ? MIN(2 * wait, LAST_WRITE_NS) : LAST_WRITE_NS;
		due = table_now() + wait;
		write_file(regions);
	}
}

static void describe_events(struct regions *regions)
{
	const struct node_set *node = regions->node;

	regions->events = or_die(json_copy(node->events));
	json_array_extend(regions->events, regions->plan.described);
	other_events_describe(regions->others, regions->events);
	regions->attribution.table = regions->table;
	regions->attribution.nr_events = node->nr_events;
	for (size_t e = 0; e < node->nr_events; e++) {
		const json_t *event = json_array_get(node->events, e);

		if (choice_event_is(event, "quantity", "dram_read_bytes"))
			regions->attribution.kinds[e] = TRAFFIC_READ_BYTES;
		else if (choice_event_is(event, "unit", "bytes"))
			regions->attribution.kinds[e] = TRAFFIC_OTHER_BYTES;
		else
			regions->attribution.kinds[e] = TRAFFIC_EVENTS;
	}
}

static void choose_events(struct regions *regions, struct choice *choice,
			  const struct run_options *opts, const struct zen_machine *machine)
{
	struct thread_plan *plan = &regions->plan;
	struct table *table = regions->table;
	unsigned costs;

	threads_begin(plan, machine);
	regions->others = other_events_start(plan, table, choice, opts);
	threads_finish(plan, choice, opts, machine);

	memcpy(table->events, plan->events, sizeof(table->events));
	table->nr_events = plan->nr_events;
	table->counts_segments = plan->nr_figures;

	/* Reads of the node, reads of a thread's own counters, and traps have a part each. */
	costs = 1u + table->counts_segments + !selection_is_empty(&opts->functions);
	table->budget = opts->overhead < 1 ? BUDGETED_SHARE * opts->overhead / costs : 1;
}

struct regions *regions_new(struct choice *choice, const struct run_options *opts,
			    const struct zen_machine *machine)
{
	struct regions *regions = or_die(calloc(1, sizeof(*regions)));
	char *reason;

	pthread_mutex_init(&regions->lock, NULL);
	regions->table = table_create(regions->address);
	if (regions->table && groups_open(&regions->groups, regions->table) &&
	    (regions->tracker = tracker_new(&regions->groups))) {
		choose_events(regions, choice, opts, machine);
		return regions;
	}
	reason = text_new("the node's table cannot be made: %s", strerror(errno));
	choice_leave_out(choice, "regions and threads' events", reason);
	free(reason);
	if (regions->table)
		table_destroy(regions->table);
	regions->table = NULL;
	return regions;
}

void regions_start(struct regions *regions, const struct node_set *node,
		   const struct directory *directory, const char *stem)
{
	regions->node = node;
	regions->values = or_die(calloc(node->nr_values + 1, sizeof(*regions->values)));
	regions->recent_causes = or_die(calloc(node->nr_values + 1, sizeof(unsigned)));
	if (!regions->table)
		return;
	regions->read_at = regions->awake_at = table_now();
	regions->directory = directory;
	regions->path = text_new("%s.regions", stem);
	regions->pending_end = &regions->pending;
	describe_events(regions);
	sums_init(&regions->sums, regions->table);
	load_start(&regions->load);
	regions->quit = eventfd(0, EFD_CLOEXEC);
	if (regions->quit < 0 || pthread_create(&regions->reader, NULL, serve_reads, regions) ||
	    pthread_create(&regions->writer, NULL, keep_file, regions))
		_exit(EXIT_NO);
}

const char *regions_address(const struct regions *regions)
{
	return regions->table ? regions->address : "";
}

json_t *regions_sample(struct regions *regions, struct zen_value *values, bool was_stopped)
{
	json_t *shares = NULL;

	pthread_mutex_lock(&regions->lock);
	if (regions->table) {
		end_interval(regions, was_stopped);
		shares = sums_sample(&regions->sums);
	} else {
		read_set(regions);
	}
	for (size_t i = 0; i < regions->node->nr_values; i++) {
		values[i] = regions->values[i];
		values[i].recent_causes = regions->recent_causes[i];
		regions->recent_causes[i] = 0;
	}
	pthread_mutex_unlock(&regions->lock);
	return shares;
}

void regions_set_stopped(struct regions *regions, bool stopped)
{
	pthread_mutex_lock(&regions->lock);
	regions->stopped = stopped;
	pthread_mutex_unlock(&regions->lock);
}

void regions_rank_ended(struct regions *regions)
{
	pthread_mutex_lock(&regions->lock);
	if (regions->table)
		tracker_watch(regions->tracker);
	pthread_mutex_unlock(&regions->lock);
}

/* Work that is left in the background must not wait for reads that will never come. */
static int finish(struct regions *regions)
{
	int error;

	pthread_mutex_lock(&regions->lock);
	regions->ended = true;
	regions->table->given_up = true;
	pthread_mutex_unlock(&regions->lock);
	eventfd_write(regions->quit, 1);
	table_ask(regions->table);
	pthread_join(regions->reader, NULL);
	pthread_join(regions->writer, NULL);

	pthread_mutex_lock(&regions->lock);
	if (regions->pending) {
		end_window(regions);
		settle(regions);
	}
	error = write_file(regions);
	attribution_free(&regions->attribution);
	sums_free(&regions->sums);
	free(regions->deltas.items);
	tracker_delete(regions->tracker);
	groups_close(&regions->groups);
	other_events_free(regions->others);
	json_decref(regions->plan.described);
	json_decref(regions->events);
	close(regions->quit);
	table_destroy(regions->table);
	free(regions->path);
	return error;
}

int regions_end(struct regions *regions)
{
	int error = regions->table ? finish(regions) : 0;

	free(regions->values);
	free(regions->recent_causes);
	free(regions);
	return error;
}

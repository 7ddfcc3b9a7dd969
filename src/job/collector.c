// SPDX-License-Identifier: BSD-3-Clause
#include "job/collector.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "backend/client.h"
#include "base/clock.h"
#include "counting/access.h"
#include "counting/process.h"
#include "daemon/watchdog.h"
#include "job/functions.h"
#include "job/node_ranks.h"
#include "job/timeline.h"
#include "job/uncore.h"
#include "machine/root.h"
#include "util/node.h"
#include "util/util.h"

#define SERVICE_VARIABLE "PAPI_AMD_UNCORE_SERVICE"

/* Waking costs as much as a sample, so only where samples are rarer do we look between them. */
#define LOOK_NS (2 * NS_PER_S)

struct collector {
	int listener, poller;
	struct node_ranks ranks;
	bool stopped; /* the job, as of the last sample */
	char *greeting;
	struct timeline timeline;
};

/*
 * A launcher waits for the end of a rank's output, and signals its process group. Only SIGKILL ends
 * the collector: after any other signal the ranks end, and it then closes the timeline.
 */
static void detach(int listener, int directory)
{
	DIR *open_now = opendir("/proc/self/fd");
	struct dirent *entry;
	sigset_t all;
	int null;

	setsid();
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	while (open_now && (entry = readdir(open_now))) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (fd > STDERR_FILENO && fd != listener && fd != directory &&
		    fd != dirfd(open_now))
			close(fd);
	}
	if (open_now)
		closedir(open_now);
	null = open("/dev/null", O_RDWR);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
}

/* Fails with ZEN_EABSENT if there is no service. */
static enum zen_status try_service(struct zen_error *err)
{
	const char *path = zen_service_path();
	struct zen_client *client;

	if (!path)
		return zen_fail(err, ZEN_EABSENT, SERVICE_VARIABLE " is none");
	if (zen_client_connect(&client, path, err))
		return err->status;
	zen_client_close(client);
	return ZEN_OK;
}

static void *serve(void *server)
{
	struct pollfd work = { .fd = zen_server_fd(server), .events = POLLIN };
	int watchdog;
	bool watched = zen_watchdog_open(&watchdog);

	while (poll(&work, 1, -1) >= 0 || errno == EINTR) {
		if (watched)
			zen_watchdog_work(watchdog, server);
		else
			zen_server_work(server);
	}
	return NULL;
}

/* In a thread, since the timeline is one of its clients. It lasts as long as the process. */
static bool start_service(const char *path)
{
	const struct zen_server_options options = { .root = zen_sysfs_default_root(),
						    .raw = true,
						    .audience = ZEN_SERVE_SELF };
	struct zen_server *server;
	struct zen_error ignored;
	pthread_t thread;
	int listener;

	if (zen_server_listen(&listener, path, &ignored) ||
	    zen_server_open(&server, listener, &options, &ignored))
		return false;
	if (pthread_create(&thread, NULL, serve, server)) {
		zen_server_close(server);
		return false;
	}
	return true;
}

static bool may_count(const struct zen_machine *machine)
{
	for (enum zen_kind kind = 0; kind < ZEN_KINDS; kind++)
		if (!machine->pmu[kind].fault.status)
			return true;
	return false;
}

/* Where a service was meant to help, its failure says more than a lack of permission does. */
static void blame_service(struct zen_machine *machine, const struct zen_error *why)
{
	for (struct zen_pmu *pmu = machine->pmu; pmu < machine->pmu + ZEN_KINDS; pmu++)
		if (pmu->fault.status == ZEN_EPERM)
			zen_error_set(&pmu->fault, ZEN_EPERM,
				      "%s; and you may not count by yourself", why->text);
}

/* The node's events, and the way to their counters. */
struct source {
	struct zen_machine *machine;
	struct choice choice;
	const char *route;
	char socket[100]; /* of our own server, if the route is "run" */
};

static void open_source(struct source *source, const char *route)
{
	struct zen_error ignored;

	*source = (struct source){ .choice = choice_new(), .route = route };
	if (zen_machine_open_to_count(&source->machine, &ignored))
		_exit(EXIT_NO);
	zen_access_check(source->machine);
}

/* Fails if the service refuses an event that this user can count, as ranks would compete for it. */
static bool choose_with_service(struct source *source, const struct run_options *opts,
				bool one_rank)
{
	open_source(source, "service");
	zen_access_survey(source->machine);
	if (uncore_choose(&source->choice, opts, source->machine, one_rank))
		return true;
	choice_free(&source->choice);
	zen_machine_close(source->machine);
	zen_process_close();
	return false;
}

static void choose_without_service(struct source *source, const struct run_options *opts,
				   bool one_rank, const char *address, const struct zen_error *why)
{
	bool serving = false;

	setenv(SERVICE_VARIABLE, "none", 1);
	open_source(source, "direct");
	if (why->status && why->status != ZEN_EABSENT)
		blame_service(source->machine, why);
	if (may_count(source->machine)) {
		/* The last collector's socket may still be open, so each has a name of its own. */
		snprintf(source->socket, sizeof(source->socket), "%s-%d-%llx", address, getpid(),
			 (unsigned long long)zen_now());
		setenv(SERVICE_VARIABLE, source->socket, 1);
		serving = start_service(source->socket);
	}
	if (serving)
		source->route = "run";

	/* Not before, or the server's first check of the controllers would cost the set a time
	 * slice. */
	zen_access_survey(source->machine);
	uncore_choose(&source->choice, opts, source->machine, one_rank);
}

static void set_up(struct collector *collector, const char *address,
		   const struct directory *directory, const struct run_options *opts)
{
	bool one_rank = json_integer_value(json_object_get(directory->run, "ranks")) == 1;
	struct zen_error why = { 0 };
	json_t *greeting;
	struct source source;

	if (try_service(&why) || !choose_with_service(&source, opts, one_rank))
		choose_without_service(&source, opts, one_rank, address, &why);
	timeline_start(&collector->timeline, directory, &source.choice, source.machine, opts);
	/* clang-format off */
	greeting = or_die(json_pack("{ss ss? ss so so}",
		"route", collector->timeline.node.nr_events ? source.route : "none",
		"service", strcmp(source.route, "run") == 0 ? source.socket : NULL,
		"table", regions_address(collector->timeline.regions),
		"events", source.choice.events,
		"left_out", source.choice.left_out));
	/* clang-format on */
	collector->greeting = or_die(json_dumps(greeting, JSON_COMPACT));
	json_decref(greeting);
}

static void admit(struct collector *collector)
{
	int fd = accept4(collector->listener, NULL, NULL, SOCK_NONBLOCK);
	struct epoll_event news = { .events = EPOLLIN, .data.fd = fd };
	pid_t pid;

	if (fd < 0) {
		/* Out of descriptors, the listener stays readable. */
		if (errno != EAGAIN)
			sleep_for(NS_PER_MS);
	} else if (!peer_is_this_user(fd, &pid) ||
		   epoll_ctl(collector->poller, EPOLL_CTL_ADD, fd, &news)) {
		close(fd);
	} else {
		send(fd, collector->greeting, strlen(collector->greeting), MSG_NOSIGNAL);
		node_ranks_add(&collector->ranks, fd, pid);
	}
}

static int ms_until(uint64_t deadline)
{
	uint64_t now = zen_now();

	return deadline <= now ? 0 : (int)MIN((deadline - now) / NS_PER_MS + 1, INT_MAX);
}

/*
 * Takes a sample if one is due or @wanted, and where the job stops or continues. With @told, a rank
 * has just spoken, so a stop is fresh.
 */
static void watch(struct collector *collector, bool told, bool wanted)
{
	struct timeline *timeline = &collector->timeline;
	bool was_stopped = collector->stopped;

	if (!was_stopped && node_ranks_missed_stop())
		timeline_sample(timeline, STOPPED_UNSEEN);
	collector->stopped = node_ranks_are_stopped(&collector->ranks);
	if (collector->stopped == was_stopped && !wanted && zen_now() < timeline->due)
		return;
	if (was_stopped)
		timeline_sample(timeline, STOPPED);
	else
		timeline_sample(timeline, collector->stopped && !told ? RAN_THEN_STOPPED : RAN);
	if (collector->stopped != was_stopped)
		regions_set_stopped(timeline->regions, collector->stopped);
}

/* Returns the connection of the last rank. */
static int follow_ranks(struct collector *collector)
{
	for (;;) {
		uint64_t deadline = MIN(collector->timeline.due, zen_now() + LOOK_NS);
		struct epoll_event event;
		int fd = -1;
		bool left = false;

		node_ranks_look_by(deadline);
		if (epoll_wait(collector->poller, &event, 1, ms_until(deadline)) > 0)
			fd = event.data.fd;
		if (fd == collector->listener)
			admit(collector);
		else if (fd >= 0)
			left = !node_ranks_receive(&collector->ranks, fd);
		if (left)
			regions_rank_ended(collector->timeline.regions);
		watch(collector, fd >= 0 && !left, left && !collector->ranks.nr_ranks);
		if (left && !collector->ranks.nr_ranks)
			return fd;
		if (left) {
			send(fd, &(int){ 0 }, sizeof(int), MSG_NOSIGNAL);
			close(fd);
		}
	}
}

void collector_main(int listener, const char *address, const struct directory *directory,
		    const struct run_options *opts)
{
	struct epoll_event arrival = { .events = EPOLLIN, .data.fd = listener };
	struct collector collector = { .listener = listener };
	int last, error;

	detach(listener, directory->fd);
	node_raise_descriptor_limit();
	functions_start_server(&opts->functions, directory, listener);
	collector.poller = epoll_create1(0);
	if (epoll_ctl(collector.poller, EPOLL_CTL_ADD, listener, &arrival))
		_exit(EXIT_NO);
	set_up(&collector, address, directory, opts);
	last = follow_ranks(&collector);
	error = timeline_end(&collector.timeline);
	functions_stop_server();

	/* Only now, so that a latecomer's timeline does not overlap this one. */
	close(listener);
	send(last, &error, sizeof(error), MSG_NOSIGNAL);
	_exit(EXIT_FINE);
}

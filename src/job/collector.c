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

#include "base/clock.h"
#include "counting/access.h"
#include "counting/process.h"
#include "machine/root.h"
#include "backend/client.h"
#include "daemon/watchdog.h"
#include "util/util.h"
#include "util/node.h"
#include "job/timeline.h"
#include "job/uncore.h"

#define SERVICE_VARIABLE "PAPI_AMD_UNCORE_SERVICE"

struct collector {
	int listener, poller;
	size_t ranks;
	char *greeting;
	struct timeline timeline;
};

bool collector_trusts(int fd)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) && peer.uid == geteuid();
}

/*
 * A launcher waits for the end of a rank's output, and signals its process group. Only SIGKILL ends
 * the collector: after any other signal the ranks end, and it then closes the timeline.
 */
static void detach(int listener)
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

		if (fd > STDERR_FILENO && fd != listener && fd != dirfd(open_now))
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
struct plan {
	struct zen_machine *machine;
	struct choice choice;
	const char *route;
	char socket[100]; /* of our own server, if the route is "run" */
};

static void begin_plan(struct plan *plan, const char *route)
{
	struct zen_error ignored;

	*plan = (struct plan){ .choice = choice_new(), .route = route };
	if (zen_machine_open_to_count(&plan->machine, &ignored))
		_exit(EXIT_NO);
	zen_access_check(plan->machine);
}

/* Fails if the service refuses an event that this user can count, as ranks would compete for it. */
static bool plan_with_service(struct plan *plan, const struct wish *wish)
{
	begin_plan(plan, "service");
	zen_access_survey(plan->machine);
	if (uncore_choose(&plan->choice, wish, plan->machine, false))
		return true;
	choice_free(&plan->choice);
	zen_machine_close(plan->machine);
	zen_process_close();
	return false;
}

static void plan_without_service(struct plan *plan, const struct wish *wish, const char *address,
				 const struct zen_error *why)
{
	bool serving = false;

	setenv(SERVICE_VARIABLE, "none", 1);
	begin_plan(plan, "direct");
	if (why->status && why->status != ZEN_EABSENT)
		blame_service(plan->machine, why);
	if (may_count(plan->machine)) {
		/* The last collector's socket may still be open, so each has a name of its own. */
		snprintf(plan->socket, sizeof(plan->socket), "%s-%d-%llx", address, getpid(),
			 (unsigned long long)zen_now());
		setenv(SERVICE_VARIABLE, plan->socket, 1);
		serving = start_service(plan->socket);
	}
	if (serving)
		plan->route = "run";

	/* Only now, or the server's first check of the controllers would cost the timeline a turn.
	 */
	zen_access_survey(plan->machine);
	uncore_choose(&plan->choice, wish, plan->machine, !serving);
}

static void set_up(struct collector *collector, const char *address,
		   const struct directory *directory, const struct wish *wish)
{
	struct zen_error why = { 0 };
	json_t *greeting;
	struct plan plan;

	if (try_service(&why) || !plan_with_service(&plan, wish))
		plan_without_service(&plan, wish, address, &why);
	timeline_start(&collector->timeline, directory, &plan.choice, plan.machine, wish->interval);
	/* clang-format off */
	greeting = or_die(json_pack("{ss ss? so so}",
		"route", json_array_size(plan.choice.events) ? plan.route : "none",
		"service", strcmp(plan.route, "run") == 0 ? plan.socket : NULL,
		"events", plan.choice.events,
		"left_out", plan.choice.left_out));
	/* clang-format on */
	collector->greeting = or_die(json_dumps(greeting, JSON_COMPACT));
	json_decref(greeting);
}

static void admit(struct collector *collector)
{
	int fd = accept4(collector->listener, NULL, NULL, SOCK_NONBLOCK);
	struct epoll_event parting = { .events = EPOLLIN, .data.fd = fd };

	if (fd < 0) {
		/* Out of descriptors, the listener stays readable. */
		if (errno != EAGAIN)
			sleep_for(NS_PER_MS);
	} else if (!collector_trusts(fd) ||
		   epoll_ctl(collector->poller, EPOLL_CTL_ADD, fd, &parting)) {
		close(fd);
	} else {
		send(fd, collector->greeting, strlen(collector->greeting), MSG_NOSIGNAL);
		collector->ranks++;
	}
}

static int ms_until(uint64_t deadline)
{
	uint64_t now = zen_now();

	return deadline <= now ? 0 : (int)MIN((deadline - now) / NS_PER_MS + 1, INT_MAX);
}

/* Returns the connection of the last rank. */
static int follow_ranks(struct collector *collector)
{
	for (;;) {
		struct epoll_event event;
		int ready =
			epoll_wait(collector->poller, &event, 1, ms_until(collector->timeline.due));

		timeline_tick(&collector->timeline);
		if (ready < 1)
			continue;
		if (event.data.fd == collector->listener)
			admit(collector);
		else if (--collector->ranks)
			close(event.data.fd);
		else
			return event.data.fd;
	}
}

void collector_main(int listener, const char *address, const struct directory *directory,
		    const struct wish *wish)
{
	struct epoll_event arrival = { .events = EPOLLIN, .data.fd = listener };
	struct collector collector = { .listener = listener };
	int last, error;

	detach(listener);
	node_raise_descriptor_limit();
	collector.poller = epoll_create1(0);
	if (epoll_ctl(collector.poller, EPOLL_CTL_ADD, listener, &arrival))
		_exit(EXIT_NO);
	set_up(&collector, address, directory, wish);
	last = follow_ranks(&collector);
	error = timeline_end(&collector.timeline);

	/* Only now, so that a latecomer's timeline does not overlap this one. */
	close(listener);
	send(last, &error, sizeof(error), MSG_NOSIGNAL);
	_exit(EXIT_FINE);
}

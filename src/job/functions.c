// SPDX-License-Identifier: BSD-3-Clause
#include "job/functions.h"

#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/flag.h"
#include "base/text.h"
#include "util/util.h"
#include "recorder/functions/message.h"
#include "recorder/functions/plan.h"
#include "symbols/server.h"
#include "job/host.h"

static pid_t server; /* the collector's; 0 or less if there is none */

static int go_without(const struct directory *directory, json_t *warnings, const char *why)
{
	journal_warn(warnings, ZEN_FLAG_NOT_COUNTED, "No function is counted: %s.", why);
	if (directory->first)
		pr_err("no function is counted: %s", why);
	return -1;
}

#ifdef WITHOUT_FUNCTIONS /* the reason, from configure */

void functions_start_server(const struct selection *selection, const struct directory *directory,
			    int listener)
{
	(void)selection, (void)directory, (void)listener;
}

int functions_join(const struct selection *selection, const struct directory *directory,
		   json_t *warnings)
{
	return selection_is_empty(selection) ? -1
					     : go_without(directory, warnings, WITHOUT_FUNCTIONS);
}

void functions_leave(int connection, json_t *warnings)
{
	(void)connection, (void)warnings;
}

#else

static const char *address_of(const struct directory *directory)
{
	static char address[64];
	uint64_t hash = zen_hash(ZEN_HASH_START, directory->launch, strlen(directory->launch) + 1);

	snprintf(address, sizeof(address), "papi-amd-uncore-symbols-%u-%016" PRIx64, geteuid(),
		 zen_hash(hash, host_name(), strlen(host_name())));
	return address;
}

/* It would otherwise share the CPU of the rank that started it, while all the ranks wait for it. */
static void use_any_cpu(void)
{
	cpu_set_t all;

	memset(&all, 0xff, sizeof(all));
	sched_setaffinity(0, sizeof(all), &all);
}

void functions_start_server(const struct selection *selection, const struct directory *directory,
			    int listener)
{
	int own = selection_is_empty(selection) ? -1 : message_listen(address_of(directory));
	pid_t collector = getpid();

	if (own < 0)
		return;
	server = fork();
	if (!server) {
		if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != collector)
			_exit(EXIT_NO);
		close(listener);
		use_any_cpu();
		close(directory->fd);
		symbols_serve(own, selection);
	}
	close(own);
}

int functions_join(const struct selection *selection, const struct directory *directory,
		   json_t *warnings)
{
	struct request request = { .kind = REQUEST_JOIN };
	struct reply reply;
	int connection, none;

	unsetenv(PLAN_VARIABLE);
	if (selection_is_empty(selection))
		return -1;
	connection = message_connect(address_of(directory));
	if (!message_send(connection, &request, sizeof(request),
			  directory->first ? STDERR_FILENO : -1) ||
	    !message_receive(connection, &reply, sizeof(reply), &none)) {
		close(connection);
		return go_without(directory, warnings,
				  "the process that reads symbols cannot be reached");
	}
	setenv(PLAN_VARIABLE, address_of(directory), 1);
	return connection;
}

void functions_leave(int connection, json_t *warnings)
{
	struct request request = { .kind = REQUEST_LEAVE };
	struct reply reply = { .text = "?" };
	int none;

	if (connection < 0)
		return;
	message_send(connection, &request, sizeof(request), -1);
	while (message_receive(connection, &reply, sizeof(reply), &none) && *reply.text)
		journal_warn(warnings, ZEN_FLAG_NOT_COUNTED, "%.*s.", PLAN_TEXT_MAX, reply.text);
	if (*reply.text)
		journal_warn(
			warnings, ZEN_FLAG_NOT_COUNTED,
			"The process that reads symbols ended early, so functions may be missing.");
	close(connection);
}

#endif

uint64_t functions_server_cpu_ns(void)
{
	clockid_t clock;

	return server > 0 && !clock_getcpuclockid(server, &clock) ? clock_ns(clock) : 0;
}

void functions_stop_server(void)
{
	if (server > 0) {
		kill(server, SIGKILL);
		waitpid(server, NULL, 0);
	}
}

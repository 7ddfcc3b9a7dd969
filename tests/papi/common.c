// SPDX-License-Identifier: BSD-3-Clause
#include "common.h"

#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "papi/messages.h"
#include "../lib/restartable.h"

static PAPI_component_info_t *ours[2];

/*
 * PAPI itself leaks; tests/papi/watched.c accounts for each of our allocations. And a cancelled
 * thread leaves its stack poisoned, which trips the sanitizer's own sigaltstack().
 */
const char *__asan_default_options(void)
{
	return "detect_leaks=0:use_sigaltstack=0";
}

void forget_earlier_tests(void)
{
	char job[32];

	/* PAPI never initialises a component again once it has been disabled. */
	for (size_t i = 0; i < LENGTH(ours); i++)
		if (ours[i])
			ours[i]->disabled = 0;
	unsetenv("PAPI_AMD_UNCORE_VIA");
	unsetenv("PAPI_AMD_UNCORE_QUIET");
	zen_messages_forget();
	fake_messages();

	/* Other test programs run beside this one, as the same user. */
	snprintf(job, sizeof(job), "test %d", getpid());
	setenv("PAPI_AMD_UNCORE_JOB", job, 1);
}

static unsigned long thread_id(void)
{
	return (unsigned long)pthread_self();
}

void init_papi(void)
{
	assert_int_equal(init_restartable_papi(), PAPI_VER_CURRENT);
	assert_ok(PAPI_thread_init(thread_id));
	ours[0] = (PAPI_component_info_t *)component("amd_l3");
	ours[1] = (PAPI_component_info_t *)component("amd_df");
}

void boot(const char *machine)
{
	if (PAPI_is_initialized())
		PAPI_shutdown();
	forget_earlier_tests();
	fake_boot(machine);
	init_papi();
}

int finish_test(void **state)
{
	const char *unheard;

	(void)state;
	if (PAPI_is_initialized())
		PAPI_shutdown();
	unheard = fake_messages();
	if (!*unheard && !fake_stats().descriptors)
		return 0;
	print_error("%lu descriptors left open; unexpected messages: %s\n",
		    fake_stats().descriptors, unheard);
	return -1;
}

const PAPI_component_info_t *component(const char *name)
{
	for (int i = 0; i < PAPI_num_components(); i++)
		if (strcmp(PAPI_get_component_info(i)->name, name) == 0)
			return PAPI_get_component_info(i);
	stop_test("no component %s", name);
}

int code_of(const char *name)
{
	int code = 0;

	assert_ok(PAPI_event_name_to_code(name, &code));
	return code;
}

int make_set(const char *names)
{
	char copy[1024], *rest = copy;
	int set = PAPI_NULL;

	snprintf(copy, sizeof(copy), "%s", names);
	assert_ok(PAPI_create_eventset(&set));
	while (rest)
		assert_ok(PAPI_add_named_event(set, strsep(&rest, ",")));
	return set;
}

int start_set(const char *names)
{
	int set = make_set(names);

	assert_ok(PAPI_start(set));
	return set;
}

void drop_set(int set)
{
	assert_ok(PAPI_stop(set, NULL));
	assert_ok(PAPI_cleanup_eventset(set));
	assert_ok(PAPI_destroy_eventset(&set));
}

long long value_of(int set, int index)
{
	long long value[MAX_EVENTS];

	assert_ok(PAPI_read(set, value));
	return value[index];
}

void assert_said(const char *text)
{
	const char *said = fake_messages();

	assert_contains(said, text);
	if (strchr(said, '\n') != said + strlen(said) - 1)
		stop_test("more than one line: %s", said);
}

void flow_channels(double per_ns)
{
	for (int n = 0; n < 8; n++)
		fake_flow(FAKE_DF, FAKE_ALL, CHANNEL(n), per_ns);
}

int spawn(void (*body)(void *arg), void *arg)
{
	pid_t child;

	fflush(NULL);
	child = fork();
	assert_true(child >= 0);
	if (child)
		return child;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setenv("CMOCKA_TEST_ABORT", "1", 1);
	signal(SIGSEGV, SIG_DFL);
	body(arg);
	_exit(0);
}

void assert_succeeds(int child)
{
	int status = -1;

	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

void gate_make(struct gate *gate)
{
	assert_int_equal(pipe(gate->fd), 0);
}

void gate_post(struct gate *gate, long long value)
{
	assert_int_equal(write(gate->fd[1], &value, sizeof(value)), sizeof(value));
}

long long gate_wait(struct gate *gate)
{
	long long value = 0;

	alarm(120); /* a dead child must not hang the suite */
	assert_int_equal(read(gate->fd[0], &value, sizeof(value)), sizeof(value));
	alarm(0);
	return value;
}

void gate_close(struct gate *gate)
{
	close(gate->fd[0]);
	close(gate->fd[1]);
}

// SPDX-License-Identifier: BSD-3-Clause
/*
 * Programs that cancel threads, take signals, jump out of handlers or close our descriptors. A test
 * whose failure would be a hang runs in a child, under an alarm.
 */
#include "load.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define MISSES "amd_l3:::L3_MISSES"
#define DOMAINS 7 /* of the machine "offline" */

static int set;
static sigjmp_buf escape;
static atomic_long calls;

static void handle(int number, void (*handler)(int))
{
	sigaction(number, &(struct sigaction){ .sa_handler = handler }, NULL);
}

static void in_child(void (*body)(void *))
{
	boot("offline");
	assert_succeeds(spawn(body, NULL));
}

static void raise_signal(void)
{
	raise(SIGUSR1);
}

static void cancel_self(void)
{
	pthread_cancel(pthread_self());
}

static void run_cancelled(void *(*body)(void *))
{
	pthread_t thread;
	void *result;

	assert_int_equal(pthread_create(&thread, NULL, body, NULL), 0);
	assert_int_equal(pthread_join(thread, &result), 0);
	assert_ptr_equal(result, PTHREAD_CANCELED);
}

static void *count_with_a_cancel_pending(void *unused)
{
	set = make_set(MISSES ":once:socket=job,amd_l3:::RAW");
	cancel_self();
	for (int run = 0; run < 2; run++) {
		calls += PAPI_start(set) == PAPI_OK;
		fake_inject(FAKE_L3, 0, L3_MISSES, 5);
		calls += PAPI_reset(set) == PAPI_OK;
		fake_inject(FAKE_L3, 0, L3_MISSES, 5);
		calls += PAPI_stop(set, (long long[2]){ 0 }) == PAPI_OK;
		calls += PAPI_read(set, (long long[2]){ 0 }) == PAPI_OK;
	}
	calls += PAPI_cleanup_eventset(set) == PAPI_OK;
	pthread_testcancel();
	return unused;
}

static void cancel_then_fork(void *unused)
{
	(void)unused;
	alarm(60);
	calls = 0;
	run_cancelled(count_with_a_cancel_pending);
	assert_int_equal(calls, 9);
	assert_said("a raw event has no");
	if (!fork())
		_exit(0);
	wait(NULL);
	PAPI_shutdown();
}

TEST(no_call_is_a_cancellation_point_so_none_leaves_the_lock_held)
{
	in_child(cancel_then_fork);
}

static void *read_until_cancelled(void *unused)
{
	fake_interrupt_read(3, cancel_self);
	value_of(set, 0);
	pthread_testcancel();
	return unused;
}

TEST(a_thread_cancelled_in_a_read_leaves_the_set_counting)
{
	boot("offline");
	set = start_set(MISSES);
	fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 1);
	run_cancelled(read_until_cancelled);
	fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 10);
	assert_int_equal(value_of(set, 0), 11 * DOMAINS);
}

static void jump_out(int number)
{
	(void)number;
	siglongjmp(escape, 1);
}

/* Has a handler jump out of @call, in the middle of its reading of the groups. */
static void cut_short(int (*call)(int))
{
	volatile bool returned = false;

	handle(SIGUSR1, jump_out);
	fake_interrupt_read(3, raise_signal);
	if (!sigsetjmp(escape, 1)) {
		call(set);
		returned = true;
	}
	handle(SIGUSR1, SIG_DFL);
	assert_false(returned);
}

static int read_set(int which)
{
	return (int)value_of(which, 0);
}

TEST(a_handler_that_jumps_out_of_a_read_or_a_start_loses_nothing)
{
	boot("offline");
	set = make_set(MISSES);
	cut_short(PAPI_start);
	PAPI_stop(set, NULL); /* PAPI may or may not think that it runs */
	assert_ok(PAPI_start(set));
	fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 1);
	cut_short(read_set);
	fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 10);
	assert_int_equal(value_of(set, 0), 11 * DOMAINS);
	assert_ok(PAPI_stop(set, NULL));
	assert_int_equal(fake_stats().enabled_groups, 0);
}

static void read_and_reset(int number)
{
	(void)number;
	fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 10);
	calls = value_of(set, 0);
	PAPI_reset(set);
}

/* A read that comes soon after another takes a quicker path, on which signals do not wait. */
static void start_and_maybe_read(bool read)
{
	boot("offline");
	set = start_set(MISSES);
	fake_advance(FAKE_US);
	if (read)
		value_of(set, 0);
}

TEST(a_handler_that_jumps_out_of_a_quick_read_loses_nothing)
{
	start_and_maybe_read(true);
	fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 1);
	cut_short(read_set);
	for (int i = 1; i <= 3; i++) {
		fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 10);
		assert_int_equal(value_of(set, 0), (1 + 10 * i) * DOMAINS);
	}
}

static void interrupt_with_a_read(void)
{
	fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 1);
	handle(SIGUSR1, read_and_reset);
	fake_interrupt_read(3, raise_signal);
	value_of(set, 0);
	handle(SIGUSR1, SIG_DFL);
	assert_int_equal(calls, 11 * DOMAINS);
	fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 100);
	assert_int_equal(value_of(set, 0), 100 * DOMAINS);
}

TEST(a_handler_that_reads_in_the_middle_of_a_read_gets_the_present_value)
{
	for (int quick = 0; quick <= 1; quick++) {
		start_and_maybe_read(quick);
		interrupt_with_a_read();
	}
}

static void say_goodbye(int number)
{
	(void)number;
	PAPI_stop(set, NULL);
	PAPI_shutdown();
	_exit(fake_stats().descriptors != 0);
}

static void start_and_stop_until_interrupted(void *microseconds)
{
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGINT };
	timer_t timer;

	alarm(60);
	set = start_set(MISSES ":once");
	handle(SIGINT, say_goodbye);
	assert_int_equal(timer_create(CLOCK_MONOTONIC, &event, &timer), 0);
	timer_settime(timer, 0,
		      &(struct itimerspec){ .it_value.tv_nsec = 1000 * *(long *)microseconds },
		      NULL);
	for (;;) {
		PAPI_stop(set, NULL);
		PAPI_start(set);
	}
}

TEST(a_handler_may_shut_papi_down_whenever_it_strikes)
{
	boot("offline");
	for (long microseconds = 500; microseconds < 2500; microseconds += 97)
		assert_succeeds(spawn(start_and_stop_until_interrupted, &microseconds));
}

static void start_sampling(PAPI_overflow_handler_t handler)
{
	calls = 0;
	set = make_set(MISSES);
	assert_ok(PAPI_overflow(set, code_of(MISSES), 100, 0, handler));
	assert_ok(PAPI_start(set));
}

#define HANDLER(name)                                                                            \
	static void name(int own __attribute__((unused)), void *address __attribute__((unused)), \
			 long long vector __attribute__((unused)),                               \
			 void *context __attribute__((unused)))

HANDLER(count_call)
{
	calls++;
}

static void *sample_with_a_cancel_pending(void *unused)
{
	start_sampling(count_call);
	cancel_self();
	fake_inject(FAKE_L3, 0, L3_MISSES, 300);
	spin(&calls, 3, 5000);
	calls += 100;
	pthread_testcancel();
	return unused;
}

static void cancel_a_sampling_thread(void *unused)
{
	(void)unused;
	alarm(60);
	run_cancelled(sample_with_a_cancel_pending);
	assert_int_equal(calls, 103);
	PAPI_shutdown();
}

TEST(a_tick_never_cancels_its_thread)
{
	in_child(cancel_a_sampling_thread);
}

HANDLER(jump_at_the_second_call)
{
	if (++calls == 2)
		siglongjmp(escape, 1);
}

TEST(sampling_goes_on_after_a_handler_jumps_out_and_no_sample_is_lost)
{
	boot("offline");
	start_sampling(jump_at_the_second_call);
	if (!sigsetjmp(escape, 1)) {
		fake_inject(FAKE_L3, 0, L3_MISSES, 500);
		spin(&calls, 3, 5000);
		stop_test("the handler did not jump");
	}
	assert_calls(&calls, 5);
	assert_ok(PAPI_stop(set, NULL));
}

TEST(a_jump_that_leaves_our_signal_blocked_is_reported_at_the_stop)
{
	sigset_t old;

	boot("offline");
	pthread_sigmask(SIG_BLOCK, NULL, &old);
	start_sampling(jump_at_the_second_call);
	if (!sigsetjmp(escape, 0)) {
		fake_inject(FAKE_L3, 0, L3_MISSES, 200);
		spin(&calls, 3, 5000);
		stop_test("the handler did not jump");
	}
	fake_inject(FAKE_L3, 0, L3_MISSES, 10000);
	assert_ok(PAPI_stop(set, NULL));
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	assert_said("samples not taken");
}

HANDLER(clean_up)
{
	calls++;
	PAPI_stop(own, NULL);
	PAPI_cleanup_eventset(own);
	PAPI_destroy_eventset(&own);
}

TEST(a_handler_may_destroy_its_own_set)
{
	boot("offline");
	start_sampling(clean_up);
	fake_inject(FAKE_L3, 0, L3_MISSES, 500);
	/* Not spin(), as a handler that frees must not strike in malloc(). */
	for (long i = 0; !calls && i < 100000000; i++)
		pthread_sigmask(SIG_BLOCK, NULL, &(sigset_t){ 0 });
	assert_quiet(&calls);
	assert_int_equal(calls, 1);
	assert_int_equal(fake_stats().descriptors, 0);
}

TEST(a_shutdown_gives_back_the_signal_and_discards_one_that_is_pending)
{
	struct sigaction action;
	sigset_t ours, old;

	boot("offline");
	start_sampling(count_call);
	sigemptyset(&ours);
	sigaddset(&ours, SIGRTMIN + 6);
	pthread_sigmask(SIG_BLOCK, &ours, &old);
	spin(&calls, 1, 30);
	PAPI_shutdown();
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	sigaction(SIGRTMIN + 6, NULL, &action);
	assert_true(action.sa_handler == SIG_DFL);
}

#define OWN_FILES 100

/* Closes every descriptor above 2, and puts one file of the program's where ours would be. */
static int replace_descriptors(void)
{
	static const uint64_t numbers[512] = { 1, 2, 3, 4 };
	struct rlimit limit;
	int file, first;

	getrlimit(RLIMIT_NOFILE, &limit);
	first = limit.rlim_cur < 2048 ? (int)limit.rlim_cur / 2 : 1024;
	for (int fd = 3; fd < first + OWN_FILES; fd++)
		close(fd);
	file = memfd_create("the program's", 0);
	assert_int_equal(pwrite(file, numbers, sizeof(numbers), 0), sizeof(numbers));
	for (int fd = first; fd < first + OWN_FILES; fd++)
		assert_int_equal(dup2(file, fd), fd);
	return first;
}

static void assert_still_open(void *first)
{
	for (int fd = *(int *)first; fd < *(int *)first + OWN_FILES; fd++)
		assert_int_equal(fcntl(fd, F_GETFD), 0);
}

static void close_under_a_running_set(void *unused)
{
	int fd[2];
	char byte;

	(void)unused;
	set = start_set(MISSES ":once");
	for (int i = 3; i < 2048; i++)
		close(i);
	assert_int_equal(pipe2(fd, O_NONBLOCK), 0);
	assert_int_equal(write(fd[1], "x", 1), 1);
	assert_ok(PAPI_stop(set, NULL));
	assert_said("the program closed the counters' file descriptors");
	assert_int_equal(read(fd[0], &byte, 1), 1);

	assert_ok(PAPI_start(set));
	fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 1);
	assert_int_equal(value_of(set, 0), DOMAINS);
}

TEST(a_count_whose_descriptors_were_closed_is_reported_lost_and_can_start_again)
{
	in_child(close_under_a_running_set);
}

/* Attached to a CPU, so that this thread can run another set beside it. */
static void start_attached(const char *name)
{
	set = make_set(name);
	assert_ok(PAPI_set_opt(PAPI_CPU_ATTACH, &(PAPI_option_t){ .cpu = { .eventset = set } }));
	assert_ok(PAPI_start(set));
}

static void reuse_the_numbers(void *unused)
{
	int idle = start_set("amd_l3:::L3_ACCESSES"), first;

	(void)unused;
	assert_ok(PAPI_stop(idle, NULL));
	start_attached(MISSES ":once");
	first = replace_descriptors();
	assert_succeeds(spawn(assert_still_open, &first));

	assert_ok(PAPI_start(idle));
	fake_inject(FAKE_L3, FAKE_ALL, L3_ACCESSES, 1);
	assert_int_equal(value_of(idle, 0), DOMAINS);
	assert_int_equal(value_of(set, 0), 0);
	assert_said("the program closed");
	PAPI_shutdown();
	assert_still_open(&first);
	assert_int_equal(lseek(first, 0, SEEK_CUR), 0);
}

TEST(files_that_took_our_numbers_are_left_alone_by_a_start_a_fork_and_a_shutdown)
{
	in_child(reuse_the_numbers);
}

static void open_another_set_under_the_same_numbers(void *unused)
{
	int other = make_set("amd_l3:::L3_ACCESSES:ccx=0");

	(void)unused;
	start_attached(MISSES);
	for (int fd = 3; fd < 2048; fd++)
		close(fd);
	assert_ok(PAPI_start(other));
	fake_inject(FAKE_L3, 0, L3_ACCESSES, 1000);
	fake_advance(FAKE_MS);
	assert_int_equal(value_of(set, 0), 0);
	assert_said("the program closed");
	drop_set(set);
	assert_int_equal(value_of(other, 0), 1000);
}

TEST(a_set_never_reads_another_sets_counters_under_its_old_numbers)
{
	in_child(open_another_set_under_the_same_numbers);
}

int safety_tests(void)
{
	const struct CMUnitTest tests[] = {
		PAPI_TEST(no_call_is_a_cancellation_point_so_none_leaves_the_lock_held),
		PAPI_TEST(a_thread_cancelled_in_a_read_leaves_the_set_counting),
		PAPI_TEST(a_handler_that_jumps_out_of_a_read_or_a_start_loses_nothing),
		PAPI_TEST(a_handler_that_jumps_out_of_a_quick_read_loses_nothing),
		PAPI_TEST(a_handler_that_reads_in_the_middle_of_a_read_gets_the_present_value),
		PAPI_TEST(a_tick_never_cancels_its_thread),
		PAPI_TEST(sampling_goes_on_after_a_handler_jumps_out_and_no_sample_is_lost),
		PAPI_TEST(a_jump_that_leaves_our_signal_blocked_is_reported_at_the_stop),
		PAPI_TEST(a_shutdown_gives_back_the_signal_and_discards_one_that_is_pending),
		PAPI_TEST(
			a_count_whose_descriptors_were_closed_is_reported_lost_and_can_start_again),
		PAPI_TEST(
			files_that_took_our_numbers_are_left_alone_by_a_start_a_fork_and_a_shutdown),
		PAPI_TEST(a_set_never_reads_another_sets_counters_under_its_old_numbers),
	};
	const struct CMUnitTest freeing[] = {
		PAPI_TEST(a_handler_may_shut_papi_down_whenever_it_strikes),
		PAPI_TEST(a_handler_may_destroy_its_own_set),
	};
	int failures = cmocka_run_group_tests(tests, NULL, NULL);

#ifdef __SANITIZE_THREAD__
	(void)freeing; /* it forbids any free() in a signal handler, and PAPI's too */
	return failures;
#else
	return failures + cmocka_run_group_tests(freeing, NULL, NULL);
#endif
}

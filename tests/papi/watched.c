// SPDX-License-Identifier: BSD-3-Clause
/* The product with its calls to libc watched: each failure in turn, leaks, and the lock file. */
#include "common.h"
#include "watch.h"

#include <dirent.h>
#include <limits.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#define MACHINE "ryzen"
#define MISSES "amd_l3:::L3_MISSES:once:ccx=local"

static int open_descriptors(void)
{
	DIR *dir = opendir("/proc/self/fd");
	int count = 0;

	while (dir && readdir(dir))
		count++;
	if (dir)
		closedir(dir);
	return count;
}

static void ignore(int set, void *address, long long vector, void *context)
{
	(void)set;
	(void)address;
	(void)vector;
	(void)context;
}

/* Returns whether @name, twice over, counted exactly @expected in a second. */
static bool measures(const char *name, long long expected)
{
	int set = PAPI_NULL, code;
	bool exact = true;

	assert_ok(PAPI_create_eventset(&set));
	if (PAPI_event_name_to_code(name, &code) != PAPI_OK)
		return false;
	assert_ok(PAPI_add_event(set, code));
	if (strcmp(name, MISSES) == 0) /* too few for samples to be owed at the stop */
		assert_ok(PAPI_overflow(set, code, INT_MAX, 0, ignore));
	for (int run = 0; run < 2; run++) {
		long long value = 0;

		if (PAPI_start(set) != PAPI_OK)
			return false;
		fake_advance(FAKE_S);
		assert_ok(PAPI_reset(set));
		fake_advance(FAKE_S / 2);
		assert_ok(PAPI_accum(set, &value));
		fake_advance(FAKE_S / 2);
		assert_ok(PAPI_accum(set, &value));
		assert_ok(PAPI_stop(set, NULL));
		exact = exact && value == expected;
	}
	return exact;
}

/* One whole life of PAPI. Returns whether its values were right. */
static bool live(bool *explained)
{
	bool right;

	forget_earlier_tests();
	init_papi();
	right = measures(MISSES, 2 * FAKE_S);
	right = measures("amd_df:::DRAM_READ_BYTES", FAKE_S * 2 * 64) && right;
	*explained = *fake_messages() ||
		     (component("amd_l3")->disabled && *component("amd_l3")->disabled_reason) ||
		     (component("amd_df")->disabled && *component("amd_df")->disabled_reason);
	PAPI_shutdown();
	return right;
}

static void boot_busy(void)
{
	fake_boot(MACHINE);
	fake_affinity("0-31");
	fake_flow(FAKE_L3, FAKE_ALL, L3_MISSES, 1);
	fake_flow(FAKE_UMC, FAKE_ALL, CAS_READ, 1);
}

static void assert_nothing_left(int descriptors)
{
	if (watch.live_blocks || watch.live_timers || open_descriptors() != descriptors)
		stop_test("%ld blocks, %ld timers and %d descriptors left after call %ld (%s)",
			  watch.live_blocks, watch.live_timers, open_descriptors() - descriptors,
			  watch.fail_at, watch.failed);
}

/* Fails each call in turn, but only each @stride'th of those that read a capture's lines. */
static void fail_each_call(long stride)
{
	int descriptors = open_descriptors();
	long refusals = 0, at = 1;
	bool explained;

	for (;; at += strcmp(watch.failed, "asprintf") == 0 ? stride : 1) {
		watch = (struct watch){ .fail_at = at };
		if (!live(&explained)) {
			if (!explained)
				stop_test("call %ld (%s) failed in silence", at, watch.failed);
			refusals++;
		}
		assert_nothing_left(descriptors);
		if (!watch.failed)
			break;
	}
	assert_false(explained);
	assert_in_range(refusals, 30, at);
	watch = (struct watch){ 0 };
}

TEST(each_failing_call_gives_the_right_value_or_a_cause_and_leaves_nothing)
{
	boot_busy();
	fixture_unpack(MACHINE);
	fail_each_call(1);
}

TEST(so_it_does_when_the_machine_is_a_capture)
{
	boot_busy();
	fail_each_call(20);
}

TEST(a_thousand_initialisations_leave_nothing)
{
	int descriptors = open_descriptors();

	boot_busy();
	for (int i = 0; i < 1000; i++) {
		bool explained;

		assert_true(live(&explained));
		assert_false(explained);
	}
	assert_nothing_left(descriptors);
}

static void *count_and_unregister(void *arg)
{
	(void)arg;
	assert_ok(PAPI_register_thread());
	assert_ok(PAPI_overflow(make_set(MISSES), code_of(MISSES), 1000, 0, ignore));
	start_set("amd_df:::DRAM_BYTES:once");
	assert_ok(PAPI_start(0));
	assert_ok(PAPI_unregister_thread());
	return NULL;
}

TEST(an_unregistered_thread_leaves_nothing)
{
	int descriptors = open_descriptors();
	pthread_t thread;
	long names;

	boot(MACHINE);
	code_of(MISSES);
	code_of("amd_df:::DRAM_BYTES:once");
	names = watch.live_blocks;
	assert_int_equal(pthread_create(&thread, NULL, count_and_unregister, NULL), 0);
	pthread_join(thread, NULL);
	assert_int_equal(watch.live_blocks, names);
	assert_int_equal(watch.live_timers, 0);
	assert_int_equal(open_descriptors(), descriptors);
}

TEST(reading_takes_no_lock_and_allocates_nothing_even_to_warn)
{
	long long value = 0;
	struct watch before;
	int set;

	boot("rome");
	set = start_set("amd_df:::DRAM_BYTES:once");
	before = watch;
	fake_advance(FAKE_S);
	assert_ok(PAPI_accum(set, &value));
	fake_freeze(FAKE_DF, 1);
	fake_advance(FAKE_S);
	assert_ok(PAPI_reset(set));
	assert_ok(PAPI_read(set, &value));
	assert_said("frozen");
	assert_int_equal(watch.locks, before.locks);
	assert_int_equal(watch.allocations, before.allocations);
	assert_true(before.locks && before.allocations);
}

TEST(initialisation_reads_only_a_few_files_of_a_large_machine)
{
	forget_earlier_tests();
	fake_boot("genoa");
	fixture_unpack("genoa");
	watch.calls = 0;
	init_papi();
	assert_in_range(watch.calls, 1, 24);
}

static void *start_another(void *owns)
{
	int set = start_set("amd_l3:::L3_MISSES:once:time=enabled");

	fake_advance(FAKE_MS);
	*(bool *)owns = value_of(set, 0) > 0;
	drop_set(set);
	assert_ok(PAPI_unregister_thread());
	return NULL;
}

/* Whether a set in another thread gets any counter. */
static bool owns_any(void)
{
	pthread_t thread;
	bool owns;

	assert_int_equal(pthread_create(&thread, NULL, start_another, &owns), 0);
	assert_int_equal(pthread_join(thread, NULL), 0);
	return owns;
}

TEST(a_lock_file_that_another_user_could_touch_is_passed_over)
{
	enum {
		OPEN,
		SYMLINK,
		HARD_LINK,
		FIFO,
		DIRECTORY,
		CASES
	};
	char path[PATH_MAX], other[PATH_MAX];
	int set;

	boot(MACHINE);
	set = make_set("amd_l3:::L3_MISSES:once");
	for (int damage = 0; damage < CASES; damage++) {
		watch.shm = fixture_unpack("intel"); /* a scratch directory */
		snprintf(path, sizeof(path), "%s/papi-amd-uncore-%u", watch.shm, geteuid());
		snprintf(other, sizeof(other), "%s/other", watch.shm);
		fixture_write("other", "");
		assert_int_equal(chmod(other, damage == OPEN ? 0660 : 0600), 0);
		assert_int_equal(damage == SYMLINK     ? symlink(other, path)
				 : damage == HARD_LINK ? link(other, path)
				 : damage == FIFO      ? mkfifo(path, 0600)
				 : damage == DIRECTORY ? mkdir(path, 0700)
						       : rename(other, path),
				 0);
		assert_ok(PAPI_start(set));
		assert_false(owns_any());

		/* The plain name comes free, and a later set must still find the owner's file. */
		assert_int_equal(remove(path), 0);
		assert_false(owns_any());
		assert_ok(PAPI_stop(set, NULL));
		assert_true(owns_any());
	}
	watch.other_user = true; /* so no file is ours, as where a file system maps the users */
	assert_int_equal(PAPI_start(set), PAPI_ESYS);
	assert_said(":once cannot open its lock file");
	watch.other_user = false;
	forget_earlier_tests();
	watch.shm = "/no/such/directory";
	assert_int_equal(PAPI_start(set), PAPI_ESYS);
	assert_said("needs a writable /dev/shm");
	watch.shm = NULL;
	assert_ok(PAPI_start(set));
}

TEST(a_lock_file_that_is_removed_under_its_owner_is_reported)
{
	char name[64];
	int set;

	boot(MACHINE);
	watch.shm = fixture_unpack("intel");
	set = start_set("amd_l3:::L3_MISSES:once");
	snprintf(name, sizeof(name), "papi-amd-uncore-%u", geteuid());
	fixture_remove(name);
	watch.shm = NULL;
	assert_ok(PAPI_stop(set, NULL));
	assert_said("was removed or closed during the count");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		PAPI_TEST(each_failing_call_gives_the_right_value_or_a_cause_and_leaves_nothing),
		PAPI_TEST(so_it_does_when_the_machine_is_a_capture),
		PAPI_TEST(a_thousand_initialisations_leave_nothing),
		PAPI_TEST(an_unregistered_thread_leaves_nothing),
		PAPI_TEST(reading_takes_no_lock_and_allocates_nothing_even_to_warn),
		PAPI_TEST(initialisation_reads_only_a_few_files_of_a_large_machine),
		PAPI_TEST(a_lock_file_that_another_user_could_touch_is_passed_over),
		PAPI_TEST(a_lock_file_that_is_removed_under_its_owner_is_reported),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

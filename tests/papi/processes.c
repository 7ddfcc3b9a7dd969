// SPDX-License-Identifier: BSD-3-Clause
/* Several processes: ranks with :once, fork and exec. */
#include "common.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define RANKS 12
#define ONCE "amd_l3:::L3_MISSES:once,amd_l3:::L3_MISSES:time=enabled:once"

struct rank {
	const char *events, *affinity;
	char *environment[3];
	int pid;
};

static struct gate ready, go, result;

/* Starts, waits for the word, and posts its two values and its descriptors. */
static void run_rank(void *arg)
{
	struct rank *rank = arg;
	long long value[2] = { 0 };
	int set;

	if (rank->environment[0]) {
		clearenv();
		setenv("PAPI_AMD_UNCORE_SERVICE", "none", 1);
	}
	for (char **variable = rank->environment; *variable; variable++)
		putenv(*variable);
	fake_affinity(rank->affinity);
	init_papi();
	set = start_set(rank->events);
	gate_post(&ready, (long long)fake_stats().descriptors);
	gate_wait(&go);
	assert_ok(PAPI_stop(set, value));
	gate_post(&result, value[0]);
	assert_int_equal(value[1] != 0, value[0] != 0);
	assert_string_equal(fake_messages(), "");
}

/* Runs the ranks at once while each L3 gets 1000 misses. Returns their sum. */
static long long run_job(struct rank *rank, int count, long long *descriptors)
{
	long long sum = 0;

	gate_make(&ready);
	gate_make(&go);
	gate_make(&result);
	for (int i = 0; i < count; i++)
		rank[i].pid = spawn(run_rank, &rank[i]);
	*descriptors = 0;
	for (int i = 0; i < count; i++)
		*descriptors += gate_wait(&ready);
	fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 1000);
	fake_advance(FAKE_MS);
	for (int i = 0; i < count; i++)
		gate_post(&go, 0);
	for (int i = 0; i < count; i++)
		sum += gate_wait(&result);
	for (int i = 0; i < count; i++)
		assert_succeeds(rank[i].pid);
	gate_close(&ready);
	gate_close(&go);
	gate_close(&result);
	return sum;
}

TEST(ranks_with_once_count_each_domain_once_between_them)
{
	struct rank rank[RANKS];
	long long descriptors;

	boot("milan");
	for (int i = 0; i < RANKS; i++)
		rank[i] = (struct rank){ .events = ONCE };
	assert_int_equal(run_job(rank, RANKS, &descriptors), 16 * 1000);
	assert_int_equal(descriptors, 16);
}

TEST(once_with_local_counts_the_sockets_that_the_job_is_on)
{
	struct rank rank[RANKS];
	long long descriptors;

	boot("milan");
	for (int i = 0; i < RANKS; i++)
		rank[i] =
			(struct rank){ .events =
					       "amd_l3:::L3_MISSES:once:socket=local,"
					       "amd_l3:::L3_MISSES:socket=local:once:time=enabled",
				       .affinity = i < 6    ? "64"
						   : i < 11 ? "100-110"
							    : "3" };
	assert_int_equal(run_job(rank, RANKS - 1, &descriptors), 8 * 1000);
	assert_int_equal(run_job(rank, RANKS, &descriptors), 16 * 1000);
}

TEST(each_job_has_its_own_claims)
{
	static const struct {
		const char *a[2], *b[2];
		int jobs;
	} cases[] = {
		{ { "PAPI_AMD_UNCORE_JOB=a" }, { "PAPI_AMD_UNCORE_JOB=b" }, 2 },
		{ { "SLURM_JOB_ID=1", "SLURM_STEP_ID=0" },
		  { "SLURM_JOB_ID=1", "SLURM_STEP_ID=1" },
		  2 },
		{ { "SLURM_JOB_ID=1", "SLURM_PROCID=0" },
		  { "SLURM_JOB_ID=1", "SLURM_PROCID=1" },
		  1 },
		{ { "PBS_JOBID=1", "PMIX_NAMESPACE=1" }, { "PBS_JOBID=1", "PMIX_NAMESPACE=2" }, 2 },
		{ { "PAPI_AMD_UNCORE_JOB=a", "PBS_JOBID=1" },
		  { "PAPI_AMD_UNCORE_JOB=a", "PBS_JOBID=2" },
		  1 },
		{ { "PBS_JOBID=1", "PAPI_AMD_UNCORE_JOB=" }, { "PBS_JOBID=1", "HOME=/" }, 1 },
	};

	boot("offline");
	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct rank rank[2] = { { .events = ONCE }, { .events = ONCE } };
		long long descriptors;
		char first[2][64];

		/* With our process number in it, so as not to meet another test program's job. */
		for (size_t r = 0; r < 2; r++) {
			const char *const *variable = r ? cases[i].b : cases[i].a;

			snprintf(first[r], sizeof(first[r]), "%s.%d", variable[0], getpid());
			rank[r].environment[0] = first[r];
			rank[r].environment[1] = (char *)variable[1];
		}
		assert_int_equal(run_job(rank, 2, &descriptors), cases[i].jobs * 7000);
	}
}

static long long count_once(int set)
{
	long long value[2];

	assert_ok(PAPI_start(set));
	fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 1);
	assert_ok(PAPI_stop(set, value));
	return value[0];
}

/* The owner has a child of its own, which outlives it. */
static void own_and_fork(void *arg)
{
	pid_t child;

	init_papi();
	start_set(ONCE);
	child = fork();
	if (!child) {
		alarm(120);
		gate_post(arg, getpid());
	}
	pause();
}

TEST(a_killed_owner_frees_its_claims_for_the_next_start)
{
	int set, owner, orphan;

	boot("offline");
	gate_make(&ready);
	owner = spawn(own_and_fork, &ready);
	orphan = (int)gate_wait(&ready);
	gate_close(&ready);
	set = start_set(ONCE);

	kill(owner, SIGKILL);
	waitpid(owner, NULL, 0);
	fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 1);
	assert_int_equal(value_of(set, 0), 0);
	assert_ok(PAPI_stop(set, NULL));
	assert_int_equal(count_once(set), 7);
	kill(orphan, SIGKILL);
}

TEST(a_claim_is_for_one_event_and_ends_at_stop)
{
	int owner, same, other;

	boot("offline");
	owner = make_set("amd_l3:::L3_MISSES:once");
	assert_ok(PAPI_set_opt(PAPI_CPU_ATTACH, &(PAPI_option_t){ .cpu = { .eventset = owner } }));
	assert_ok(PAPI_start(owner));
	same = make_set("amd_l3:::l3_misses:once");
	other = make_set("amd_l3:::L3_MISSES:coreid=0:once");
	assert_int_equal(count_once(same), 6);
	assert_int_equal(count_once(other), 7);
	assert_ok(PAPI_stop(owner, NULL));
	assert_int_equal(count_once(same), 7);
}

/* With no job named, a number in the event keeps other test programs' locks apart. */
static void start_with_no_job(void *name)
{
	const char *root = fixture_path("offline");
	int first, second;

	clearenv();
	setenv("PAPI_AMD_UNCORE_ROOT", root, 1);
	setenv("PAPI_AMD_UNCORE_SERVICE", "none", 1);
	init_papi();
	first = make_set(name);
	assert_ok(PAPI_set_opt(PAPI_CPU_ATTACH, &(PAPI_option_t){ .cpu = { .eventset = first } }));
	assert_ok(PAPI_start(first));
	second = start_set(name);
	gate_post(&ready, strstr(fake_messages(), "set PAPI_AMD_UNCORE_JOB") != NULL);
	gate_wait(&go);
	assert_ok(PAPI_stop(second, NULL));
}

TEST(losing_a_claim_to_another_process_with_no_job_named_is_reported)
{
	char name[96];
	int child[2];

	boot("offline");
	snprintf(name, sizeof(name), "amd_l3:::RAW:event=%d:umask=%d:once", getpid() % 251 + 1,
		 getpid() / 251 % 256);
	gate_make(&ready);
	gate_make(&go);
	for (int i = 0; i < 2; i++) {
		child[i] = spawn(start_with_no_job, name);
		assert_int_equal(gate_wait(&ready), i);
	}
	for (int i = 0; i < 2; i++)
		gate_post(&go, 0);
	for (int i = 0; i < 2; i++)
		assert_succeeds(child[i]);
	gate_close(&ready);
	gate_close(&go);
}

static void start_around_mpi_init(void *arg)
{
	char job[32];
	int owner;

	(void)arg;
	snprintf(job, sizeof(job), "%d", getpid());
	setenv("PBS_JOBID", job, 1);
	unsetenv("PAPI_AMD_UNCORE_JOB");
	init_papi();
	owner = make_set(ONCE);
	assert_ok(PAPI_set_opt(PAPI_CPU_ATTACH, &(PAPI_option_t){ .cpu = { .eventset = owner } }));
	assert_ok(PAPI_start(owner));
	setenv("PMIX_NAMESPACE", "set by MPI_Init", 1);
	assert_int_equal(count_once(make_set(ONCE)), 6);
}

TEST(a_process_stays_in_one_job_when_mpi_changes_its_environment)
{
	boot("offline");
	assert_succeeds(spawn(start_around_mpi_init, NULL));
}

static void shut_down(void *arg)
{
	(void)arg;
	assert_int_equal(fake_stats().descriptors, 0);
	PAPI_shutdown();
}

TEST(a_child_that_shuts_papi_down_leaves_the_parent_counting)
{
	unsigned long ioctls;
	int set;

	boot("offline");
	set = start_set(ONCE);
	fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 1);
	ioctls = fake_stats().ioctls;
	assert_succeeds(spawn(shut_down, NULL));
	assert_int_equal(fake_stats().ioctls, ioctls);
	fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 1);
	assert_int_equal(value_of(set, 0), 14);

	assert_int_equal(run_job(&(struct rank){ .events = ONCE }, 1, &(long long){ 0 }), 0);
}

static void use_inherited(void *arg)
{
	int set = *(int *)arg;

	fake_inject(FAKE_L3, 0, L3_MISSES, 1);
	assert_int_equal(value_of(set, 0), 0);
	assert_said("inherited through fork()");
	assert_ok(PAPI_stop(set, NULL));
	assert_int_equal(count_once(set), 7);
}

TEST(a_child_is_told_that_an_inherited_set_is_still_and_can_restart_it)
{
	int set;

	boot("offline");
	set = start_set("amd_l3:::L3_MISSES");
	assert_succeeds(spawn(use_inherited, &set));
	assert_int_equal(value_of(set, 0), 8);
}

static long descriptors_after_exec(void)
{
	/* popen() does not run the handlers of fork(). */
	FILE *listing = popen("ls /proc/self/fd | wc -l", "r");
	char count[32] = "";

	assert_non_null(fgets(count, sizeof(count), listing));
	assert_int_equal(pclose(listing), 0);
	return strtol(count, NULL, 10);
}

TEST(no_descriptor_survives_exec)
{
	long before;

	boot("offline");
	before = descriptors_after_exec();
	start_set(ONCE);
	assert_int_equal(descriptors_after_exec(), before);
}

int process_tests(void)
{
	const struct CMUnitTest tests[] = {
		PAPI_TEST(ranks_with_once_count_each_domain_once_between_them),
		PAPI_TEST(once_with_local_counts_the_sockets_that_the_job_is_on),
		PAPI_TEST(each_job_has_its_own_claims),
		PAPI_TEST(a_killed_owner_frees_its_claims_for_the_next_start),
		PAPI_TEST(a_claim_is_for_one_event_and_ends_at_stop),
		PAPI_TEST(losing_a_claim_to_another_process_with_no_job_named_is_reported),
		PAPI_TEST(a_process_stays_in_one_job_when_mpi_changes_its_environment),
		PAPI_TEST(a_child_that_shuts_papi_down_leaves_the_parent_counting),
		PAPI_TEST(a_child_is_told_that_an_inherited_set_is_still_and_can_restart_it),
		PAPI_TEST(no_descriptor_survives_exec),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

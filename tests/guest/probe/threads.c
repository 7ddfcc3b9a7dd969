// SPDX-License-Identifier: BSD-3-Clause
#include <err.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

#include "probe.h"

#define MAX_THREADS 64

static struct worker {
	pthread_t thread;
	sem_t may_stop;
} workers[MAX_THREADS];

static int worker_count, codes[MAX_EVENTS], code_count;
static pthread_barrier_t ready, started;

static void *work(void *argument)
{
	struct worker *worker = argument;
	cpu_set_t cpu;

	CPU_ZERO(&cpu);
	CPU_SET((size_t)((worker - workers) % sysconf(_SC_NPROCESSORS_ONLN)), &cpu);
	if (sched_setaffinity(0, sizeof(cpu), &cpu))
		err(EXIT_FAILURE, "sched_setaffinity");
	must(PAPI_register_thread(), "PAPI_register_thread");
	for (int i = 0; i < code_count; i++)
		add_code(codes[i]);

	/* Together, so that they race for the :once locks and the groups. */
	pthread_barrier_wait(&ready);
	step_start(NULL);
	pthread_barrier_wait(&started);

	sem_wait(&worker->may_stop);
	step_stop(NULL);
	step_clear(NULL);
	must(PAPI_unregister_thread(), "PAPI_unregister_thread");
	return NULL;
}

void step_spawn(const char *count)
{
	worker_count = atoi(count);
	if (worker_count < 1 || worker_count > MAX_THREADS)
		errx(EXIT_FAILURE, "spawn takes 1 to %d", MAX_THREADS);
	code_count = list_events(codes);
	pthread_barrier_init(&ready, NULL, (unsigned)worker_count);
	pthread_barrier_init(&started, NULL, (unsigned)worker_count + 1);

	for (struct worker *worker = workers; worker < workers + worker_count; worker++) {
		sem_init(&worker->may_stop, 0, 0);
		if (pthread_create(&worker->thread, NULL, work, worker))
			errx(EXIT_FAILURE, "pthread_create failed");
	}
	pthread_barrier_wait(&started);
}

void step_join(const char *unused)
{
	(void)unused;
	for (struct worker *worker = workers; worker < workers + worker_count; worker++) {
		sem_post(&worker->may_stop);
		pthread_join(worker->thread, NULL);
	}
	worker_count = 0;
}

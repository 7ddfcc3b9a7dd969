// SPDX-License-Identifier: BSD-3-Clause
/*
 * Threads work until a common deadline, not through equal shares: none then idles while a slower
 * one ends. Each goes round and round its memory, so a line is next used only after all the others.
 */
#include "probe/crew.h"

#include <errno.h>
#include <linux/mempolicy.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

#define ROUNDS_A_STEP 20000 /* some 100 us of multiply-adds */
#define STACK_BYTES ((size_t)256 << 10)

struct worker {
	struct crew *crew;
	pthread_t thread;
	sem_t go;
	double *memory;
	size_t next; /* chunk */
	size_t remote_chunks;

	/* Of the last run. */
	double done;
	uint64_t began, ended, cpu_ns;
};

struct crew {
	size_t chunks, workers;
	sem_t finished;

	/* What to run. It does not change while the workers do. */
	const struct kernel *kernel; /* or if that is NULL, */
	const struct flops_kernel *flops;
	uint64_t deadline;
	bool closing;

	struct worker worker[];
};

static void wait_for(sem_t *semaphore)
{
	while (sem_wait(semaphore))
		continue;
}

/* Containers often forbid the NUMA calls, and then the first touch alone places the memory. */
static void fill(struct worker *worker)
{
	size_t chunks = worker->crew->chunks;
	int home = -1;

	syscall(SYS_mbind, worker->memory, chunks * CHUNK_BYTES, (long)MPOL_LOCAL, NULL, 0L, 0L);
	madvise(worker->memory, chunks * CHUNK_BYTES, MADV_HUGEPAGE);
	for (size_t i = 0; i < chunks * CHUNK_DOUBLES; i++)
		worker->memory[i] = 1;

	syscall(SYS_getcpu, NULL, &home, NULL);
	for (size_t i = 0; i < chunks; i++) {
		int node = home;

		syscall(SYS_get_mempolicy, &node, NULL, 0L, worker->memory + i * CHUNK_DOUBLES,
			(long)(MPOL_F_NODE | MPOL_F_ADDR));
		worker->remote_chunks += node != home;
	}
}

/* Returns the bytes or flops. */
static double step(struct worker *worker)
{
	const struct crew *crew = worker->crew;

	if (!crew->kernel)
		return crew->flops->run(ROUNDS_A_STEP, 1);
	crew->kernel->run(worker->memory + worker->next * CHUNK_DOUBLES);
	worker->next = (worker->next + 1) % crew->chunks;
	return (double)crew->kernel->bytes;
}

static void *work(void *arg)
{
	struct worker *worker = arg;
	struct crew *crew = worker->crew;

	fill(worker);
	for (;;) {
		uint64_t cpu_ns;
		double done = 0;

		sem_post(&crew->finished);
		wait_for(&worker->go);
		if (crew->closing)
			return NULL;
		worker->began = zen_now();
		cpu_ns = thread_cpu_ns();
		do
			done += step(worker);
		while (zen_now() < crew->deadline);
		worker->cpu_ns = thread_cpu_ns() - cpu_ns;
		worker->ended = zen_now();
		worker->done = done;
	}
}

static enum zen_status start_worker(struct crew *crew, int cpu, struct zen_error *err)
{
	struct worker *worker = &crew->worker[crew->workers];
	size_t bytes = crew->chunks * CHUNK_BYTES;
	struct zen_bitmap only = { 0 };
	pthread_attr_t attr;
	int error;

	worker->crew = crew;
	worker->memory =
		mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (worker->memory == MAP_FAILED)
		return zen_fail(err, ZEN_ENOMEM, "cannot map %zu MiB for CPU %d: %s", bytes >> 20,
				cpu, strerror(errno));
	sem_init(&worker->go, 0, 0);

	zen_bitmap_set(&only, cpu);
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_BYTES);
	error = pthread_attr_setaffinity_np(&attr, sizeof(only), (cpu_set_t *)&only);
	if (!error)
		error = pthread_create(&worker->thread, &attr, work, worker);
	pthread_attr_destroy(&attr);
	if (error) {
		munmap(worker->memory, bytes);
		return zen_fail(err, ZEN_ESYSTEM, "cannot start a thread on CPU %d: %s", cpu,
				strerror(error));
	}
	crew->workers++;
	return ZEN_OK;
}

static void wait_for_all(struct crew *crew)
{
	for (size_t i = 0; i < crew->workers; i++)
		wait_for(&crew->finished);
}

static void wake_all(struct crew *crew)
{
	for (size_t i = 0; i < crew->workers; i++)
		sem_post(&crew->worker[i].go);
}

enum zen_status crew_open(struct crew **out, const struct zen_bitmap *cpus, size_t chunks,
			  struct zen_error *err)
{
	size_t count = (size_t)CPU_COUNT_S(sizeof(*cpus), (const cpu_set_t *)cpus);
	struct crew *crew = calloc(1, sizeof(*crew) + count * sizeof(struct worker));
	enum zen_status status = ZEN_OK;

	if (!crew)
		return zen_fail_nomem(err);
	crew->chunks = chunks;
	sem_init(&crew->finished, 0, 0);
	zen_bitmap_for_each(cpu, cpus)
		if (!status)
			status = start_worker(crew, cpu, err);
	wait_for_all(crew);
	if (status)
		crew_close(crew);
	else
		*out = crew;
	return status;
}

void crew_close(struct crew *crew)
{
	crew->closing = true;
	wake_all(crew);
	for (size_t i = 0; i < crew->workers; i++) {
		pthread_join(crew->worker[i].thread, NULL);
		munmap(crew->worker[i].memory, crew->chunks * CHUNK_BYTES);
	}
	free(crew);
}

double crew_remote_share(const struct crew *crew)
{
	size_t remote = 0;

	for (size_t i = 0; i < crew->workers; i++)
		remote += crew->worker[i].remote_chunks;
	return (double)remote / (double)(crew->workers * crew->chunks);
}

static struct pace run(struct crew *crew, uint64_t ns)
{
	uint64_t began = UINT64_MAX, ended = 0, cpu_ns = 0;
	double done = 0, per_cpu_ns = 0;

	crew->deadline = zen_now() + ns;
	wake_all(crew);
	wait_for_all(crew);
	for (const struct worker *w = crew->worker; w < crew->worker + crew->workers; w++) {
		began = MIN(began, w->began);
		ended = MAX(ended, w->ended);
		cpu_ns += w->cpu_ns;
		done += w->done;
		per_cpu_ns += w->done / (double)w->cpu_ns;
	}
	return (struct pace){
		.per_s = (double)NS_PER_S *
			 (crew->kernel ? done / (double)(ended - began) : per_cpu_ns),
		.cpu_share = (double)cpu_ns / (double)crew->workers / (double)(ended - began),
	};
}

struct pace crew_move(struct crew *crew, const struct kernel *kernel, uint64_t ns)
{
	crew->kernel = kernel;
	return run(crew, ns);
}

struct pace crew_compute(struct crew *crew, const struct flops_kernel *kernel, uint64_t ns)
{
	crew->kernel = NULL;
	crew->flops = kernel;
	return run(crew, ns);
}

// SPDX-License-Identifier: BSD-3-Clause
/*
 * Threads call functions in a seeded random order through one call site, while signals interrupt
 * them and a library comes and goes. The file "calls" gets each function's number of calls.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "program.h"

#define THREADS 4
#define ROUNDS 4000

static atomic_long plain, tail, into_libc, nested, handler;
static atomic_int running = THREADS;
static sigset_t storm;

KEEP static uint64_t f_plain(uint64_t x)
{
	plain++;
	return x * 6364136223846793005u + 1442695040888963407u;
}

KEEP static uint64_t f_tail(uint64_t x)
{
	tail++;
	return f_plain(x ^ x >> 29);
}

KEEP static uint64_t f_into_libc(uint64_t x)
{
	into_libc++;
	return strtoul(x & 1 ? "12345" : "678", NULL, 10);
}

KEEP static uint64_t draw(uint64_t x);

KEEP static uint64_t f_nested(uint64_t x)
{
	nested++;
	return draw(x) + 1;
}

KEEP static uint64_t draw(uint64_t x)
{
	static uint64_t (*const volatile choices[])(uint64_t) = { f_plain, f_tail, f_into_libc,
								  f_nested };

	x = x * 2862933555777941757u + 3037000493u;
	return choices[x >> 62](x) + x;
}

KEEP static void f_handler(int number)
{
	(void)number;
	handler++;
}

static void work(uint64_t *state)
{
	pthread_sigmask(SIG_UNBLOCK, &storm, NULL);
	for (int i = 0; i < ROUNDS; i++)
		*state = draw(*state);
	running--;
	pthread_sigmask(SIG_BLOCK, &storm, NULL);
}

/* A row has the most calls of any one thread, so each thread has rows of its own. */
#define THREAD(name)                        \
	KEEP static void *name(void *state) \
	{                                   \
		work(state);                \
		return state;               \
	}

THREAD(thread0)
THREAD(thread1)
THREAD(thread2)
THREAD(thread3)

int main(void)
{
	uint64_t states[THREADS] = { 1, 2, 3, 4 };
	void *(*routines[THREADS])(void *) = { thread0, thread1, thread2, thread3 };
	pthread_t threads[THREADS];
	FILE *calls = fopen("calls", "w");

	signal(SIGUSR1, f_handler);
	sigaddset(&storm, SIGUSR1);
	pthread_sigmask(SIG_BLOCK, &storm, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, routines[i], &states[i]);
	while (running) {
		void *plugin = dlopen("./libplugin.so", RTLD_NOW);

		for (int i = 0; i < THREADS; i++)
			pthread_kill(threads[i], SIGUSR1);
		dlclose(plugin);
	}
	for (int i = 0; i < THREADS; i++) {
		pthread_join(threads[i], NULL);
		printf("%llx\n", (unsigned long long)states[i]);
	}
	fprintf(calls, "f_handler %ld f_into_libc %ld f_nested %ld f_plain %ld f_tail %ld\n",
		handler, into_libc, nested, plain, tail);
	return fclose(calls);
}

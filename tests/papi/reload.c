// SPDX-License-Identifier: BSD-3-Clause
/*
 * reload LIBPAPI shutdown|abandon
 * Loads libpapi, samples with :once in a thread that outlives it, and unloads it, more often than
 * there are signals. Exits with 0 if no signal, timer or thread hook of the library is left behind.
 */
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "papi.h"

#define CALL(name, ...)                                                            \
	do {                                                                       \
		if (((__typeof__(&(name)))dlsym(library, #name))(__VA_ARGS__) < 0) \
			errx(1, #name " failed");                                  \
	} while (0)

static void ignore(int set, void *address, long long vector, void *context)
{
	(void)set;
	(void)address;
	(void)vector;
	(void)context;
}

static void *load_and_unload(void *arg)
{
	char **argv = arg;
	void *library = dlopen(argv[1], RTLD_NOW);
	int set = PAPI_NULL, code = 0;

	if (!library)
		errx(1, "%s", dlerror());
	CALL(PAPI_library_init, PAPI_VER_CURRENT);
	CALL(PAPI_create_eventset, &set);
	CALL(PAPI_event_name_to_code, "amd_l3:::L3_MISSES:ccx=0:once", &code);
	CALL(PAPI_add_event, set, code);
	CALL(PAPI_overflow, set, code, 1000, 0, ignore);
	CALL(PAPI_start, set);
	if (strcmp(argv[2], "shutdown") == 0)
		((void (*)(void))dlsym(library, "PAPI_shutdown"))();
	dlclose(library);
	if (dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD))
		errx(1, "the library stayed loaded");
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: reload LIBPAPI shutdown|abandon");
	for (int round = 0; round < 40; round++) {
		int status = 1;
		struct sigaction action;
		pthread_t thread;

		if (pthread_create(&thread, NULL, load_and_unload, argv) ||
		    pthread_join(thread, NULL))
			errx(1, "no thread");
		for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
			if (sigaction(number, NULL, &action) || action.sa_handler != SIG_DFL)
				errx(1, "signal %d was not given back", number);
		if (!fork())
			_exit(0);
		if (wait(&status) < 0 || status)
			errx(1, "a forked child crashed");
	}
	return 0;
}

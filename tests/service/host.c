// SPDX-License-Identifier: BSD-3-Clause
#include "host.h"

#include <dirent.h>
#include <err.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t ending;

static void end(int signal)
{
	ending = signal;
}

/* Returns the mask that was in force. */
static sigset_t hold_sigterm(void)
{
	sigset_t counter, before;

	sigemptyset(&counter);
	sigaddset(&counter, SIGTERM);
	sigprocmask(SIG_BLOCK, &counter, &before);
	return before;
}

void host_serve(int listener, const struct zen_server_options *options)
{
	struct pollfd work = { .events = POLLIN };
	struct zen_server *server;
	struct zen_error error;
	sigset_t none;

	hold_sigterm();
	signal(SIGTERM, end);
	sigemptyset(&none);
	if (zen_server_open(&server, listener, options, &error))
		errx(EXIT_FAILURE, "%s", error.text);
	work.fd = zen_server_fd(server);
	while (!ending)
		if (ppoll(&work, 1, NULL, &none) > 0)
			zen_server_work(server);
	zen_server_close(server);
}

pid_t host_start(const char *path, const struct zen_server_options *options, void (*prepare)(void))
{
	sigset_t mask = hold_sigterm();
	struct zen_error error;
	int listener;
	pid_t child;

	if (zen_server_listen(&listener, path, &error))
		errx(EXIT_FAILURE, "%s", error.text);
	fflush(NULL);
	child = fork();
	if (child < 0)
		err(EXIT_FAILURE, "fork");
	if (child == 0) {
		if (prepare)
			prepare();
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		host_serve(listener, options);
		exit(EXIT_SUCCESS);
	}
	sigprocmask(SIG_SETMASK, &mask, NULL);
	close(listener);
	return child;
}

pid_t host_start_for_papi(void)
{
	const struct zen_server_options options = { .root = getenv("PAPI_AMD_UNCORE_ROOT") };
	static unsigned serial;
	char path[64];

	snprintf(path, sizeof(path), "@papi-amd-uncore-host-%d-%u", getpid(), serial++);
	setenv("PAPI_AMD_UNCORE_SERVICE", path, 1);
	return host_start(path, &options, NULL);
}

int host_stop(pid_t server)
{
	int status = -1;

	kill(server, SIGCONT);
	kill(server, SIGTERM);
	waitpid(server, &status, 0);
	return status;
}

size_t host_open_files(pid_t process)
{
	char name[32];
	size_t count = 0;
	DIR *directory;

	snprintf(name, sizeof(name), "/proc/%d/fd", process);
	directory = opendir(name);
	if (!directory)
		err(EXIT_FAILURE, "%s", name);
	for (const struct dirent *entry; (entry = readdir(directory));)
		count += entry->d_name[0] != '.';
	closedir(directory);
	return count;
}

size_t host_raise_file_limit(void)
{
	struct rlimit files = { 0 };

	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
	return files.rlim_cur;
}

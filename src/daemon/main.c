// SPDX-License-Identifier: BSD-3-Clause
/* papi_amd_uncored: opens groups of uncore counters for the users of a node. See docs/admin.md. */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <grp.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "daemon/hardware.h"
#include "daemon/privilege.h"
#include "daemon/watchdog.h"

#define EXIT_USAGE 2
#define FIRST_PASSED_FD 3 /* sd_listen_fds(3) */
#define WANTED_FILES 524288
#define LOG_SLOTS 1021
#define LOG_AGAIN_NS (60 * NS_PER_S)

static const char usage[] =
	"usage: papi_amd_uncored [--group NAME | --everyone] [--raw] [--socket PATH]\n"
	"\n"
	"Lets root and the group " ZEN_SERVICE_GROUP " use this node's AMD L3, fabric and\n"
	"memory-controller counters.\n"
	"\n"
	"  --group NAME   serve this group in place of " ZEN_SERVICE_GROUP "\n"
	"  --everyone     serve every user; each can then watch the others' traffic\n"
	"  --raw          serve any encoding, core filters too, not only named events\n"
	"  --socket PATH  listen here, not at " ZEN_SERVICE_SOCKET "\n"
	"  --help, --version\n";

static gid_t find_group(const char *name)
{
	const struct group *group = getgrnam(name);
	uint64_t number;

	if (group)
		return group->gr_gid;
	return zen_parse_number(name, &number) && number < ZEN_NO_GROUP ? (gid_t)number
									: ZEN_NO_GROUP;
}

/* Returns the path of --socket, or NULL. */
static const char *parse_arguments(int argc, char **argv, struct zen_server_options *options)
{
	static const struct option known[] = {
		{ "socket", required_argument, NULL, 's' },
		{ "group", required_argument, NULL, 'g' },
		{ "everyone", no_argument, NULL, 'e' },
		{ "raw", no_argument, NULL, 'r' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{ 0 },
	};
	const char *path = NULL;
	int option;

	while ((option = getopt_long(argc, argv, "h", known, NULL)) != -1) {
		switch (option) {
		case 's':
			path = optarg;
			break;
		case 'g':
			if (options->group_name)
				errx(EXIT_USAGE, "--group can be given only once");
			options->group_name = zen_trim(optarg);
			options->group = find_group(options->group_name);
			if (options->group == ZEN_NO_GROUP)
				errx(EXIT_USAGE, "--group: there is no group called \"%s\"",
				     options->group_name);
			break;
		case 'e':
			options->audience = ZEN_SERVE_ALL;
			break;
		case 'r':
			options->raw = true;
			break;
		case 'h':
			exit(fputs(usage, stdout) < 0 || fflush(stdout));
		case 'V':
			exit(puts("papi_amd_uncored " ZEN_VERSION) < 0 || fflush(stdout));
		default:
			errx(EXIT_USAGE, "see papi_amd_uncored --help");
		}
	}
	if (optind < argc)
		errx(EXIT_USAGE, "unexpected \"%s\"; see papi_amd_uncored --help", argv[optind]);
	if (options->group_name && options->audience == ZEN_SERVE_ALL)
		errx(EXIT_USAGE, "give --group or --everyone, not both");
	return path;
}

static int socket_option(int fd, int name)
{
	int value;
	socklen_t size = sizeof(value);

	return getsockopt(fd, SOL_SOCKET, name, &value, &size) ? -1 : value;
}

/* The socket that systemd passed, or -1. */
static int passed_listener(void)
{
	const char *pid = getenv("LISTEN_PID"), *fds = getenv("LISTEN_FDS");
	uint64_t number;

	if (!pid || !fds || !zen_parse_number(pid, &number) || number != (uint64_t)getpid())
		return -1;
	if (strcmp(fds, "1") != 0 || socket_option(FIRST_PASSED_FD, SO_DOMAIN) != AF_UNIX ||
	    socket_option(FIRST_PASSED_FD, SO_TYPE) != SOCK_SEQPACKET ||
	    socket_option(FIRST_PASSED_FD, SO_ACCEPTCONN) != 1)
		errx(EXIT_FAILURE, "the socket unit must have one ListenSequentialPacket= path, "
				   "and Accept=no");
	return FIRST_PASSED_FD;
}

static int own_listener(const char *path, const struct zen_server_options *options)
{
	bool everyone = options->audience == ZEN_SERVE_ALL;
	bool has_group = !everyone && options->group != ZEN_NO_GROUP;
	struct zen_error error;
	int listener;

	umask(022);
	if (strcmp(path, ZEN_SERVICE_SOCKET) == 0 && mkdir(ZEN_SERVICE_DIR, 0755) &&
	    errno != EEXIST)
		err(EXIT_FAILURE,
		    "start it as root, or give --socket: cannot make " ZEN_SERVICE_DIR);
	if (has_group)
		umask(0117);
	else
		umask(everyone ? 0111 : 0177);
	if (zen_server_listen(&listener, path, &error))
		errx(EXIT_FAILURE, "%s", error.text);
	if (has_group && *path != '@' && lchown(path, (uid_t)-1, options->group))
		err(EXIT_FAILURE, "start it as root or as a member of %s: cannot give it %s",
		    options->group_name, path);
	return listener;
}

/* The whole path of the socket's file, or NULL if its name is abstract. */
static const char *socket_file(int listener)
{
	static char path[PATH_MAX];
	struct sockaddr_un address = { 0 };
	socklen_t size = sizeof(address) - 1;

	getsockname(listener, (struct sockaddr *)&address, &size);
	return realpath(address.sun_path, path);
}

/*
 * Under systemd the socket unit decides who can connect, and the options who is served. A socket
 * that is open to its owner alone is meant for Slurm's prolog.
 */
static void check_socket_unit(const char *file, const struct zen_server_options *options)
{
	struct stat st;

	if (!file || stat(file, &st) || !(st.st_mode & (S_IWGRP | S_IWOTH)))
		return;
	if (options->audience == ZEN_SERVE_ALL) {
		if (!(st.st_mode & S_IWOTH))
			warnx("not every user can connect; give the socket unit SocketMode=0666");
	} else if (st.st_mode & S_IWOTH || st.st_gid != options->group) {
		warnx("the socket is not open to just that group; give the socket unit "
		      "SocketGroup=%s and SocketMode=0660",
		      options->group_name);
	}
}

/* One line a minute for each user and outcome, since a job connects once for each rank. */
static void log_client(uid_t user, pid_t process, const char *refusal)
{
	static struct line {
		uid_t user;
		uint64_t repeat_at;
	} admitted[LOG_SLOTS], refused[LOG_SLOTS];
	struct line *last = &(refusal ? refused : admitted)[user % LOG_SLOTS];

	if (last->user == user && zen_now() < last->repeat_at)
		return;
	*last = (struct line){ user, zen_now() + LOG_AGAIN_NS };
	if (refusal)
		warnx("refused user %u, process %d: %s", user, process, refusal);
	else
		warnx("admitted user %u, process %d", user, process);
}

/* Only root can raise the hard limit. */
static void raise_file_limit(void)
{
	struct rlimit wanted = { WANTED_FILES, WANTED_FILES }, files = { 0 };

	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	if (files.rlim_max >= WANTED_FILES || setrlimit(RLIMIT_NOFILE, &wanted))
		setrlimit(RLIMIT_NOFILE, &files);
}

static int catch_signals(void)
{
	sigset_t ending;
	int fd;

	signal(SIGPIPE, SIG_IGN);
	sigemptyset(&ending);
	sigaddset(&ending, SIGINT);
	sigaddset(&ending, SIGTERM);
	sigprocmask(SIG_BLOCK, &ending, NULL);
	fd = signalfd(-1, &ending, SFD_CLOEXEC);
	if (fd < 0)
		err(EXIT_FAILURE, "cannot wait for signals");
	return fd;
}

static void serve(struct zen_server *server, int signals)
{
	struct pollfd wait[] = { { .fd = signals, .events = POLLIN },
				 { .fd = zen_server_fd(server), .events = POLLIN } };
	int watchdog;

	if (!zen_watchdog_open(&watchdog))
		err(EXIT_FAILURE, "cannot make a timer");
	while (!wait[0].revents) {
		if (poll(wait, ZEN_COUNT(wait), -1) < 0 && errno != EINTR)
			err(EXIT_FAILURE, "cannot wait for clients");
		zen_watchdog_work(watchdog, server);
	}
}

int main(int argc, char **argv)
{
	struct zen_server_options options = { .audience = ZEN_SERVE_GROUP, .log = log_client };
	const char *path = parse_arguments(argc, argv, &options), *file, *kept;
	bool everyone = options.audience == ZEN_SERVE_ALL;
	bool by_default = !everyone && !options.group_name;
	int listener = passed_listener(), signals = catch_signals();
	struct zen_server *server;
	struct zen_error error;

	if (listener >= 0 && path)
		errx(EXIT_USAGE, "--socket has no effect when systemd passes the socket");
	if (by_default) {
		options.group_name = ZEN_SERVICE_GROUP;
		options.group = find_group(ZEN_SERVICE_GROUP);
	}
	if (listener < 0) {
		path = path ? path : ZEN_SERVICE_SOCKET;
		listener = own_listener(path, &options);
	}
	file = socket_file(listener);
	/* Only root can give a file away, as Slurm's prolog does to an exclusive job's user. */
	options.owner_of = by_default ? file : NULL;
	if (chdir("/"))
		err(EXIT_FAILURE, "cannot change to /");
	raise_file_limit();
	if (zen_privilege_drop(&kept, &error) ||
	    zen_server_open(&server, listener, &options, &error))
		errx(EXIT_FAILURE, "%s", error.text);

	warnx("serving %s to %s%s at %s, as user %u with %s",
	      options.raw ? "any encoding" : "named events",
	      everyone ? "every user" : "root and the group ", everyone ? "" : options.group_name,
	      path ? path : "systemd's socket", geteuid(), kept);
	if (by_default && options.group == ZEN_NO_GROUP)
		warnx("there is no group " ZEN_SERVICE_GROUP "; to admit users, make it (groupadd "
		      "--system " ZEN_SERVICE_GROUP "), add them to it, and restart the service");
	if (!path)
		check_socket_unit(file, &options);
	/* It goes on, to tell each client so: systemd would only start it again. */
	if (!zen_privilege_suffices())
		warnx("the kernel does not let it count; " ZEN_NEEDS_CAPABILITY);

	serve(server, signals);
	zen_server_close(server);
	return EXIT_SUCCESS;
}

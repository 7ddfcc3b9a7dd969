// SPDX-License-Identifier: BSD-3-Clause
/* papi_amd_uncored: lends groups of uncore counters to the users of a node. See docs/admin.md. */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "backend/protocol.h"
#include "daemon/privilege.h"
#include "daemon/watchdog.h"

#define EXIT_USAGE 2
#define FIRST_PASSED_FD 3 /* sd_listen_fds(3) */
#define WANTED_FILES 524288

static const char usage[] =
	"usage: papi_amd_uncored [--socket PATH] [--group NAME] [--raw]\n"
	"\n"
	"Lends AMD L3, fabric and memory-controller counters to the users of this node.\n"
	"\n"
	"  --socket PATH  listen here, not at " ZEN_SERVICE_SOCKET "\n"
	"  --group NAME   serve only root and this group's members, not every user\n"
	"  --raw          lend any encoding, core filters too, not only named events\n"
	"  --help, --version\n";

static gid_t find_group(const char *name)
{
	const struct group *group = getgrnam(name);
	uint64_t number;

	if (group)
		return group->gr_gid;
	if (!zen_parse_number(name, &number) || number >= (gid_t)-1)
		errx(EXIT_USAGE, "--group: there is no group called \"%s\"", name);
	return (gid_t)number;
}

/* Returns the path of --socket, or NULL. */
static const char *parse_arguments(int argc, char **argv, struct zen_server_options *options)
{
	static const struct option known[] = {
		{ "socket", required_argument, NULL, 's' },
		{ "group", required_argument, NULL, 'g' },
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
			if (options->audience == ZEN_SERVE_GROUP)
				errx(EXIT_USAGE, "--group can be given only once");
			options->audience = ZEN_SERVE_GROUP;
			options->group = find_group(zen_trim(optarg));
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

/* Anyone may connect, so that one who is not served can be told why. */
static int own_listener(const char *path)
{
	struct zen_error error;
	int listener;

	umask(022);
	if (strcmp(path, ZEN_SERVICE_SOCKET) == 0 && mkdir(ZEN_SERVICE_DIR, 0755) &&
	    errno != EEXIST)
		err(EXIT_FAILURE,
		    "start it as root, or give --socket: cannot make " ZEN_SERVICE_DIR);
	umask(0111);
	if (zen_server_listen(&listener, path, &error))
		errx(EXIT_FAILURE, "%s", error.text);
	return listener;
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
	struct zen_server_options options = { .audience = ZEN_SERVE_ALL };
	const char *path = parse_arguments(argc, argv, &options), *kept;
	int listener = passed_listener(), signals = catch_signals();
	char audience[32] = "every user";
	struct zen_server *server;
	struct zen_error error;

	if (listener >= 0 && path)
		errx(EXIT_USAGE, "--socket has no effect when systemd passes the socket");
	if (listener < 0) {
		path = path ? path : ZEN_SERVICE_SOCKET;
		listener = own_listener(path);
	}
	if (chdir("/"))
		err(EXIT_FAILURE, "cannot change to /");
	raise_file_limit();
	if (zen_privilege_drop(&kept, &error) ||
	    zen_server_open(&server, listener, &options, &error))
		errx(EXIT_FAILURE, "%s", error.text);

	if (options.audience == ZEN_SERVE_GROUP)
		snprintf(audience, sizeof(audience), "group %u", options.group);
	warnx("lending %s to %s at %s, as user %u with %s",
	      options.raw ? "any encoding" : "named events", audience,
	      path ? path : "systemd's socket", geteuid(), kept);
	/* It goes on, to tell each client so: systemd would only start it again. */
	if (!zen_privilege_suffices())
		warnx("the kernel does not let it count; it needs CAP_PERFMON, or CAP_SYS_ADMIN "
		      "where perf_event_paranoid is above 2: see man papi_amd_uncored");

	serve(server, signals);
	zen_server_close(server);
	return EXIT_SUCCESS;
}

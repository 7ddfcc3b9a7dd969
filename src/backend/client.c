// SPDX-License-Identifier: BSD-3-Clause
#include "backend/client.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/perf.h"
#include "base/clock.h"
#include "base/descriptor.h"
#include "base/text.h"

#define PATH_ROOM sizeof(((struct sockaddr_un *)NULL)->sun_path)
#define NAME_ROOM 64
#define RETRY_MS 4000

struct zen_client {
	struct zen_descriptor socket;
	struct zen_error ended; /* why, once it has */
	uint16_t version;
	char path[PATH_ROOM];
};

struct answer {
	struct zen_reply reply;
	int fds[sizeof(union zen_rights) / sizeof(int)];
	size_t nr_fds;
	bool fds_lost; /* this process had no room for them all */
};

/* On the clock that poll() uses. */
static int64_t now_ms(void)
{
	return (int64_t)(clock_ns(CLOCK_MONOTONIC) / NS_PER_MS);
}

static int64_t new_deadline(void)
{
	return now_ms() + ZEN_CLIENT_PATIENCE_S * INT64_C(1000);
}

static int ms_until(int64_t deadline)
{
	int64_t left = deadline - now_ms();

	return left > 0 ? (int)left : 0;
}

const char *zen_service_path(void)
{
	const char *path = secure_getenv("PAPI_AMD_UNCORE_SERVICE");
	char word[16] = "";

	if (!path)
		return ZEN_SERVICE_SOCKET;
	if (!zen_append(word, sizeof(word), "%s", path))
		return path;
	if (!*zen_trim(word))
		return ZEN_SERVICE_SOCKET;
	return zen_same_word(zen_trim(word), "none") ? NULL : path;
}

/*
 * The name of user or group @id in @table, or else the number. getpwuid() and getgrgid() can wait
 * for a directory server, and a static program lacks them.
 */
static const char *name_in(const char *table, unsigned id, char name[NAME_ROOM])
{
	FILE *file = fopen(table, "re");
	bool found = false;
	char *line = NULL;
	size_t room = 0;

	while (file && !found && getline(&line, &room, file) > 0) {
		char *rest = line;
		uint64_t number;

		snprintf(name, NAME_ROOM, "%s", strsep(&rest, ":"));
		strsep(&rest, ":");
		found = rest && zen_parse_number(strsep(&rest, ":"), &number) && number == id;
	}
	if (!found)
		snprintf(name, NAME_ROOM, "%u", id);
	free(line);
	if (file)
		fclose(file);
	return name;
}

/*
 * A container has its own list of users, and may show root as nobody. But only root can have made
 * the default directory, so its owner is the service's user by whatever number.
 */
static bool is_trusted(uid_t uid, const char *path)
{
	char name[NAME_ROOM];
	struct stat st;

	if (uid == 0 || uid == geteuid())
		return true;
	if (strcmp(path, ZEN_SERVICE_SOCKET) == 0 && !stat(ZEN_SERVICE_DIR, &st) &&
	    st.st_uid == uid)
		return true;
	return strcmp(name_in("/etc/passwd", uid, name), ZEN_SERVICE_USER) == 0;
}

/* (uid_t)-1, which no user has, if the kernel does not say. */
static uid_t server_of(int fd)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) ? (uid_t)-1 : peer.uid;
}

/* A job script that was saved on Windows leaves a \r in the variable. */
static const char *trim_path(char room[PATH_MAX], const char *path)
{
	snprintf(room, PATH_MAX, "%s", path);
	return zen_trim(room);
}

bool zen_service_listens(const char *typed)
{
	char room[PATH_MAX];
	const char *path = trim_path(room, typed);
	struct sockaddr_un address;
	struct zen_error ignored;
	socklen_t size = zen_socket_address(&address, path, &ignored);
	int fd = size ? socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0) : -1;
	bool listens = false;
	struct stat st;

	if (fd < 0)
		return false;
	if (!connect(fd, (struct sockaddr *)&address, size))
		listens = is_trusted(server_of(fd), path);
	else if (errno == EAGAIN) /* its queue is full, so only the file can say whose it is */
		listens = *path == '@' || (!stat(path, &st) && is_trusted(st.st_uid, path));
	else if (errno == EACCES)
		listens = !stat(path, &st) && S_ISSOCK(st.st_mode);
	close(fd);
	return listens;
}

/* The socket stays open, or a service that was only slow would disable this process's groups. */
static enum zen_status end(struct zen_client *client, const char *what, struct zen_error *err)
{
	zen_error_set(&client->ended, ZEN_ESYSTEM, "the service at %s %s", client->path, what);
	return zen_fail_as(err, &client->ended);
}

#define TEXT_OF(number) #number
#define SECONDS(number) TEXT_OF(number) " s"
#define HUNG "gave no answer in " SECONDS(ZEN_CLIENT_PATIENCE_S) "; have it restarted"
#define GONE "has stopped"
#define GARBLED "gave an answer that makes no sense"

static void close_fds(struct answer *answer)
{
	zen_perf_close(answer->fds, answer->nr_fds);
	answer->nr_fds = 0;
}

static enum zen_status receive(struct zen_client *client, int64_t deadline, struct answer *answer,
			       struct zen_error *err)
{
	struct pollfd wait = { .fd = client->socket.fd, .events = POLLIN };
	struct iovec data = { &answer->reply, sizeof(answer->reply) - 1 };
	union zen_rights rights;
	struct msghdr header = { .msg_iov = &data,
				 .msg_iovlen = 1,
				 .msg_control = &rights,
				 .msg_controllen = sizeof(rights) };
	struct cmsghdr *control;
	ssize_t size;

	*answer = (struct answer){ 0 };
	do {
		if (!poll(&wait, 1, ms_until(deadline)))
			return end(client, HUNG, err);
		size = recvmsg(wait.fd, &header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
	} while (size < 0 && (errno == EAGAIN || errno == EINTR) && ms_until(deadline));
	if (size <= 0)
		return end(client, size < 0 && errno == EAGAIN ? HUNG : GONE, err);

	control = CMSG_FIRSTHDR(&header);
	if (control && control->cmsg_level == SOL_SOCKET && control->cmsg_type == SCM_RIGHTS) {
		answer->nr_fds = (control->cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(answer->fds, CMSG_DATA(control), answer->nr_fds * sizeof(int));
	}
	answer->fds_lost = header.msg_flags & MSG_CTRUNC;
	if ((size_t)size >= offsetof(struct zen_reply, text))
		return ZEN_OK;
	close_fds(answer);
	return end(client, GARBLED, err);
}

static enum zen_status check_outcome(const struct zen_client *client, struct answer *answer,
				     struct zen_error *err)
{
	enum zen_status status = ZEN_ESYSTEM;

	if (answer->reply.outcome == ZEN_DONE)
		return ZEN_OK;
	close_fds(answer);
	if (answer->reply.outcome == ZEN_DENIED)
		status = ZEN_EPERM;
	else if (answer->reply.outcome == ZEN_OVER_LIMIT || answer->reply.outcome == ZEN_LATER)
		status = ZEN_EBUSY;
	return zen_fail(err, status, "the service at %s refused: %s", client->path,
			answer->reply.text);
}

static enum zen_status check_connection(struct zen_client *client, struct zen_error *err)
{
	if (client->ended.status)
		return zen_fail_as(err, &client->ended);
	if (!zen_descriptor_is_ours(&client->socket))
		return end(client, "is out of reach, as the program closed the connection", err);
	return ZEN_OK;
}

/* In full, however often a profiler's signal strikes. */
static void pause_for(unsigned ms)
{
	struct timespec left = timespec_of(ms * NS_PER_MS);

	while (nanosleep(&left, &left) && errno == EINTR)
		;
}

/* Sends @message, and again while the service asks for that. One that does so is not hung. */
static enum zen_status ask(struct zen_client *client, struct zen_message *message,
			   struct answer *answer, struct zen_error *err)
{
	enum zen_status status = check_connection(client, err);
	unsigned paused_ms = 0;

	*answer = (struct answer){ .reply.outcome = ZEN_FAILED };
	message->version = client->version;
	while (!status) {
		unsigned pause_ms = paused_ms / 4 + 1;

		if (send(client->socket.fd, message, zen_message_size(message),
			 MSG_DONTWAIT | MSG_NOSIGNAL) < 0)
			return end(client, GONE, err);
		status = receive(client, new_deadline(), answer, err);
		if (status)
			break;
		if (answer->reply.outcome != ZEN_LATER || paused_ms >= RETRY_MS)
			return check_outcome(client, answer, err);
		close_fds(answer);
		pause_for(pause_ms);
		paused_ms += pause_ms;
	}
	return status;
}

/* Returns 0 or an errno. A connect() waits while the server's queue is full. */
static int connect_by(int fd, const struct sockaddr_un *address, socklen_t size, int64_t deadline)
{
	for (;;) {
		long ms = ms_until(deadline) + 1;
		struct timeval patience = { ms / 1000, ms % 1000 * 1000 };

		if (!setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience)) &&
		    !connect(fd, (const struct sockaddr *)address, size))
			return 0;
		if (errno != EINTR)
			return errno;
		if (ms == 1)
			return EAGAIN;
	}
}

/* Slurm's prolog, and a service that finds no group, leave the socket open to its owner alone. */
static enum zen_status explain_closed_socket(const char *path, struct zen_error *err)
{
	char name[NAME_ROOM];
	struct stat st;

	if (!stat(path, &st) && st.st_mode & S_IWGRP)
		return zen_fail(err, ZEN_EPERM,
				"the service at %s is open only to the group %s; ask the "
				"administrator to add you to it, and then log in again",
				path, name_in("/etc/group", st.st_gid, name));
	return zen_fail(err, ZEN_EPERM,
			"the service at %s is closed to you; ask the administrator to admit you "
			"through the group " ZEN_SERVICE_GROUP ", or if it is open to "
			"exclusive jobs only, use sbatch --exclusive",
			path);
}

static enum zen_status connect_socket(struct zen_client *client, const char *path, int64_t deadline,
				      struct zen_error *err)
{
	struct sockaddr_un address;
	socklen_t size = zen_socket_address(&address, path, err);
	int fd, error;
	uid_t server;

	if (!size)
		return ZEN_ESYSTEM;
	zen_append(client->path, sizeof(client->path), "%s", path);
	fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	if (fd >= 0)
		client->socket = zen_descriptor_keep(fd);
	error = fd < 0 ? errno : connect_by(client->socket.fd, &address, size, deadline);
	if (error == ENOENT || error == ENOTDIR || error == ECONNREFUSED)
		return zen_fail(err, ZEN_EABSENT, "no service listens at %s", path);
	if (error == EAGAIN)
		return end(client, HUNG, err);
	if (error == EACCES)
		return explain_closed_socket(path, err);
	if (error)
		return zen_fail(err, ZEN_ESYSTEM, "cannot connect to the service at %s: %s", path,
				strerror(error));

	server = server_of(client->socket.fd);
	if (!is_trusted(server, path))
		return zen_fail(err, ZEN_EPERM,
				"the server at %s is not trusted: it runs as user %u, and not as "
				"root, " ZEN_SERVICE_USER " or you",
				path, (unsigned)server);
	return ZEN_OK;
}

static enum zen_status await_greeting(struct zen_client *client, int64_t deadline,
				      struct zen_error *err)
{
	struct answer answer;
	enum zen_status status = receive(client, deadline, &answer, err);

	if (!status)
		status = check_outcome(client, &answer, err);
	if (status)
		return status;
	close_fds(&answer);
	client->version = answer.reply.value < ZEN_PROTOCOL_VERSION ? (uint16_t)answer.reply.value
								    : ZEN_PROTOCOL_VERSION;
	return client->version ? ZEN_OK : end(client, GARBLED, err);
}

enum zen_status zen_client_connect(struct zen_client **client, const char *path,
				   struct zen_error *err)
{
	struct zen_client *c = calloc(1, sizeof(*c));
	int64_t deadline = new_deadline();
	enum zen_status status;
	char room[PATH_MAX];

	if (!c)
		return zen_fail_nomem(err);
	c->socket.fd = -1;
	status = connect_socket(c, trim_path(room, path), deadline, err);
	if (!status)
		status = await_greeting(c, deadline, err);
	if (status)
		zen_client_close(c);
	else
		*client = c;
	return status;
}

void zen_client_close(struct zen_client *client)
{
	if (!client)
		return;
	zen_descriptor_close(&client->socket);
	free(client);
}

bool zen_client_is_connected(struct zen_client *client)
{
	struct pollfd hangup = { .fd = client->socket.fd };
	struct zen_error ignored;

	if (!check_connection(client, &ignored) && poll(&hangup, 1, 0) > 0)
		end(client, GONE, &ignored);
	return !client->ended.status;
}

/* Memory that could shrink would let one process kill the others with SIGBUS. */
static bool is_sealed(int fd)
{
	int seals = fcntl(fd, F_GET_SEALS);
	struct stat st;

	return seals >= 0 && seals & F_SEAL_SHRINK && !fstat(fd, &st) &&
	       st.st_size >= ZEN_SHARED_BYTES;
}

void *zen_client_map_shared(struct zen_client *client)
{
	struct zen_message message = { .operation = ZEN_OP_SHARE };
	void *memory = MAP_FAILED;
	struct zen_error ignored;
	struct answer answer;

	if (ask(client, &message, &answer, &ignored))
		return NULL;
	if (answer.nr_fds == 1 && is_sealed(answer.fds[0]))
		memory = mmap(NULL, ZEN_SHARED_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED,
			      answer.fds[0], 0);
	close_fds(&answer);
	return memory == MAP_FAILED ? NULL : memory;
}

/* The instance's CPU may have gone offline since the survey. Then another names its domain. */
static enum zen_status ask_about(struct zen_client *client, const struct zen_machine *machine,
				 const struct zen_instance *instance, struct zen_message *message,
				 struct answer *answer, struct zen_error *err)
{
	enum zen_status status;
	int cpu = -1;

	zen_append(message->instance.pmu, sizeof(message->instance.pmu), "%s", instance->pmu);
	message->instance.type = instance->type;
	message->instance.cpu = instance->cpu;
	status = ask(client, message, answer, err);
	while (status && answer->reply.outcome == ZEN_OFFLINE &&
	       (cpu = zen_perf_other_cpu(machine, instance, cpu)) >= 0) {
		message->instance.cpu = cpu;
		status = ask(client, message, answer, err);
	}
	return status;
}

enum zen_status zen_client_free_counters(struct zen_client *client,
					 const struct zen_machine *machine,
					 const struct zen_instance *instance, bool any,
					 unsigned *count, struct zen_error *err)
{
	struct zen_message message = { .operation = ZEN_OP_PROBE, .count = any };
	struct answer answer;
	enum zen_status status = ask_about(client, machine, instance, &message, &answer, err);

	if (status)
		return status;
	close_fds(&answer);
	*count = answer.reply.value;
	return ZEN_OK;
}

enum zen_status zen_client_open(struct zen_client *client, const struct zen_machine *machine,
				const struct zen_instance *instance,
				const struct zen_config *configs, size_t nr, int *fds,
				uint32_t *handle, struct zen_error *err)
{
	struct zen_message message = { .operation = ZEN_OP_OPEN, .count = (uint32_t)nr };
	enum zen_status status;
	struct answer answer;

	if (!nr || nr > ZEN_MESSAGE_CONFIGS)
		return zen_fail(err, ZEN_ESYSTEM, "a group has 1 to %d counters, not %zu",
				ZEN_MESSAGE_CONFIGS, nr);
	memcpy(message.configs, configs, nr * sizeof(*configs));
	status = ask_about(client, machine, instance, &message, &answer, err);
	if (status)
		return status;
	if (answer.nr_fds == nr) {
		memcpy(fds, answer.fds, nr * sizeof(*fds));
		*handle = answer.reply.value;
		return ZEN_OK;
	}
	close_fds(&answer);
	if (!answer.fds_lost)
		return end(client, GARBLED, err);
	zen_client_release(client, answer.reply.value);
	return zen_fail(err, ZEN_ESYSTEM,
			"out of file descriptors: each counter takes one; raise the limit with "
			"ulimit -n, or count fewer events");
}

/* Applies @operation to handles, in as many messages as that takes. Returns how many it did. */
static size_t apply(struct zen_client *client, enum zen_operation operation,
		    const uint32_t *handles, size_t nr, struct zen_error *err)
{
	size_t done = 0;

	while (done < nr) {
		size_t part = nr - done < ZEN_MESSAGE_HANDLES ? nr - done : ZEN_MESSAGE_HANDLES;
		struct zen_message message = { .operation = (uint16_t)operation,
					       .count = (uint32_t)part };
		struct answer answer;

		memcpy(message.handles, handles + done, part * sizeof(*handles));
		if (ask(client, &message, &answer, err))
			break;
		close_fds(&answer);
		done += part;
	}
	return done;
}

enum zen_status zen_client_enable(struct zen_client *client, const uint32_t *handles, size_t nr,
				  struct zen_error *err)
{
	size_t done = apply(client, ZEN_OP_ENABLE, handles, nr, err);

	if (done == nr)
		return ZEN_OK;
	zen_client_disable(client, handles, done);
	return err->status;
}

void zen_client_disable(struct zen_client *client, const uint32_t *handles, size_t nr)
{
	struct zen_error ignored;

	apply(client, ZEN_OP_DISABLE, handles, nr, &ignored);
}

void zen_client_release(struct zen_client *client, uint32_t handle)
{
	struct zen_error ignored;

	apply(client, ZEN_OP_RELEASE, &handle, 1, &ignored);
}

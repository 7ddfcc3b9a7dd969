// SPDX-License-Identifier: BSD-3-Clause
#include "common.h"

#include <linux/capability.h>
#include <poll.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

char path[64];
pid_t server;
struct zen_machine *machine;
struct zen_error err;

static unsigned server_files;

void boot(const char *fixture)
{
	static unsigned serial;

	snprintf(path, sizeof(path), "@papi-amd-uncore-test-%d-%u", getpid(), serial++);
	fake_boot(fixture);
	zen_machine_close(machine);
	if (zen_machine_open(&machine, fixture_path(fixture), &err))
		stop_test("%s", err.text);
	zen_machine_survey(machine);
}

/* CAP_SYS_ADMIN and CAP_SYS_RESOURCE each lift the limit on descriptors in flight. */
static void limit_server(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[2] = { { 0 } };
	struct rlimit files = { server_files, server_files };

	if (setrlimit(RLIMIT_NOFILE, &files) || syscall(SYS_capset, &header, none))
		abort();
}

void start_server(struct zen_server_options options, unsigned files)
{
	options.root = getenv("PAPI_AMD_UNCORE_ROOT");
	server_files = files;
	server = host_start(path, &options, files ? limit_server : NULL);
}

void stop_server(void)
{
	int status = server ? host_stop(server) : 0;

	server = 0;
	assert_int_equal(status, 0);
}

void serve(const char *fixture)
{
	boot(fixture);
	start_server((struct zen_server_options){ .audience = ZEN_SERVE_ALL }, 0);
}

int end_test(void **state)
{
	(void)state;
	stop_server();
	return 0;
}

void need_users(void)
{
	if (getuid() != 0 || seteuid(ALICE) || seteuid(0)) {
		print_message("# only root can act as other users\n");
		skip();
	}
}

struct zen_client *connect_client(void)
{
	struct zen_client *client;

	if (zen_client_connect(&client, path, &err))
		stop_test("%s", err.text);
	return client;
}

/* The server learns the effective user at the time of connect(). */
struct zen_client *connect_client_as(uid_t user)
{
	struct zen_client *client = NULL;

	assert_int_equal(seteuid(user), 0);
	zen_client_connect(&client, path, &err);
	assert_int_equal(seteuid(0), 0);
	return client;
}

const struct zen_instance *l3(size_t instance)
{
	return &machine->pmu[ZEN_L3].instances[instance];
}

enum zen_status try_open(struct zen_client *client, const struct zen_instance *instance,
			 uint64_t config, struct handle *handle)
{
	enum zen_status status =
		zen_client_open(client, machine, instance, &(struct zen_config){ { config } }, 1,
				handle->fd, &handle->number, &err);

	handle->count = !status;
	return status;
}

struct handle open_misses(struct zen_client *client)
{
	struct handle handle;

	if (!client || try_open(client, l3(0), L3_MISS, &handle))
		stop_test("%s", err.text);
	return handle;
}

void enable(struct zen_client *client, const struct handle *handle)
{
	if (zen_client_enable(client, &handle->number, 1, &err))
		stop_test("%s", err.text);
}

void close_handle(struct handle *handle)
{
	while (handle->count)
		close(handle->fd[--handle->count]);
}

int connect_bare(void)
{
	struct sockaddr_un address;
	socklen_t size = zen_socket_address(&address, path, &err);
	int fd = socket(AF_UNIX, SOCK_SEQPACKET, 0);

	assert_int_equal(connect(fd, (struct sockaddr *)&address, size), 0);
	return fd;
}

int connect_greeted(void)
{
	int fd = connect_bare();

	assert_reply(receive_reply(fd, NULL), ZEN_DONE, "");
	return fd;
}

struct zen_message misses_message(void)
{
	return (struct zen_message){ .version = 1,
				     .operation = ZEN_OP_OPEN,
				     .count = 1,
				     .instance = { "amd_l3", l3(0)->type, l3(0)->cpu },
				     .configs = { { { L3_MISS } } } };
}

struct zen_message raw_group(unsigned number, unsigned size)
{
	struct zen_message message = misses_message();

	message.count = size;
	for (unsigned i = 0; i < size; i++)
		message.configs[i].word[0] = number << 8 | 0x77;
	return message;
}

void send_message(int fd, const struct zen_message *message)
{
	size_t size = zen_message_size(message);

	assert_int_equal(send(fd, message, size, MSG_NOSIGNAL), size);
}

void await_reply(int fd)
{
	assert_int_equal(poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 60000), 1);
}

struct zen_reply receive_reply(int fd, size_t *fds)
{
	struct zen_reply reply = { 0 };
	union zen_rights rights = { .bytes = { 0 } };
	struct msghdr header = { .msg_iov = &(struct iovec){ &reply, sizeof(reply) - 1 },
				 .msg_iovlen = 1,
				 .msg_control = &rights,
				 .msg_controllen = sizeof(rights) };
	size_t count = 0;

	await_reply(fd);
	assert_in_range(recvmsg(fd, &header, 0), 8, sizeof(reply));
	while (CMSG_LEN(count * sizeof(int)) < rights.header.cmsg_len)
		close(((int *)CMSG_DATA(&rights.header))[count++]);
	if (fds)
		*fds = count;
	return reply;
}

struct zen_reply exchange(int fd, const struct zen_message *message)
{
	send_message(fd, message);
	return receive_reply(fd, NULL);
}

void assert_reply(struct zen_reply reply, enum zen_outcome outcome, const char *text)
{
	if (reply.outcome != outcome || !strstr(reply.text, text))
		stop_test("got %u \"%s\", not %u \"%s\"", reply.outcome, reply.text, outcome, text);
}

/* nanosleep() would only move the fake clock. */
void pause_briefly(void)
{
	poll(NULL, 0, 1);
}

int main(void)
{
	int failures;

	host_raise_file_limit();
	failures = cache_tests() + refusal_tests() + limit_tests() + client_tests();
	zen_machine_close(machine);
	return failures != 0;
}

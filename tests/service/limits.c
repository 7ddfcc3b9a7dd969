// SPDX-License-Identifier: BSD-3-Clause
/* Each limit in docs/admin.md, and clients that stall or flood. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "common.h"

#define FEW_FILES 1024
#define STALLERS 200 /* with 6 descriptors each, more than those */

static void need_files(size_t count)
{
	if (host_raise_file_limit() < count) {
		print_message("# the hard limit on open files is below %zu\n", count);
		skip();
	}
}

static void close_all(const int *fd, size_t count)
{
	while (count)
		close(fd[--count]);
}

static void assert_is_served(uid_t user)
{
	struct zen_client *client = connect_client_as(user);
	struct handle handle = open_misses(client);

	enable(client, &handle);
	close_handle(&handle);
	zen_client_close(client);
}

TEST(a_user_has_8192_connections)
{
	static int fd[8192];
	struct zen_client *client;
	size_t files;

	need_files(LENGTH(fd) + 256);
	boot("milan");
	start_server((struct zen_server_options){ 0 }, 0);
	for (size_t i = 0; i < LENGTH(fd); i++)
		fd[i] = connect_greeted();
	files = host_open_files(server);
	assert_int_equal(zen_client_connect(&client, path, &err), ZEN_EBUSY);
	assert_contains(err.text, "a user may have 8192 connections");
	close_all(fd, LENGTH(fd));
	EVENTUALLY(host_open_files(server) <= files - LENGTH(fd));
	zen_client_close(connect_client());
}

TEST(a_user_has_2048_groups_and_a_connection_2048_handles)
{
	struct zen_message release = { .version = 1, .operation = ZEN_OP_RELEASE, .count = 1 };
	struct zen_message old, new;
	int first, second;

	need_files(2048 + 256);
	boot("milan");
	start_server((struct zen_server_options){ .raw = true }, 0);
	first = connect_greeted();
	second = connect_greeted();
	for (unsigned i = 0; i < 2048; i++) {
		old = raw_group(i, 1);
		assert_reply(exchange(first, &old), ZEN_DONE, "");
	}
	new = raw_group(2048, 1);
	assert_reply(exchange(first, &old), ZEN_OVER_LIMIT, "a process may have 2048 handles");
	assert_reply(exchange(second, &new), ZEN_OVER_LIMIT, "a user may have 2048 groups");
	assert_reply(exchange(second, &old), ZEN_DONE, "");
	assert_reply(exchange(first, &release), ZEN_DONE, "");
	assert_reply(exchange(first, &new), ZEN_DONE, "");
	close(first);
	close(second);
}

TEST(one_user_takes_at_most_half_of_the_servers_files)
{
	struct zen_reply reply = { 0 };
	unsigned groups = 0;
	int fd;

	need_users();
	boot("milan");
	start_server((struct zen_server_options){ .raw = true, .audience = ZEN_SERVE_ALL },
		     FEW_FILES);
	fd = connect_greeted();
	while (reply.outcome == ZEN_DONE) {
		struct zen_message message = raw_group(groups++, 6);

		reply = exchange(fd, &message);
	}
	assert_reply(reply, ZEN_OVER_LIMIT, "have its limit on open files raised");
	assert_in_range(6 * groups, FEW_FILES / 3, FEW_FILES / 2);
	assert_is_served(BOB);
	close(fd);
}

/* Each asks for six descriptors, and does not receive them. */
static void stall(int *fd, size_t count)
{
	struct zen_message message = raw_group(0, 6);

	for (size_t i = 0; i < count; i++) {
		fd[i] = connect_greeted();
		send_message(fd[i], &message);
		await_reply(fd[i]);
	}
}

/* A refusal for want of room makes the server look at what has arrived since. */
static bool gets_group(int fd)
{
	struct zen_message message = raw_group(0, 6);

	return exchange(fd, &message).outcome == ZEN_DONE;
}

TEST(descriptors_that_are_not_received_count_against_their_user_alone)
{
	struct zen_message message;
	int fd[STALLERS], prompt;
	size_t files;

	need_users();
	boot("milan");
	start_server((struct zen_server_options){ .raw = true, .audience = ZEN_SERVE_ALL },
		     FEW_FILES);
	prompt = connect_greeted();
	files = host_open_files(server);
	stall(fd, STALLERS);
	message = raw_group(0, 6);
	assert_reply(exchange(prompt, &message), ZEN_LATER, "444 of them by your processes");
	assert_is_served(BOB);

	/* They stay in flight after a shutdown(), and so must the charge. */
	for (size_t i = 0; i < STALLERS; i++)
		shutdown(fd[i], SHUT_RDWR);
	EVENTUALLY(host_open_files(server) == files + 444 / 6);
	assert_reply(exchange(prompt, &message), ZEN_LATER, "444 of them by your processes");
	assert_is_served(BOB);

	close_all(fd, STALLERS);
	EVENTUALLY(host_open_files(server) == files);
	EVENTUALLY(gets_group(prompt));
	close(prompt);
}

TEST(descriptors_stop_counting_once_they_are_received)
{
	int fd[STALLERS], prompt;

	boot("milan");
	start_server((struct zen_server_options){ .raw = true }, FEW_FILES);
	prompt = connect_greeted();
	stall(fd, STALLERS);
	assert_false(gets_group(prompt));
	for (size_t i = 0; i < STALLERS; i++)
		receive_reply(fd[i], NULL);
	EVENTUALLY(gets_group(prompt));
	close_all(fd, STALLERS);
	close(prompt);
}

/* The kernel's count is the user's, so a new server starts with what the old one sent. */
TEST(etoomanyrefs_only_puts_a_client_off)
{
	struct zen_message message;
	int fd[STALLERS], prompt;
	size_t files;

	boot("milan");
	start_server((struct zen_server_options){ .raw = true }, 0);
	stall(fd, STALLERS);
	stop_server();
	start_server((struct zen_server_options){ .raw = true }, FEW_FILES);
	prompt = connect_greeted();
	files = host_open_files(server);
	message = raw_group(0, 6);
	assert_reply(exchange(prompt, &message), ZEN_LATER, "0 of them by your processes");
	assert_int_equal(host_open_files(server), files);
	for (size_t i = 0; i < STALLERS; i++)
		receive_reply(fd[i], NULL);
	EVENTUALLY(gets_group(prompt));
	close_all(fd, STALLERS);
	close(prompt);
}

TEST(a_connection_has_one_replys_descriptors_in_flight)
{
	struct zen_message message;
	size_t fds;
	int fd, other;

	serve("milan");
	fd = connect_greeted();
	other = connect_greeted();
	message = misses_message();
	send_message(fd, &message);
	send_message(fd, &message);
	for (int batch = 0; batch < 3; batch++) /* by when both have been answered */
		exchange(other, &message);
	assert_reply(receive_reply(fd, &fds), ZEN_DONE, "");
	assert_int_equal(fds, 1);
	assert_reply(receive_reply(fd, &fds), ZEN_MALFORMED, "have not been received");
	assert_int_equal(fds, 0);
	close(fd);
	close(other);
}

TEST(a_client_that_floods_and_never_reads_is_dropped)
{
	struct zen_client *client;
	struct handle handle;
	size_t files;
	int fd;

	serve("milan");
	handle = open_misses(client = connect_client());
	files = host_open_files(server);
	fd = connect_greeted();
	while (send(fd, "flood", 5, MSG_NOSIGNAL) > 0)
		enable(client, &handle);
	assert_true(errno == EPIPE || errno == ECONNRESET);
	EVENTUALLY(host_open_files(server) == files);
	close(fd);
	close_handle(&handle);
	zen_client_close(client);
}

#define LANES 16
#define DEPTH 25

/* Makes LANES * DEPTH requests, each of which must be granted. */
static void make_requests(const int *fd, const struct zen_message *message)
{
	struct iovec request = { (void *)message, zen_message_size(message) };
	struct zen_reply reply[DEPTH];
	struct mmsghdr out[DEPTH], in[DEPTH];
	struct iovec room[DEPTH];

	for (size_t i = 0; i < DEPTH; i++) {
		room[i] = (struct iovec){ &reply[i], sizeof(reply[i]) };
		out[i] = (struct mmsghdr){ .msg_hdr = { .msg_iov = &request, .msg_iovlen = 1 } };
		in[i] = (struct mmsghdr){ .msg_hdr = { .msg_iov = &room[i], .msg_iovlen = 1 } };
	}
	for (size_t lane = 0; lane < LANES; lane++)
		assert_int_equal(sendmmsg(fd[lane], out, DEPTH, 0), DEPTH);
	for (size_t lane = 0; lane < LANES; lane++) {
		assert_int_equal(recvmmsg(fd[lane], in, DEPTH, 0, NULL), DEPTH);
		for (size_t i = 0; i < DEPTH; i++)
			assert_int_equal(reply[i].outcome, ZEN_DONE);
	}
}

/* The first of the other user's visits ensures that this user's batch is over. */
static void assert_is_slowed(int fd, const struct zen_message *message)
{
	assert_is_served(BOB);
	send_message(fd, message);
	assert_is_served(BOB);
	assert_int_equal(poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 20), 0);
}

/* The fake clock stands still, so the allowance is exact. */
TEST(past_the_rate_a_user_is_slowed_and_nobody_else)
{
	const struct zen_message disable = { .version = 1,
					     .operation = ZEN_OP_DISABLE,
					     .count = 1 };
	const struct timeval patience = { 60, 0 };
	struct zen_message open_it;
	int fd[LANES], made = 0;

	need_users();
	serve("milan");
	open_it = misses_message();
	for (; made < LANES; made++) {
		fd[made] = connect_greeted();
		setsockopt(fd[made], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
		assert_reply(exchange(fd[made], &open_it), ZEN_DONE, "");
	}
	for (; made + LANES * DEPTH <= 250000; made += LANES * DEPTH)
		make_requests(fd, &disable);
	for (; made <= 250000; made++)
		assert_reply(exchange(fd[0], &disable), ZEN_DONE, "");

	assert_is_slowed(fd[0], &disable);

	fake_advance(FAKE_S / 50000 * (LANES * DEPTH + 1));
	assert_reply(receive_reply(fd[0], NULL), ZEN_DONE, "");
	make_requests(fd, &disable);
	assert_is_slowed(fd[0], &disable);
	close_all(fd, LANES);
}

int limit_tests(void)
{
	const struct CMUnitTest tests[] = {
		SERVICE_TEST(a_user_has_8192_connections),
		SERVICE_TEST(a_user_has_2048_groups_and_a_connection_2048_handles),
		SERVICE_TEST(one_user_takes_at_most_half_of_the_servers_files),
		SERVICE_TEST(descriptors_that_are_not_received_count_against_their_user_alone),
		SERVICE_TEST(descriptors_stop_counting_once_they_are_received),
		SERVICE_TEST(etoomanyrefs_only_puts_a_client_off),
		SERVICE_TEST(a_connection_has_one_replys_descriptors_in_flight),
		SERVICE_TEST(a_client_that_floods_and_never_reads_is_dropped),
		SERVICE_TEST(past_the_rate_a_user_is_slowed_and_nobody_else),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

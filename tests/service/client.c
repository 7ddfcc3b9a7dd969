// SPDX-License-Identifier: BSD-3-Clause
/* The client, before servers that are absent, hung, untrusted, newer or wrong. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

static void assert_path(const char *value, const char *expected)
{
	setenv("PAPI_AMD_UNCORE_SERVICE", value, 1);
	if (expected)
		assert_string_equal(zen_service_path(), expected);
	else
		assert_null(zen_service_path());
}

TEST(the_variable_names_a_socket_or_none)
{
	assert_path("none", NULL);
	assert_path(" NONE\r\n", NULL);
	assert_path("./none", "./none");
	assert_path("/a/path/of/some/length", "/a/path/of/some/length");
	assert_path(" ", "/run/papi-amd-uncore/socket");
	unsetenv("PAPI_AMD_UNCORE_SERVICE");
	assert_string_equal(zen_service_path(), "/run/papi-amd-uncore/socket");
}

TEST(stray_white_space_does_not_hide_the_socket)
{
	struct zen_client *client;
	char typed[80];

	serve("milan");
	snprintf(typed, sizeof(typed), " %s \r", path);
	assert_true(zen_service_listens(typed));
	assert_int_equal(zen_client_connect(&client, typed, &err), ZEN_OK);
	zen_client_close(client);
}

TEST(an_absent_service_and_a_bad_path_are_told_apart)
{
	struct zen_client *client;
	char long_path[109] = "";

	boot("milan");
	assert_false(zen_service_listens(path));
	assert_int_equal(zen_client_connect(&client, path, &err), ZEN_EABSENT);
	memset(long_path, 'x', sizeof(long_path) - 1);
	assert_int_equal(zen_client_connect(&client, long_path, &err), ZEN_ESYSTEM);
	assert_contains(err.text, "1 to 107 bytes");
}

TEST(a_socket_is_replaced_only_if_its_server_has_gone)
{
	struct zen_client *client;
	char file[108];
	int listener, second;

	snprintf(file, sizeof(file), "%s/socket", fixture_unpack("intel"));
	assert_int_equal(zen_server_listen(&listener, file, &err), ZEN_OK);
	assert_true(zen_service_listens(file));
	assert_int_equal(zen_server_listen(&second, file, &err), ZEN_EBUSY);
	close(listener);
	assert_int_equal(zen_client_connect(&client, file, &err), ZEN_EABSENT);
	assert_int_equal(zen_server_listen(&listener, file, &err), ZEN_OK);
	close(listener);

	fixture_remove("socket");
	fixture_write("socket", "precious");
	assert_int_equal(zen_server_listen(&listener, file, &err), ZEN_EBUSY);
	assert_contains(err.text, "a file that is no socket");
}

TEST(another_users_server_is_not_trusted)
{
	int listener;

	need_users();
	boot("milan");
	assert_int_equal(seteuid(BOB), 0);
	assert_int_equal(zen_server_listen(&listener, path, &err), ZEN_OK);
	assert_true(zen_service_listens(path));
	assert_int_equal(seteuid(0), 0);
	assert_false(zen_service_listens(path));
	assert_null(connect_client_as(ALICE));
	assert_int_equal(err.status, ZEN_EPERM);
	assert_contains(err.text, "not trusted: it runs as user 64002");
	close(listener);
}

static void ignore(int signal)
{
	(void)signal;
}

/* A profiler's signals must neither end the wait nor start it afresh. */
TEST(a_hung_service_costs_one_wait_and_disables_nothing)
{
	struct itimerval often = { { 0, 10000 }, { 0, 10000 } }, never = { 0 };
	struct zen_client *client;
	struct handle handle, other;
	struct zen_message probe;
	int fd;

	serve("milan");
	handle = open_misses(client = connect_client());
	other = open_misses(client);
	enable(client, &handle);
	fake_stop_child(server);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = ignore }, NULL);
	setitimer(ITIMER_REAL, &often, NULL);
	assert_int_equal(zen_client_enable(client, &other.number, 1, &err), ZEN_ESYSTEM);
	setitimer(ITIMER_REAL, &never, NULL);
	assert_contains(err.text, "gave no answer in 5 s");
	assert_false(zen_client_is_connected(client));

	/* The late answer must not be taken for that of the next request. */
	kill(server, SIGCONT);
	fd = connect_greeted();
	probe = misses_message();
	exchange(fd, &probe);
	assert_int_equal(zen_client_enable(client, &other.number, 1, &err), ZEN_ESYSTEM);
	assert_int_equal(fake_stats().enabled_groups, 1);
	close(fd);
	close_handle(&handle);
	close_handle(&other);
	zen_client_close(client);
}

TEST(a_service_that_has_stopped_fails_a_call_with_no_sigpipe)
{
	struct zen_client *client;
	struct handle handle;

	serve("milan");
	client = connect_client();
	stop_server();
	assert_int_equal(try_open(client, l3(0), L3_MISS, &handle), ZEN_ESYSTEM);
	assert_contains(err.text, "has stopped");
	zen_client_close(client);
}

TEST(a_client_with_no_room_for_descriptors_returns_the_handle)
{
	struct zen_client *client;
	struct rlimit files, none;
	enum zen_status status;
	struct handle handle;
	size_t before;

	serve("milan");
	client = connect_client();
	before = host_open_files(server);
	getrlimit(RLIMIT_NOFILE, &files);
	none = (struct rlimit){ 3, files.rlim_max };
	setrlimit(RLIMIT_NOFILE, &none);
	status = try_open(client, l3(0), L3_MISS, &handle);
	setrlimit(RLIMIT_NOFILE, &files);
	assert_int_equal(status, ZEN_ESYSTEM);
	assert_contains(err.text, "ulimit -n");
	assert_int_equal(host_open_files(server), before);
	assert_true(zen_client_is_connected(client));
	zen_client_close(client);
}

TEST(enabling_many_handles_is_all_or_none)
{
	uint32_t number[2 * ZEN_MESSAGE_HANDLES + 1];
	struct zen_client *client;
	struct handle handle;

	serve("milan");
	handle = open_misses(client = connect_client());
	for (size_t i = 0; i < LENGTH(number); i++)
		number[i] = handle.number;
	number[LENGTH(number) - 1]++;
	assert_int_not_equal(zen_client_enable(client, number, LENGTH(number), &err), ZEN_OK);
	assert_int_equal(fake_stats().enabled_groups, 0);
	assert_int_equal(zen_client_enable(client, number, LENGTH(number) - 1, &err), ZEN_OK);
	assert_int_equal(fake_stats().enabled_groups, 1);
	close_handle(&handle);
	zen_client_close(client);
}

/* Connects to a mock that greets as @version, and answers a message of version 1 with @reply. */
static struct zen_client *connect_to_mock(uint32_t version, const void *reply, size_t size, int fd)
{
	union zen_rights rights = { .header = { CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS } };
	struct msghdr header = { .msg_iov = &(struct iovec){ (void *)reply, size },
				 .msg_iovlen = 1,
				 .msg_control = &rights,
				 .msg_controllen = fd < 0 ? 0 : CMSG_SPACE(sizeof(int)) };
	int listener;

	boot("milan");
	*(int *)CMSG_DATA(&rights.header) = fd;
	assert_int_equal(zen_server_listen(&listener, path, &err), ZEN_OK);
	if (fork() == 0) {
		int client = accept(listener, NULL, NULL);
		struct zen_message message;

		send(client, (uint32_t[]){ ZEN_DONE, version }, 8, 0);
		if (recv(client, &message, sizeof(message), 0) > 0 && message.version == 1)
			sendmsg(client, &header, 0);
		_exit(0);
	}
	close(listener);
	return connect_client();
}

static void end_mock(struct zen_client *client)
{
	zen_client_close(client);
	wait(NULL);
}

static void assert_open_fails(struct zen_client *client, const char *cause)
{
	size_t files = host_open_files(getpid());
	struct handle handle;

	assert_int_equal(try_open(client, l3(0), L3_MISS, &handle), ZEN_ESYSTEM);
	assert_contains(err.text, cause);
	assert_int_equal(host_open_files(getpid()), files);
	end_mock(client);
}

TEST(a_newer_servers_refusal_is_shown_as_plain_text)
{
	struct {
		uint32_t outcome, value;
		char text[2000];
	} reply = { 99, 0, "new\033[2J" };

	memset(reply.text + strlen(reply.text), 'x', sizeof(reply.text) - strlen(reply.text));
	assert_open_fails(connect_to_mock(7, &reply, sizeof(reply), STDOUT_FILENO), "refused: new");
	assert_null(strchr(err.text, '\033'));
}

TEST(a_garbled_answer_ends_the_connection)
{
	static const uint32_t done[2];

	assert_open_fails(connect_to_mock(1, done, 7, STDOUT_FILENO), "makes no sense");
	assert_open_fails(connect_to_mock(1, done, 8, -1), "makes no sense");
}

TEST(memory_that_could_shrink_is_not_mapped)
{
	static const uint32_t done[2];
	int memory = memfd_create("unsealed", MFD_ALLOW_SEALING);
	struct zen_client *client;

	assert_int_equal(ftruncate(memory, ZEN_SHARED_BYTES), 0);
	client = connect_to_mock(1, done, sizeof(done), memory);
	assert_null(zen_client_map_shared(client));
	end_mock(client);

	assert_false(ftruncate(memory, 4096) || fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK));
	client = connect_to_mock(1, done, sizeof(done), memory);
	assert_null(zen_client_map_shared(client));
	end_mock(client);
	close(memory);
}

int client_tests(void)
{
	const struct CMUnitTest tests[] = {
		SERVICE_TEST(the_variable_names_a_socket_or_none),
		SERVICE_TEST(stray_white_space_does_not_hide_the_socket),
		SERVICE_TEST(an_absent_service_and_a_bad_path_are_told_apart),
		SERVICE_TEST(a_socket_is_replaced_only_if_its_server_has_gone),
		SERVICE_TEST(another_users_server_is_not_trusted),
		SERVICE_TEST(a_hung_service_costs_one_wait_and_disables_nothing),
		SERVICE_TEST(a_service_that_has_stopped_fails_a_call_with_no_sigpipe),
		SERVICE_TEST(a_client_with_no_room_for_descriptors_returns_the_handle),
		SERVICE_TEST(enabling_many_handles_is_all_or_none),
		SERVICE_TEST(a_newer_servers_refusal_is_shown_as_plain_text),
		SERVICE_TEST(a_garbled_answer_ends_the_connection),
		SERVICE_TEST(memory_that_could_shrink_is_not_mapped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

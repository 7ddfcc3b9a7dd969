// SPDX-License-Identifier: BSD-3-Clause
/* Whom and what the server refuses, and that it says why. */
#include <errno.h>
#include <grp.h>
#include <stdio.h>
#include <unistd.h>

#include "common.h"

static void assert_malformed(int fd, const void *bytes, size_t size, const char *cause)
{
	assert_int_equal(send(fd, bytes, size, 0), size);
	assert_reply(receive_reply(fd, NULL), ZEN_MALFORMED, cause);
}

TEST(a_malformed_message_is_refused_with_its_cause)
{
	static const char huge[65536];
	struct zen_message good, bad;
	int fd;

	serve("milan");
	fd = connect_greeted();
	good = misses_message();
	assert_malformed(fd, &good, 0, "8 to 1544 bytes, not 0");
	assert_malformed(fd, &good, 7, "8 to 1544 bytes, not 7");
	assert_malformed(fd, huge, 1545, "8 to 1544 bytes, not 1545");
	assert_malformed(fd, huge, sizeof(huge), "8 to 1544 bytes, not 65536");
	assert_malformed(fd, &good, 55, "has 56 bytes, not 55");
	assert_malformed(fd, &good, 57, "has 56 bytes, not 57");
	bad = good, bad.version = 0;
	assert_malformed(fd, &bad, 56, "not version 0");
	bad = good, bad.version = 2;
	assert_malformed(fd, &bad, 56, "up to version 1, and not version 2");
	bad = good, bad.operation = 7;
	assert_malformed(fd, &bad, 56, "no operation 7");
	bad = good, bad.count = 0;
	assert_malformed(fd, &bad, 32, "no operation 3 on 0 items");
	bad = good, bad.count = 64;
	assert_malformed(fd, &bad, sizeof(bad), "no operation 3 on 64 items");
	bad = good, bad.operation = ZEN_OP_ENABLE, bad.count = 257;
	assert_malformed(fd, &bad, 8 + 257 * 4, "no operation 4 on 257 items");
	assert_int_equal(fake_stats().opens, 0);
	assert_reply(exchange(fd, &good), ZEN_DONE, "");
	close(fd);
}

/* Byte for byte, as a client of any later release may still send them. */
TEST(version_1_keeps_its_layout)
{
	uint32_t open_it[14] = { 0x00030001, 1, 0x5f646d61, 0x336c, 0, 0, 0, 0, L3_MISS };
	const uint32_t enable_it[] = { 0x00040001, 1, 0 };
	uint32_t reply[8];
	int fd;

	serve("milan");
	fd = connect_bare();
	open_it[6] = l3(0)->type;
	assert_int_equal(recv(fd, reply, sizeof(reply), 0), 8);
	assert_true(reply[0] == 0 && reply[1] >= 1);
	send(fd, open_it, sizeof(open_it), 0);
	assert_int_equal(recv(fd, reply, sizeof(reply), 0), 8);
	assert_true(reply[0] == 0 && reply[1] == 0);
	send(fd, enable_it, sizeof(enable_it), 0);
	assert_int_equal(recv(fd, reply, sizeof(reply), 0), 8);
	assert_int_equal(fake_stats().enabled_groups, 1);
	close(fd);
}

TEST(a_connection_reaches_only_its_own_handles)
{
	struct zen_message message = { .version = 1, .count = 1 };
	struct zen_client *owner;
	struct handle handle;
	int fd;

	serve("milan");
	handle = open_misses(owner = connect_client());
	enable(owner, &handle);
	fd = connect_greeted();
	for (message.operation = ZEN_OP_ENABLE; message.operation <= ZEN_OP_RELEASE;
	     message.operation++) {
		message.handles[0] = handle.number;
		assert_reply(exchange(fd, &message), ZEN_MALFORMED, "has no handle 0");
		message.handles[0] = UINT32_MAX;
		assert_reply(exchange(fd, &message), ZEN_MALFORMED, "has no handle 4294967295");
	}
	assert_int_equal(fake_stats().enabled_groups, 1);
	close(fd);
	close_handle(&handle);
	zen_client_close(owner);
}

TEST(even_a_raw_server_opens_nothing_but_uncore_counters)
{
	static const char names[][16] = {
		"cpu",		"software", "tracepoint",  "",		 "amd_umc_",
		"amd_umc_0/..", "amd_l3/",  "amd_iommu_0", "amd_umc_-1", "amd_umc_00000000"
	};
	struct zen_message message;
	int fd;

	boot("genoa");
	start_server((struct zen_server_options){ .raw = true }, 0);
	fd = connect_greeted();
	for (size_t i = 0; i < LENGTH(names); i++) {
		message = misses_message();
		memcpy(message.instance.pmu, names[i], sizeof(names[i]));
		assert_reply(exchange(fd, &message), ZEN_DENIED, "amd_l3, amd_df and amd_umc_N");
	}
	message = misses_message();
	message.instance.type = 2; /* PERF_TYPE_TRACEPOINT */
	assert_reply(exchange(fd, &message), ZEN_FAILED, "no amd_l3 of type 2");
	message = misses_message();
	message.instance.cpu = -1;
	assert_reply(exchange(fd, &message), ZEN_OFFLINE, "CPU -1");
	message.instance.cpu = INT32_MAX;
	assert_reply(exchange(fd, &message), ZEN_OFFLINE, "CPU 2147483647");
	message = raw_group(0, 7);
	assert_reply(exchange(fd, &message), ZEN_OVER_LIMIT, "has 6 counters");
	assert_int_equal(fake_stats().opens, 0);
	close(fd);
}

TEST(a_type_that_has_gone_to_another_pmu_is_not_opened)
{
	struct zen_message message;
	int fd;

	boot("ryzen");
	fixture_unpack("ryzen");
	start_server((struct zen_server_options){ 0 }, 0);
	fd = connect_greeted();
	message = misses_message();
	fixture_write(FIXTURE_PMU "amd_l3/type", "77\n");
	assert_reply(exchange(fd, &message), ZEN_FAILED, "no amd_l3 of type");
	fixture_remove(FIXTURE_PMU "amd_l3");
	message.instance.type = 77;
	assert_reply(exchange(fd, &message), ZEN_FAILED, "amd_l3");
	assert_int_equal(fake_stats().opens, 0);
	close(fd);
}

TEST(other_encodings_and_core_filters_need_raw)
{
	static const struct zen_config configs[] = {
		{ { 0x0177 } },
		{ { L3_MISS | UINT64_C(0x0300480000000000) } }, /* coreid=2 */
		{ { L3_MISS, 1 } },
		{ { L3_MISS, 0, 1 } },
	};

	for (int raw = 0; raw < 2; raw++) {
		int fd;

		boot("milan");
		start_server((struct zen_server_options){ .raw = raw }, 0);
		fd = connect_greeted();
		for (size_t i = 0; i < LENGTH(configs); i++) {
			struct zen_message message = misses_message();

			message.configs[message.count++] = configs[i];
			assert_reply(exchange(fd, &message), raw ? ZEN_DONE : ZEN_DENIED,
				     raw ? "" : "--raw");
		}
		assert_int_equal(fake_stats().opens, raw ? 2 * LENGTH(configs) : 0);
		close(fd);
		stop_server();
	}
}

TEST(a_server_without_privilege_says_what_it_needs)
{
	struct zen_client *client;
	struct handle handle;
	size_t files;

	serve("milan");
	client = connect_client();
	files = host_open_files(server);
	fake_refuse(FAKE_L3, EACCES);
	assert_int_equal(try_open(client, l3(0), L3_MISS, &handle), ZEN_EPERM);
	assert_contains(err.text, "CAP_SYS_ADMIN where perf_event_paranoid is above 2");
	assert_int_equal(host_open_files(server), files);
	zen_client_close(client);
}

TEST(a_private_server_serves_its_own_user_only)
{
	need_users();
	boot("milan");
	start_server((struct zen_server_options){ .audience = ZEN_SERVE_SELF }, 0);
	assert_null(connect_client_as(ALICE));
	assert_int_equal(err.status, ZEN_EPERM);
	assert_contains(err.text, "serves only user 0");
	zen_client_close(connect_client());
}

static bool is_admitted(gid_t primary, gid_t other)
{
	struct zen_client *client;

	assert_false(setgroups(1, &other) || setegid(primary));
	client = connect_client_as(ALICE);
	assert_false(setgroups(0, NULL) || setegid(0));
	zen_client_close(client);
	return client != NULL;
}

TEST(a_group_admits_its_members_and_root)
{
	need_users();
	boot("milan");
	start_server((struct zen_server_options){ .audience = ZEN_SERVE_GROUP,
						  .group = 500,
						  .group_name = "hpc" },
		     0);
	assert_true(is_admitted(500, 7));
	assert_true(is_admitted(7, 500));
	assert_false(is_admitted(7, 0));
	assert_int_equal(err.status, ZEN_EPERM);
	assert_contains(err.text, "only the group hpc; ask the administrator to add you");
	zen_client_close(connect_client());
}

TEST(descriptors_from_a_client_are_not_kept)
{
	union zen_rights rights = { .header = { CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS } };
	struct msghdr header = { .msg_iov = &(struct iovec){ "x", 1 },
				 .msg_iovlen = 1,
				 .msg_control = &rights,
				 .msg_controllen = CMSG_SPACE(sizeof(int)) };
	size_t files;
	int fd;

	serve("milan");
	fd = connect_greeted();
	files = host_open_files(server);
	*(int *)CMSG_DATA(&rights.header) = STDOUT_FILENO;
	if (sendmsg(fd, &header, 0) < 0)
		assert_int_equal(errno, EPERM); /* from Linux 6.16 */
	else
		assert_reply(receive_reply(fd, NULL), ZEN_MALFORMED, "not 1");
	assert_int_equal(host_open_files(server), files);
	close(fd);
}

int refusal_tests(void)
{
	const struct CMUnitTest tests[] = {
		SERVICE_TEST(a_malformed_message_is_refused_with_its_cause),
		SERVICE_TEST(version_1_keeps_its_layout),
		SERVICE_TEST(a_connection_reaches_only_its_own_handles),
		SERVICE_TEST(even_a_raw_server_opens_nothing_but_uncore_counters),
		SERVICE_TEST(a_type_that_has_gone_to_another_pmu_is_not_opened),
		SERVICE_TEST(other_encodings_and_core_filters_need_raw),
		SERVICE_TEST(a_server_without_privilege_says_what_it_needs),
		SERVICE_TEST(a_private_server_serves_its_own_user_only),
		SERVICE_TEST(a_group_admits_its_members_and_root),
		SERVICE_TEST(descriptors_from_a_client_are_not_kept),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

// SPDX-License-Identifier: BSD-3-Clause
/* Which groups a client gets, who shares them, and when they count. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "events/resolve.h"
#include "common.h"

TEST(a_users_processes_share_one_group)
{
	struct zen_client *client[128];
	struct handle handle[LENGTH(client)];
	uint64_t programmed[8];

	serve("milan");
	for (size_t i = 0; i < LENGTH(client); i++) {
		client[i] = connect_client();
		handle[i] = open_misses(client[i]);
		enable(client[i], &handle[i]);
		assert_true(fcntl(handle[i].fd[0], F_GETFD) & FD_CLOEXEC);
	}
	assert_int_equal(fake_stats().opens, 1);
	assert_int_equal(fake_stats().reads, 0);
	assert_int_equal(fake_programmed(FAKE_L3, 0, programmed, LENGTH(programmed)), 1);
	assert_int_equal(programmed[0], L3_MISS);
	for (size_t i = 0; i < LENGTH(client); i++) {
		close_handle(&handle[i]);
		zen_client_close(client[i]);
	}
}

TEST(a_group_counts_while_any_client_has_it_enabled)
{
	struct zen_client *first, *second;
	struct handle one, two;

	serve("milan");
	one = open_misses(first = connect_client());
	two = open_misses(second = connect_client());
	assert_int_equal(fake_stats().enabled_groups, 0);
	enable(first, &one);
	enable(first, &one);
	enable(second, &two);
	zen_client_disable(second, &two.number, 1);
	zen_client_disable(second, &two.number, 1);
	assert_int_equal(fake_stats().enabled_groups, 1);
	zen_client_disable(first, &one.number, 1);
	assert_int_equal(fake_stats().enabled_groups, 0);

	enable(first, &one);
	zen_client_release(first, one.number);
	assert_int_equal(fake_stats().enabled_groups, 0);
	close_handle(&one);
	close_handle(&two);
	zen_client_close(first);
	zen_client_close(second);
}

TEST(users_share_neither_groups_nor_memory)
{
	struct zen_client *client[3];
	struct handle handle[3];
	char *memory[3];

	need_users();
	serve("milan");
	for (size_t i = 0; i < 3; i++) {
		handle[i] = open_misses(client[i] = connect_client_as(i < 2 ? ALICE : BOB));
		enable(client[i], &handle[i]);
		memory[i] = zen_client_map_shared(client[i]);
		assert_non_null(memory[i]);
	}
	assert_int_equal(fake_stats().enabled_groups, 2);
	zen_client_disable(client[2], &handle[0].number, 1);
	assert_int_equal(fake_stats().enabled_groups, 1);
	memory[0][ZEN_SHARED_BYTES - 1] = 7;
	assert_int_equal(memory[1][ZEN_SHARED_BYTES - 1], 7);
	assert_int_equal(memory[2][ZEN_SHARED_BYTES - 1], 0);
	for (size_t i = 0; i < 3; i++) {
		munmap(memory[i], ZEN_SHARED_BYTES);
		close_handle(&handle[i]);
		zen_client_close(client[i]);
	}
}

/* Every event in the catalogue that @component can count, with @qualifier. Returns how many. */
static unsigned open_catalogue(struct zen_client *client, enum zen_component component,
			       const char *qualifier)
{
	static struct zen_counter counter[1024];
	struct zen_event event;
	unsigned events = 0;

	for (unsigned i = 0; zen_catalog_get(&machine->processor.known, component, i, &event);
	     i++) {
		struct zen_request request;
		struct zen_bitmap domains;
		char name[128];

		snprintf(name, sizeof(name), "%s:cpu=0%s", event.name, qualifier);
		if (event.raw || zen_request_parse(&request, machine, component, name, &err) ||
		    zen_resolve_domains(&domains, &request, machine, NULL, &err))
			continue;
		for (size_t left = zen_resolve_counters(counter, &request, machine, &domains);
		     left--;) {
			uint32_t handle;
			int fd;

			if (zen_client_open(client, machine, counter[left].instance,
					    &counter[left].config, 1, &fd, &handle, &err))
				stop_test("%s: %s", name, err.text);
			close(fd);
			zen_client_release(client, handle);
		}
		events++;
	}
	return events;
}

TEST(every_named_event_is_served_from_each_of_its_sources)
{
	static const char *const fixtures[] = { "naples", "rome",  "milan", "genoa",
						"turin",  "ryzen", "zen6" };

	for (size_t i = 0; i < LENGTH(fixtures); i++) {
		struct zen_client *client;
		unsigned events;

		serve(fixtures[i]);
		client = connect_client();
		events = open_catalogue(client, ZEN_AMD_L3, "") +
			 open_catalogue(client, ZEN_AMD_DF, "") +
			 open_catalogue(client, ZEN_AMD_DF, ":via=df") +
			 open_catalogue(client, ZEN_AMD_DF, ":via=umc");
		assert_in_range(events, 4, 1000);
		zen_client_close(client);
		stop_server();
	}
}

TEST(one_probe_tells_every_rank_what_a_monitor_has_left)
{
	unsigned long opens = 0;
	struct zen_client *client;
	unsigned free;

	serve("rome");
	client = connect_client();
	fake_pin(FAKE_L3, 0, 2);
	for (int rank = 0; rank < 128; rank++) {
		assert_int_equal(
			zen_client_free_counters(client, machine, l3(0), false, &free, &err), 0);
		assert_int_equal(free, 4);
		opens = rank ? opens : fake_stats().opens;
	}
	assert_int_equal(fake_stats().opens, opens);

	fake_pin(FAKE_L3, 0, 0);
	fake_advance(FAKE_S);
	assert_int_equal(zen_client_free_counters(client, machine, l3(0), false, &free, &err), 0);
	assert_int_equal(free, 6);
	zen_client_close(client);
}

TEST(a_killed_client_stops_its_group_and_leaves_nothing)
{
	struct zen_client *client;
	size_t files;
	struct handle handle;
	pid_t child;

	serve("milan");
	handle = open_misses(client = connect_client());
	files = host_open_files(server);
	child = fork();
	if (child == 0) {
		struct zen_client *own = connect_client();
		struct handle same = open_misses(own), other;

		enable(own, &same);
		if (!try_open(own, l3(1), L3_MISS, &other))
			raise(SIGSTOP);
		_exit(1);
	}
	waitpid(child, NULL, WUNTRACED);
	assert_int_equal(fake_stats().enabled_groups, 1);
	assert_int_equal(host_open_files(server), files + 2);
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	EVENTUALLY(host_open_files(server) == files);
	assert_int_equal(fake_stats().enabled_groups, 0);
	close_handle(&handle);
	zen_client_close(client);
}

TEST(a_server_that_ends_disables_nothing)
{
	struct zen_client *counting, *idle;
	struct handle one, two;
	unsigned long ioctls;

	serve("milan");
	two = open_misses(idle = connect_client());
	one = open_misses(counting = connect_client());
	enable(counting, &one);
	ioctls = fake_stats().ioctls;
	stop_server();
	assert_int_equal(fake_stats().ioctls, ioctls);
	assert_false(zen_client_is_connected(counting));
	close_handle(&one);
	close_handle(&two);
	zen_client_close(counting);
	zen_client_close(idle);
}

/* The second handle gets a new group if @spoil has spoilt the first, and else the same. */
static void assert_groups_after(void (*spoil)(void), bool running, unsigned long groups)
{
	struct zen_client *client;
	struct handle one, two;

	serve("milan");
	one = open_misses(client = connect_client());
	if (running)
		enable(client, &one);
	fake_advance(FAKE_S);
	if (spoil)
		spoil();
	fake_advance(FAKE_S);
	two = open_misses(client);
	assert_int_equal(fake_stats().opens, groups);
	assert_int_equal(fake_stats().enabled_groups, running);
	close_handle(&one);
	close_handle(&two);
	zen_client_close(client);
	stop_server();
}

static void freeze(void)
{
	fake_freeze(FAKE_L3, 0);
}

TEST(a_group_that_has_frozen_is_not_passed_again)
{
	for (int running = 0; running < 2; running++) {
		assert_groups_after(NULL, running, 1);
		assert_groups_after(freeze, running, 2);
	}
}

TEST(a_group_is_kept_while_it_gets_time_slices_and_not_once_it_starves)
{
	struct zen_client *client;
	struct handle handle[4];

	serve("milan");
	for (int other = 0; other < 8; other++)
		fake_compete(FAKE_L3, 0, 6);
	handle[0] = open_misses(client = connect_client());
	fake_advance(FAKE_S);
	handle[1] = open_misses(client);
	enable(client, &handle[1]);
	fake_advance(FAKE_S);
	handle[2] = open_misses(client);
	zen_client_disable(client, &handle[1].number, 1);
	assert_int_equal(fake_stats().opens, 1);

	fake_pin(FAKE_L3, 0, 6);
	enable(client, &handle[1]);
	fake_advance(32 * FAKE_SLICE);
	zen_client_disable(client, &handle[1].number, 1);
	handle[3] = open_misses(client);
	assert_int_equal(fake_stats().opens, 2);
	for (size_t i = 0; i < LENGTH(handle); i++)
		close_handle(&handle[i]);
	zen_client_close(client);
}

TEST(a_group_that_is_stuck_at_its_top_is_not_passed_again)
{
	const uint64_t reads = 0x10a; /* perf's umc_cas_cmd.rd */
	struct zen_client *client;
	struct handle one, two;

	serve("genoa");
	client = connect_client();
	assert_int_equal(try_open(client, machine->pmu[ZEN_UMC].instances, reads, &one), ZEN_OK);
	enable(client, &one);
	fake_inject(FAKE_UMC, 0, reads, UINT64_C(1) << 48);
	fake_advance(FAKE_S);
	assert_int_equal(try_open(client, machine->pmu[ZEN_UMC].instances, reads, &two), ZEN_OK);
	assert_int_equal(fake_stats().opens, 2);
	close_handle(&one);
	close_handle(&two);
	zen_client_close(client);
}

TEST(asking_whether_any_counter_is_free_pins_none)
{
	struct zen_client *client;
	unsigned free;

	serve("milan");
	client = connect_client();
	for (int i = 0; i < 2; i++) {
		assert_int_equal(
			zen_client_free_counters(client, machine, l3(0), true, &free, &err), 0);
		assert_int_equal(free, 1);
		fake_advance(FAKE_S);
	}
	assert_int_equal(fake_stats().opens, 1);
	fake_pin(FAKE_L3, 1, 6);
	assert_int_equal(zen_client_free_counters(client, machine, l3(1), true, &free, &err), 0);
	assert_int_equal(free, 0);
	zen_client_close(client);
}

TEST(an_instance_is_found_after_its_cpu_has_gone_offline)
{
	struct zen_client *client;
	struct handle handle;
	uint64_t programmed;

	boot("milan");
	fixture_unpack("milan");
	start_server((struct zen_server_options){ 0 }, 0);
	client = connect_client();
	fake_offline(0, true);
	fixture_write(FIXTURE_CPU "online", "1-127\n");
	fixture_write(FIXTURE_PMU "amd_l3/cpumask", "1,8\n");
	handle = open_misses(client);
	enable(client, &handle);
	assert_int_equal(fake_programmed(FAKE_L3, 0, &programmed, 1), 1);
	close_handle(&handle);

	fixture_write(FIXTURE_CPU "online", "1-7\n");
	fixture_write(FIXTURE_PMU "amd_l3/cpumask", "1\n");
	assert_int_not_equal(try_open(client, l3(1), L3_MISS, &handle), ZEN_OK);
	assert_contains(err.text, "domain has gone offline");
	zen_client_close(client);
}

TEST(a_driver_that_is_loaded_later_is_found)
{
	struct zen_client *client;
	struct handle handle;

	boot("ryzen");
	fixture_unpack("ryzen");
	fixture_remove(FIXTURE_PMU "amd_l3/type");
	start_server((struct zen_server_options){ 0 }, 0);
	client = connect_client();
	assert_int_not_equal(try_open(client, l3(0), L3_MISS, &handle), ZEN_OK);
	snprintf(err.text, sizeof(err.text), "%u\n", l3(0)->type);
	fixture_write(FIXTURE_PMU "amd_l3/type", err.text);
	handle = open_misses(client);
	close_handle(&handle);
	zen_client_close(client);
}

TEST(the_shared_memory_cannot_be_resized_or_sealed_further)
{
	struct zen_message share = { .version = 1, .operation = ZEN_OP_SHARE };
	union zen_rights rights;
	struct msghdr header = { .msg_control = &rights, .msg_controllen = sizeof(rights) };
	int fd, memory;

	serve("milan");
	fd = connect_greeted();
	send_message(fd, &share);
	assert_int_equal(recvmsg(fd, &header, 0), 0);
	memory = *(int *)CMSG_DATA(&rights.header);
	assert_true(ftruncate(memory, 0) && errno == EPERM);
	assert_true(ftruncate(memory, 2L * ZEN_SHARED_BYTES) && errno == EPERM);
	assert_true(fcntl(memory, F_ADD_SEALS, F_SEAL_WRITE) && errno == EPERM);
	close(memory);
	close(fd);
}

int cache_tests(void)
{
	const struct CMUnitTest tests[] = {
		SERVICE_TEST(a_users_processes_share_one_group),
		SERVICE_TEST(a_group_counts_while_any_client_has_it_enabled),
		SERVICE_TEST(users_share_neither_groups_nor_memory),
		SERVICE_TEST(every_named_event_is_served_from_each_of_its_sources),
		SERVICE_TEST(one_probe_tells_every_rank_what_a_monitor_has_left),
		SERVICE_TEST(a_killed_client_stops_its_group_and_leaves_nothing),
		SERVICE_TEST(a_server_that_ends_disables_nothing),
		SERVICE_TEST(a_group_that_has_frozen_is_not_passed_again),
		SERVICE_TEST(a_group_is_kept_while_it_gets_time_slices_and_not_once_it_starves),
		SERVICE_TEST(a_group_that_is_stuck_at_its_top_is_not_passed_again),
		SERVICE_TEST(asking_whether_any_counter_is_free_pins_none),
		SERVICE_TEST(an_instance_is_found_after_its_cpu_has_gone_offline),
		SERVICE_TEST(a_driver_that_is_loaded_later_is_found),
		SERVICE_TEST(the_shared_memory_cannot_be_resized_or_sealed_further),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

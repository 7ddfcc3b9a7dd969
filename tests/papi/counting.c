// SPDX-License-Identifier: BSD-3-Clause
/* Exact counts: start, read, reset, accum and stop; scopes; and PAPI's traps. */
#include "common.h"

/* Instance i of @kind gets 2^i events, so that a sum shows exactly which were counted. */
static void inject_bits(enum fake_kind kind, uint64_t config)
{
	for (int i = 0; i < fake_instances(kind); i++)
		fake_inject(kind, i, config, UINT64_C(1) << i);
}

TEST(a_set_counts_from_start_or_reset_until_stop)
{
	long long value[2] = { 5, 7 };
	int set;

	boot("rome");
	set = make_set("amd_l3:::L3_MISSES,amd_l3:::l3_accesses");
	for (int run = 0; run < 2; run++) {
		fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 999);
		assert_ok(PAPI_start(set));
		fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 10);
		fake_inject(FAKE_L3, 31, L3_ACCESSES, 1000);
		assert_int_equal(value_of(set, 0), 320);
		assert_int_equal(value_of(set, 1), 1000);

		fake_advance(FAKE_MS);
		fake_inject(FAKE_L3, 0, L3_MISSES, 999);
		assert_ok(PAPI_reset(set));
		fake_inject(FAKE_L3, 0, L3_MISSES, 3);
		value[0] = 5;
		assert_ok(PAPI_accum(set, value));
		assert_int_equal(value[0], 8);

		fake_inject(FAKE_L3, 0, L3_MISSES, 4);
		assert_ok(PAPI_stop(set, value));
		assert_int_equal(value[0], 4);
		assert_int_equal(value[1], 0);
		assert_int_equal(fake_stats().enabled_groups, 0);
	}
}

TEST(one_program_gets_dram_bytes_and_l3_misses_on_every_server)
{
	static const struct {
		const char *name;
		int channels, l3s;
	} servers[] = {
		{ "naples", 16, 16 },	   { "rome", 16, 32 },		 { "milan", 16, 16 },
		{ "genoa", 24, 24 },	   { "genoa-4-channels", 8, 8 }, { "genoa-no-umc", 24, 24 },
		{ "turin", 24, 32 },	   { "zen6", 64, 16 },		 { "offline", 16, 7 },
		{ "interleaved", 16, 16 },
	};

	for (size_t i = 0; i < LENGTH(servers); i++) {
		int dram, l3;

		boot(servers[i].name);
		flow_channels(0.25);
		fake_flow(FAKE_UMC, FAKE_ALL, CAS_ALL, 0.25);
		for (uint64_t n = 0; n < 12; n++) {
			fake_flow(FAKE_DF, FAKE_ALL, fabric_config(0x1f + 0x40 * n, 0xffe), 0.1875);
			fake_flow(FAKE_DF, FAKE_ALL, fabric_config(0x1f + 0x40 * n, 0xfff), 0.0625);
		}
		fake_flow(FAKE_L3, FAKE_ALL, i ? L3_MISSES : 0x0106, 0.5);
		if (strcmp(servers[i].name, "zen6") == 0) /* which is in NPS2 */
			setenv("PAPI_AMD_UNCORE_VIA", "umc", 1);
		dram = start_set("amd_df:::DRAM_BYTES");
		l3 = start_set("amd_l3:::L3_MISSES");
		fake_advance(FAKE_S);
		assert_int_equal(value_of(dram, 0), servers[i].channels * 16LL * (long long)FAKE_S);
		assert_int_equal(value_of(l3, 0), servers[i].l3s * (long long)FAKE_S / 2);
	}
}

TEST(in_nps4_the_controllers_get_a_warning_unless_the_site_vouches_for_them)
{
	boot("genoa-nps4");
	drop_set(start_set("amd_df:::DRAM_READ_BYTES"));
	setenv("PAPI_AMD_UNCORE_VIA", "umc", 1);
	drop_set(start_set("amd_df:::umc_cas_cmd.rd"));
	assert_string_equal(fake_messages(), "");
	unsetenv("PAPI_AMD_UNCORE_VIA");
	start_set("amd_df:::DRAM_READ_BYTES:via=umc");
	assert_said("twice the traffic");
}

TEST(a_scope_selects_its_domains)
{
	int l3, dram;

	boot("genoa");
	l3 = start_set("amd_l3:::L3_MISSES,amd_l3:::L3_MISSES:socket=1,amd_l3:::L3_MISSES:ccx=13,"
		       "amd_l3:::L3_MISSES:cpu=201");
	dram = start_set(
		"amd_df:::DRAM_READ_BYTES:socket=0,amd_df:::DRAM_READ_BYTES:cpu=383,"
		"amd_df:::DRAM_READ_BYTES:channel=2,amd_df:::umc_cas_cmd:rd:socket=1:channel=0");
	inject_bits(FAKE_L3, L3_MISSES);
	inject_bits(FAKE_UMC, CAS_READ);
	assert_int_equal(value_of(l3, 0), 0xffffff);
	assert_int_equal(value_of(l3, 1), 0xfff000);
	assert_int_equal(value_of(l3, 2), 1 << 13);
	assert_int_equal(value_of(l3, 3), 1 << 1);
	assert_int_equal(value_of(dram, 0), 64 * 0xfff);
	assert_int_equal(value_of(dram, 1), 64 * 0xfff000);
	assert_int_equal(value_of(dram, 2), 64 * 0x004004);
	assert_int_equal(value_of(dram, 3), 0x001000);
}

TEST(local_is_where_the_thread_may_run_at_each_start)
{
	long long value[2];
	int set;

	boot("milan");
	fake_affinity("0");
	set = make_set("amd_l3:::L3_MISSES:ccx=local,amd_l3:::L3_MISSES:socket=local");
	fake_affinity("70,200-208");
	assert_ok(PAPI_start(set));
	fake_affinity("7-8");
	inject_bits(FAKE_L3, L3_MISSES);
	assert_ok(PAPI_stop(set, value));
	assert_int_equal(value[0], 0x0700);
	assert_int_equal(value[1], 0xff00);

	assert_ok(PAPI_start(set));
	inject_bits(FAKE_L3, L3_MISSES);
	assert_ok(PAPI_stop(set, value));
	assert_int_equal(value[0], 0x0003);
	assert_int_equal(value[1], 0x00ff);

	fake_affinity("999");
	assert_int_equal(PAPI_start(set), PAPI_EATTR);
	assert_said("nothing is local");
}

static int attach(int set, unsigned cpu)
{
	PAPI_option_t option = { .cpu = { .eventset = set, .cpu_num = cpu } };

	return PAPI_set_opt(PAPI_CPU_ATTACH, &option);
}

TEST(an_attached_set_counts_that_cpus_domain)
{
	int before = PAPI_NULL, after;

	boot("milan");
	assert_ok(PAPI_create_eventset(&before));
	assert_ok(PAPI_assign_eventset_component(before, component("amd_l3")->CmpIdx));
	assert_ok(attach(before, 17));
	assert_ok(PAPI_add_named_event(before, "amd_l3:::L3_MISSES"));
	after = make_set("amd_l3:::L3_MISSES,amd_l3:::L3_MISSES:ccx=0");
	assert_int_equal(attach(after, 256), PAPI_EINVAL);
	assert_said("CPU 256");
	assert_ok(attach(after, 255));

	assert_ok(PAPI_start(before));
	assert_ok(PAPI_start(after));
	inject_bits(FAKE_L3, L3_MISSES);
	assert_int_equal(value_of(before, 0), 1 << 2);
	assert_int_equal(value_of(after, 0), 1 << 15);
	assert_int_equal(value_of(after, 1), 1 << 0);
}

TEST(adding_keeps_nothing_open_and_a_second_start_reuses_the_first)
{
	struct fake_stats before;
	int set, other;

	boot("genoa");
	assert_int_equal(fake_stats().opens, 3);
	set = make_set("amd_df:::DRAM_READ_BYTES,amd_df:::DRAM_WRITE_BYTES");
	other = make_set("amd_df:::LINK_OUT_BYTES");
	assert_int_equal(fake_stats().opens, 4); /* one more, to see that the controllers run */
	assert_int_equal(fake_stats().descriptors, 0);
	assert_ok(PAPI_start(set));
	assert_ok(PAPI_stop(set, NULL));
	assert_ok(PAPI_start(other));
	assert_ok(PAPI_stop(other, NULL));

	before = fake_stats();
	assert_ok(PAPI_start(set));
	assert_int_equal(fake_stats().opens, before.opens);
	assert_ok(PAPI_stop(set, NULL));
	assert_ok(PAPI_cleanup_eventset(set));
	assert_int_equal(fake_stats().descriptors, 16);
}

TEST(a_read_and_its_reset_cost_one_call_a_group_and_lose_nothing)
{
	struct fake_stats before;
	int set;

	boot("genoa");
	set = start_set("amd_df:::DRAM_READ_BYTES,amd_df:::DRAM_WRITE_BYTES");
	fake_inject(FAKE_UMC, 5, CAS_WRITE, 1);
	before = fake_stats();
	assert_int_equal(value_of(set, 1), 64);
	fake_inject(FAKE_UMC, 5, CAS_WRITE, 2);
	fake_advance(FAKE_US);
	assert_ok(PAPI_reset(set));
	assert_int_equal(fake_stats().reads - before.reads, 24);
	assert_int_equal(fake_stats().ioctls, before.ioctls);
	assert_int_equal(value_of(set, 1), 128);
}

TEST(any_event_can_be_removed_and_added_again)
{
	static const char *const names[] = { "amd_l3:::RAW:event=1", "amd_l3:::RAW:event=2",
					     "amd_l3:::RAW:event=3", "amd_l3:::RAW:event=4",
					     "amd_l3:::raw:event=0x4" };
	static const long long count[] = { 1, 10, 100, 1000, 1000 };
	size_t member[LENGTH(names)], members = 0;
	int set = PAPI_NULL;
	uint64_t seed = 4;

	boot("offline");
	assert_ok(PAPI_create_eventset(&set));
	for (int round = 0; round < 300; round++) {
		size_t which = draw(&seed, LENGTH(names)), at = 0;
		long long value[LENGTH(names)];

		while (at < members && member[at] != which)
			at++;
		if (at == members) {
			assert_ok(PAPI_add_named_event(set, names[which]));
			member[members++] = which;
		} else {
			assert_ok(PAPI_remove_named_event(set, names[which]));
			memmove(&member[at], &member[at + 1], (--members - at) * sizeof(member[0]));
		}
		if (!members)
			continue;
		assert_ok(PAPI_start(set));
		for (uint64_t event = 1; event <= 4; event++)
			fake_inject(FAKE_L3, 0, event, (uint64_t)count[event - 1]);
		assert_ok(PAPI_stop(set, value));
		for (size_t i = 0; i < members; i++)
			assert_int_equal(value[i], count[member[i]]);
	}
}

TEST(the_same_event_twice_takes_one_counter)
{
	int set;

	boot("genoa");
	set = make_set("amd_l3:::L3_MISSES,amd_l3:::l3_misses,amd_l3:::l3_lookup_state.l3_miss,"
		       "amd_l3:::RAW:event=4:umask=1");
	/* PAPI itself refuses a second one with the same spelling. */
	assert_int_equal(PAPI_add_named_event(set, "amd_l3:::L3_MISSES"), PAPI_ECNFLCT);
	assert_ok(PAPI_start(set));
	assert_int_equal(fake_stats().descriptors, 24);
	fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 2);
	for (int i = 0; i < 4; i++)
		assert_int_equal(value_of(set, i), 48);
}

TEST(a_stopped_set_keeps_its_values_and_touches_no_counter)
{
	long long value = 0;
	unsigned long reads;
	int set;

	boot("offline");
	set = make_set("amd_l3:::L3_MISSES");
	assert_int_equal(PAPI_stop(set, &value), PAPI_ENOTRUN);
	assert_int_equal(value_of(set, 0), 0);
	assert_ok(PAPI_start(set));
	assert_int_equal(PAPI_start(set), PAPI_EISRUN);
	assert_int_equal(PAPI_write(set, (long long[MAX_EVENTS]){ 0 }), PAPI_ECMP);
	fake_inject(FAKE_L3, 0, L3_MISSES, 9);
	assert_ok(PAPI_stop(set, NULL));

	reads = fake_stats().reads;
	assert_int_equal(value_of(set, 0), 9);
	assert_ok(PAPI_accum(set, &value));
	assert_int_equal(value, 9);
	assert_int_equal(value_of(set, 0), 0);
	assert_int_equal(fake_stats().reads, reads);
}

TEST(a_full_set_refuses_one_more_and_still_counts)
{
	int set = PAPI_NULL;

	boot("rome");
	assert_ok(PAPI_create_eventset(&set));
	for (int cpu = 0; cpu <= MAX_EVENTS; cpu++) {
		char name[64];

		snprintf(name, sizeof(name), "amd_l3:::L3_MISSES:cpu=%d", cpu);
		assert_int_equal(PAPI_add_named_event(set, name) == PAPI_OK, cpu < MAX_EVENTS);
	}
	assert_ok(PAPI_start(set));
	inject_bits(FAKE_L3, L3_MISSES);
	for (int cpu = 0; cpu < MAX_EVENTS; cpu++)
		assert_int_equal(value_of(set, cpu), 1 << cpu / 4);
}

TEST(the_options_that_tools_set_are_accepted)
{
	static const int domains[] = { PAPI_DOM_USER, PAPI_DOM_KERNEL, PAPI_DOM_ALL };
	static const int granularities[] = { PAPI_GRN_THR, PAPI_GRN_PROC, PAPI_GRN_SYS };
	PAPI_option_t option;
	int set, index;

	boot("offline");
	index = component("amd_l3")->CmpIdx;
	assert_ok(PAPI_multiplex_init());
	assert_ok(PAPI_set_cmp_domain(PAPI_DOM_USER, index));
	assert_ok(PAPI_set_cmp_granularity(PAPI_GRN_THR, index));
	set = make_set("amd_l3:::L3_MISSES");
	for (size_t i = 0; i < 3; i++) {
		option.domain = (PAPI_domain_option_t){ .eventset = set, .domain = domains[i] };
		assert_ok(PAPI_set_opt(PAPI_DOMAIN, &option));
		option.granularity = (PAPI_granularity_option_t){ .eventset = set,
								  .granularity = granularities[i] };
		assert_ok(PAPI_set_opt(PAPI_GRANUL, &option));
	}
	option.inherit = (PAPI_inherit_option_t){ .eventset = set, .inherit = PAPI_INHERIT_ALL };
	assert_ok(PAPI_set_opt(PAPI_INHERIT, &option));
	assert_ok(PAPI_set_multiplex(set));
	assert_int_equal(PAPI_attach(set, 1), PAPI_ECMP);
	assert_ok(PAPI_start(set));
	fake_inject(FAKE_L3, FAKE_ALL, L3_MISSES, 1);
	assert_int_equal(value_of(set, 0), 7);
}

int counting_tests(void)
{
	const struct CMUnitTest tests[] = {
		PAPI_TEST(a_set_counts_from_start_or_reset_until_stop),
		PAPI_TEST(one_program_gets_dram_bytes_and_l3_misses_on_every_server),
		PAPI_TEST(in_nps4_the_controllers_get_a_warning_unless_the_site_vouches_for_them),
		PAPI_TEST(a_scope_selects_its_domains),
		PAPI_TEST(local_is_where_the_thread_may_run_at_each_start),
		PAPI_TEST(an_attached_set_counts_that_cpus_domain),
		PAPI_TEST(adding_keeps_nothing_open_and_a_second_start_reuses_the_first),
		PAPI_TEST(a_read_and_its_reset_cost_one_call_a_group_and_lose_nothing),
		PAPI_TEST(any_event_can_be_removed_and_added_again),
		PAPI_TEST(the_same_event_twice_takes_one_counter),
		PAPI_TEST(a_stopped_set_keeps_its_values_and_touches_no_counter),
		PAPI_TEST(a_full_set_refuses_one_more_and_still_counts),
		PAPI_TEST(the_options_that_tools_set_are_accepted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

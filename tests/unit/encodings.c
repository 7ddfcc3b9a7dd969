// SPDX-License-Identifier: BSD-3-Clause
/*
 * Names against encodings from outside the tables: perf's, libpfm4's, and the published formulas.
 */
#include <perfmon/pfmlib.h>

#include "events/describe.h"
#include "common.h"

/* perf gives Zen 1 the fabric events of Rome, and unverified encodings for two portable names. */
static bool check_zen_1_exception(const char *name)
{
	if (strcmp(name, "l3_accesses") == 0 || strcmp(name, "l3_misses") == 0) {
		resolve(ZEN_AMD_L3, name);
		assert_int_equal(terms[0].config.word[0], name[3] == 'a' ? 0x8001 : 0x0106);
		return true;
	}
	if (!strstr(name, "controller_") || (*name == 'd' && name[strlen(name) - 1] < '2'))
		return false;
	assert_refused(ZEN_AMD_DF, name, ZEN_EABSENT, "exists on Zen 2, 3, and this is Zen 1");
	return true;
}

static unsigned exceptions, own[ZEN_GENERATIONS + 1];

static void check_perf_name(const char *pmu, const char *name, uint64_t config)
{
	unsigned zen = zen_model_number(&machine->processor.known);
	size_t count;

	if (zen == 1 && check_zen_1_exception(name)) {
		exceptions++;
		return;
	}
	count = resolve(strcmp(pmu, "amd_l3") == 0 ? ZEN_AMD_L3 : ZEN_AMD_DF, name);
	assert_string_equal(zen_kind_name(request.formula.kind), pmu);
	assert_int_equal(request.formula.weight, 1);
	assert_int_equal(count, machine->pmu[request.formula.kind].nr_instances);
	for (size_t i = 0; i < count; i++)
		if (terms[i].config.word[0] != config)
			stop_test("Zen %u's %s is %#lx", zen, name, terms[i].config.word[0]);
	own[zen] += !request.event.portable;
}

TEST(each_of_perfs_710_names_has_perfs_encoding_and_no_other_is_listed)
{
	assert_int_equal(check_each_row("tests/data/perf-events.tsv", check_perf_name), 710);
	assert_int_equal(exceptions, 12);

	for (unsigned zen = 1; zen <= ZEN_GENERATIONS; zen++) {
		use_server(zen);
		for (enum zen_component c = 0; c < ZEN_COMPONENTS; c++)
			for (unsigned i = 0; zen_request_listed(&request, machine, c, i);
			     i = request.event.index + 1)
				own[zen] -= !request.event.portable && !request.event.raw;
		assert_int_equal(own[zen], 0);
	}
}

TEST(zen_3_l3_encodings_agree_with_libpfm4)
{
	static const char *const pairs[][2] = {
		{ "L3_ACCESSES", "amd64_fam19h_zen3_l3::UNC_L3_REQUESTS:ALL" },
		{ "L3_MISS_LATENCY_CYCLES", "amd64_fam19h_zen3_l3::UNC_L3_MISS_LATENCY" },
		{ "L3_MISS_LATENCY_REQUESTS", "amd64_fam19h_zen3_l3::UNC_L3_MISSES:ALL" },
	};

	use_machine("milan");
	setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
	assert_int_equal(pfm_initialize(), PFM_SUCCESS);
	for (size_t i = 0; i < LENGTH(pairs); i++) {
		uint64_t code = 0;
		pfm_pmu_encode_arg_t arg = { .codes = &code, .count = 1, .size = sizeof(arg) };

		assert_int_equal(
			pfm_get_os_event_encoding(pairs[i][1], PFM_PLM3, PFM_OS_NONE, &arg),
			PFM_SUCCESS);
		resolve(ZEN_AMD_L3, pairs[i][0]);
		/* libpfm4 gives the whole register, with its enable and interrupt bits. */
		assert_int_equal(terms[0].config.word[0], code & 0xffff);
	}
	pfm_terminate();
}

/* In each instance: for each umask, @count events from @event up, 0x40 apart. */
static const struct formula {
	const char *machine, *name;
	unsigned weight, instances, event, count, umask[2];
} formulas[] = {
	{ "naples", "L3_ACCESSES", 1, 16, 0x01, 1, { 0x80 } },
	{ "naples", "L3_MISSES", 1, 16, 0x06, 1, { 0x01 } },
	{ "naples", "DRAM_BYTES", 64, 8, 0x07, 2, { 0x38 } },
	{ "rome", "L3_MISS_LATENCY_CYCLES", 16, 32, 0x90, 1, { 0 } },
	{ "rome", "L3_MISS_LATENCY_REQUESTS", 1, 32, 0x9a, 1, { 0x3f } },
	{ "rome", "DRAM_BYTES", 64, 2, 0x07, 8, { 0x38 } },
	{ "rome", "DRAM_READ_BYTES", 64, 2, 0x07, 8, { 0x30 } },
	{ "rome", "DRAM_WRITE_BYTES", 64, 2, 0x07, 8, { 0x08 } },
	{ "rome", "LINK_OUT_BYTES", 32, 2, 0x7c7, 4, { 0x02 } },
	{ "milan", "DRAM_BYTES", 64, 2, 0x07, 8, { 0x38 } },
	{ "milan", "DRAM_BYTES:channel=5", 64, 2, 0x147, 1, { 0x38 } },
	{ "milan", "LINK_OUT_BYTES:link=3:socket=1", 32, 1, 0x887, 1, { 0x02 } },
	{ "genoa", "L3_ACCESSES", 1, 24, 0x04, 1, { 0xff } },
	{ "genoa", "L3_MISS_LATENCY_NS", 10, 24, 0xac, 1, { 0x3f } },
	{ "genoa", "L3_MISS_LATENCY_REQUESTS", 1, 24, 0xad, 1, { 0x3f } },
	{ "genoa", "DRAM_BYTES", 64, 24, 0x0a, 1, { 0 } },
	{ "genoa", "DRAM_READ_BYTES", 64, 24, 0x0a, 1, { 1 } },
	{ "genoa", "DRAM_WRITE_BYTES", 64, 24, 0x0a, 1, { 2 } },
	{ "genoa", "DRAM_READ_BYTES:via=df", 64, 2, 0x1f, 12, { 0xffe } },
	{ "genoa", "DRAM_LOCAL_BYTES", 64, 2, 0x1f, 12, { 0x7fe, 0x7ff } },
	{ "genoa", "DRAM_REMOTE_BYTES", 64, 2, 0x1f, 12, { 0xbfe, 0xbff } },
	{ "genoa", "LINK_OUT_BYTES", 64, 2, 0xb5f, 8, { 0xf3e } },
	{ "genoa", "DMA_READ_BYTES", 64, 2, 0x81f, 4, { 0x7fe, 0xbfe } },
	{ "genoa", "DMA_WRITE_BYTES", 64, 2, 0x81f, 4, { 0x7ff, 0xbff } },
	{ "genoa-no-umc", "DRAM_BYTES", 64, 2, 0x1f, 12, { 0xffe, 0xfff } },
	{ "genoa-no-umc", "DRAM_WRITE_BYTES", 64, 2, 0x1f, 12, { 0xfff } },
	{ "genoa-4-channels", "DRAM_BYTES", 64, 8, 0x0a, 1, { 0 } },
	{ "turin", "DRAM_BYTES:via=df", 64, 2, 0x1f, 12, { 0xffe, 0xfff } },
	{ "turin", "DRAM_READ_BYTES:via=df", 64, 2, 0x1f, 12, { 0xffe } },
	{ "turin", "DRAM_WRITE_BYTES:via=df", 64, 2, 0x1f, 12, { 0xfff } },
	{ "turin", "LINK_OUT_BYTES", 64, 2, 0xd5f, 6, { 0xf3e } },
	{ "turin", "LINK_IN_BYTES", 64, 2, 0xd5f, 6, { 0xf3f } },
	{ "turin", "DMA_READ_BYTES", 64, 2, 0x81f, 8, { 0xffe } },
	{ "turin", "DMA_WRITE_BYTES", 64, 2, 0x81f, 8, { 0xfff } },
	{ "zen6", "L3_MISSES", 1, 16, 0x04, 1, { 0x01 } },
	{ "zen6", "DRAM_BYTES:via=umc", 64, 64, 0x0a, 1, { 0 } },
	{ "zen6", "DRAM_BYTES:via=df", 64, 4, 0x1f, 16, { 0xffe, 0xfff } },
	{ "zen6", "DRAM_READ_BYTES:via=df", 64, 4, 0x1f, 16, { 0xffe } },
	{ "zen6", "DRAM_WRITE_BYTES:via=df", 64, 4, 0x1f, 16, { 0xfff } },
	{ "zen6", "DRAM_LOCAL_BYTES", 64, 4, 0x1f, 16, { 0x7fe, 0x7ff } },
	{ "zen6", "DRAM_REMOTE_BYTES", 64, 4, 0x1f, 16, { 0xbfe, 0xbff } },
	{ "zen6", "LINK_OUT_BYTES", 64, 4, 0xe1f, 3, { 0xf3e } },
	{ "zen6", "DMA_READ_BYTES", 64, 4, 0x89f, 4, { 0xffe } },
	{ "zen6", "DMA_WRITE_BYTES", 64, 4, 0x89f, 4, { 0xfff } },
	{ "ryzen", "DRAM_BYTES", 64, 2, 0x0a, 1, { 0 } },
	{ "threadripper", "DRAM_BYTES", 64, 1, 0x07, 8, { 0x38 } },
};

TEST(portable_events_follow_the_published_formulas)
{
	for (const struct formula *f = formulas; f < formulas + LENGTH(formulas); f++) {
		size_t count, at = 0;

		if (f == formulas || strcmp(f->machine, f[-1].machine) != 0)
			use_machine(f->machine);
		count = resolve(component_of(f->name), f->name);
		assert_int_equal(request.formula.weight, f->weight);
		for (unsigned instance = 0; instance < f->instances; instance++)
			for (size_t m = 0; m < LENGTH(f->umask) && (!m || f->umask[m]); m++)
				for (unsigned i = 0; i < f->count; i++)
					if ((terms[at++].config.word[0] & 0x3fffffffff) !=
					    fabric_config(f->event + 0x40 * i, f->umask[m]))
						stop_test("%s on %s", f->name, f->machine);
		assert_int_equal(count, at);
	}
}

TEST(what_is_not_known_for_a_product_is_refused)
{
	static const char *const absent[][3] = {
		{ "naples", "DRAM_READ_BYTES", "this is Zen 1" },
		{ "naples", "LINK_OUT_BYTES", "this is Zen 1" },
		{ "naples", "L3_MISS_LATENCY_CYCLES", "exists on Zen 2, 3," },
		{ "milan", "L3_MISS_LATENCY_NS", "exists on Zen 4, 5, 6," },
		{ "milan", "DRAM_BYTES:via=umc", "only :via=df" },
		{ "milan", "UMC_RAW:event=0xa", "made no amd_umc PMU" },
		{ "genoa", "LINK_IN_BYTES", "exists on Zen 5," },
		{ "genoa-no-umc", "DRAM_BYTES:via=umc", "Linux 6.7" },
		{ "turin", "DRAM_LOCAL_BYTES", "exists on Zen 4, 6," },
		{ "threadripper", "DRAM_READ_BYTES", "only for the EPYC servers of Zen 2" },
		{ "threadripper", "remote_outbound_data_controller_0", "EPYC servers" },
		{ "ryzen", "DRAM_BYTES:via=df", "only :via=umc" },
		{ "ryzen", "DRAM_LOCAL_BYTES", "EPYC servers" },
		{ "unknown", "L3_MISSES", "family 1ah, model f0h" },
		{ "unknown", "DRAM_BYTES", "RAW takes any encoding" },
	};

	for (size_t i = 0; i < LENGTH(absent); i++) {
		use_machine(absent[i][0]);
		assert_refused(component_of(absent[i][1]), absent[i][1], ZEN_EABSENT, absent[i][2]);
	}
	assert_int_equal(resolve(ZEN_AMD_L3, "RAW:event=4:umask=1"), 2);
	assert_int_equal(resolve(ZEN_AMD_DF, "RAW:event=0x1f:umask=0xffe"), 1);
	assert_int_equal(resolve(ZEN_AMD_DF, "UMC_RAW:event=0xa:rdwrmask=1"), 2);
	assert_int_equal(terms[0].config.word[0], 0x10a);
}

TEST(a_filter_is_spelt_out_so_that_the_driver_obeys_it)
{
	static const struct {
		const char *machine, *name;
		uint64_t config;
	} expected[] = {
		{ "rome", "L3_ACCESSES", 0xff04 },
		{ "rome", "L3_ACCESSES:threadmask=1", 0x010f00000000ff04 },
		{ "rome", "L3_ACCESSES:slicemask=1", 0xff0100000000ff04 },
		{ "milan", "L3_ACCESSES:coreid=2", 0x030048000000ff04 },
		{ "milan", "L3_ACCESSES:sliceid=1", 0x030180000000ff04 },
		{ "milan", "L3_ACCESSES:coreid=2:sliceid=1", 0x030108000000ff04 },
		{ "milan", "L3_ACCESSES:threadmask=3", 0x0300c0000000ff04 },
		{ "milan", "L3_ACCESSES:threadmask=1", 0x0100c0000000ff04 },
		{ "milan", "L3_ACCESSES:enallcores", 0x0300c0000000ff04 },
		{ "milan", "RAW:event=4:umask=0xff:coreid=0", 0x030040000000ff04 },
		{ "rome", "L3_ACCESSES:threadmask=0:slicemask=0", 0xff0f00000000ff04 },
		{ "rome", "xi_sys_fill_latency:threadmask=0xff:slicemask=0xf", 0xff0f000000000090 },
		{ "milan", "L3_ACCESSES:threadmask=0:coreid=0:enallcores=0", 0x0300c0000000ff04 },
		{ "genoa",
		  "RAW:event=4:umask=0xff:coreid=0:sliceid=0:enallcores=1:enallslices=1:threadmask=3",
		  0x0300c0000000ff04 },
		{ "genoa", "RAW:event=0xac:umask=0x3f", 0x0303c00000003fac },
		{ "genoa", "RAW:event=0xad:umask=1:sliceid=3", 0x0303c000000001ad },
		{ "genoa", "L3_MISS_LATENCY_NS:coreid=2", 0x0303480000003fac },
	};

	for (size_t i = 0; i < LENGTH(expected); i++) {
		use_machine(expected[i].machine);
		resolve(ZEN_AMD_L3, expected[i].name);
		assert_int_equal(terms[0].config.word[0], expected[i].config);
	}
}

TEST(descriptions_say_what_is_unconfirmed_and_only_there)
{
	static const char *const expected[][3] = {
		{ "milan", "DRAM_BYTES", NULL },
		{ "milan", "DRAM_READ_BYTES", "not its split" },
		{ "milan", "DRAM_WRITE_BYTES", "not its split" },
		{ "rome", "DRAM_BYTES", "NPS1" },
		{ "rome", "L3_MISSES", NULL },
		{ "naples", "DRAM_BYTES", NULL },
		{ "genoa", "DRAM_READ_BYTES", NULL },
		{ "ryzen", "DRAM_BYTES", "LPDDR" },
		{ "zen6", "DRAM_BYTES", NULL },
		{ "genoa-nps4", "DRAM_BYTES", NULL },
		{ "genoa-nps4", "DRAM_BYTES:via=umc", "twice the traffic" },
		{ "genoa-nps4", "umc_cas_cmd.rd", "twice the traffic" },
		{ "threadripper", "DRAM_BYTES", "missing channels counting 0" },
		{ "genoa", "L3_MISS_LATENCY_NS", "core clocks" },
		{ "genoa", "l3_xi_sampled_latency.all", "core clocks" },
		{ "genoa", "L3_MISS_LATENCY_REQUESTS", NULL },
		{ "turin", "L3_MISS_LATENCY_NS", NULL },
		{ "zen6", "DRAM_REMOTE_BYTES", "other I/O die" },
	};

	for (size_t i = 0; i < LENGTH(expected); i++) {
		char text[1024] = "";

		use_machine(expected[i][0]);
		resolve(component_of(expected[i][1]), expected[i][1]);
		zen_describe(text, sizeof(text), &request, machine);
		assert_int_equal(strstr(text, "Unconfirmed:") != NULL, expected[i][2] != NULL);
		if (expected[i][2])
			assert_contains(text, expected[i][2]);
	}
}

TEST(a_desktop_part_has_perfs_channel_events_unconfirmed_and_no_sum_of_them)
{
	const char *why[ZEN_MAX_UNCONFIRMED];

	fixture_unpack("threadripper");
	fixture_write("proc/cpuinfo", "vendor_id : AuthenticAMD\ncpu family : 25\nmodel : 33\n"
				      "model name : AMD Ryzen 7 5800X\n");
	use_machine(NULL);
	assert_int_equal(resolve(ZEN_AMD_DF, "dram_channel_data_controller_0"), 1);
	assert_int_equal(terms[0].config.word[0], 0x3807);
	assert_int_equal(zen_request_unconfirmed(&request, machine, why), 1);
	assert_contains(why[0], "EPYC only");
	assert_refused(ZEN_AMD_DF, "DRAM_BYTES", ZEN_EABSENT, "verify shows which");

	assert_true(zen_request_channel(&request, machine, ZEN_DRAM_BYTES, 7));
	assert_string_equal(request.name, "dram_channel_data_controller_7");
	assert_false(zen_request_channel(&request, machine, ZEN_DRAM_BYTES, 8));
}

int encoding_tests(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_of_perfs_710_names_has_perfs_encoding_and_no_other_is_listed),
		cmocka_unit_test(zen_3_l3_encodings_agree_with_libpfm4),
		cmocka_unit_test(portable_events_follow_the_published_formulas),
		cmocka_unit_test(what_is_not_known_for_a_product_is_refused),
		cmocka_unit_test(a_filter_is_spelt_out_so_that_the_driver_obeys_it),
		cmocka_unit_test(descriptions_say_what_is_unconfirmed_and_only_there),
		cmocka_unit_test(
			a_desktop_part_has_perfs_channel_events_unconfirmed_and_no_sum_of_them),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

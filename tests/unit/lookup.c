// SPDX-License-Identifier: BSD-3-Clause
/* Names as the tool takes them: in perf's syntax, from other tools, and mistyped. */
#include "base/text.h"
#include "aliases/lookup.h"
#include "aliases/other_names.h"
#include "util/nearest.h"
#include "common.h"

#define EVENT_AND_MASK UINT64_C(0x3f0f00ffff)

static char translation[TRANSLATION_MAX];

/* The name that PAPI takes for @typed, or the refusal. Sets the translation too. */
static const char *spelt(const char *typed)
{
	static char full[FULL_NAME_MAX];

	if (!lookup_translation(translation, sizeof(translation), machine, typed))
		*translation = '\0';
	if (lookup(&request, machine, typed, &err))
		return err.text;
	full_name(full, request.event.component, request.name);
	return full;
}

/* The first config that PAPI would open for that name. */
static uint64_t config_of(const char *typed)
{
	const char *full = spelt(typed);

	if (full == err.text)
		stop_test("%s: %s", typed, err.text);
	resolve(request.event.component, bare_name(full));
	return terms[0].config.word[0];
}

TEST(perfs_syntax_gives_a_name_for_papi)
{
	static const char *const same[][2] = {
		{ "amd_l3/event=0x4,umask=0xff/", "amd_l3:::RAW:event=0x4:umask=0xff" },
		{ " AMD_L3/ UMASK = 255 , event=0X04 / \r\n", "amd_l3:::RAW:event=0x4:umask=0xff" },
		{ "amd_l3/rff04/", "amd_l3:::RAW:event=0x4:umask=0xff" },
		{ "amd_l3/r0x40ff04/D", "amd_l3:::RAW:event=0x4:umask=0xff" },
		{ "amd_l3/name='a,b',event=4,umask=1/:ccx=1",
		  "amd_l3:::RAW:event=0x4:umask=0x1:ccx=1" },
		{ "amd_l3/event=4,umask=1,coreid=0,sliceid=0,threadmask=0/",
		  "amd_l3:::RAW:event=0x4:umask=0x1" },
		{ "amd_l3/l3_lookup_state.l3_hit/", "amd_l3:::l3_lookup_state.l3_hit" },
		{ "amd_df/config=0x10700fe1f/", "amd_df:::RAW:event=0x11f:umask=0x7fe" },
		{ "amd_umc/event=0xa,rdwrmask=1/", "amd_df:::UMC_RAW:event=0xa:rdwrmask=1" },
		{ "amd_umc_*/umc_mem_clk/", "amd_df:::umc_mem_clk" },
		{ "amd_umc_13/event=0/", "amd_df:::UMC_RAW:event=0x0:socket=1:channel=1" },
		{ "amd64_unc_umc3::umc_cas_cmd:rd", "amd_df:::umc_cas_cmd.rd:socket=0:channel=3" },
	};

	use_machine("genoa");
	for (size_t i = 0; i < LENGTH(same); i++) {
		assert_string_equal(spelt(same[i][0]), same[i][1]);
		assert_contains(translation, same[i][1]);
	}
	spelt("l3_misses");
	assert_string_equal(translation, "");
}

TEST(a_fault_in_perfs_syntax_is_named)
{
	static const char *const bad[][2] = {
		{ "amd_l3/event=4", "end with a slash" },
		{ "amd_l3/event=4/u", "take no modifier" },
		{ "amd_l3/event=4,/", "stray comma" },
		{ "amd_l3/event=4,event=5/", "given twice" },
		{ "amd_l3/event=4,config=0x105/", "given twice" },
		{ "amd_l3/event=0x100/", "out of range" },
		{ "amd_l3/event=4,umask=ff/", "in hex after 0x" },
		{ "amd_l3/config=0x1000104/", "bits 0x1000000" },
		{ "amd_l3/name='a,event=4/", "not closed" },
		{ "amd_l3/event=4,coreid=1/", "perf counts the whole L3" },
		{ "amd_df/evnt=4/", "its fields are event, umask" },
		{ "amd_df/umc_mem_clk/", "takes no term" },
		{ "amd_df/DRAM_LOCAL_BYTES/", "takes no term" },
		{ "amd_umc_24/event=1/", "24 memory controllers" },
		{ "cpu/event=0xc0/", "not \"cpu\"" },
	};

	use_machine("genoa");
	for (size_t i = 0; i < LENGTH(bad); i++)
		assert_contains(spelt(bad[i][0]), bad[i][1]);
	use_machine("milan");
	assert_contains(spelt("amd_umc_0/event=1/"), "made no amd_umc PMU");
}

/* The cores, slices and threads that a Zen 3 L3 counts for @config: l3_thread_slice_mask(). */
static uint64_t selection(uint64_t config)
{
	const uint64_t all_cores = UINT64_C(1) << 47, all_slices = UINT64_C(1) << 46;

	if (!(config >> 56))
		config = (config & EVENT_AND_MASK) | UINT64_C(3) << 56 | all_cores | all_slices;
	if (config & all_cores)
		config &= ~(UINT64_C(7) << 42);
	if (config & all_slices)
		config &= ~(UINT64_C(7) << 48);
	return config;
}

TEST(each_filter_in_perfs_syntax_selects_what_it_does_in_perf)
{
	use_machine("milan");
	for (uint64_t bits = 0; bits < 64; bits++) {
		uint64_t threads = bits & 3, core = bits >> 2 & 1 ? 5 : 0;
		uint64_t slice = bits >> 3 & 1 ? 2 : 0, cores = bits >> 4 & 1, slices = bits >> 5;
		char typed[128];

		snprintf(typed, sizeof(typed),
			 "amd_l3/event=4,umask=1,threadmask=%d,coreid=%d,sliceid=%d,enallcores=%d,"
			 "enallslices=%d/",
			 (int)threads, (int)core, (int)slice, (int)cores, (int)slices);
		if (!threads && (core || slice))
			assert_contains(spelt(typed), "the kernel ignores");
		else
			assert_int_equal(selection(config_of(typed)),
					 selection(0x104 | threads << 56 | slice << 48 |
						   cores << 47 | slices << 46 | core << 42));
	}
}

TEST(a_list_splits_at_commas_outside_slashes)
{
	char list[] = "{amd_df/event=7,umask=56/, amd_df/name='a,b',event=1/}:W, L3_MISSES ,,x}:u";
	char *rest = list;

	assert_string_equal(next_event_name(&rest), "amd_df/event=7,umask=56/");
	assert_string_equal(next_event_name(&rest), "amd_df/name='a,b',event=1/");
	assert_string_equal(next_event_name(&rest), "L3_MISSES");
	assert_string_equal(next_event_name(&rest), "");
	assert_string_equal(next_event_name(&rest), "x}:u");
	assert_null(next_event_name(&rest));
}

static void check_raw_code(const char *pmu, const char *name, uint64_t config)
{
	char typed[128];

	snprintf(typed, sizeof(typed), "%s/config=%#llx/", pmu, (unsigned long long)config);
	if (config_of(typed) != config)
		stop_test("%s, which is %s", typed, name);
}

TEST(each_of_perfs_configs_comes_back_as_it_was)
{
	assert_int_equal(check_each_row("tests/data/perf-events.tsv", check_raw_code), 710);
}

static void check_alias(const char *pmu, const char *name, uint64_t config)
{
	char typed[128];

	/* perf gives Zen 1 the fabric events of Rome. */
	if (machine->processor.known.generation == ZEN_1 && strcmp(pmu, "amd_df") == 0)
		return;
	snprintf(typed, sizeof(typed), "%s/%s/", pmu, name);
	if (config_of(typed) != config)
		stop_test("%s is %s", typed, request.name);
}

TEST(each_of_perfs_names_between_slashes_has_perfs_config)
{
	assert_int_equal(check_each_row("tests/data/perf-events.tsv", check_alias), 710);
}

static void check_other_name(const char *pmu, const char *name, uint64_t config)
{
	bool same;

	if (strncmp(name, "DATA_OUT_TO_REMOTE", 18) == 0) {
		assert_contains(spelt(name), "no one event here is the same");
		return;
	}
	same = (config_of(name) & EVENT_AND_MASK) == (config & EVENT_AND_MASK);
	assert_string_equal(zen_kind_name(request.formula.kind), pmu);
	assert_int_equal(request.formula.weight, 1);
	if (same == (strstr(translation, "a different counter: LIKWID has") != NULL))
		stop_test("%s: %s", name, translation);
}

TEST(likwids_and_libpfm4s_names_give_their_counter_or_say_that_ours_differs)
{
	assert_int_equal(check_each_row("tests/data/other-events.tsv", check_other_name), 461);

	use_machine("milan");
	assert_string_equal(spelt("amd64_fam19h_zen3_l3::UNC_L3_REQUESTS:ALL:cpu=0"),
			    "amd_l3:::L3_ACCESSES:cpu=0");
	assert_string_equal(spelt("perf_event_uncore:::amd64_fam19h_zen3_l3::unc_l3_misses"),
			    "amd_l3:::L3_MISS_LATENCY_REQUESTS");
	assert_contains(translation, "different counter from amd_l3:::L3_MISSES");
	assert_string_equal(spelt("DRAM_CHANNEL_2:DFC1"),
			    "amd_df:::dram_channel_data_controller_2");
	assert_contains(spelt("DRAM_CHANNEL_8"), "no event has this name");

	/* There the same name of ours is a sample. */
	use_machine("genoa");
	assert_contains(spelt("UNC_L3_MISSES"), "for other processors; on Zen 3");
}

TEST(other_tools_counters_pmus_and_raw_events_are_taken_in_any_letter_case)
{
	static const char *const same[][2] = {
		{ "CAS_CMD_RD:UMC0C0", "amd_df:::umc_cas_cmd.rd:channel=0" },
		{ "cas_cmd_wr : umc11c1", "amd_df:::umc_cas_cmd.wr:channel=11" },
		{ "dram_reads_local_channel_2:dfc1",
		  "amd_df:::local_processor_read_data_beats_cs2" },
		{ "l3_lookup_state_miss:cpmc0", "amd_l3:::L3_MISSES" },
		{ "AMD64_UNC_UMC13::UMC_MEM_CLK", "amd_df:::umc_mem_clk:socket=1:channel=1" },
		{ "l3_raw:event=4:umask=255", "amd_l3:::RAW:event=0x4:umask=0xff" },
		{ "amd64_zen4_unc_df::DF_RAW:event=0x1f:umask=0x7fe",
		  "amd_df:::RAW:event=0x1f:umask=0x7fe" },
	};

	use_machine("genoa");
	for (size_t i = 0; i < LENGTH(same); i++)
		assert_string_equal(spelt(same[i][0]), same[i][1]);
	assert_contains(spelt("CAS_CMD_RD:UMC12C0"), "no channel 12");
	assert_contains(spelt("CAS_CMD_RD:UMC3"), "unknown qualifier");
	assert_contains(spelt("DRAM_READS_LOCAL_CHANNEL_2:UMC3C0"), "not a sum over channels");
}

TEST(perfs_metrics_lead_to_our_events)
{
	static const char *const expected[][3] = {
		{ "milan", "nps1_die_to_dram", "amd_df:::DRAM_BYTES" },
		{ "milan", "all_remote_links_outbound", "amd_df:::LINK_OUT_BYTES" },
		{ "milan", "l3_read_miss_latency",
		  "L3_MISS_LATENCY_CYCLES by L3_MISS_LATENCY_REQUESTS" },
		{ "genoa", "l3_cache_accesses", "amd_l3:::L3_ACCESSES" },
		{ "genoa", "umc_mem_read_bandwidth:socket=1", "amd_df:::DRAM_READ_BYTES:socket=1" },
		{ "genoa", "dram_write_data_for_remote_processor",
		  "nearest single event is DRAM_WRITE_BYTES" },
		{ "zen6", "df_link_data_bw.out_local", "amd_df:::LINK_OUT_BYTES" },
	};

	for (size_t i = 0; i < LENGTH(expected); i++) {
		use_machine(expected[i][0]);
		assert_contains(spelt(expected[i][1]), expected[i][2]);
		assert_null(strstr(translation, "different"));
	}
	use_machine("genoa-nps4");
	assert_string_equal(spelt("umc_mem_bandwidth"), "amd_df:::DRAM_BYTES");
	assert_contains(translation, "different counters here; :via=umc");
}

/* Each word of @note that has an underscore must be an event, once a final N is a number. */
static void assert_events_exist(const char *note)
{
	char copy[256], *rest = copy;

	snprintf(copy, sizeof(copy), "%s", note);
	for (char *word; (word = strsep(&rest, " ,;"));) {
		char *mark = strchr(word, 'N');

		if (!strchr(word, '_'))
			continue;
		if (mark && *word >= 'a')
			*mark = '0';
		config_of(word);
	}
}

TEST(whatever_a_metric_leads_to_exists_on_its_generations)
{
	for (unsigned zen = 1; zen <= ZEN_GENERATIONS; zen++) {
		use_server(zen);
		for (const struct other_name *row = other_names; row->theirs; row++) {
			if (row->tool != PERF_METRIC ||
			    !(row->generations & machine->processor.known.generation))
				continue;
			if (row->ours)
				config_of(row->theirs);
			else
				assert_events_exist(row->note);
		}
	}
}

TEST(a_misspelling_is_mended)
{
	static const char *const expected[][2] = {
		{ "DRAM_BYTSE", "mean amd_df:::DRAM_BYTES?" },
		{ "dram-bytes", "mean amd_df:::DRAM_BYTES?" },
		{ "DRAM_BYTES_READ", "mean amd_df:::DRAM_READ_BYTES?" },
		{ "dram_writes", "mean amd_df:::DRAM_WRITE_BYTES?" },
		{ "L3MISSES", "mean amd_l3:::L3_MISSES?" },
		{ "L3_MISS", "mean amd_l3:::L3_MISSES?" },
		{ "umc_cas_cmd_rd", "mean amd_df:::umc_cas_cmd.rd?" },
		{ "umc_cas_cmd", "one of .all .rd .wr" },
		{ "L3_MISS_LATENCY", "one of _NS _REQUESTS" },
		{ "L3_MISSES:core_id=1", "mean :coreid?" },
		{ "L3_MISSES:sockets=1", "mean :socket?" },
	};

	use_machine("genoa");
	for (size_t i = 0; i < LENGTH(expected); i++)
		assert_contains(spelt(expected[i][0]), expected[i][1]);
}

TEST(a_name_with_another_meaning_gets_no_guess)
{
	static const char *const expected[][2] = {
		{ "L3_HITS", "l3_lookup_state.l3_hit" },
		{ "PAPI_L3_TCM", "a different counter, is amd_l3:::L3_MISSES" },
		{ "PAPI_L3_LDM", "of all kinds together" },
		{ "PAPI_DP_OPS", "papi_avail" },
		{ "PAPI_L2_TCM", "nothing like this" },
		{ "DRAM_BYTES:node=1", "not to NUMA nodes" },
		{ "L3_MISSES:ccd=1", "unknown qualifier :ccd" },
		{ "L3_MISSES:core=1", "unknown qualifier :core" },
		{ "L2_MISSES", "list shows" },
		{ "L3_EVICTIONS", "list shows" },
		{ "L3_READ_MISSES", "list shows" },
		{ "VRAM_BYTES", "list shows" },
		{ "DMA_BYTES", "list shows" },
		{ "DRAM_READ_LOCAL_BYTES", "list shows" },
		{ "umc_mem_power", "list shows" },
		{ "local_processor_read_data_beats_cs12", "list shows" },
		{ "bytes", "list shows" },
		{ "cray_zenl3:::UNC_L3_CACHE_MISSES", "our nearest is amd_l3:::L3_MISSES" },
		{ " CRAY_ZENL3:::unc_l3_cache_miss:ALL", "our nearest is amd_l3:::L3_MISSES" },
		{ "UNC_L3_CACHE_REQUESTS", "our nearest is amd_l3:::L3_ACCESSES" },
		{ "cray_zenl3:::UNC_L3_MISS_LATENCY", "L3_MISS_LATENCY_NS" },
		{ "rapl:::CAS_CMD_RD", "the components are amd_l3 and amd_df, not \"rapl\"" },
		{ "rapl:::umc_mem_bandwidth", "not \"rapl\"" },
		{ "amd_l3:::CAS_CMD_RD", "is our amd_df:::umc_cas_cmd.rd, not one of amd_l3's" },
		{ "amd_df:::L3_RAW", "is our amd_l3:::RAW, not one of amd_df's" },
	};

	use_machine("genoa");
	for (size_t i = 0; i < LENGTH(expected); i++) {
		assert_contains(spelt(expected[i][0]), expected[i][1]);
		assert_null(strstr(err.text, "did you mean"));
	}
}

TEST(a_sampled_event_by_name_has_the_terms_that_perf_gives_it)
{
	static const struct {
		const char *typed;
		uint64_t config;
	} expected[] = {
		{ "amd_l3/l3_xi_sampled_latency.all,threadmask=3/", 0x0303c00000003fac },
		{ "amd_l3/l3_xi_sampled_latency_requests.all,threadmask=1/", 0x0103c00000003fad },
		{ "amd_l3/l3_xi_sampled_latency.all,sliceid=3/", 0x0303c00000003fac },
		{ "amd_l3/l3_xi_sampled_latency.all,threadmask=3,enallcores=0,coreid=2/",
		  0x0303480000003fac },
	};

	use_machine("genoa");
	for (size_t i = 0; i < LENGTH(expected); i++) {
		resolve(ZEN_AMD_L3, bare_name(spelt(expected[i].typed)));
		assert_int_equal(terms[0].config.word[0], expected[i].config);
	}
}

TEST(no_event_passes_for_a_misspelling_of_another)
{
	for (unsigned zen = 2; zen <= ZEN_GENERATIONS; zen += 2) {
		const struct zen_model *model = zen_model_server(zen);
		static struct zen_event event[512];
		size_t count = 0;

		for (enum zen_component c = 0; c < ZEN_COMPONENTS; c++)
			for (unsigned i = 0; zen_catalog_get(model, c, i, &event[count]); i++)
				count += !event[count].raw;
		for (size_t a = 0; a < count; a++)
			for (size_t b = 0; b < count; b++)
				if (misspells_name(event[a].name, event[b].name) != (a == b))
					stop_test("%s and %s", event[a].name, event[b].name);
	}
}

int lookup_tests(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(perfs_syntax_gives_a_name_for_papi),
		cmocka_unit_test(a_fault_in_perfs_syntax_is_named),
		cmocka_unit_test(each_filter_in_perfs_syntax_selects_what_it_does_in_perf),
		cmocka_unit_test(a_list_splits_at_commas_outside_slashes),
		cmocka_unit_test(each_of_perfs_configs_comes_back_as_it_was),
		cmocka_unit_test(each_of_perfs_names_between_slashes_has_perfs_config),
		cmocka_unit_test(
			likwids_and_libpfm4s_names_give_their_counter_or_say_that_ours_differs),
		cmocka_unit_test(
			other_tools_counters_pmus_and_raw_events_are_taken_in_any_letter_case),
		cmocka_unit_test(perfs_metrics_lead_to_our_events),
		cmocka_unit_test(whatever_a_metric_leads_to_exists_on_its_generations),
		cmocka_unit_test(a_misspelling_is_mended),
		cmocka_unit_test(a_name_with_another_meaning_gets_no_guess),
		cmocka_unit_test(a_sampled_event_by_name_has_the_terms_that_perf_gives_it),
		cmocka_unit_test(no_event_passes_for_a_misspelling_of_another),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

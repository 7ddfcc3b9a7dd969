// SPDX-License-Identifier: BSD-3-Clause
/* Names as users type them. */
#include <ctype.h>

#include "events/name.h"
#include "base/text.h"
#include "common.h"

TEST(case_spaces_and_number_bases_do_not_matter)
{
	static const char *const same[][2] = {
		{ " dram_bytes \r\n", "DRAM_BYTES" },
		{ "Dram_Bytes : SOCKET = 0x1 :ONCE", "DRAM_BYTES:socket=1:once" },
		{ "DRAM_BYTES:channel=010:Via=DF:time=Running",
		  "DRAM_BYTES:channel=10:via=df:time=running" },
		{ "DRAM_BYTES:once=1:socket=LOCAL", "DRAM_BYTES:once:socket=local" },
		{ "UMC_CAS_CMD:RD:channel=3", "umc_cas_cmd.rd:channel=3" },
		{ "raw:EVENT=31:umask=0X7FE", "RAW:event=0x1f:umask=0x7fe" },
		{ "umc_raw:event=10:rdwrmask=0x1", "UMC_RAW:event=0xa:rdwrmask=1" },
	};

	use_machine("genoa");
	for (size_t i = 0; i < LENGTH(same); i++) {
		resolve(ZEN_AMD_DF, same[i][0]);
		assert_string_equal(request.name, same[i][1]);
	}
}

TEST(a_qualifier_that_is_unknown_repeated_out_of_range_or_idle_is_refused)
{
	static const char *const l3[][2] = {
		{ "L3_MISSES:", "stray colon" },
		{ "L3_MISSES::once", "stray colon" },
		{ "L3_MISSES:u=0", "unknown qualifier :u" },
		{ "L3_MISSES:slicemask=1", "unknown qualifier" },
		{ "L3_MISSES:once:ONCE", "given twice" },
		{ "L3_MISSES:coreid=1:coreid=1", "given twice" },
		{ "L3_MISSES:socket", "needs a value" },
		{ "L3_MISSES:socket=", "needs a value" },
		{ "L3_MISSES:coreid", "needs a value" },
		{ "L3_MISSES:socket=-1", "not a number" },
		{ "L3_MISSES:cpu=0,1", "not a number" },
		{ "L3_MISSES:cpu=local", "not a number" },
		{ "RAW:event=4:umask=ff", "in hex after 0x" },
		{ "L3_MISSES:socket=2", "no socket 2" },
		{ "L3_MISSES:socket=4294967296", "out of range" },
		{ "L3_MISSES:ccx=24", "no L3 domain 24" },
		{ "L3_MISSES:cpu=384", "does not exist" },
		{ "L3_MISSES:coreid=8", "out of range" },
		{ "RAW:event=0x104", "out of range" },
		{ "L3_MISSES:socket=0:ccx=0", "only one of" },
		{ "L3_MISSES:once=0", "takes no value" },
		{ "L3_MISSES:time", ":time=enabled or" },
		{ "L3_MISSES:channel=0", "no effect" },
		{ "L3_MISSES:link=0", "no effect" },
		{ "L3_MISSES:via=df", "no effect" },
		{ "L3_MISSES:umask=0xff", "use RAW" },
		{ "L3_MISSES:threadmask=0:coreid=1", "the kernel ignores :coreid" },
		{ "L3_MISSES:grain", "needs a value" },
		{ "L3_MISSES:grain=1000001", "the most is 1000000" },
		{ "L3_MISSES:cpu=job", "not a number" },
		{ "L3_MISSES:coreid=1:enallcores=1", "no effect" },
		{ "L3_MISSES:sliceid=1:enallslices=1", "no effect" },
		{ "L3_MISS_LATENCY_NS:sliceid=0", "only with sliceid=3" },
	}, *const df[][2] = {
		{ "DRAM_BYTES:ccx=0", "only for amd_l3" },
		{ "DRAM_BYTES:channel=12", "no channel 12" },
		{ "DRAM_BYTES:channel=12:via=df", "no channel 12" },
		{ "DRAM_BYTES:link=0", "no effect" },
		{ "DRAM_BYTES:via=msr", ":via=df or" },
		{ "DRAM_BYTES:rdwrmask=1", "use UMC_RAW" },
		{ "LINK_OUT_BYTES:link=8", "no link 8" },
		{ "LINK_OUT_BYTES:channel=0", "no effect" },
		{ "local_processor_read_data_beats_cs0:channel=0", "no effect" },
		{ "umc_cas_cmd.rd:via=umc", "no effect" },
		{ "RAW:event=1:rdwrmask=1", "unknown qualifier" },
	};

	use_machine("genoa");
	for (size_t i = 0; i < LENGTH(l3); i++)
		assert_refused(ZEN_AMD_L3, l3[i][0], ZEN_EQUALIFIER, l3[i][1]);
	for (size_t i = 0; i < LENGTH(df); i++)
		assert_refused(ZEN_AMD_DF, df[i][0], ZEN_EQUALIFIER, df[i][1]);
	use_machine("rome");
	assert_refused(ZEN_AMD_L3, "xi_sys_fill_latency:threadmask=1", ZEN_EQUALIFIER, "ignores");
}

TEST(names_that_only_resemble_an_event_are_unknown)
{
	static const char *const unknown[] = { "",
					       " ",
					       ":",
					       "DRAM",
					       "DRAM_BYTES_",
					       "DRAM BYTES",
					       "L3_MISSES",
					       "umc_cas_cmd",
					       "umc_cas_cmd:rd=1",
					       "dram_channel_data_controller_#",
					       "dram_channel_data_controller_8",
					       "dram_channel_data_controller_00",
					       "%s%n" };

	use_machine("genoa");
	for (size_t i = 0; i < LENGTH(unknown); i++)
		assert_refused(ZEN_AMD_DF, unknown[i], ZEN_EUNKNOWN, "has no event called");
}

TEST(names_past_the_limits_are_refused)
{
	static char name[100000];

	use_machine("genoa");
	memset(name, ' ', sizeof(name) - 1);
	memcpy(name, "RAW", 4);
	name[3] = ' ';
	assert_refused(ZEN_AMD_DF, name, ZEN_EUNKNOWN, "limited to 1024 characters");
	name[ZEN_MAX_TYPED] = '\0';
	assert_int_equal(parse(ZEN_AMD_DF, name), ZEN_OK);
	memset(name + 3, ':', 100);
	assert_refused(ZEN_AMD_DF, name, ZEN_EUNKNOWN, "limited to 31 qualifiers");
	assert_refused(ZEN_AMD_L3,
		       "l3_lookup_state.all_coherent_accesses_to_l3:socket=local:time=running:once:"
		       "threadmask=1:coreid=1:sliceid=1:enallcores=0",
		       ZEN_EQUALIFIER, "PAPI limits a name to 118");
}

/* Types @clean again in random letter case, with spaces around the separators. */
static void mistype(char *typed, const char *clean, uint64_t *seed)
{
	for (; *clean; clean++) {
		bool separator = *clean == ':' || *clean == '=';

		if (separator && draw(seed, 2))
			*typed++ = ' ';
		if (*clean == '.' && draw(seed, 2))
			*typed++ = ':';
		else
			*typed++ = (char)(draw(seed, 2) ? toupper(*clean) : tolower(*clean));
		if (separator && draw(seed, 2))
			*typed++ = '\t';
	}
	*typed = '\0';
}

TEST(any_accepted_name_comes_back_whole_and_means_the_same)
{
	static const char *const machines[] = { "naples", "rome", "genoa", "zen6" };
	static const char *const qualifiers[] = {
		"socket=1",	"socket=local", "ccx=3",      "ccx=local",     "cpu=9",
		"channel=1",	"link=2",	"via=df",     "via=umc",       "once",
		"time=enabled", "time=running", "coreid=5",   "slicemask=0xa", "event=0x47",
		"umask=0x38",	"rdwrmask=2",	"socket=job", "ccx=job",       "grain=250",
	};
	unsigned accepted = 0;
	uint64_t seed = 3;

	for (int round = 0; round < 8000; round++) {
		enum zen_component component = (enum zen_component)draw(&seed, 2);
		static struct zen_counter first[MAX_TERMS];
		char clean[256] = "", typed[768];
		struct zen_event event;
		size_t count;

		if (round % 2000 == 0)
			use_machine(machines[round / 2000]);
		while (!zen_catalog_get(&machine->processor.known, component,
					(unsigned)draw(&seed, draw(&seed, 2) ? 8 : 256), &event))
			;
		zen_append(clean, sizeof(clean), "%s", event.name);
		for (uint64_t n = draw(&seed, 4); n; n--)
			zen_append(clean, sizeof(clean), ":%s",
				   qualifiers[draw(&seed, LENGTH(qualifiers))]);
		mistype(typed, clean, &seed);
		if (parse(component, clean)) {
			enum zen_status status = err.status;

			assert_int_equal(parse(component, typed), status);
			continue;
		}
		accepted++;
		count = resolve(component, clean);
		memcpy(first, terms, sizeof(terms));
		assert_int_equal(resolve(component, typed), count);
		assert_string_equal(request.name, clean);
		for (size_t i = 0; i < count; i++) {
			assert_ptr_equal(terms[i].instance, first[i].instance);
			assert_int_equal(terms[i].config.word[0], first[i].config.word[0]);
		}
	}
	assert_true(accepted > 3000);
}

int name_tests(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(case_spaces_and_number_bases_do_not_matter),
		cmocka_unit_test(
			a_qualifier_that_is_unknown_repeated_out_of_range_or_idle_is_refused),
		cmocka_unit_test(names_that_only_resemble_an_event_are_unknown),
		cmocka_unit_test(names_past_the_limits_are_refused),
		cmocka_unit_test(any_accepted_name_comes_back_whole_and_means_the_same),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

// SPDX-License-Identifier: BSD-3-Clause
/*
 * perf's names for L3 events. The encodings are those of Linux's
 * tools/perf/pmu-events/arch/x86/amdzenN: 6.12 for Zen 1 to 5, and commit d4eb7b2da66c for Zen 6.
 *
 * perf's l3_accesses and l3_misses are not here, because the portable events of those names win.
 * They have the same encodings, except on Zen 1, where perf's are unverified.
 */
#include "tables.h"

#define ZEN_1_TO_3 (ZEN_1 | ZEN_2 | ZEN_3)

/* clang-format off */
#define SAMPLED(source, umask, from) \
	{ "l3_xi_sampled_latency." source, ZEN_FROM(ZEN_4), { 0xac, umask, 1 }, \
	  .text = "Summed latency, in units of 10 ns, of the sampled L3 misses served by " from "." }, \
	{ "l3_xi_sampled_latency_requests." source, ZEN_FROM(ZEN_4), { 0xad, umask, 1 }, \
	  .text = "Sampled L3 misses served by " from "; a sample, not all of them." }

const struct zen_series zen_l3_series[] = {
	{ "l3_request_g1.caching_l3_cache_accesses", ZEN_1_TO_3, { 0x01, 0x80, 1 },
	  .text = "Cacheable requests that reach the L3." },
	{ "l3_lookup_state.all_l3_req_typs", ZEN_1_TO_3, { 0x04, 0xff, 1 },
	  .text = "L3 tag look-ups, whatever they find." },
	{ "l3_cache_accesses", ZEN_3, { 0x04, 0xff, 1 },
	  .text = "L3 tag look-ups; the same as L3_ACCESSES." },
	{ "l3_comb_clstr_state.request_miss", ZEN_1_TO_3, { 0x06, 0x01, 1 },
	  .text = "Requests whose line is nowhere in the core complex." },
	{ "l3_comb_clstr_state.other_l3_miss_typs", ZEN_1_TO_3, { 0x06, 0xfe, 1 },
	  .text = "Requests that end in any core-complex state but a plain miss." },
	{ "xi_sys_fill_latency", ZEN_1_TO_3, { 0x90, 0x00, 1 },
	  .text = "Summed latency of L3 misses, in units of 16 core clocks." },
	{ "xi_ccx_sdp_req1.all_l3_miss_req_typs", ZEN_1 | ZEN_2, { 0x9a, 0x3f, 1 },
	  .text = "Requests that L3 misses send to the fabric." },
	{ "xi_ccx_sdp_req1", ZEN_3, { 0x9a, 0xff, 1 },
	  .text = "Requests that L3 misses send to the fabric." },

	{ "l3_lookup_state.l3_miss", ZEN_FROM(ZEN_4), { 0x04, 0x01, 1 },
	  .text = "L3 tag look-ups that miss." },
	{ "l3_lookup_state.l3_hit", ZEN_FROM(ZEN_4), { 0x04, 0xfe, 1 },
	  .text = "L3 tag look-ups that hit." },
	{ "l3_lookup_state.all_coherent_accesses_to_l3", ZEN_FROM(ZEN_4), { 0x04, 0xff, 1 },
	  .text = "L3 tag look-ups, whatever they find." },
	SAMPLED("dram_near",  0x01, "DRAM in the requester's NUMA node"),
	SAMPLED("dram_far",   0x02, "DRAM in another NUMA node"),
	SAMPLED("near_cache", 0x04, "another core complex, for an address in the requester's NUMA node"),
	SAMPLED("far_cache",  0x08, "another core complex, for an address in another NUMA node"),
	SAMPLED("ext_near",   0x10, "CXL memory in the requester's NUMA node"),
	SAMPLED("ext_far",    0x20, "CXL memory in another NUMA node"),
	SAMPLED("all",        0x3f, "any source"),
	{ 0 },
};
/* clang-format on */

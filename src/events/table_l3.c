// SPDX-License-Identifier: BSD-3-Clause
/*
 * perf's names for L3 events. The encodings are those of Linux's
 * tools/perf/pmu-events/arch/x86/amdzenN: 6.12 for Zen 1 to 5, and commit d4eb7b2da66c for Zen 6.
 *
 * perf's l3_accesses and l3_misses are not here, because the portable events of those names win.
 * They have the same encodings, except on Zen 1, where perf's are unverified.
 */
#include "events/tables.h"

#define ZEN_1_TO_3 (ZEN_1 | ZEN_2 | ZEN_3)

/* clang-format off */
#define SAMPLED(source, from, ...) \
	{ .name = "l3_xi_sampled_latency." source, .generations = ZEN_FROM(ZEN_4), \
	  .run = { .event = 0xac, __VA_ARGS__, .count = 1 }, \
	  .text = "Summed latency, in units of 10 ns, of the sampled L3 misses served by " from "." }, \
	{ .name = "l3_xi_sampled_latency_requests." source, .generations = ZEN_FROM(ZEN_4), \
	  .run = { .event = 0xad, __VA_ARGS__, .count = 1 }, \
	  .text = "Sampled L3 misses served by " from "; a sample, not all of them." }

const struct zen_series zen_l3_series[] = {
	{ .name = "l3_request_g1.caching_l3_cache_accesses", .generations = ZEN_1_TO_3,
	  .run = { .event = 0x01, .mask = 0x80, .count = 1 },
	  .text = "Cacheable requests that reach the L3." },
	{ .name = "l3_lookup_state.all_l3_req_typs", .generations = ZEN_1_TO_3,
	  .run = { .event = 0x04, .mask = 0xff, .count = 1 },
	  .text = "L3 tag look-ups, whatever they find." },
	{ .name = "l3_cache_accesses", .generations = ZEN_3,
	  .run = { .event = 0x04, .mask = 0xff, .count = 1 },
	  .text = "L3 tag look-ups; the same as L3_ACCESSES." },
	{ .name = "l3_comb_clstr_state.request_miss", .generations = ZEN_1_TO_3,
	  .run = { .event = 0x06, .mask = 0x01, .count = 1 },
	  .text = "Requests whose line is nowhere in the core complex." },
	{ .name = "l3_comb_clstr_state.other_l3_miss_typs", .generations = ZEN_1_TO_3,
	  .run = { .event = 0x06, .mask = 0xfe, .count = 1 },
	  .text = "Requests that end in any core-complex state but a plain miss." },
	{ .name = "xi_sys_fill_latency", .generations = ZEN_1_TO_3,
	  .run = { .event = 0x90, .mask = 0x00, .count = 1 },
	  .text = "Summed latency of L3 misses, in units of 16 core clocks." },
	{ .name = "xi_ccx_sdp_req1.all_l3_miss_req_typs", .generations = ZEN_1 | ZEN_2,
	  .run = { .event = 0x9a, .mask = 0x3f, .count = 1 },
	  .text = "Requests that L3 misses send to the fabric." },
	{ .name = "xi_ccx_sdp_req1", .generations = ZEN_3,
	  .run = { .event = 0x9a, .mask = 0xff, .count = 1 },
	  .text = "Requests that L3 misses send to the fabric." },

	{ .name = "l3_lookup_state.l3_miss", .generations = ZEN_FROM(ZEN_4),
	  .run = { .event = 0x04, .mask = 0x01, .count = 1 },
	  .text = "L3 tag look-ups that miss." },
	{ .name = "l3_lookup_state.l3_hit", .generations = ZEN_FROM(ZEN_4),
	  .run = { .event = 0x04, .mask = 0xfe, .count = 1 },
	  .text = "L3 tag look-ups that hit." },
	{ .name = "l3_lookup_state.all_coherent_accesses_to_l3", .generations = ZEN_FROM(ZEN_4),
	  .run = { .event = 0x04, .mask = 0xff, .count = 1 },
	  .text = "L3 tag look-ups, whatever they find." },
	SAMPLED("dram_near", "DRAM in the requester's NUMA node", .mask = 0x01),
	SAMPLED("dram_far", "DRAM in another NUMA node", .mask = 0x02),
	SAMPLED("near_cache", "another core complex, for an address in the requester's NUMA node", .mask = 0x04),
	SAMPLED("far_cache", "another core complex, for an address in another NUMA node", .mask = 0x08),
	SAMPLED("ext_near", "CXL memory in the requester's NUMA node", .mask = 0x10),
	SAMPLED("ext_far", "CXL memory in another NUMA node", .mask = 0x20),
	SAMPLED("all", "any source", .mask = 0x3f),
	{ 0 },
};
/* clang-format on */

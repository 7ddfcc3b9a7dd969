// SPDX-License-Identifier: BSD-3-Clause
/*
 * perf's names for memory-controller events. The encodings are those of Linux's
 * tools/perf/pmu-events/arch/x86/amdzenN: 6.12 for Zen 4 and 5, and commit c7decec2f2d2 for Zen 6.
 */
#include "events/tables.h"

/* clang-format off */
#define ROW(name_, mask_, text_, ...) \
	{ .name = name_, .generations = ZEN_FROM(ZEN_4), \
	  .run = { __VA_ARGS__, .mask = (mask_), .count = 1 }, .text = text_ }
#define BY_DIRECTION(name, what, ...) \
	ROW(name ".all", ZEN_UMC_BOTH,   what ", for reads and writes.", __VA_ARGS__), \
	ROW(name ".rd",  ZEN_UMC_READS,  what ", for reads.", __VA_ARGS__), \
	ROW(name ".wr",  ZEN_UMC_WRITES, what ", for writes.", __VA_ARGS__)

const struct zen_series zen_umc_series[] = {
	{ .name = "umc_mem_clk", .generations = ZEN_FROM(ZEN_4),
	  .run = { .event = 0x00, .count = 1 },
	  .text = "Ticks of the memory clock, added up over the controllers." },
	BY_DIRECTION("umc_act_cmd", "Commands that open a DRAM row", .event = 0x05),
	BY_DIRECTION("umc_pchg_cmd", "Commands that close a DRAM row", .event = 0x06),
	BY_DIRECTION("umc_cas_cmd", "DRAM column commands, of 64 bytes each on DDR5", .event = 0x0a),
	BY_DIRECTION("umc_data_slot_clks", "Clock slots in which the DRAM data bus is busy", .event = 0x14),
	{ 0 },
};
/* clang-format on */

// SPDX-License-Identifier: BSD-3-Clause
/*
 * perf's names for memory-controller events. The encodings are those of Linux's
 * tools/perf/pmu-events/arch/x86/amdzenN: 6.12 for Zen 4 and 5, and commit c7decec2f2d2 for Zen 6.
 */
#include "tables.h"

/* clang-format off */
#define BY_DIRECTION(name, event, what) \
	{ name ".all", ZEN_FROM(ZEN_4), { event, 0, 1 }, .text = what ", for reads and writes." }, \
	{ name ".rd",  ZEN_FROM(ZEN_4), { event, 1, 1 }, .text = what ", for reads." }, \
	{ name ".wr",  ZEN_FROM(ZEN_4), { event, 2, 1 }, .text = what ", for writes." }

const struct zen_series zen_umc_series[] = {
	{ "umc_mem_clk", ZEN_FROM(ZEN_4), { 0x00, 0, 1 },
	  .text = "Ticks of the memory clock, added up over the controllers." },
	BY_DIRECTION("umc_act_cmd",        0x05, "Commands that open a DRAM row"),
	BY_DIRECTION("umc_pchg_cmd",       0x06, "Commands that close a DRAM row"),
	BY_DIRECTION("umc_cas_cmd",        0x0a, "DRAM column commands, of 64 bytes each on DDR5"),
	BY_DIRECTION("umc_data_slot_clks", 0x14, "Clock slots in which the DRAM data bus is busy"),
	{ 0 },
};
/* clang-format on */

// SPDX-License-Identifier: BSD-3-Clause
/*
 * The encodings are those of Linux's tools/perf/pmu-events/arch/x86/amdzenN, but for Zen 1's fills
 * and prefetches, which are LIKWID's and libpfm4's. The names are libpfm4's, and the sums are ours.
 *
 * In the umask of a fill, 0x02 is this CCX, 0x04 and 0x10 another CCX, 0x08 and 0x40 DRAM, and 0x80
 * extension memory. The umask of a prefetch selects the prefetchers instead: the L2's only, since
 * the L1's are among the fills. Fills alone saw 0.1% to 15% of a stream, so no sum stops at them.
 *
 * components/zen_presets/read-table.awk makes PAPI's rows from those that have OWN_ADDED_PRESET. So
 * these keep to macros and one generation, and their texts have no comma, where PAPI ends a note.
 */
#include "events/own_table.h"

/* clang-format off */
#define DRAM "from DRAM"
#define BEYOND_L3 "from beyond the L3"
#define BEYOND_L2 "from beyond the L2"
#define IN_CCX "from this CCX"

#define DATA_CACHE_REFILLS_FROM_SYSTEM(umask, source) { 0x43, umask, "L1 data fills on demand, " source }
#define SOFTWARE_PREFETCH_DATA_CACHE_FILLS(umask, source) { 0x59, umask, "L1 data fills by software prefetch, " source }
#define HARDWARE_PREFETCH_DATA_CACHE_FILLS(umask, source) { 0x5a, umask, "L1 data fills by hardware prefetch, " source }
#define ANY_DATA_CACHE_FILLS_FROM_SYSTEM(umask, source) { 0x44, umask, "L1 data fills " source }
#define L2_FILL_RESPONSE_SRC(umask, source) { 0x165, umask, "L2 fills " source }
#define CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS(umask) { 0x64, umask, "L1 requests that miss the L2" }
#define L2_PREFETCH_HIT_L3(umask) { 0x71, umask, "L2 prefetches that hit the L3" }
#define L2_PREFETCH_MISS_L3(umask) { 0x72, umask, "L2 prefetches that miss the L3" }
#define RETIRED_SSE_AVX_FLOPS(umask) { OWN_FLOP_EVENT, umask, "retired SSE and AVX operations" }

#define READS_ONLY "It counts reads and prefetches: not write-backs or non-temporal stores or DMA; " \
	"and not the kernel's work for the thread at perf_event_paranoid 2."
#define NO_CODE "It misses instruction fetches; and perhaps page walks and software prefetches " \
	"into the L2."
#define PREFETCH_IS_DRAM "A prefetch that another CCX serves is taken for DRAM. " NO_CODE
#define OTHER_CCX_IS_HIT "Shared data reads low: a fill from another CCX is taken for a hit if " \
	"the line's home is local. " NO_CODE
#define HAS_CODE "It includes instruction fetches; the misses do not; so their difference is more " \
	"than the hits. It may miss software prefetches into the L2."
#define WITH_MMIO "Reads of device memory count too, and extension memory does not."
#define WITH_CODE "Instruction fetches and page walks probably count too."
#define ONE_PRECISION "Single and double precision count alike."

#define UNCHECKED "Nobody is known to have checked this sum on silicon."
#define DEMAND_CHECKED "On a Ryzen V1605B, others found that demand fills from DRAM were 97% to " \
	"99% of a pointer chase's loads. " UNCHECKED
#define ZEN_4_CHECKED "On an EPYC 9754, others measured 99.9% of the known bytes of five kernels."
#define ZEN_5_CHECKED "Others measured 0.2% over a known stream on a Ryzen AI 5 340, and 4% to " \
	"6% over uProf's figures on a Ryzen 9 9950X."
#define ZEN_4_PART_CHECKED "Others found its part from DRAM to be 99.9% of known reads on Zen 4c; " \
	"the rest is not checked on silicon."
#define ZEN_5_PART_CHECKED "Others found its part from DRAM within 6% of their references on two " \
	"Zen 5 Ryzens; the rest is not checked on silicon."
#define AS_IN_PAPI "It is the event of PAPI's own preset."

const struct zen_own_formula zen_own_formulas[] = {
	{ OWN_DRAM_READ_BYTES, ZEN_1,
	  { DATA_CACHE_REFILLS_FROM_SYSTEM(0x48, DRAM), SOFTWARE_PREFETCH_DATA_CACHE_FILLS(0x48, DRAM),
	    HARDWARE_PREFETCH_DATA_CACHE_FILLS(0x48, DRAM), L2_PREFETCH_MISS_L3(0x3f) },
	  PREFETCH_IS_DRAM, DEMAND_CHECKED, .estimate = true },
	{ OWN_DRAM_READ_BYTES, ZEN_2,
	  { DATA_CACHE_REFILLS_FROM_SYSTEM(0x48, DRAM), SOFTWARE_PREFETCH_DATA_CACHE_FILLS(0x48, DRAM),
	    HARDWARE_PREFETCH_DATA_CACHE_FILLS(0x48, DRAM), L2_PREFETCH_MISS_L3(0x1f) },
	  PREFETCH_IS_DRAM, UNCHECKED, .estimate = true },
	{ OWN_DRAM_READ_BYTES, ZEN_3, { ANY_DATA_CACHE_FILLS_FROM_SYSTEM(0x48, DRAM), L2_PREFETCH_MISS_L3(0x1f) },
	  PREFETCH_IS_DRAM, UNCHECKED, .estimate = true },
	{ OWN_DRAM_READ_BYTES, ZEN_4, { ANY_DATA_CACHE_FILLS_FROM_SYSTEM(0x48, DRAM), L2_PREFETCH_MISS_L3(0x1f) },
	  PREFETCH_IS_DRAM, ZEN_4_CHECKED, .confirmed = true, .estimate = true },
	{ OWN_DRAM_READ_BYTES, ZEN_5, { L2_FILL_RESPONSE_SRC(0x48, DRAM) },
	  WITH_MMIO, ZEN_5_CHECKED, .confirmed = true },
	{ OWN_DRAM_READ_BYTES, ZEN_6, { L2_FILL_RESPONSE_SRC(0x48, DRAM) },
	  WITH_MMIO, UNCHECKED, .preset = OWN_NO_PRESET },

	{ OWN_L3_MISSES, ZEN_1,
	  { DATA_CACHE_REFILLS_FROM_SYSTEM(0x58, BEYOND_L3), SOFTWARE_PREFETCH_DATA_CACHE_FILLS(0x58, BEYOND_L3),
	    HARDWARE_PREFETCH_DATA_CACHE_FILLS(0x58, BEYOND_L3), L2_PREFETCH_MISS_L3(0x3f) },
	  OTHER_CCX_IS_HIT, DEMAND_CHECKED, .estimate = true },
	{ OWN_L3_MISSES, ZEN_2,
	  { DATA_CACHE_REFILLS_FROM_SYSTEM(0x58, BEYOND_L3), SOFTWARE_PREFETCH_DATA_CACHE_FILLS(0x58, BEYOND_L3),
	    HARDWARE_PREFETCH_DATA_CACHE_FILLS(0x58, BEYOND_L3), L2_PREFETCH_MISS_L3(0x1f) },
	  OTHER_CCX_IS_HIT, UNCHECKED, .preset = OWN_ADDED_PRESET, .estimate = true },
	{ OWN_L3_MISSES, ZEN_3, { ANY_DATA_CACHE_FILLS_FROM_SYSTEM(0x5c, BEYOND_L3), L2_PREFETCH_MISS_L3(0x1f) },
	  NO_CODE, UNCHECKED, .preset = OWN_ADDED_PRESET },
	{ OWN_L3_MISSES, ZEN_4, { ANY_DATA_CACHE_FILLS_FROM_SYSTEM(0xdc, BEYOND_L3), L2_PREFETCH_MISS_L3(0x1f) },
	  NO_CODE, ZEN_4_PART_CHECKED, .preset = OWN_ADDED_PRESET },
	{ OWN_L3_MISSES, ZEN_5, { L2_FILL_RESPONSE_SRC(0xdc, BEYOND_L3) },
	  WITH_CODE, ZEN_5_PART_CHECKED, .preset = OWN_ADDED_PRESET },
	{ OWN_L3_MISSES, ZEN_6, { L2_FILL_RESPONSE_SRC(0xdc, BEYOND_L3) },
	  WITH_CODE, UNCHECKED, .preset = OWN_ADDED_PRESET },

	{ OWN_L3_ACCESSES, ZEN_1,
	  { CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS(0x09), L2_PREFETCH_HIT_L3(0x3f), L2_PREFETCH_MISS_L3(0x3f) },
	  HAS_CODE, UNCHECKED, .preset = OWN_NO_PRESET },
	{ OWN_L3_ACCESSES, ZEN_2,
	  { CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS(0x09), L2_PREFETCH_HIT_L3(0x1f), L2_PREFETCH_MISS_L3(0x1f) },
	  HAS_CODE, UNCHECKED, .preset = OWN_ADDED_PRESET },
	{ OWN_L3_ACCESSES, ZEN_3,
	  { ANY_DATA_CACHE_FILLS_FROM_SYSTEM(0x5e, BEYOND_L2), L2_PREFETCH_HIT_L3(0x1f), L2_PREFETCH_MISS_L3(0x1f) },
	  NO_CODE, UNCHECKED, .preset = OWN_ADDED_PRESET },
	{ OWN_L3_ACCESSES, ZEN_4,
	  { ANY_DATA_CACHE_FILLS_FROM_SYSTEM(0xde, BEYOND_L2), L2_PREFETCH_HIT_L3(0x1f), L2_PREFETCH_MISS_L3(0x1f) },
	  NO_CODE, ZEN_4_PART_CHECKED, .preset = OWN_ADDED_PRESET },
	{ OWN_L3_ACCESSES, ZEN_5, { L2_FILL_RESPONSE_SRC(0xde, BEYOND_L2) },
	  WITH_CODE, ZEN_5_PART_CHECKED, .preset = OWN_ADDED_PRESET },
	{ OWN_L3_ACCESSES, ZEN_6, { L2_FILL_RESPONSE_SRC(0xde, BEYOND_L2) },
	  WITH_CODE, UNCHECKED, .preset = OWN_ADDED_PRESET },

	{ OWN_L3_HITS, ZEN_3, { ANY_DATA_CACHE_FILLS_FROM_SYSTEM(0x02, IN_CCX), L2_PREFETCH_HIT_L3(0x1f) },
	  NO_CODE, UNCHECKED, .preset = OWN_ADDED_PRESET },
	{ OWN_L3_HITS, ZEN_4, { ANY_DATA_CACHE_FILLS_FROM_SYSTEM(0x02, IN_CCX), L2_PREFETCH_HIT_L3(0x1f) },
	  NO_CODE, UNCHECKED, .preset = OWN_ADDED_PRESET },
	{ OWN_L3_HITS, ZEN_5, { L2_FILL_RESPONSE_SRC(0x02, IN_CCX) },
	  WITH_CODE, UNCHECKED, .preset = OWN_ADDED_PRESET },
	{ OWN_L3_HITS, ZEN_6, { L2_FILL_RESPONSE_SRC(0x02, IN_CCX) },
	  WITH_CODE, UNCHECKED, .preset = OWN_ADDED_PRESET },

	{ OWN_FLOPS, ZEN_1, { RETIRED_SSE_AVX_FLOPS(0xff) },
	  ONE_PRECISION, AS_IN_PAPI, .preset = OWN_STOCK_PRESET, .confirmed = true },
	{ OWN_FLOPS, ZEN_2 | ZEN_3 | ZEN_5, { RETIRED_SSE_AVX_FLOPS(0x0f) },
	  ONE_PRECISION, AS_IN_PAPI, .preset = OWN_STOCK_PRESET, .confirmed = true },
	{ OWN_FLOPS, ZEN_4, { RETIRED_SSE_AVX_FLOPS(0x1f) },
	  ONE_PRECISION " So do bfloat multiply-adds, which Zen 5 and 6 leave out.", AS_IN_PAPI,
	  .preset = OWN_STOCK_PRESET, .confirmed = true },
	{ OWN_FLOPS, ZEN_6, { RETIRED_SSE_AVX_FLOPS(0x0f) },
	  ONE_PRECISION, "It is Zen 5's event. " UNCHECKED, .preset = OWN_UNSURE_PRESET },
	{ 0 },
};
/* clang-format on */

const char *zen_own_always_missed(enum zen_own_quantity quantity)
{
	return quantity == OWN_FLOPS ? "x87 operations are not counted." : READS_ONLY;
}

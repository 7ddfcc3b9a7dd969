// SPDX-License-Identifier: BSD-3-Clause
/*
 * The encodings are those of Linux's tools/perf/pmu-events/arch/x86/amdzenN, but for Zen 1's fills
 * and prefetches, which are LIKWID's and libpfm4's. The sums are ours. docs/own.md leads to the
 * measurements. tests/own/explain.test holds the L3 rows to those of components/zen_presets.
 *
 * In the umask of a fill, 0x02 is this CCX, 0x04 and 0x10 another CCX, 0x08 and 0x40 DRAM, and 0x80
 * extension memory. The umask of a prefetch selects the prefetchers instead: the L2's only, since
 * the L1's are among the fills. Fills alone saw 0.1% to 15% of a stream, so no sum stops at them.
 */
#include "events/own_formula.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"

#define FLOP_EVENT 0x03

/* clang-format off */
const struct zen_own_about zen_own_about[OWN_QUANTITIES] = {
	[OWN_DRAM_READ_BYTES] = {
		.name = "OWN_DRAM_READ_BYTES", .unit = "bytes", .weight = 64,
		.meaning = "Bytes that this thread reads from DRAM, prefetches included.",
		.of_node = "amd_df:::DRAM_BYTES" },
	[OWN_L3_MISSES] = {
		.name = "OWN_L3_MISSES", .preset = "PAPI_L3_TCM", .unit = "misses", .weight = 1,
		.meaning = "Lines that this thread fetches from beyond its L3.",
		.of_node = "amd_l3:::L3_MISSES" },
	[OWN_L3_ACCESSES] = {
		.name = "OWN_L3_ACCESSES", .preset = "PAPI_L3_TCA", .unit = "accesses", .weight = 1,
		.meaning = "Lines that this thread fetches from beyond its L2.",
		.of_node = "amd_l3:::L3_ACCESSES" },
	[OWN_L3_HITS] = {
		.name = "OWN_L3_HITS", .preset = "PAPI_L3_TCH", .unit = "hits", .weight = 1,
		.meaning = "Lines that this thread fetches from its L3, or a neighbour's L2." },
	[OWN_FLOPS] = {
		.name = "OWN_FLOPS", .preset = "PAPI_FP_OPS", .unit = "flops", .weight = 1,
		.meaning = "This thread's SSE and AVX operations; a multiply-add is two." },
};

#define DRAM "from DRAM"
#define BEYOND_L3 "from beyond the L3"
#define BEYOND_L2 "from beyond the L2"
#define IN_CCX "from this CCX"

#define FILLS_BY_CAUSE(umask, source) \
	{ 0x43, umask, "L1 data fills on demand, " source }, \
	{ 0x59, umask, "L1 data fills by software prefetch, " source }, \
	{ 0x5a, umask, "L1 data fills by hardware prefetch, " source }
#define L1_FILLS(umask, source) { 0x44, umask, "L1 data fills " source }
#define L2_FILLS(umask, source) { 0x165, umask, "L2 fills " source }
#define L2_MISSES { 0x64, 0x09, "L1 requests that miss the L2" }
#define PREFETCH_HITS(umask) { 0x71, umask, "L2 prefetches that hit the L3" }
#define PREFETCH_MISSES(umask) { 0x72, umask, "L2 prefetches that miss the L3" }
#define FLOPS(umask) { FLOP_EVENT, umask, "retired SSE and AVX operations" }

#define NO_CODE "It misses instruction fetches, and perhaps page walks and software prefetches " \
	"into the L2."
#define PREFETCH_IS_DRAM "A prefetch that another CCX serves is taken for DRAM. " NO_CODE
#define OTHER_CCX_IS_HIT "A fill from another CCX is taken for a hit if the line's home is " \
	"local, so shared data reads low. " NO_CODE
#define ONLY_L1_AND_PREFETCH "It may miss software prefetches into the L2."
#define WITH_MMIO "Reads of device memory count too, and extension memory does not."
#define WITH_CODE "Instruction fetches and page walks probably count too."
#define ONE_PRECISION "Single and double precision count alike."

#define UNCHECKED "Nobody is known to have checked this sum on silicon."
#define DEMAND_CHECKED "On a Ryzen V1605B, others found that demand fills from DRAM were 97% to " \
	"99% of a pointer chase's loads. " UNCHECKED
#define ZEN_4_CHECKED "On an EPYC 9754, others measured 99.9% of the known bytes of five kernels."
#define ZEN_5_CHECKED "Others measured 0.2% over a known stream on a Ryzen AI 5 340, and 4% to " \
	"6% over uProf's figures on a Ryzen 9 9950X."
#define PART_CHECKED "Others checked its part from DRAM on silicon, but not the whole sum."
#define AS_IN_PAPI "It is the event of PAPI's own preset."

static const struct zen_own_formula formulas[] = {
	{ OWN_DRAM_READ_BYTES, ZEN_1, { FILLS_BY_CAUSE(0x48, DRAM), PREFETCH_MISSES(0x3f) },
	  PREFETCH_IS_DRAM, DEMAND_CHECKED, .estimate = true },
	{ OWN_DRAM_READ_BYTES, ZEN_2, { FILLS_BY_CAUSE(0x48, DRAM), PREFETCH_MISSES(0x1f) },
	  PREFETCH_IS_DRAM, UNCHECKED, .estimate = true },
	{ OWN_DRAM_READ_BYTES, ZEN_3, { L1_FILLS(0x48, DRAM), PREFETCH_MISSES(0x1f) },
	  PREFETCH_IS_DRAM, UNCHECKED, .estimate = true },
	{ OWN_DRAM_READ_BYTES, ZEN_4, { L1_FILLS(0x48, DRAM), PREFETCH_MISSES(0x1f) },
	  PREFETCH_IS_DRAM, ZEN_4_CHECKED, .confirmed = true, .estimate = true },
	{ OWN_DRAM_READ_BYTES, ZEN_5, { L2_FILLS(0x48, DRAM) },
	  WITH_MMIO, ZEN_5_CHECKED, .confirmed = true },
	{ OWN_DRAM_READ_BYTES, ZEN_6, { L2_FILLS(0x48, DRAM) },
	  WITH_MMIO, .evidence = UNCHECKED },

	{ OWN_L3_MISSES, ZEN_1, { FILLS_BY_CAUSE(0x58, BEYOND_L3), PREFETCH_MISSES(0x3f) },
	  OTHER_CCX_IS_HIT, DEMAND_CHECKED, .estimate = true },
	{ OWN_L3_MISSES, ZEN_2, { FILLS_BY_CAUSE(0x58, BEYOND_L3), PREFETCH_MISSES(0x1f) },
	  OTHER_CCX_IS_HIT, UNCHECKED, .estimate = true },
	{ OWN_L3_MISSES, ZEN_3, { L1_FILLS(0x5c, BEYOND_L3), PREFETCH_MISSES(0x1f) },
	  NO_CODE, .evidence = UNCHECKED },
	{ OWN_L3_MISSES, ZEN_4, { L1_FILLS(0xdc, BEYOND_L3), PREFETCH_MISSES(0x1f) },
	  NO_CODE, .evidence = PART_CHECKED },
	{ OWN_L3_MISSES, ZEN_5, { L2_FILLS(0xdc, BEYOND_L3) }, WITH_CODE, .evidence = PART_CHECKED },
	{ OWN_L3_MISSES, ZEN_6, { L2_FILLS(0xdc, BEYOND_L3) }, WITH_CODE, .evidence = UNCHECKED },

	{ OWN_L3_ACCESSES, ZEN_1, { L2_MISSES, PREFETCH_HITS(0x3f), PREFETCH_MISSES(0x3f) },
	  ONLY_L1_AND_PREFETCH, .evidence = UNCHECKED },
	{ OWN_L3_ACCESSES, ZEN_2, { L2_MISSES, PREFETCH_HITS(0x1f), PREFETCH_MISSES(0x1f) },
	  ONLY_L1_AND_PREFETCH, .evidence = UNCHECKED },
	{ OWN_L3_ACCESSES, ZEN_3,
	  { L1_FILLS(0x5e, BEYOND_L2), PREFETCH_HITS(0x1f), PREFETCH_MISSES(0x1f) },
	  NO_CODE, .evidence = UNCHECKED },
	{ OWN_L3_ACCESSES, ZEN_4,
	  { L1_FILLS(0xde, BEYOND_L2), PREFETCH_HITS(0x1f), PREFETCH_MISSES(0x1f) },
	  NO_CODE, .evidence = PART_CHECKED },
	{ OWN_L3_ACCESSES, ZEN_5, { L2_FILLS(0xde, BEYOND_L2) }, WITH_CODE, .evidence = PART_CHECKED },
	{ OWN_L3_ACCESSES, ZEN_6, { L2_FILLS(0xde, BEYOND_L2) }, WITH_CODE, .evidence = UNCHECKED },

	{ OWN_L3_HITS, ZEN_3 | ZEN_4, { L1_FILLS(0x02, IN_CCX), PREFETCH_HITS(0x1f) },
	  NO_CODE, .evidence = UNCHECKED },
	{ OWN_L3_HITS, ZEN_5 | ZEN_6, { L2_FILLS(0x02, IN_CCX) }, WITH_CODE, .evidence = UNCHECKED },

	{ OWN_FLOPS, ZEN_1, { FLOPS(0xff) }, ONE_PRECISION, AS_IN_PAPI, .confirmed = true },
	{ OWN_FLOPS, ZEN_2 | ZEN_3 | ZEN_5, { FLOPS(0x0f) }, ONE_PRECISION, AS_IN_PAPI,
	  .confirmed = true },
	{ OWN_FLOPS, ZEN_4, { FLOPS(0x1f) }, ONE_PRECISION, AS_IN_PAPI, .confirmed = true },
	{ OWN_FLOPS, ZEN_6, { FLOPS(0x0f) }, ONE_PRECISION,
	  .evidence = "It is Zen 5's event. " UNCHECKED },
};
/* clang-format on */

bool zen_own_quantity_named(const char *name, enum zen_own_quantity *quantity)
{
	char copy[256];

	if (snprintf(copy, sizeof(copy), "%s", name) >= (int)sizeof(copy))
		return false;
	name = zen_trim(copy);
	for (*quantity = 0; *quantity < OWN_QUANTITIES; ++*quantity) {
		const struct zen_own_about *about = &zen_own_about[*quantity];

		if (zen_same_word(name, about->name) ||
		    (about->preset && zen_same_word(name, about->preset)))
			return true;
	}
	return false;
}

const char *zen_own_usual_name(const struct zen_processor *processor,
			       enum zen_own_quantity quantity)
{
	const struct zen_own_about *about = &zen_own_about[quantity];

	if (!about->preset || (quantity != OWN_FLOPS && processor->known.generation == ZEN_1))
		return about->name;
	return about->preset;
}

const struct zen_own_formula *zen_own_formula_for(const struct zen_processor *processor,
						  enum zen_own_quantity quantity,
						  struct zen_error *err)
{
	for (const struct zen_own_formula *f = formulas; f < formulas + ZEN_COUNT(formulas); f++)
		if (f->quantity == quantity && f->generations & processor->known.generation)
			return f;

	if (processor->known.generation)
		zen_error_set(
			err, ZEN_EABSENT,
			"Zen %u has no sum of core events for a thread's %s; its accesses less "
			"its misses are somewhat more",
			zen_model_number(&processor->known), zen_own_about[quantity].unit);
	else
		zen_error_set(err, ZEN_EABSENT,
			      "a thread's own events are known only for AMD's Zen 1 to %d, and "
			      "this processor is not known to be one of them",
			      ZEN_GENERATIONS);
	return NULL;
}

size_t zen_own_nr_events(const struct zen_own_formula *formula)
{
	size_t terms = 0;

	while (terms < OWN_MAX_EVENTS && formula->term[terms].what)
		terms++;
	return terms;
}

/* The kernel merges a pair of counters for the FLOP event (commit 5738891229a2). */
unsigned zen_own_counters_needed(const struct zen_own_formula *formula)
{
	unsigned counters = 0;

	for (size_t i = 0; i < zen_own_nr_events(formula); i++)
		counters += formula->term[i].event == FLOP_EVENT ? 2 : 1;
	return counters;
}

const char *zen_own_always_missed(enum zen_own_quantity quantity)
{
	if (quantity == OWN_FLOPS)
		return "x87 operations are not counted.";
	return "Write-backs, non-temporal stores, devices' transfers and the kernel's work for the "
	       "thread are not counted.";
}

uint64_t zen_own_event_config(const struct zen_own_event *term)
{
	return (term->event & 0xff) | term->umask << 8 | (uint64_t)(term->event >> 8) << 32;
}

void zen_own_event_name(char name[OWN_NAME_MAX], const struct zen_own_event *term)
{
	snprintf(name, OWN_NAME_MAX, "perf_raw::r%" PRIx64, zen_own_event_config(term));
}

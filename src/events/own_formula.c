// SPDX-License-Identifier: BSD-3-Clause
#include "events/own_formula.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "events/own_table.h"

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
	struct zen_error ignored;
	const struct zen_own_formula *formula = zen_own_formula_for(processor, quantity, &ignored);

	return !about->preset || (formula && !formula->preset) ? about->name : about->preset;
}

const struct zen_own_formula *zen_own_formula_for(const struct zen_processor *processor,
						  enum zen_own_quantity quantity,
						  struct zen_error *err)
{
	for (const struct zen_own_formula *f = zen_own_formulas; f->generations; f++)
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
	size_t count = 0;

	while (count < OWN_MAX_EVENTS && formula->term[count].what)
		count++;
	return count;
}

/* The kernel merges a pair of counters for the FLOP event (commit 5738891229a2). */
unsigned zen_own_counters_for(uint64_t config)
{
	return (config & UINT64_C(0xf000000ff)) == OWN_FLOP_EVENT ? 2 : 1;
}

unsigned zen_own_counters_needed(const struct zen_own_formula *formula)
{
	unsigned counters = 0;

	for (size_t i = 0; i < zen_own_nr_events(formula); i++)
		counters += zen_own_counters_for(zen_own_event_config(&formula->term[i]));
	return counters;
}

uint64_t zen_own_event_config(const struct zen_own_event *term)
{
	return (term->event & 0xff) | term->umask << 8 | (uint64_t)(term->event >> 8) << 32;
}

void zen_own_event_name(char name[OWN_NAME_MAX], const struct zen_own_event *term)
{
	snprintf(name, OWN_NAME_MAX, "perf_raw::r%" PRIx64, zen_own_event_config(term));
}

// SPDX-License-Identifier: BSD-3-Clause
#include "cli/own.h"

#include "cli/cli.h"
#include "counting/own_counter.h"
#include "util/built_papi.h"

#define LABEL "Own events"

void own_doctor_show(const struct terminal *out, int margin, const struct zen_machine *machine)
{
	struct zen_error err;
	unsigned free;

	if (!machine->processor.known.generation)
		return;
	if (machine->fs.root)
		terminal_item(out, BOLD, LABEL, margin, "not tried: only a live machine can tell");
	else if (zen_own_access(machine, &free, &err))
		terminal_item(out, BOLD, LABEL, margin, "none: %s", err.text);
	else
		terminal_item(out, BOLD, LABEL, margin, "%u of a thread's %d counters are free",
			      free, OWN_COUNTERS);
	if (own_papi_knows(&machine->processor, &err))
		terminal_item(out, YELLOW, "PAPI", margin,
			      "%s. amd_l3 and amd_df are not affected.", err.text);
}

static bool node_can_be_counted(const struct zen_machine *machine)
{
	return !machine->pmu[ZEN_L3].fault.status &&
	       (!machine->pmu[ZEN_DF].fault.status || !machine->pmu[ZEN_UMC].fault.status);
}

void own_doctor_offer(const struct terminal *out, int margin, const struct zen_machine *machine)
{
	const struct zen_processor *processor = &machine->processor;
	struct zen_error ignored;
	bool has_preset;
	unsigned free;

	if (node_can_be_counted(machine) || zen_own_access(machine, &free, &ignored) ||
	    free < zen_own_counters_needed(zen_own_formula_for(processor, OWN_L3_MISSES, &ignored)))
		return;
	has_preset = !own_papi_knows(processor, &ignored) &&
		     !own_papi_has_preset(processor, OWN_L3_MISSES, &ignored);
	terminal_item(out, GREEN, "Instead", margin,
		      "You can count your threads' own L3 misses and DRAM reads now, though not "
		      "their writes:");
	terminal_item(out, PLAIN, "", margin, PROGRAM " verify --own");
	terminal_item(out, PLAIN, "", margin, PROGRAM " explain %s",
		      has_preset ? zen_own_about[OWN_L3_MISSES].preset
				 : zen_own_about[OWN_L3_MISSES].name);
	terminal_item(out, PLAIN, "", margin, PROGRAM " run -g own -- COMMAND");
}

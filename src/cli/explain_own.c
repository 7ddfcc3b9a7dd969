// SPDX-License-Identifier: BSD-3-Clause
#include "cli/own.h"

#include <inttypes.h>

#include "base/text.h"
#include "cli/cli.h"
#include "util/built_papi.h"

#define MARGIN 12
#define item(out, label, ...) terminal_item(out, BOLD, label, MARGIN, __VA_ARGS__)

static void print_meaning(const struct terminal *out, const struct zen_own_formula *formula,
			  const struct zen_processor *processor)
{
	const struct zen_own_about *about = &zen_own_about[formula->quantity];
	char sum[128] = "";

	for (size_t i = 0; i < zen_own_nr_events(formula); i++)
		zen_append(sum, sizeof(sum), "%s0x%02x/0x%02x", i ? " + " : "",
			   formula->term[i].event, formula->term[i].umask);

	item(out, "Event", "%s, from the core's counters on Zen %u",
	     zen_own_usual_name(processor, formula->quantity), zen_model_number(&processor->known));
	item(out, "Meaning", "%s%s", about->meaning,
	     formula->estimate ? " On this processor it is an estimate." : "");
	item(out, "Unit", "%s", about->unit);
	if (about->weight == 1)
		item(out, "Formula", "%s, as event/mask", sum);
	else
		item(out, "Formula", "%u x (%s), as event/mask", about->weight, sum);
	item(out, "Counters", "%u of a thread's %d", zen_own_counters_needed(formula),
	     OWN_COUNTERS);
	item(out, "Limits", "%s %s", zen_own_always_missed(formula->quantity), formula->flaws);
	item(out, "Evidence", "%s To check it on a node, run: " PROGRAM " verify --own",
	     formula->evidence);
	if (about->of_node)
		item(out, "The node's", "%s is a different counter, which sees every program.",
		     about->of_node);
}

static void print_terms(const struct terminal *out, const struct zen_own_formula *formula)
{
	char name[OWN_NAME_MAX];

	terminal_print(out, BOLD, "\n%6s  %-22s%s", "weight", "native event", "counts");
	putchar('\n');
	for (size_t i = 0; i < zen_own_nr_events(formula); i++) {
		zen_own_event_name(name, &formula->term[i]);
		printf("%6u  %-22s%s\n", zen_own_about[formula->quantity].weight, name,
		       formula->term[i].what);
	}
}

static void print_papi_line(const struct terminal *out, const struct zen_own_formula *formula,
			    const struct zen_processor *processor)
{
	const char *preset = zen_own_about[formula->quantity].preset;
	char name[OWN_NAME_MAX];
	struct zen_error err;

	if (own_papi_knows(processor, &err)) {
		item(out, "With PAPI", "%s", err.text);
	} else if (own_papi_has_preset(processor, formula->quantity, &err)) {
		item(out, "With PAPI", "%s, so add up the weighted native events:", err.text);
		printf("export PAPI_EVENTS=");
		for (size_t i = 0; i < zen_own_nr_events(formula); i++) {
			zen_own_event_name(name, &formula->term[i]);
			printf("%s%s", i ? "," : "", name);
		}
		putchar('\n');
	} else {
		item(out, "With PAPI", "add %s to an event set, or for PAPI_hl:", preset);
		printf("export PAPI_EVENTS=%s\n", preset);
	}
}

static void print_perf_line(const struct terminal *out, const struct zen_own_formula *formula)
{
	item(out, "With perf", "add up the weighted counts that this prints:");
	printf("perf stat -e '{");
	for (size_t i = 0; i < zen_own_nr_events(formula); i++)
		printf("%sr%" PRIx64, i ? "," : "", zen_own_event_config(&formula->term[i]));
	puts("}:u' -- sleep 1");
}

int own_explain(const char *capture, enum zen_own_quantity quantity)
{
	struct terminal out = terminal_of(stdout);
	const struct zen_own_formula *formula;
	struct zen_machine *machine;
	struct zen_error err;

	if (zen_machine_open(&machine, capture ? capture : zen_sysfs_default_root(), &err)) {
		pr_err("%s", err.text);
		return EXIT_NO;
	}
	formula = zen_own_formula_for(&machine->processor, quantity, &err);
	if (formula) {
		print_meaning(&out, formula, &machine->processor);
		print_terms(&out, formula);
		putchar('\n');
		print_papi_line(&out, formula, &machine->processor);
		print_perf_line(&out, formula);
	} else {
		pr_err("%s: %s", zen_own_usual_name(&machine->processor, quantity), err.text);
	}
	zen_machine_close(machine);
	return formula ? EXIT_FINE : EXIT_NO;
}

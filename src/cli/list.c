// SPDX-License-Identifier: BSD-3-Clause
/* list: the events of a machine, or of a generation. */
#include <string.h>

#include "aliases/lookup.h"
#include "base/text.h"
#include "cli/cli.h"
#include "events/describe.h"
#include "util/node.h"
#include "util/terminal.h"

static void print_event(const struct terminal *out, const struct zen_request *request,
			const struct zen_machine *machine)
{
	char name[FULL_NAME_MAX], text[1024] = "";

	full_name(name, request->event.component, request->event.name);
	zen_describe_event(text, sizeof(text), &request->event);
	zen_describe_unconfirmed(text, sizeof(text), request, machine);
	if (!out->columns) {
		printf("%-60s %-8s %s\n", name, request->event.unit, text);
		return;
	}
	terminal_print(out, BOLD, "%s", name);
	printf(" (%s)\n", request->event.unit);
	terminal_item(out, PLAIN, "", 4, "%s", text);
}

/* Takes "zen4", "Zen 4", "4" and "Genoa". */
static const struct zen_model *find_generation(char *typed)
{
	const char *word = zen_trim(typed), *digits = word;
	char choices[256] = "";
	uint64_t wanted;

	if (zen_same_start(word, "zen", 3))
		digits += 3 + strspn(word + 3, " -_");
	if (!zen_parse_number(digits, &wanted))
		wanted = 0;
	for (unsigned number = 1; number <= ZEN_GENERATIONS; number++) {
		const struct zen_model *model = zen_model_server(number);

		if (number == wanted || zen_same_word(word, model->server))
			return model;
		zen_append(choices, sizeof(choices), "%szen%u (%s)", *choices ? ", " : "", number,
			   model->server);
	}
	cli_misuse("unknown generation \"%.64s\"; choose from %s", word, choices);
}

static int list_generation(const struct terminal *out, const struct zen_model *model)
{
	const struct zen_machine machine = { .processor.known = *model };
	struct zen_request request = { 0 };

	for (enum zen_component component = 0; component < ZEN_COMPONENTS; component++) {
		for (unsigned i = 0; zen_catalog_get(model, component, i, &request.event); i++) {
			request.formula = request.event.sources[0];

			/* The catalogue has a raw event even for a PMU that is not there. */
			if (zen_catalog_count(model, component, 1u << request.formula.kind) > 1)
				print_event(out, &request, &machine);
		}
	}
	return EXIT_FINE;
}

static void explain_gaps(const struct zen_machine *machine)
{
	const struct zen_error *told = NULL;
	struct zen_request request;
	struct zen_error err;

	for (enum zen_component component = 0; component < ZEN_COMPONENTS; component++) {
		const struct zen_error *fault = zen_component_fault(machine, component);

		if (fault && (!told || strcmp(told->text, fault->text) != 0))
			pr_err("%s", fault->text);
		told = fault;
	}
	for (const struct zen_pmu *pmu = machine->pmu; pmu < machine->pmu + ZEN_KINDS; pmu++)
		if (!pmu->fault.status && pmu->hidden.status)
			pr_err("%s", pmu->hidden.text);

	/* With no qualifier given, only PAPI_AMD_UNCORE_VIA can be at fault. */
	if (zen_request_parse(&request, machine, ZEN_AMD_DF, zen_quantity_name(ZEN_DRAM_BYTES),
			      &err) == ZEN_EQUALIFIER)
		pr_err("%s", err.text);
}

static int list_machine(const struct terminal *out, const char *capture)
{
	struct zen_machine *machine = node_open_to_describe(capture);
	struct zen_request request;
	bool any = false;

	if (!machine)
		return EXIT_NO;
	for (enum zen_component component = 0; component < ZEN_COMPONENTS; component++) {
		for (unsigned i = 0; zen_request_listed(&request, machine, component, i);
		     i = request.event.index + 1) {
			print_event(out, &request, machine);
			any = true;
		}
	}
	fflush(stdout);
	explain_gaps(machine);
	if (!any)
		pr_err("there are no events here; to see a generation's, name it: list zen4");
	zen_machine_close(machine);
	return any ? EXIT_FINE : EXIT_NO;
}

static int run(int argc, char **argv)
{
	const char *capture = cli_machine_option(argc, argv);
	struct terminal out = terminal_of(stdout);

	if (!cli_argument(argc, argv, 1))
		return list_machine(&out, capture);
	if (capture)
		cli_misuse("give a generation or --machine, not both");
	return list_generation(&out, find_generation(argv[optind]));
}

const struct command list_command = {
	.name = "list",
	.arguments = "[--machine FILE | GENERATION]",
	.summary = "Which events does this machine have, or a named generation?",
	.help = "Lists the events that this machine can count, with their units and meanings; in a\n"
		"pipe, one to a line. With a GENERATION, such as zen4 or genoa, lists those of its\n"
		"EPYC servers, on any machine.\n\n" CLI_MACHINE_HELP,
	.run = run,
};

// SPDX-License-Identifier: BSD-3-Clause
/* explain: how one event is counted, or why it is not. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "aliases/lookup.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/own.h"
#include "counting/demand.h"
#include "events/describe.h"
#include "events/encode.h"
#include "events/qualifier.h"
#include "events/resolve.h"
#include "util/node.h"
#include "util/terminal.h"

#define MARGIN 12
#define item(e, label, ...) terminal_item(&(e)->out, BOLD, label, MARGIN, __VA_ARGS__)

struct explanation {
	struct terminal out;
	const struct zen_machine *machine;
	const struct zen_pmu *pmu;
	struct zen_request request;
	struct zen_counter *counters; /* instance after instance, with as many on each */
	size_t nr_counters, per_instance;
	struct zen_demand demand[ZEN_KINDS];
};

static enum zen_status find_counters(struct explanation *e, bool here, struct zen_error *err)
{
	const struct zen_request *request = &e->request;
	enum zen_status status = ZEN_OK;
	struct zen_bitmap domains;
	struct zen_caller caller;

	/* Nothing is local on a captured machine, so there a local scope shows every domain. */
	if (here)
		status = zen_caller_read(&caller, request, e->machine, -1, err);
	if (!status)
		status = zen_resolve_domains(&domains, request, e->machine, here ? &caller : NULL,
					     err);
	if (status)
		return status;
	e->pmu = &e->machine->pmu[request->formula.kind];
	e->nr_counters = zen_resolve_counters(NULL, request, e->machine, &domains);
	e->counters = or_die(calloc(e->nr_counters, sizeof(*e->counters)));
	zen_resolve_counters(e->counters, request, e->machine, &domains);
	for (e->per_instance = 1; e->per_instance < e->nr_counters; e->per_instance++)
		if (e->counters[e->per_instance].instance != e->counters->instance)
			break;
	return zen_demand_of(e->demand, e->machine, &request, 1, err);
}

/* The named events that are the very counter of a raw one, but for its filter and scope. */
static void print_named_twins(const struct explanation *e)
{
	const struct zen_request *raw = &e->request;
	enum zen_kind kind = raw->formula.kind;
	uint64_t number = zen_format_get(&e->pmu->format, "event", &raw->extra);
	uint64_t mask = zen_format_get(&e->pmu->format, zen_mask_name(kind), &raw->extra);
	struct zen_event event;
	char list[512] = "";

	for (unsigned i = 0;
	     zen_catalog_get(&e->machine->processor.known, raw->event.component, i, &event); i++) {
		const struct zen_formula *f = event.sources;

		if (!event.raw && f->kind == kind && f->weight == 1 && f->run->event == number &&
		    f->run->mask == mask)
			zen_append(list, sizeof(list), "%s%s", *list ? ", " : "", event.name);
	}
	if (*list)
		item(e, "Named", "this event and mask are those of %s", list);
}

static void print_choice(const struct explanation *e)
{
	if (e->request.choice == ZEN_BY_VARIABLE)
		item(e, "Source", "%s, as " ZEN_VIA_VARIABLE " says",
		     zen_kind_name(e->request.formula.kind));
	else if (e->request.choice == ZEN_BY_NUMA_MODE)
		item(e, "Source",
		     "amd_df, because a socket here has several NUMA nodes, where the memory "
		     "controllers have been seen to miscount; " PROGRAM " verify checks both");
}

static void print_meaning(const struct explanation *e, const char *typed)
{
	const struct zen_request *request = &e->request;
	char name[FULL_NAME_MAX], text[2048] = "", formula[256] = "", translation[TRANSLATION_MAX];

	full_name(name, request->event.component, request->name);
	zen_describe(text, sizeof(text), request, e->machine);
	zen_describe_formula(formula, sizeof(formula), &request->formula);
	item(e, "Event", "%s", name);
	if (lookup_translation(translation, sizeof(translation), e->machine, typed))
		item(e, "As typed", "%s", translation);
	item(e, "Meaning", "%s", text);
	item(e, "Unit", "%s", zen_request_unit(request));
	if (request->blank)
		item(e, "Formula", "none yet: without :event=N this counts event 0");
	else if (request->event.raw)
		print_named_twins(e);
	else
		item(e, "Formula", "%s, as event/mask%s", formula,
		     request->formula.run[0].count > 1 ? "; each step of i adds 0x40" : "");
}

static void print_qualifiers(const struct explanation *e)
{
	struct zen_qualifier qualifier;
	struct zen_request qualified;
	char list[512] = "";
	unsigned index = 0;

	while (zen_request_next_qualifier(&qualified, &qualifier, &e->request, e->request.name,
					  e->machine, &index))
		zen_append(list, sizeof(list), " :%s", qualifier.example);
	if (*list)
		item(e, "Qualifiers", "it also takes, for example,%s", list);
}

static void print_counters(const struct explanation *e)
{
	size_t instances = e->nr_counters / e->per_instance;
	size_t groups = e->demand[e->request.formula.kind].instance_groups;
	char multiplexed[80] = "";

	if (groups > 1)
		snprintf(multiplexed, sizeof(multiplexed),
			 ", so %zu groups are multiplexed and about %zu%% is measured", groups,
			 100 / groups);
	item(e, "Counters", "%zu on each of %zu PMU instance%s; each has %u%s", e->per_instance,
	     instances, plural(instances), e->pmu->counters, multiplexed);
}

static void print_types(const struct explanation *e)
{
	const struct zen_counter *last = e->counters + e->nr_counters - 1;
	bool several = e->counters->instance->type != last->instance->type;
	char list[2048] = "";

	for (const struct zen_counter *t = e->counters; t <= (several ? last : e->counters);
	     t += e->per_instance)
		zen_append(list, sizeof(list), "%s%" PRIu32 " for %s", *list ? ", " : "",
			   t->instance->type, t->instance->pmu);
	item(e, "attr.type",
	     "%s; a program reads it from /" ZEN_PMU_DIR "/%s/type, as it can change "
	     "at a reboot",
	     list, several ? "PMU" : e->counters->instance->pmu);
}

static void print_configs(const struct explanation *e)
{
	terminal_print(&e->out, BOLD, "\n%-12s%6s%6s  %s", "PMU", "socket", "CPU", "config");
	putchar('\n');
	for (const struct zen_counter *first = e->counters; first < e->counters + e->nr_counters;
	     first += e->per_instance) {
		char place[48], configs[4096] = "";

		for (const struct zen_counter *counter = first; counter < first + e->per_instance;
		     counter++) {
			zen_append(configs, sizeof(configs), " 0x%" PRIx64,
				   counter->config.word[0]);
			for (unsigned word = 1; word < ZEN_CONFIG_WORDS; word++)
				if (counter->config.word[word])
					zen_append(configs, sizeof(configs), ",config%u=0x%" PRIx64,
						   word, counter->config.word[word]);
		}
		snprintf(place, sizeof(place), "%-12s%6d%6d  ", first->instance->pmu,
			 first->instance->socket, first->instance->cpu);
		terminal_item(&e->out, PLAIN, place, (int)strlen(place), "%s", configs + 1);
	}
}

/* The core admits only letters, digits and _ in these names, so single quotes make them safe. */
static void print_perf_event(const struct zen_format *format, const struct zen_counter *counter)
{
	char separator = '/';

	printf(" -e '%s", counter->instance->pmu);
	for (const struct zen_field *f = format->fields; f < format->fields + format->nr_fields;
	     f++) {
		uint64_t value = zen_field_get(f, &counter->config);

		if (value || strcmp(f->name, "event") == 0) {
			printf("%c%s=0x%" PRIx64, separator, f->name, value);
			separator = ',';
		}
	}
	printf("/'");
}

/*
 * With -a, perf counts on every CPU in cpumask, repeats included, so the line names our CPUs. But
 * perf 6.1 opens every event on every CPU that -C names, which the other socket's memory
 * controllers refuse. Each of those is a PMU of its own, and needs no -C.
 */
static void print_perf_line(const struct explanation *e)
{
	bool controllers = e->request.formula.kind == ZEN_UMC;
	char scale[32] = "";

	if (e->request.formula.weight != 1)
		snprintf(scale, sizeof(scale), " and multiply by %u", e->request.formula.weight);
	putchar('\n');
	if (e->request.measure == ZEN_MEASURE_COUNT)
		item(e, "With perf", "add up the counts that this prints%s:", scale);
	else
		item(e, "With perf",
		     "this counts the same events, and with -v prints their times:");

	printf("perf stat %s", controllers ? "-a" : "-C ");
	for (size_t i = 0; !controllers && i < e->nr_counters; i += e->per_instance)
		printf("%s%d", i ? "," : "", e->counters[i].instance->cpu);
	for (size_t i = 0; i < (controllers ? e->nr_counters : e->per_instance); i++)
		print_perf_event(&e->pmu->format, &e->counters[i]);
	puts(" -- sleep 1");
	if (controllers && e->pmu->repeats)
		pr_err("this kernel repeats controllers; perf counts twice any whose cpumask "
		       "has two CPUs");
}

static int run(int argc, char **argv)
{
	const char *capture = cli_machine_option(argc, argv);
	const char *name = cli_argument(argc, argv, 1);
	struct explanation e = { .out = terminal_of(stdout) };
	struct zen_machine *machine;
	enum zen_own_quantity own;
	struct zen_error err;
	bool refused;

	if (!name)
		cli_misuse("name an event, such as DRAM_BYTES");
	if (zen_own_quantity_named(name, &own))
		return own_explain(capture, own);
	e.machine = machine = node_open_to_describe(capture);
	if (!machine)
		return EXIT_NO;
	refused = lookup(&e.request, machine, name, &err) || find_counters(&e, !capture, &err);
	if (refused) {
		pr_err("%.160s: %s", name, err.text);
	} else {
		print_meaning(&e, name);
		print_choice(&e);
		print_qualifiers(&e);
		print_counters(&e);
		print_types(&e);
		print_configs(&e);
		print_perf_line(&e);
	}
	free(e.counters);
	zen_machine_close(machine);
	return refused ? EXIT_NO : EXIT_FINE;
}

const struct command explain_command = {
	.name = "explain",
	.arguments = "[--machine FILE] EVENT",
	.summary = "How is this event counted, or why is its name refused?",
	.help = "Shows EVENT's name in PAPI, its formula, the PMUs, types, CPUs and configs that it\n"
		"takes, and a perf stat line that counts the same. The amd_l3::: or amd_df::: prefix\n"
		"is needed only for RAW. EVENT may also be in perf's syntax, as in\n"
		"amd_l3/event=0x4,umask=0xff/, or be a metric of perf's, a name of libpfm4's or\n"
		"LIKWID's, or a thread's own event, such as PAPI_L3_TCM or OWN_DRAM_READ_BYTES.\n"
		"Exits with 1 if the name is refused.\n\n" CLI_MACHINE_HELP,
	.run = run,
};

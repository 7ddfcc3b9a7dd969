// SPDX-License-Identifier: BSD-3-Clause
#include "cli/own.h"

#include <sched.h>

#include "cli/cli.h"
#include "counting/own_counter.h"
#include "probe/workload.h"

#define MARGIN 13
#define TRIES 3 /* a neighbour in the L3 can spoil one */

static const char *const workload_names[WORKLOADS] = {
	[WORKLOAD_STREAM] = "stream", [WORKLOAD_CHASE] = "chase", [WORKLOAD_PREFETCH] = "prefetch",
	[WORKLOAD_IN_L3] = "in L3",   [WORKLOAD_IN_L2] = "in L2",
};

/* What a sum may count for each line that is read. */
struct range {
	const char *label;
	double least, most;
};

static const struct range none = { "0", 0, 0.1 }, one = { "1", 0.9, 1.1 }, two = { "2", 1.8, 2.2 };

/* Scattered loads also set off page walks and useless prefetches, which are real traffic. */
static const struct range scattered = { "1+", 0.9, 4 }, incidental = { "0+", 0, 3 };

/* The L2 may keep a quarter of the region that is meant for the L3. */
static const struct range nearly_one = { "1-", 0.7, 1.1 };

static const struct range *const expected[OWN_QUANTITIES][WORKLOADS] = {
	[OWN_DRAM_READ_BYTES] = { &one, &scattered, &scattered, &none, &none },
	[OWN_L3_MISSES] = { &one, &scattered, &scattered, &none, &none },
	[OWN_L3_ACCESSES] = { &one, &scattered, &scattered, &nearly_one, &none },
	[OWN_L3_HITS] = { &none, &incidental, &incidental, &nearly_one, &none },
	[OWN_FLOPS] = { &none, &none, &none, &none, &two },
};

struct check {
	const struct zen_own_formula *formula; /* NULL if this processor has none */
	const char *name;
	double ratio[WORKLOADS];
	struct zen_own_reading total; /* over all the workloads */
	struct zen_error fault;	      /* why it could not be run */
};

static bool is_in_range(const struct check *check, enum workload workload)
{
	const struct range *range = expected[check->formula->quantity][workload];

	return check->ratio[workload] >= range->least && check->ratio[workload] <= range->most;
}

static bool is_wrong(const struct check *check)
{
	bool wrong = false;

	for (enum workload workload = 0; workload < WORKLOADS; workload++)
		wrong = wrong || !is_in_range(check, workload);
	for (size_t i = 0; i < zen_own_nr_events(check->formula); i++)
		wrong = wrong || !check->total.term[i];
	return wrong && !check->fault.status;
}

static enum zen_status measure(struct check *check, const struct zen_own_counter *counter,
			       struct workspace *space, enum workload workload)
{
	unsigned weight = zen_own_about[check->formula->quantity].weight;
	struct zen_own_reading before;
	uint64_t lines;

	workload_warm(space, workload);
	if (zen_own_counter_read(counter, &before, &check->fault))
		return check->fault.status;
	lines = workload_run(space, workload);
	if (zen_own_counter_read(counter, &check->total, &check->fault))
		return check->fault.status;
	check->ratio[workload] =
		(double)(check->total.value - before.value) / weight / (double)lines;
	return ZEN_OK;
}

static void run_check(struct check *check, const struct zen_machine *machine,
		      struct workspace *space)
{
	struct zen_own_counter counter;

	if (zen_own_counter_open(&counter, machine, check->formula, &check->fault))
		return;
	for (enum workload workload = 0; workload < WORKLOADS && !check->fault.status; workload++)
		for (int try = 0; try < TRIES; try++)
			if (measure(check, &counter, space, workload) ||
			    is_in_range(check, workload))
				break;
	zen_own_counter_close(&counter);
}

static void print_heading(const struct terminal *out, const struct zen_processor *processor,
			  const struct traffic *traffic)
{
	printf("%s (Zen %u), CPU %d, %zu MiB\n", processor->name,
	       zen_model_number(&processor->known), traffic->cpu, traffic->size >> 20);
	printf("Counted for each line of %d bytes that was read (and what that should be):\n\n",
	       WORKLOAD_LINE);
	terminal_print(out, BOLD, "%-22s", "event");
	for (enum workload workload = 0; workload < WORKLOADS; workload++)
		terminal_print(out, BOLD, "%10s", workload_names[workload]);
	putchar('\n');
}

static void print_row(const struct terminal *out, const struct check *check)
{
	enum zen_own_quantity quantity = check->formula->quantity;
	char text[48];

	if (zen_own_about[quantity].weight == 1)
		snprintf(text, sizeof(text), "%s", check->name);
	else
		snprintf(text, sizeof(text), "%s/%u", check->name, zen_own_about[quantity].weight);
	printf("%-22s", text);
	for (enum workload workload = 0; workload < WORKLOADS; workload++) {
		snprintf(text, sizeof(text), "%.2f (%s)", check->ratio[workload],
			 expected[quantity][workload]->label);
		printf(" %9s", check->fault.status ? "n/a" : text);
	}
	if (check->fault.status)
		terminal_print(out, YELLOW, "  untried");
	else if (is_wrong(check))
		terminal_print(out, RED, "  WRONG");
	else
		terminal_print(out, GREEN, "  ok");
	putchar('\n');
	fflush(stdout);
}

static void print_reasons(const struct terminal *out, const struct check *check)
{
	const struct zen_own_formula *formula = check->formula;
	char name[OWN_NAME_MAX];

	if (check->fault.status) {
		terminal_item(out, YELLOW, "Untried", MARGIN, "%s: %s", check->name,
			      check->fault.text);
		return;
	}
	for (size_t i = 0; i < zen_own_nr_events(formula); i++) {
		zen_own_event_name(name, &formula->term[i]);
		if (!check->total.term[i])
			terminal_item(out, RED, "Wrong", MARGIN,
				      "%s: %s (%s) stayed 0, as an event does that a hypervisor "
				      "blocks",
				      check->name, name, formula->term[i].what);
	}
	for (enum workload workload = 0; workload < WORKLOADS; workload++) {
		const struct range *range = expected[formula->quantity][workload];

		if (!is_in_range(check, workload))
			terminal_item(out, RED, "Wrong", MARGIN,
				      "%s, %s: %.2f is not from %g to %g", check->name,
				      workload_names[workload], check->ratio[workload],
				      range->least, range->most);
	}
}

static int conclude(const struct terminal *out, const struct check *checks)
{
	bool wrong = false, untried = false;

	putchar('\n');
	for (const struct check *check = checks; check < checks + OWN_QUANTITIES; check++) {
		if (!check->formula)
			continue;
		print_reasons(out, check);
		wrong = wrong || is_wrong(check);
		untried = untried || check->fault.status;
	}
	if (wrong)
		terminal_item(
			out, RED, "Fail", MARGIN,
			"If that repeats with the default --size while no other program "
			"shares this CPU's L3, do not use the events marked WRONG, and report "
			"this output.");
	else if (untried)
		terminal_item(out, YELLOW, "Undecided", MARGIN,
			      "No count was found wrong, but not all were tried.");
	else
		terminal_item(out, GREEN, "Pass", MARGIN,
			      "Every sum is in its range, and every term counted.");
	return wrong || untried ? EXIT_NO : EXIT_FINE;
}

/* Stays on the CPU that the scheduler chose, which is likely to be an idle one. */
static enum zen_status open_workspace(struct workspace *space, const struct zen_machine *machine,
				      size_t size, struct zen_error *err)
{
	bool large_l2 = machine->processor.known.generation & ZEN_FROM(ZEN_4);
	int cpu = sched_getcpu();

	*space = (struct workspace){ .l2_size = large_l2 ? 1 << 20 : 1 << 19 };
	if (!zen_topology_place(&machine->topology, cpu))
		return zen_fail(err, ZEN_EMACHINE, "the kernel does not say where CPU %d is", cpu);
	return traffic_open(&space->traffic, &machine->topology, cpu, size, err);
}

int own_verify(const struct zen_machine *machine, size_t size)
{
	struct check checks[OWN_QUANTITIES] = { 0 };
	struct terminal out = terminal_of(stdout);
	struct workspace space;
	struct zen_error err;
	unsigned free;

	if (zen_own_access(machine, &free, &err) || open_workspace(&space, machine, size, &err)) {
		pr_err("%s", err.text);
		return EXIT_NO;
	}
	print_heading(&out, &machine->processor, &space.traffic);
	for (enum zen_own_quantity quantity = 0; quantity < OWN_QUANTITIES; quantity++) {
		struct check *check = &checks[quantity];

		check->formula = zen_own_formula_for(&machine->processor, quantity, &err);
		if (!check->formula)
			continue;
		check->name = zen_own_usual_name(&machine->processor, quantity);
		run_check(check, machine, &space);
		print_row(&out, check);
	}
	traffic_close(&space.traffic);
	return conclude(&out, checks);
}

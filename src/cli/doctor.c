// SPDX-License-Identifier: BSD-3-Clause
/* doctor: what the machine has, and what stands in the way of counting. */
#include <stdlib.h>
#include <sys/param.h>

#include "aliases/lookup.h"
#include "backend/protocol.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/findings.h"
#include "cli/own.h"
#include "counting/access.h"
#include "counting/cause.h"
#include "counting/demand.h"
#include "counting/other_users.h"
#include "events/via.h"
#include "util/node.h"

#define MARGIN 13
#define SPARE_DESCRIPTORS 16 /* for the program's own files */
#define START_SERVICE                                                                      \
	"run: sudo groupadd -f " ZEN_SERVICE_GROUP "; sudo usermod -aG " ZEN_SERVICE_GROUP \
	" USER; sudo systemctl "                                                           \
	"enable --now papi-amd-uncore.socket"
#define FIND_HOLDERS "to find them, run: sudo find /proc/[0-9]*/fd -lname '*perf_event*'"

#define fact(d, label, ...) terminal_item(&(d)->out, BOLD, label, MARGIN, __VA_ARGS__)

struct doctor {
	struct terminal out;
	const struct zen_machine *machine;
	bool replayed;
	struct findings problems, warnings, unconfirmed;
	struct zen_access access;
	size_t descriptors; /* that the usual events take */
};

static void show_processor(const struct doctor *d)
{
	const struct zen_processor *p = &d->machine->processor;
	const struct zen_topology *t = &d->machine->topology;
	char model[96] = "";
	size_t online = 0;

	if (p->known.generation)
		zen_append(model, sizeof(model), "Zen %u, ", zen_model_number(&p->known));
	if (p->known.server)
		zen_append(model, sizeof(model), "%s, ", p->known.server);
	if (p->amd)
		fact(d, "Processor", "%s (%sfamily %xh, model %02xh)", p->name, model, p->family,
		     p->model);
	else
		fact(d, "Processor", "%s", *p->name ? p->name : "not AMD's");

	for (int cpu = 0; cpu < t->cpus; cpu++)
		online += zen_topology_place(t, cpu) != NULL;
	if (online)
		fact(d, "Topology", "%d socket%s, %d NUMA node%s, %d L3 domain%s, %zu CPU%s online",
		     t->sockets, plural((size_t)t->sockets), t->nodes, plural((size_t)t->nodes),
		     t->ccxs, plural((size_t)t->ccxs), online, plural(online));
	if (t->offline_sockets)
		fact(d, "Offline", "every CPU of %d more socket%s", t->offline_sockets,
		     plural((size_t)t->offline_sockets));
}

static void check_pmu(struct doctor *d, enum zen_kind kind)
{
	static const char *const instances[ZEN_KINDS] = {
		[ZEN_L3] = "L3 domain",
		[ZEN_DF] = "fabric",
		[ZEN_UMC] = "memory controller",
	};
	const struct zen_pmu *pmu = &d->machine->pmu[kind];
	const char *name = zen_kind_name(kind);
	char text[ZEN_ERROR_MAX];

	if (pmu->fault.status) {
		fact(d, name, "%s",
		     zen_sysfs_exists(&d->machine->fs, ZEN_PMU_DIR "/%s", pmu->first.pmu)
			     ? "present, but cannot be used"
			     : "absent");
		return;
	}
	fact(d, name, "%zu %s%s with %u counters%s", pmu->nr_instances, instances[kind],
	     plural(pmu->nr_instances), pmu->counters, pmu->nr_instances > 1 ? " each" : "");
	if (pmu->repeats) {
		snprintf(text, sizeof(text),
			 "the kernel lists %d %s%s a second time. We drop the repeats, but perf "
			 "stat -a counts them; " ZEN_RESTART_DRIVER ", or use a newer kernel",
			 pmu->repeats, instances[kind], plural((size_t)pmu->repeats));
		findings_add(&d->warnings, name, text);
	}
}

/* What those of @count names that can be counted take together. */
static void demand_of(struct zen_demand demand[ZEN_KINDS], const struct zen_machine *machine,
		      const char *const *name, size_t count)
{
	const struct zen_request *countable[USUAL_EVENTS] = { 0 };
	struct zen_request request[USUAL_EVENTS];
	struct zen_error err;

	for (size_t i = 0; i < count; i++)
		if (!lookup(&request[i], machine, name[i], &err))
			countable[i] = &request[i];
	if (zen_demand_of(demand, machine, countable, count, &err)) {
		pr_err("%s", err.text);
		exit(EXIT_NO);
	}
}

/*
 * How many groups DRAM_BYTES, or the L3's accesses and misses, need on an instance of @kind with
 * only @counters. 0 if those do not use that kind.
 */
static size_t groups_with(const struct doctor *d, enum zen_kind kind, unsigned counters)
{
	const char *const name[] = { zen_quantity_name(ZEN_DRAM_BYTES),
				     zen_quantity_name(ZEN_L3_ACCESSES),
				     zen_quantity_name(ZEN_L3_MISSES) };
	struct zen_machine narrowed = *d->machine;
	struct zen_demand demand[ZEN_KINDS];

	narrowed.pmu[kind].counters = counters;
	demand_of(demand, &narrowed, name, ZEN_COUNT(name));
	return demand[kind].instance_groups;
}

static void append_share(char text[ZEN_ERROR_MAX], size_t groups)
{
	zen_append(text, ZEN_ERROR_MAX, "measured %s%zu%% of the time", groups > 1 ? "about " : "",
		   100 / groups);
}

static void show_dram(struct doctor *d)
{
	size_t channels = zen_machine_channels(d->machine);
	char text[ZEN_ERROR_MAX] = "";
	struct zen_request request;
	struct zen_error ignored;
	enum zen_kind kind;

	if (lookup(&request, d->machine, zen_quantity_name(ZEN_DRAM_BYTES), &ignored)) {
		fact(d, "DRAM source", "none");
		return;
	}
	kind = request.formula.kind;
	if (channels)
		zen_append(text, sizeof(text), ", %zu channels in all", channels);
	if (request.choice == ZEN_BY_NUMA_MODE)
		zen_append(text, sizeof(text), ", since a socket has several NUMA nodes");
	if (request.choice == ZEN_BY_VARIABLE)
		zen_append(text, sizeof(text), ", as " ZEN_VIA_VARIABLE " says");
	zen_append(text, sizeof(text), "; DRAM_BYTES is ");
	append_share(text, groups_with(d, kind, d->machine->pmu[kind].counters));
	fact(d, "DRAM source", "%s%s", zen_kind_name(kind), text);
	if (request.choice == ZEN_DESPITE_VARIABLE)
		findings_add(&d->warnings, "DRAM",
			     ZEN_VIA_VARIABLE
			     " names a source that cannot count the whole node here, "
			     "so the other is used; unset it");
}

/* What stops the usual events is a problem. What stops only others is a warning. */
static void check_events(struct doctor *d)
{
	const char *name[USUAL_EVENTS];
	size_t count = usual_events(name, d->machine);
	struct zen_demand demand[ZEN_KINDS];
	struct zen_request request;
	struct zen_error err;

	for (size_t i = 0; i < count; i++)
		if (lookup(&request, d->machine, name[i], &err))
			findings_add(&d->problems,
				     request.event.component == ZEN_AMD_L3 ? "L3" : "DRAM",
				     err.text);
	demand_of(demand, d->machine, name, count);
	for (enum zen_kind kind = 0; kind < ZEN_KINDS; kind++) {
		const struct zen_pmu *pmu = &d->machine->pmu[kind];
		const struct zen_error *fault = pmu->fault.status ? &pmu->fault : &pmu->hidden;

		d->descriptors += demand[kind].counters;
		if (fault->status && !findings_have(&d->problems, fault->text) &&
		    (kind != ZEN_UMC || d->machine->processor.known.generation & ZEN_FROM(ZEN_4)))
			findings_add(&d->warnings, zen_kind_name(kind), fault->text);
	}
	for (enum zen_component component = 0; component < ZEN_COMPONENTS; component++)
		for (unsigned i = 0; zen_request_listed(&request, d->machine, component, i) &&
				     request.event.quantity;
		     i = request.event.index + 1)
			findings_add_unconfirmed(&d->unconfirmed, request.name, &request,
						 d->machine);
}

static void check_route(struct doctor *d)
{
	const struct zen_access *access = &d->access;
	bool denied = !access->route && access->own.status;
	const char *route = access->route ? "each process opens its own counters" : "none";

	if (access->route == ZEN_ROUTE_SERVICE) {
		fact(d, "Route", "through the service, at %s", access->socket);
	} else if (!access->route && !denied) {
		fact(d, "Route", "none; there are no counters to use");
	} else if (!access->socket) {
		fact(d, "Route", "%s; PAPI_AMD_UNCORE_SERVICE is none", route);
	} else if (access->service.status == ZEN_EABSENT) {
		fact(d, "Route", "%s; no service listens at %s", route, access->socket);
		if (denied && access->own.status == ZEN_EPERM)
			findings_add(
				&d->problems, "service",
				"papi_amd_uncored would let you count, with no other change to the "
				"node. Ask your administrator to " START_SERVICE);
	} else {
		fact(d, "Route", "%s; the service at %s cannot be used", route, access->socket);
		findings_add(denied ? &d->problems : &d->warnings, "service", access->service.text);
	}
	if (denied && !findings_have(&d->problems, access->own.text))
		findings_add(&d->problems, "permission", access->own.text);
}

static void check_permission(struct doctor *d)
{
	char level[16], text[ZEN_ERROR_MAX];
	struct zen_error ignored;

	if (zen_sysfs_text(&d->machine->fs, level, sizeof(level), &ignored, ZEN_PARANOID))
		return;
	fact(d, "Permission", "perf_event_paranoid is %s", level);
	if (!d->machine->processor.amd || strtol(level, NULL, 10) <= 0 ||
	    d->access.route == ZEN_ROUTE_SERVICE || d->access.own.status == ZEN_EPERM)
		return;
	snprintf(text, sizeof(text),
		 "%sat perf_event_paranoid %s, ordinary users cannot count by themselves; to let "
		 "some of them count through the service, papi_amd_uncored, " START_SERVICE,
		 d->access.route == ZEN_ROUTE_OWN ? "you have the privilege, but " : "", level);
	findings_add(&d->warnings, "permission", text);
}

static void check_descriptors(struct doctor *d, struct rlimit limit)
{
	unsigned long long wanted = d->descriptors + SPARE_DESCRIPTORS;
	char text[ZEN_ERROR_MAX];

	if (!d->descriptors)
		return;
	if (d->replayed) {
		fact(d, "Descriptors", "%zu for DRAM and L3 traffic", d->descriptors);
		return;
	}
	fact(d, "Descriptors", "%zu for DRAM and L3 traffic, of a limit of %llu", d->descriptors,
	     (unsigned long long)limit.rlim_cur);
	if (limit.rlim_cur >= wanted)
		return;
	snprintf(text, sizeof(text),
		 "the limit of %llu is too low for %zu counters and a program's own files; %srun: "
		 "ulimit -n %llu",
		 (unsigned long long)limit.rlim_cur, d->descriptors,
		 limit.rlim_max < wanted ? "have nofile raised in /etc/security/limits.conf, then "
					 : "",
		 limit.rlim_max >= 2 * wanted ? 2 * wanted : wanted);
	findings_add(&d->problems, "descriptors", text);
}

static bool is_low(double share)
{
	return 100 * share < ZEN_LOW_SHARE_PERCENT;
}

static void note_pinned(struct doctor *d, enum zen_kind kind, const struct zen_other_users *others)
{
	const struct zen_pmu *pmu = &d->machine->pmu[kind];
	size_t groups = groups_with(d, kind, MAX(others->left, 1));
	char text[ZEN_ERROR_MAX];

	snprintf(
		text, sizeof(text),
		"other programs have pinned counters on %zu of %zu PMU instances, leaving %u of %u on %s "
		"at CPU %d. ",
		others->pinned_instances, pmu->nr_instances, others->left, pmu->counters,
		others->most_pinned->pmu, others->most_pinned->cpu);
	zen_append(text, sizeof(text), "%s",
		   others->left ? "Events are fitted to those" : "Nothing can be counted there");
	if (others->left && groups) {
		zen_append(text, sizeof(text), ", and %s traffic is ",
			   kind == ZEN_L3 ? "L3" : "DRAM");
		append_share(text, groups);
	}
	zen_append(text, sizeof(text), ". To free them, stop those programs; " FIND_HOLDERS);
	findings_add(groups && (!others->left || is_low(1.0 / (double)groups)) ? &d->problems
									       : &d->warnings,
		     zen_kind_name(kind), text);
}

static void note_shared(struct doctor *d, enum zen_kind kind, const struct zen_other_users *others)
{
	const struct zen_pmu *pmu = &d->machine->pmu[kind];
	char text[ZEN_ERROR_MAX];

	snprintf(
		text, sizeof(text),
		"other programs are counting on %zu of %zu PMU instances, so other events are multiplexed with theirs: on "
		"%s at CPU %d a further program would be measured %.0f%% of the time. %s those programs; " FIND_HOLDERS,
		others->shared_instances, pmu->nr_instances, others->most_shared->pmu,
		others->most_shared->cpu, 100 * others->share,
		d->access.route == ZEN_ROUTE_SERVICE
			? "Stop"
			: "A job's ranks can share counters through " PROGRAM " run; or stop");
	findings_add(is_low(1.0 / others->nr_groups) && groups_with(d, kind, pmu->counters)
			     ? &d->problems
			     : &d->warnings,
		     zen_kind_name(kind), text);
}

static void check_other_users(struct doctor *d, enum zen_kind kind)
{
	struct zen_other_users others;
	struct zen_error err;

	if (zen_other_users_find(&others, d->machine, kind, &err))
		findings_add(&d->problems, zen_kind_name(kind), err.text);
	if (others.pinned_instances)
		note_pinned(d, kind, &others);
	if (others.shared_instances)
		note_shared(d, kind, &others);
}

static int conclude(struct doctor *d)
{
	bool well = !d->problems.first;

	if (!well || d->warnings.first || d->unconfirmed.first)
		putchar('\n');
	findings_flush(&d->unconfirmed, &d->out, CYAN, "Unconfirmed", MARGIN);
	findings_flush(&d->warnings, &d->out, YELLOW, "Warning", MARGIN);
	findings_flush(&d->problems, &d->out, RED, "Problem", MARGIN);
	putchar('\n');
	if (!well)
		terminal_item(&d->out, RED, "No", MARGIN,
			      "DRAM and L3 traffic cannot both be counted properly; see above.");
	else if (d->replayed)
		terminal_item(&d->out, GREEN, "Yes", MARGIN,
			      "That machine has what DRAM and L3 traffic need. A capture cannot "
			      "show a user's privileges and limits, or who holds the counters.");
	else
		terminal_item(&d->out, GREEN, "Yes", MARGIN,
			      "DRAM and L3 traffic can be counted. To check the DRAM figures "
			      "against known traffic, run: " PROGRAM " verify");
	return well ? EXIT_FINE : EXIT_NO;
}

static int run(int argc, char **argv)
{
	const char *capture = cli_machine_option(argc, argv);
	struct doctor d = { .out = terminal_of(stdout), .replayed = capture != NULL };
	struct rlimit limit = node_raise_descriptor_limit();
	struct zen_machine *machine;
	int status;

	cli_argument(argc, argv, 0);
	d.machine = machine = node_open(capture);
	if (!machine)
		return EXIT_NO;
	if (!capture && machine->fs.root)
		fact(&d, "Machine", "%s, from PAPI_AMD_UNCORE_ROOT", machine->fs.root);
	show_processor(&d);
	for (enum zen_kind kind = 0; kind < ZEN_KINDS; kind++)
		check_pmu(&d, kind);
	show_dram(&d);
	check_events(&d);
	if (!capture)
		zen_access_find(&d.access, machine);
	check_permission(&d);
	if (!capture)
		check_route(&d);
	check_descriptors(&d, limit);
	own_doctor_show(&d.out, MARGIN, machine);
	for (enum zen_kind kind = 0; d.access.route && kind < ZEN_KINDS; kind++)
		if (!machine->pmu[kind].fault.status)
			check_other_users(&d, kind);
	status = conclude(&d);
	own_doctor_offer(&d.out, MARGIN, machine);
	zen_machine_close(machine);
	return status;
}

const struct command doctor_command = {
	.name = "doctor",
	.arguments = "[--machine FILE]",
	.summary = "Can I count here? If not, why, and what is the remedy?",
	.help = "Shows the processor and its counters, and each obstacle with its remedy. Exits with\n"
		"0 if DRAM and L3 traffic can be counted properly, and otherwise with 1. It changes\n"
		"no setting, but competes with other users of the counters for a moment.\n"
		"\n" CLI_MACHINE_HELP,
	.run = run,
};

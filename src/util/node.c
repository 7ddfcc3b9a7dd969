// SPDX-License-Identifier: BSD-3-Clause
#include "util/node.h"

#include "counting/access.h"
#include "machine/root.h"
#include "util/util.h"

/* Tells of a lack of permission, and forgets it, since the survey skips a PMU that has a fault. */
static bool excuse_refusals(struct zen_machine *machine)
{
	bool refused = false;

	for (struct zen_pmu *pmu = machine->pmu; pmu < machine->pmu + ZEN_KINDS; pmu++) {
		if (pmu->fault.status != ZEN_EPERM)
			continue;
		if (!refused)
			pr_err("you may not count here yet: %s", pmu->fault.text);
		refused = true;
		pmu->fault = (struct zen_error){ 0 };
	}
	return refused;
}

static struct zen_machine *open_node(const char *capture, bool to_count)
{
	struct zen_machine *machine;
	struct zen_error err;
	bool foreign;

	if (zen_machine_open(&machine, capture ? capture : zen_sysfs_default_root(), &err)) {
		pr_err("%s", err.text);
		return NULL;
	}
	foreign = !capture && zen_root_check(machine, &zen_this_node, &err);
	if (foreign)
		pr_err("%s", err.text);
	if (foreign && to_count) {
		zen_machine_close(machine);
		return NULL;
	}
	if (!capture && !foreign)
		zen_access_check(machine);
	if (capture || foreign || (!to_count && excuse_refusals(machine)))
		zen_machine_survey(machine);
	else
		zen_access_survey(machine);
	return machine;
}

struct zen_machine *node_open(const char *capture)
{
	return open_node(capture, true);
}

struct zen_machine *node_open_to_describe(const char *capture)
{
	return open_node(capture, false);
}

struct rlimit node_raise_descriptor_limit(void)
{
	struct rlimit limit = { 0 };

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
	return limit;
}

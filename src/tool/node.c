// SPDX-License-Identifier: BSD-3-Clause
#include "node.h"

#include "../counting/access.h"
#include "cli.h"

struct zen_machine *node_open(const char *capture)
{
	struct zen_machine *machine;
	struct zen_error err;

	if (zen_machine_open(&machine, capture ? capture : zen_sysfs_default_root(), &err)) {
		cli_complain("%s", err.text);
		return NULL;
	}
	zen_machine_survey(machine);
	if (!capture)
		zen_access_check(machine);
	return machine;
}

struct zen_machine *node_open_to_describe(const char *capture)
{
	struct zen_machine *machine = node_open(capture);
	bool told = false;

	for (enum zen_kind kind = 0; machine && kind < ZEN_KINDS; kind++) {
		struct zen_error *fault = &machine->pmu[kind].fault;

		if (fault->status != ZEN_EPERM)
			continue;
		if (!told)
			cli_complain("you may not count here yet: %s", fault->text);
		told = true;
		*fault = (struct zen_error){ 0 };
	}
	return machine;
}

struct rlimit node_raise_descriptor_limit(void)
{
	struct rlimit limit = { 0 };

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
	return limit;
}

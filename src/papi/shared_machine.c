// SPDX-License-Identifier: BSD-3-Clause
#include "papi/shared_machine.h"

#include "counting/access.h"
#include "machine/root.h"

static struct zen_machine *machine;

const struct zen_machine *zen_papi_machine_open(struct zen_error *err)
{
	if (!machine && !zen_machine_open_to_count(&machine, err))
		zen_access_check(machine);
	return machine;
}

bool zen_papi_machine_is_surveyed(void)
{
	return machine && machine->surveyed;
}

void zen_papi_machine_close(void)
{
	zen_machine_close(machine);
	machine = NULL;
}

const struct zen_machine *zen_papi_machine(void)
{
	if (machine)
		zen_access_survey(machine);
	return machine;
}

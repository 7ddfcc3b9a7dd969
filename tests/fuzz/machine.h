/* SPDX-License-Identifier: BSD-3-Clause */
/* For a target that needs a machine: the one in PAPI_AMD_UNCORE_ROOT, opened before the run. */
#ifndef FUZZ_MACHINE_H
#define FUZZ_MACHINE_H

#include <stdlib.h>

#include "machine/machine.h"

static struct zen_machine *machine;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	struct zen_error err;

	(void)argc;
	(void)argv;
	if (zen_machine_open(&machine, zen_sysfs_default_root(), &err))
		abort();
	zen_machine_survey(machine);
	return 0;
}

#endif

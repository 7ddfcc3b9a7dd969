// SPDX-License-Identifier: BSD-3-Clause
#include "backend/refusal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "backend/protocol.h"

static enum zen_status explain_denial(const struct zen_machine *machine, int error,
				      struct zen_error *err)
{
	char text[16];
	long level = 0;

	if (!zen_sysfs_text(&machine->fs, text, sizeof(text), err, ZEN_PARANOID))
		level = strtol(text, NULL, 10);

	/* Above 2, Debian's kernels and Ubuntu's older ones do not honour CAP_PERFMON. */
	if (error == EACCES && level > 0)
		return zen_fail(
			err, ZEN_EPERM,
			"perf_event_paranoid is %ld; ask the administrator to start the "
			"service papi_amd_uncored and add you to the group " ZEN_SERVICE_GROUP
			" (without it, only %s can count)",
			level,
			level > 2 ? "root or CAP_SYS_ADMIN" : "root, CAP_PERFMON or CAP_SYS_ADMIN");
	return zen_fail(err, ZEN_EPERM,
			"a container, seccomp filter or security module blocks perf_event_open "
			"(%s); allow it, as with docker run --cap-add PERFMON",
			strerror(error));
}

enum zen_status zen_refusal_explain(const struct zen_machine *machine,
				    const struct zen_instance *instance, int error,
				    struct zen_error *err)
{
	struct rlimit limit = { 0 };

	switch (error) {
	case EACCES:
	case EPERM:
	case ENOSYS:
		return explain_denial(machine, error, err);
	case EMFILE:
		getrlimit(RLIMIT_NOFILE, &limit);
		return zen_fail(err, ZEN_ESYSTEM,
				"out of file descriptors: each counter takes one, and the limit is "
				"%llu; raise it with ulimit -n, or count fewer events",
				(unsigned long long)limit.rlim_cur);
	case ENOMEM:
		return zen_fail_nomem(err);
	case ENODEV:
		return zen_fail(err, ZEN_ESYSTEM,
				"%s cannot count for CPU %d, whose domain has gone offline; bring "
				"it back online, or run the program again",
				instance->pmu, instance->cpu);
	case EBUSY:
	case ENOSPC:
		return zen_fail(err, ZEN_EBUSY, "another program has %s to itself; stop it",
				instance->pmu);
	default:
		return zen_fail(err, ZEN_ESYSTEM,
				"the kernel refused a counter of %s on CPU %d (%s); %s",
				instance->pmu, instance->cpu, strerror(error),
				machine->fs.root ? "PAPI_AMD_UNCORE_ROOT may name another machine"
						 : "dmesg may say why");
	}
}

// SPDX-License-Identifier: BSD-3-Clause
#include "job/stamp.h"

#include <sys/utsname.h>

#include "base/clock.h"
#include "machine/sysfs.h"

const char *stamp_host(void)
{
	static struct utsname names;

	uname(&names);
	return names.nodename;
}

const char *stamp_boot_id(void)
{
	const struct zen_sysfs here = { 0 };
	struct zen_error ignored;
	static char id[40];

	if (zen_sysfs_text(&here, id, sizeof(id), &ignored, "proc/sys/kernel/random/boot_id"))
		return "";
	return id;
}

uint64_t stamp_unix_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

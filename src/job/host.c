// SPDX-License-Identifier: BSD-3-Clause
#include "job/host.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "job/journal.h"
#include "machine/sysfs.h"
#include "util/util.h"

const char *host_name(void)
{
	static struct utsname names;

	uname(&names);
	return names.nodename;
}

const char *host_boot_id(void)
{
	const struct zen_sysfs here = { 0 };
	struct zen_error ignored;
	static char id[40];

	if (zen_sysfs_text(&here, id, sizeof(id), &ignored, "proc/sys/kernel/random/boot_id"))
		return "";
	return id;
}

uint64_t host_unix_ns(void)
{
	return clock_ns(CLOCK_REALTIME);
}

uint64_t host_unique_id(void)
{
	const uint64_t numbers[] = { (uint64_t)getpid(), host_unix_ns() };
	const char *host = host_name();

	return zen_hash(zen_hash(ZEN_HASH_START, host, strlen(host)), numbers, sizeof(numbers));
}

json_t *host_start_record(const char *launch, uint64_t began)
{
	/* clang-format off */
	return or_die(json_pack("{ss ss so ss sI sI}",
		"type", "start",
		"launch", launch,
		"host", journal_text(host_name()),
		"boot_id", host_boot_id(),
		"unix_ns", (json_int_t)host_unix_ns(),
		"monotonic_ns", (json_int_t)began));
	/* clang-format on */
}

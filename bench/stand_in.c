// SPDX-License-Identifier: BSD-3-Clause
#include "stand_in.h"

#include <stdio.h>
#include <string.h>

#include "../tests/fake/fixture.h"

static void make_software(const char *path, const char *text)
{
	char moved[64];

	if (strncmp(path, FIXTURE_PMU, strlen(FIXTURE_PMU)) != 0)
		return;
	if (strstr(path, "/type")) {
		fixture_write(path, "1\n");
	} else if (strstr(path, "/format/")) {
		snprintf(moved, sizeof(moved), "config1%s\n", strchr(text, ':'));
		fixture_write(path, moved);
	}
}

void stand_in_genoa(void)
{
	fixture_unpack("genoa");
	fixture_each_line("genoa", make_software);
}

static void write_numbered(const char *head, int number, const char *tail, int value)
{
	char path[128], text[16];

	snprintf(path, sizeof(path), "%s%d%s", head, number, tail);
	snprintf(text, sizeof(text), "%d\n", value);
	fixture_write(path, text);
}

void stand_in_controllers(int controllers, int second_cpu)
{
	char online[16];

	fixture_unpack("intel");
	fixture_remove("sys");
	fixture_write("proc/cpuinfo", "vendor_id : AuthenticAMD\ncpu family : 25\nmodel : 17\n");
	snprintf(online, sizeof(online), "0,%d\n", second_cpu);
	fixture_write(FIXTURE_CPU "online", online);
	write_numbered(FIXTURE_CPU "cpu", second_cpu, "/topology/physical_package_id", 1);
	write_numbered(FIXTURE_CPU "cpu", 0, "/topology/physical_package_id", 0);
	fixture_write(FIXTURE_PMU "amd_umc_0/format/event", "config1:0-7\n");
	fixture_write(FIXTURE_PMU "amd_umc_0/format/rdwrmask", "config1:8-9\n");
	for (int n = 0; n < controllers; n++) {
		write_numbered(FIXTURE_PMU "amd_umc_", n, "/type", 1);
		write_numbered(FIXTURE_PMU "amd_umc_", n, "/cpumask",
			       n < controllers / 2 ? 0 : second_cpu);
	}
}

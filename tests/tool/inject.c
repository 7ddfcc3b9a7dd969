// SPDX-License-Identifier: BSD-3-Clause
/*
 * Linked into the tool for the guest, whose modelled counters see no real traffic. During each real
 * pass this has as many bytes flow, at a steady rate, in the NUMA node of whatever CPU we are on.
 * The guest needs --steady, or the flow would not end on time.
 */
#include <sched.h>
#include <stdio.h>

#include "base/clock.h"
#include "probe/traffic.h"
#include "../guest/model.h"

#define PASS_NS (250 * NS_PER_MS)

/* The linker's --wrap sends the tool's calls here. */
__typeof__(traffic_pass) __real_traffic_pass, __wrap_traffic_pass;

static void set_flow(enum direction direction, unsigned long long lines_per_s)
{
	char command[64];

	snprintf(command, sizeof(command), "flow dram %d %s %llu", sched_getcpu(),
		 direction == TRAFFIC_READ ? "read" : "write", lines_per_s);
	model_command(command);
}

void __wrap_traffic_pass(const struct traffic *traffic, enum direction direction)
{
	uint64_t began = zen_now(), spent;

	set_flow(direction, traffic->size / 64 * NS_PER_S / PASS_NS);
	__real_traffic_pass(traffic, direction);
	spent = zen_now() - began;
	if (spent < PASS_NS)
		sleep_for(PASS_NS - spent);
	set_flow(direction, 0);
}

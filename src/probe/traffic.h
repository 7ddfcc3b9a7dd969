/* SPDX-License-Identifier: BSD-3-Clause */
/* Moves a known number of bytes between a CPU and its own memory. */
#ifndef ZEN_PROBE_TRAFFIC_H
#define ZEN_PROBE_TRAFFIC_H

#include "machine/topology.h"

enum direction {
	TRAFFIC_READ,
	TRAFFIC_WRITE,
	TRAFFIC_DIRECTIONS,
};

struct traffic {
	uint64_t *memory;
	size_t size;
	int cpu;
};

/*
 * Binds this thread to @cpu for good, and fills @size bytes, a multiple of 4096, of the memory
 * nearest to it. Fails if the kernel gives memory of another NUMA node.
 */
enum zen_status traffic_open(struct traffic *traffic, const struct zen_topology *topology, int cpu,
			     size_t size, struct zen_error *err);
void traffic_close(struct traffic *traffic);

/* Reads every cache line once, or writes each once without reading it. */
void traffic_pass(const struct traffic *traffic, enum direction direction);

#endif

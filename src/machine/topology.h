/* SPDX-License-Identifier: BSD-3-Clause */
/* Where each CPU is. Sockets and L3 domains are numbered from 0, by their lowest online CPU. */
#ifndef ZEN_MACHINE_TOPOLOGY_H
#define ZEN_MACHINE_TOPOLOGY_H

#include "machine/sysfs.h"

/* Each member is -1 where it is not known. */
struct zen_place {
	int socket;
	int ccx;  /* the L3 domain */
	int node; /* the NUMA node, as the kernel numbers it */
};

struct zen_topology {
	struct zen_place *place; /* by CPU number */
	int cpus;		 /* the highest online CPU, plus one */
	int sockets, ccxs;	 /* those with a CPU online */
	int offline_sockets;	 /* the others, which are numbered after them */
	int nodes;		 /* NUMA nodes that have CPUs; 0 if the kernel has no NUMA */
	bool has_cpuless_node;
	struct zen_bitmap with_memory; /* NUMA nodes */
	struct zen_error l3_fault;     /* why some CPU has no L3 domain, if one has none */
};

/* Reads the topology of the online CPUs. Frees what it made if it fails. */
enum zen_status zen_topology_read(struct zen_topology *topology, const struct zen_sysfs *fs,
				  struct zen_error *err);
void zen_topology_free(struct zen_topology *topology);

/* Whether some socket has several NUMA nodes with CPUs, as in NPS2 and NPS4. */
bool zen_topology_splits_sockets(const struct zen_topology *topology);

/*
 * Adds to @sockets those whose DRAM serves NUMA node @node: one, or in NPS0 several. Returns false
 * if it could be any socket's, as when @node has no CPU, or its socket has no DRAM in the
 * @allowed nodes.
 */
bool zen_topology_add_memory_sockets(const struct zen_topology *topology, int node,
				     const struct zen_bitmap *allowed, struct zen_bitmap *sockets);

/* NULL if there is no such CPU, or it is offline. */
const struct zen_place *zen_topology_place(const struct zen_topology *topology, int cpu);

#endif

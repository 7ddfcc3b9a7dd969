/* SPDX-License-Identifier: BSD-3-Clause */
/* A thread on each of some CPUs, with memory of that CPU's NUMA node, that run kernels together. */
#ifndef ZEN_PROBE_CREW_H
#define ZEN_PROBE_CREW_H

#include "base/bitmap.h"
#include "base/error.h"
#include "probe/kernels.h"

struct crew;

struct pace {
	double per_s;	  /* bytes or flops, of all the threads */
	double cpu_share; /* of the time, how much the threads had their CPUs */
};

/* Gives each thread @chunks chunks, and returns when all have filled them. */
enum zen_status crew_open(struct crew **crew, const struct zen_bitmap *cpus, size_t chunks,
			  struct zen_error *err);
void crew_close(struct crew *crew);

/* The share of the memory that the kernel gave from other NUMA nodes than we asked for. */
double crew_remote_share(const struct crew *crew);

/* Runs @kernel for about @ns. Its bytes are over the elapsed time, since the memory is shared. */
struct pace crew_move(struct crew *crew, const struct kernel *kernel, uint64_t ns);

/* The same for flops, which are over each thread's CPU time, so that a busy node has its true roof.
 */
struct pace crew_compute(struct crew *crew, const struct flops_kernel *kernel, uint64_t ns);

#endif

// SPDX-License-Identifier: BSD-3-Clause
/*
 * Linked into the tool for the guest, whose modelled counters see no real traffic. After each real
 * workload this tells the model what a Zen would have counted; with STREAM_TWICE, the stream twice.
 */
#include "probe/workload.h"
#include "model.h"

/* The linker's --wrap sends the tool's calls here. */
__typeof__(workload_run) __real_workload_run, __wrap_workload_run;

uint64_t __wrap_workload_run(struct workspace *space, enum workload workload)
{
	uint64_t lines = __real_workload_run(space, workload);

	switch (workload) {
	case WORKLOAD_STREAM:
		model_inject(LOAD_FROM_NEAR_DRAM, lines / 32);
		model_inject(L1_PREFETCH_FROM_DRAM, lines / 32);
		model_inject(L2_PREFETCH_FROM_DRAM,
			     lines / 16 * (getenv("STREAM_TWICE") ? 31 : 15));
		break;
	case WORKLOAD_CHASE:
		model_inject(LOAD_FROM_NEAR_DRAM, lines);
		model_inject(L2_PREFETCH_FROM_DRAM, lines / 2);
		break;
	case WORKLOAD_PREFETCH:
		model_inject(SOFTWARE_PREFETCH_FROM_DRAM, lines);
		break;
	case WORKLOAD_IN_L3:
		model_inject(LOAD_FROM_L3, lines / 8);
		model_inject(L2_PREFETCH_FROM_L3, lines / 4 * 3);
		break;
	default:
		model_inject(LOAD_FROM_L2 " 103 203", lines);
	}
	return lines;
}

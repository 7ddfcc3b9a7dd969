/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A Genoa whose PMUs have the software PMU's type and their fields in config1, so that each counter
 * is a real cpu-clock event, with a real system call's cost. PAPI_AMD_UNCORE_ROOT points at it.
 */
#ifndef BENCH_STAND_IN_H
#define BENCH_STAND_IN_H

/* The 2 x 9654 fixture, at full size. Only its CPU 0 need exist. */
void stand_in_genoa(void);

/*
 * Two sockets, on CPUs 0 and @second_cpu, with @controllers between them; one socket if that is 0.
 */
void stand_in_controllers(int controllers, int second_cpu);

#endif

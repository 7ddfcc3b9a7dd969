/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A fake of the kernel's uncore PMUs, with the real driver's bad habits and a clock that the test
 * drives. It replaces libc's functions, so the product runs unchanged. Link libfake.a, or preload
 * fake.so with these variables:
 *
 *	FAKE_MACHINE	as for fake_boot(); the clock then follows real time
 *	FAKE_RATE	as for fake_rate()
 *	FAKE_ERRNO	as for fake_refuse()
 *
 * A forked child shares the kernel with its parent. All counts are modelled.
 */
#ifndef FAKE_KERNEL_H
#define FAKE_KERNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define FAKE_US UINT64_C(1000)
#define FAKE_MS (1000 * FAKE_US)
#define FAKE_S (1000 * FAKE_MS)
#define FAKE_SLICE (4 * FAKE_MS)

/* L3 domains and fabrics are numbered by their lowest CPU, and controllers as in amd_umc_N. */
enum fake_kind {
	FAKE_L3,
	FAKE_DF,
	FAKE_UMC,
	FAKE_KINDS,
};

#define FAKE_ALL (-1) /* every instance of a kind */

/*
 * Starts afresh as tests/machines/@machine.txt, or as the capture at @machine if that has a slash,
 * and points PAPI_AMD_UNCORE_ROOT at it. The hardware is what that file says, whatever a test then
 * makes sysfs say (see fixture.h).
 */
void fake_boot(const char *machine);
int fake_instances(enum fake_kind kind);

/* A fabric event's config, laid out as AMD's manuals have it. */
static inline uint64_t fabric_config(uint64_t event, uint64_t umask)
{
	return (event & 0xff) | (umask & 0xff) << 8 | umask >> 8 << 24 | event >> 8 << 32;
}

/* Events. They reach only the counters that hold @config and are on the hardware at the time. */
void fake_inject(enum fake_kind kind, int instance, uint64_t config, uint64_t count);
void fake_flow(enum fake_kind kind, int instance, uint64_t config, double per_ns);
void fake_flows(enum fake_kind kind, int instance, const uint64_t *configs, const double *per_ns,
		size_t nr);

/* Every counter on the hardware also gains this much, whatever it holds. */
void fake_rate(double per_ns);

/* The clock is CLOCK_MONOTONIC_RAW. Only these two and nanosleep() move it. */
void fake_advance(uint64_t ns);
void fake_follow_real_time(void);

/* Another program pins @counters of an instance for itself, or with 0 lets go. */
void fake_pin(enum fake_kind kind, int instance, unsigned counters);

/* Another program adds a group of @counters, which is multiplexed with ours from then on. */
void fake_compete(enum fake_kind kind, int instance, unsigned counters);

/* The driver believes that each instance has this many counters. */
void fake_counters(enum fake_kind kind, unsigned counters);

/* perf_event_open fails with @error from now on; 0 ends that. */
void fake_refuse(enum fake_kind kind, int error);

/* The same for every kind, but only in this process and those that it forks from now on. */
void fake_deny(int error);

/*
 * Takes @cpu offline. Its groups move to another CPU of their domain if @move, and otherwise stop
 * for good, with no error, and fall apart as on Linux 6.12.95.
 */
void fake_offline(int cpu, bool move);

/* An instance's groups stop, count and times alike, but still answer in full. */
void fake_freeze(enum fake_kind kind, int instance);

/* The next read gives times that are @ns late, as with an unstable TSC. */
void fake_hold_clock(uint64_t ns);

/* Each read of a group moves the clock on by @ns first. */
void fake_read_cost(uint64_t ns);

/* The width of the differences that the driver takes for a memory controller: 48, or 47. */
void fake_controller_bits(unsigned bits);

/* A tool that writes MSRs clears an instance's counters. */
void fake_clobber(enum fake_kind kind, int instance);

/* sched_getaffinity() gives this CPU list in this process; NULL for the truth. */
void fake_affinity(const char *cpus);

/* Stores the configs of an instance's enabled groups, group after group, and returns how many. */
size_t fake_programmed(enum fake_kind kind, int instance, uint64_t *config, size_t room);

/*
 * Since the boot, over all processes; but descriptors are this process's, now. Asking for a
 * counter's id is not counted as an ioctl.
 */
struct fake_stats {
	unsigned long opens, reads, ioctls;
	unsigned long descriptors, enabled_groups;
};

struct fake_stats fake_stats(void);

/* Calls @hook once, after the next @skip reads of a counter and at the start of one more. */
void fake_interrupt_read(unsigned skip, void (*hook)(void));

/* Calls @hook at the start of every such read in this process, until the next boot. */
void fake_on_read(void (*hook)(void));

/* Stops a child with SIGSTOP, outside any call to this kernel, and waits until it has stopped. */
void fake_stop_child(pid_t child);

/*
 * From the first call on, keeps the product's lines from standard error. Returns those written
 * since the last call.
 */
const char *fake_messages(void);

#endif

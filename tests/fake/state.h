/* SPDX-License-Identifier: BSD-3-Clause */
/* The inside of the fake kernel, shared by its files. */
#ifndef FAKE_STATE_H
#define FAKE_STATE_H

#include <linux/perf_event.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "kernel.h"

#define MAX_CPUS 1024
#define MAX_INSTANCES 64
#define MAX_GROUPS 2048
#define MAX_MEMBERS 16
#define MAX_QUEUE 512
#define MAX_FLOWS 96

struct counter {
	uint64_t config;
	uint64_t hardware, seen; /* the register, and what the driver last read from it */
	uint64_t count;
	double fraction;
};

struct group {
	struct instance *instance; /* NULL if this slot is free */
	uint64_t id;		   /* its leader's; each member's is one more */
	uint64_t order; /* it goes to the back when it is opened, and when it has had its time slice
			 */
	pid_t opener;
	int holds; /* the opener's descriptors of its leader */
	int cpu;
	bool enabled, on, pinned, failed, frozen, broken;
	uint64_t time_enabled, time_running;
	unsigned size;
	struct counter counter[MAX_MEMBERS];
};

struct instance {
	enum fake_kind kind;
	uint32_t type;
	int cpu;
	unsigned counters, pinned;
	struct group *queue[MAX_QUEUE]; /* the enabled groups, in their order of rotation */
	unsigned queued;
	struct {
		uint64_t config;
		double per_ns;
	} flow[MAX_FLOWS];
	unsigned flows;
};

struct cpu {
	bool online;
	int l3_first, socket, node; /* l3_first is the lowest CPU that shares its L3 */
};

struct kernel {
	atomic_long lock; /* the thread that holds it, or 0 */
	uint64_t now, late, read_ns;
	uint64_t first_id, orders;
	unsigned controller_bits;
	bool real_time;
	int64_t real_offset;
	double rate;
	bool fabric_per_node;
	int refusal[FAKE_KINDS];
	struct fake_stats stats;
	struct cpu cpu[MAX_CPUS];
	int instances[FAKE_KINDS];
	struct instance instance[FAKE_KINDS][MAX_INSTANCES];
	struct group group[MAX_GROUPS];
};

extern struct kernel *fake_kernel; /* NULL until the first boot */

/*
 * libc.c. The lock also holds off signals, as a system call would, and catches up with real time.
 */
void fake_lock(void);
void fake_unlock(void);
uint64_t fake_real_now(void);
unsigned long fake_descriptors(void);

/* hardware.c: whether two CPUs share an instance of @kind. */
bool fake_same_domain(enum fake_kind kind, int a, int b);

/* kernel.c, under the lock. Those that can fail return -errno. */
void fake_run_until(uint64_t end);
bool fake_owns_type(uint32_t type);
int fake_open(const struct perf_event_attr *attr, int pid, int cpu, struct group **group);
int fake_ioctl(struct group *group, unsigned long request);
ssize_t fake_read(struct group *group, uint64_t *buf, size_t size);
void fake_hold(struct group *group, int change);

/* The group that holds the counter with @id, or NULL. Needs no lock. */
struct group *fake_group_of(uint64_t id);

#endif

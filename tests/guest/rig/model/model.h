/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A model of AMD's uncore counter registers, for a throw-away QEMU guest only.
 *
 * Events happen in streams, whether or not anything counts them. An enabled counter gains what the
 * stream that its control register selects gains.
 */
#ifndef MODEL_H
#define MODEL_H

#include <linux/list.h>
#include <linux/types.h>

enum model_unit {
	MODEL_DF,
	MODEL_L3,
	MODEL_UMC,
	MODEL_UNITS,
	MODEL_DRAM = MODEL_UNITS /* has streams, but no counters of its own */
};

#define MODEL_DOMAINS 64
#define MODEL_COUNTERS 64
#define MODEL_MAX_NPS 4

/* What CPUID would say of the processor. Fixed once the module has loaded. */
struct model_processor {
	bool v2;	 /* PerfMonV2: Zen 4 and later */
	bool df_per_die; /* Naples */
	bool umc_fault;
	unsigned int df_pmcs, umc_mask, umc_pmcs;
	unsigned int nps; /* NUMA nodes in a socket */
};
extern struct model_processor model_processor;

/* The events of one encoding, in one unit of one domain. */
struct model_stream {
	struct hlist_node node;
	enum model_unit unit;
	unsigned int domain;
	unsigned int part; /* of the domain: a controller, or a NUMA node */
	unsigned int cpu;  /* by which it was last named */
	u64 encoding;
	u64 count, since_ns, per_second; /* count is as of since_ns */
};

struct model_counter {
	u64 control, value;
	struct model_stream *stream; /* NULL unless enabled */
	u64 seen;		     /* what its streams had come to at the last access */
};

/* The number of counters of a unit in one domain; for MODEL_UMC, of all the controllers. */
unsigned int model_counter_count(enum model_unit unit);
/* The L3, or the fabric, that a CPU belongs to. */
unsigned int model_domain(enum model_unit unit, unsigned int cpu);
/* Reads a register of the calling CPU's domain, after writing *value to it if value is not NULL. */
u64 model_access(enum model_unit unit, unsigned int index, bool is_control, const u64 *value);

/* Everything below runs between these two, while the model's clock stands still. */
unsigned long model_lock(void);
void model_unlock(unsigned long flags);

/* The stream that a control value selects, made if it is new. NULL if there are too many. */
struct model_stream *model_stream(enum model_unit unit, unsigned int part, unsigned int cpu,
				  u64 control);
/* The streams in order of making; NULL past the last. */
struct model_stream *model_stream_at(unsigned int index);
/* A stream that every enabled counter gains beside its own. */
extern struct model_stream model_background;
/* The events in a stream so far. */
u64 model_stream_total(const struct model_stream *stream);
/* Changes a stream's rate from now on. */
void model_stream_set_rate(struct model_stream *stream, u64 per_second);
const struct model_counter *model_counter(enum model_unit unit, unsigned int domain,
					  unsigned int index);

/* The DRAM traffic of a kind, such as "read", in a CPU's NUMA node. NULL if there can be none. */
struct model_stream *model_dram_stream(unsigned int cpu, const char *kind);
const char *model_dram_kind(const struct model_stream *stream);
/* The DRAM traffic so far that a counter of this stream counts too. */
u64 model_dram_seen_by(const struct model_stream *stream);

/* From now on CPUID leaf 0x80000022 gives PerfMonV2 and these, to programs as to the driver. */
int model_set_perfmon_leaf(u32 ebx, u32 ecx);

/* Adds and removes /proc/amd_uncore_totals. */
int model_controls_init(void);
void model_controls_exit(void);

#endif

/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The event tables. A new processor is rows here and a row in the model map (machine/processor.c).
 * A fabric row applies only to the server products of its generations, unless it says otherwise.
 */
#ifndef ZEN_EVENTS_TABLES_H
#define ZEN_EVENTS_TABLES_H

#include "machine/machine.h"

/* Like blocks of the fabric have event numbers this far apart. */
#define ZEN_INSTANCE_STRIDE 0x40u

/*
 * The fabric's umasks from Zen 4 on. Bit 10 selects requests from this socket, bit 11 those from
 * the other, and bit 0 writes in place of reads; so none counts both reads and writes.
 */
#define ZEN_DF_LOCAL_READS 0x7fe
#define ZEN_DF_LOCAL_WRITES 0x7ff
#define ZEN_DF_REMOTE_READS 0xbfe
#define ZEN_DF_REMOTE_WRITES 0xbff
#define ZEN_DF_ALL_READS 0xffe
#define ZEN_DF_ALL_WRITES 0xfff

/* A memory controller's rdwrmask. */
#define ZEN_UMC_BOTH 0
#define ZEN_UMC_READS 1
#define ZEN_UMC_WRITES 2

/* The L3 events that treat the filter fields in their own way. */
#define ZEN_L3_FILL_LATENCY 0x90
#define ZEN_L3_FILL_REQUESTS 0x9a
#define ZEN_L3_SAMPLED_LATENCY 0xac
#define ZEN_L3_SAMPLED_REQUESTS 0xad

enum zen_unit {
	ZEN_UNIT_EVENTS,
	ZEN_UNIT_ACCESSES,
	ZEN_UNIT_MISSES,
	ZEN_UNIT_REQUESTS,
	ZEN_UNIT_CYCLES,
	ZEN_UNIT_NS,
	ZEN_UNIT_BYTES,
	ZEN_UNITS,
};

/* What a portable event measures. */
enum zen_quantity {
	ZEN_NOT_PORTABLE,
	ZEN_L3_ACCESSES,
	ZEN_L3_MISSES,
	ZEN_L3_MISS_LATENCY_CYCLES,
	ZEN_L3_MISS_LATENCY_NS,
	ZEN_L3_MISS_LATENCY_REQUESTS,
	ZEN_DRAM_BYTES,
	ZEN_DRAM_READ_BYTES,
	ZEN_DRAM_WRITE_BYTES,
	ZEN_DRAM_LOCAL_BYTES,
	ZEN_DRAM_REMOTE_BYTES,
	ZEN_LINK_OUT_BYTES,
	ZEN_LINK_IN_BYTES,
	ZEN_DMA_READ_BYTES,
	ZEN_DMA_WRITE_BYTES,
};

/* @count like events, from @event up. @mask is the umask, or a memory controller's rdwrmask. */
struct zen_run {
	uint16_t event, mask;
	uint8_t count;
};

/* Names that Linux perf has. A # in the name and the text stands for the instance's number. */
struct zen_series {
	const char *name;
	unsigned generations;
	struct zen_run run;
	const char *text;
	uint8_t first; /* the number of the first of them */
	/* If the instances are DRAM channels, what their beats add to. Desktop parts get these. */
	enum zen_quantity channel_of;
};

/* By kind of PMU. Each table ends with a row that has no name. */
extern const struct zen_series zen_l3_series[], zen_df_series[], zen_umc_series[];

#define ZEN_MAX_RUNS 2

/* An event's value: @weight times the sum of @run over every instance of @kind. */
struct zen_formula {
	unsigned generations;
	enum zen_kind kind;
	unsigned weight;
	struct zen_run run[ZEN_MAX_RUNS]; /* an unused one has a count of 0 */
	const char *unconfirmed;	  /* what AMD has not published, or NULL */
	bool threadripper;		  /* it applies to those too */
};

/* What the instances in a fabric formula's runs are. */
enum zen_part {
	ZEN_PART_NONE,
	ZEN_PART_CHANNEL,
	ZEN_PART_LINK,
};

#define ZEN_MAX_FORMULAS 6

/* A portable event. The formulas are in order of preference; unused ones have no generations. */
struct zen_portable {
	enum zen_quantity quantity;
	const char *name;
	enum zen_unit unit;
	const char *text;
	enum zen_part part;
	struct zen_formula formula[ZEN_MAX_FORMULAS];
};

/* Ends with a row that has no name. */
extern const struct zen_portable zen_portables[];

#endif

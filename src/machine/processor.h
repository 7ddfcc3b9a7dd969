/* SPDX-License-Identifier: BSD-3-Clause */
/* Which processor this is: its generation, and whether its fabric is one that we know. */
#ifndef ZEN_MACHINE_PROCESSOR_H
#define ZEN_MACHINE_PROCESSOR_H

#include "machine/sysfs.h"

/* Bits, so that a table row can name several. An unknown model has none. */
enum zen_generation {
	ZEN_1 = 1 << 0,
	ZEN_2 = 1 << 1,
	ZEN_3 = 1 << 2,
	ZEN_4 = 1 << 3,
	ZEN_5 = 1 << 4,
	ZEN_6 = 1 << 5,
};

#define ZEN_GENERATIONS 6

/* Every generation from @first on. */
#define ZEN_FROM(first) ((1u << ZEN_GENERATIONS) - (first))

/* A row of the model map. */
struct zen_model {
	unsigned family;
	unsigned first, last; /* model numbers */
	unsigned generation;
	const char *server;	 /* the product whose fabric events are published, or NULL */
	const char *unconfirmed; /* why its fabric events are, or NULL */
	bool threadripper;
	bool no_bytes; /* nothing is known of its memory controllers */
};

struct zen_processor {
	char vendor[16], name[64];
	unsigned family, model;
	bool amd;		/* or Hygon, which the same driver serves */
	struct zen_model known; /* with no generation for an unknown model */
};

/* Identifies the first processor in proc/cpuinfo. One that is not AMD's is no failure. */
enum zen_status zen_processor_read(struct zen_processor *processor, const struct zen_sysfs *fs,
				   struct zen_error *err);

/* Whether proc/cpuinfo lists @flag. */
bool zen_processor_has_flag(const struct zen_sysfs *fs, const char *flag);

/* Row @index of the model map, in which the first match wins; NULL past the last. */
const struct zen_model *zen_model_get(unsigned index);

/* The first server product of generation @number, which runs from 1 to ZEN_GENERATIONS. */
const struct zen_model *zen_model_server(unsigned number);

/* 1 for ZEN_1 and so on, and 0 for an unknown model. */
unsigned zen_model_number(const struct zen_model *model);

#define ZEN_CPUID_SIZES 0x80000008u
#define ZEN_CPUID_TOPOLOGY 0x8000001eu
#define ZEN_CPUID_PERFMON 0x80000022u

struct zen_cpuid {
	uint32_t eax, ebx, ecx, edx;
};

/*
 * An extended CPUID leaf, or false if there is none. A replayed machine answers from its file
 * cpuid/LEAF, such as cpuid/0x80000022, which holds the four registers in hexadecimal.
 */
bool zen_cpuid(const struct zen_sysfs *fs, uint32_t leaf, struct zen_cpuid *regs);

#endif

/* SPDX-License-Identifier: BSD-3-Clause */
/* What a thread can count of its own traffic, as sums of core events on each generation. */
#ifndef ZEN_EVENTS_OWN_FORMULA_H
#define ZEN_EVENTS_OWN_FORMULA_H

#include "machine/processor.h"

#define OWN_MAX_EVENTS 4
#define OWN_NAME_MAX 32
#define OWN_COUNTERS 6 /* of a hardware thread */

enum zen_own_quantity {
	OWN_DRAM_READ_BYTES,
	OWN_L3_MISSES,
	OWN_L3_ACCESSES,
	OWN_L3_HITS,
	OWN_FLOPS,
	OWN_QUANTITIES,
};

struct zen_own_about {
	const char *name;   /* ours, such as "OWN_L3_MISSES"; no PAPI has it */
	const char *preset; /* PAPI's, or NULL */
	const char *unit;
	const char *meaning;
	const char *of_node; /* the nearest event that counts the whole node, or NULL */
	unsigned weight;     /* of every term: 64 for bytes, and otherwise 1 */
};

extern const struct zen_own_about zen_own_about[OWN_QUANTITIES];

struct zen_own_event {
	unsigned event, umask;
	const char *what;
};

/* Whether PAPI's table has a formula as the quantity's preset. */
enum zen_own_preset {
	OWN_NO_PRESET,
	OWN_ADDED_PRESET,  /* components/zen_presets adds it */
	OWN_STOCK_PRESET,  /* PAPI's own */
	OWN_UNSURE_PRESET, /* PAPI's own, in those releases that take the processor for an older one
			    */
};

/* The texts are whole sentences. */
struct zen_own_formula {
	enum zen_own_quantity quantity;
	unsigned generations;
	struct zen_own_event term[OWN_MAX_EVENTS];
	const char *flaws;    /* what it misses or mistakes; zen_own_always_missed() has the rest */
	const char *evidence; /* what anyone has checked on silicon */
	enum zen_own_preset preset;
	bool confirmed; /* someone compared this very sum with known traffic */
	bool estimate;	/* its terms count something near the quantity, not the quantity */
};

/* Finds a quantity by its name or its preset's, in any letter case and with stray spaces. */
bool zen_own_quantity_named(const char *name, enum zen_own_quantity *quantity);

/* The name of @quantity's preset, if @processor's generation has one; and otherwise ours. */
const char *zen_own_usual_name(const struct zen_processor *processor,
			       enum zen_own_quantity quantity);

/* The formula for @processor; or NULL, with the reason in @err. */
const struct zen_own_formula *zen_own_formula_for(const struct zen_processor *processor,
						  enum zen_own_quantity quantity,
						  struct zen_error *err);

size_t zen_own_nr_events(const struct zen_own_formula *formula);

/* How many of the OWN_COUNTERS the raw event @config takes; and a formula's terms together. */
unsigned zen_own_counters_for(uint64_t config);
unsigned zen_own_counters_needed(const struct zen_own_formula *formula);

/* What no generation's formula for @quantity counts. */
const char *zen_own_always_missed(enum zen_own_quantity quantity);

/* perf_event_attr.config, for PERF_TYPE_RAW. */
uint64_t zen_own_event_config(const struct zen_own_event *term);

/*
 * The name to give PAPI, such as "perf_raw::r100004865". It is raw because some versions of libpfm4
 * have the names of two Zen 5 events exchanged, and its version number does not tell which.
 */
void zen_own_event_name(char name[OWN_NAME_MAX], const struct zen_own_event *term);

#endif

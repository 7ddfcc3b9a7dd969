/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The events of a processor, drawn from the tables. This needs no machine: whether a kernel can
 * count one of them is for zen_request_parse() to say.
 */
#ifndef ZEN_EVENTS_CATALOG_H
#define ZEN_EVENTS_CATALOG_H

#include "events/tables.h"

enum zen_component {
	ZEN_AMD_L3,
	ZEN_AMD_DF, /* serves the fabric and the memory controllers */
	ZEN_COMPONENTS,
};

#define ZEN_MAX_SOURCES 2

struct zen_event {
	enum zen_component component;
	unsigned index; /* its place in the catalogue */
	char name[64];
	enum zen_quantity quantity;
	enum zen_unit unit_id;
	const char *unit; /* its name */
	const char *text; /* a # stands for @nth */
	unsigned nth;
	enum zen_part part;
	enum zen_quantity channel_of; /* see struct zen_series */
	bool portable;
	bool raw; /* the qualifiers give the whole encoding */
	unsigned nr_sources;
	struct zen_formula sources[ZEN_MAX_SOURCES]; /* the better one first */
};

/* "amd_l3" or "amd_df". */
const char *zen_component_name(enum zen_component component);

/* The component that serves PMUs of @kind. */
enum zen_component zen_component_of(enum zen_kind kind);

/* "RAW" or "UMC_RAW": the event that takes any encoding for @kind. */
const char *zen_raw_name(enum zen_kind kind);

/* Such as "bytes". */
const char *zen_unit_name(enum zen_unit unit);

/* The name of the portable event for @quantity, such as "DRAM_BYTES"; NULL for ZEN_NOT_PORTABLE. */
const char *zen_quantity_name(enum zen_quantity quantity);

/* Why @component can count nothing on @machine, or NULL if it has a PMU to use. */
const struct zen_error *zen_component_fault(const struct zen_machine *machine,
					    enum zen_component component);

/*
 * Gets event number @index, or returns false past the last. The portable events come first, then
 * perf's, then the raw ones.
 */
bool zen_catalog_get(const struct zen_model *model, enum zen_component component, unsigned index,
		     struct zen_event *event);

/* Finds an event by its name, in any letter case. */
bool zen_catalog_find(const struct zen_model *model, enum zen_component component, const char *name,
		      struct zen_event *event);

/* Counts the events that have a source among @kinds, a mask of 1 << kind. Cheap. */
unsigned zen_catalog_count(const struct zen_model *model, enum zen_component component,
			   unsigned kinds);

/* Copies @pattern to @buf with @nth in place of each #. */
void zen_expand(char *buf, size_t size, const char *pattern, unsigned nth);

#endif

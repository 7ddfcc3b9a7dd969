/* SPDX-License-Identifier: BSD-3-Clause */
/* A PMU's format/ directory: which bits of perf_event_attr each named field occupies. */
#ifndef ZEN_MACHINE_FORMAT_H
#define ZEN_MACHINE_FORMAT_H

#include "machine/sysfs.h"

#define ZEN_CONFIG_WORDS 3
#define ZEN_MAX_FIELDS 16

/* config, config1 and config2. */
struct zen_config {
	uint64_t word[ZEN_CONFIG_WORDS];
};

struct zen_field {
	char name[32];
	unsigned word;
	uint64_t bits;
};

struct zen_format {
	struct zen_field fields[ZEN_MAX_FIELDS]; /* from the lowest bit up */
	unsigned nr_fields;
	struct zen_error fault; /* why a field was left out, if one was */
};

/*
 * Reads the fields of @pmu. They must not overlap, and "event" must be among them. Any other
 * that cannot be read is left out.
 */
enum zen_status zen_format_read(struct zen_format *format, const struct zen_sysfs *fs,
				const char *pmu, struct zen_error *err);

/* The field called @name, in any letter case, or NULL. */
const struct zen_field *zen_format_find(const struct zen_format *format, const char *name);

/* Sets the position of @field from the text of its file, such as "config:0-7,32-35". */
bool zen_field_parse(struct zen_field *field, const char *text);

/* The largest value that fits. */
uint64_t zen_field_max(const struct zen_field *field);

/* Replaces the field with @value, which must fit. A split field fills its lowest bits first. */
void zen_field_put(const struct zen_field *field, struct zen_config *config, uint64_t value);
uint64_t zen_field_get(const struct zen_field *field, const struct zen_config *config);

/* The field called @name in @config; 0 if the format has no such field. */
uint64_t zen_format_get(const struct zen_format *format, const char *name,
			const struct zen_config *config);

#endif

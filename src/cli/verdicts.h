/* SPDX-License-Identifier: BSD-3-Clause */
/* verify's tables. */
#ifndef ZEN_CLI_VERDICTS_H
#define ZEN_CLI_VERDICTS_H

#include "probe/dram_check.h"
#include "util/terminal.h"

#define VERDICTS_MARGIN 13 /* for the paragraphs below a table */

/* Goes above the sums, which were checked with @size bytes. */
void verdicts_print_heading(const struct terminal *out, uint64_t size);

/* The speed that @cpu reached in the NUMA node at @place, and a line for each of @count sums. */
void verdicts_print_node(const struct terminal *out, const struct dram_check *check, size_t count,
			 const struct zen_place *place, int cpu);

/* A whole table for @count events of single channels, and then which of them saw the traffic. */
void verdicts_print_channels(const struct terminal *out, const struct dram_check *check,
			     size_t count, const struct zen_place *place, int cpu, uint64_t size);

#endif

/* SPDX-License-Identifier: BSD-3-Clause */
/* A set of small numbers, such as CPUs, and the kernel's list syntax for it: "0,8-9,16". */
#ifndef ZEN_BASE_BITMAP_H
#define ZEN_BASE_BITMAP_H

#include <stdbool.h>
#include <stdint.h>

#define ZEN_BITMAP_BITS 8192 /* the largest NR_CPUS that Linux offers */

/* On 64-bit Linux this is also the layout that sched_getaffinity() fills. */
struct zen_bitmap {
	uint64_t word[ZEN_BITMAP_BITS / 64];
};

/* Replaces @map with the list in @text, which may be empty. Returns false if it is malformed. */
bool zen_bitmap_parse(struct zen_bitmap *map, const char *text);

/* @bit must be in range. */
void zen_bitmap_set(struct zen_bitmap *map, int bit);

/* False for any @bit that is out of range. */
bool zen_bitmap_test(const struct zen_bitmap *map, int bit);

/* The lowest member above @bit, or -1. Start from -1. */
int zen_bitmap_next(const struct zen_bitmap *map, int bit);

#define zen_bitmap_for_each(bit, map) \
	for (int bit = zen_bitmap_next(map, -1); (bit) >= 0; (bit) = zen_bitmap_next(map, bit))

#endif

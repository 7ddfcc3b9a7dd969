/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The loops that peak times, for each width of vector. None stores to a line that it has not read,
 * except past the caches, so the bytes that the memory moves are known on every processor.
 */
#ifndef ZEN_PROBE_KERNELS_H
#define ZEN_PROBE_KERNELS_H

#include <stdbool.h>
#include <stddef.h>

/*
 * A kernel cuts a chunk into as many arrays as it needs, up to 4. Their length is no power of two,
 * or they would share cache sets and DRAM banks.
 */
#define CHUNK_BYTES ((size_t)12 * 257 * 1024)
#define CHUNK_DOUBLES (CHUNK_BYTES / sizeof(double))

#define KERNEL_SCALE 0x1p-10 /* the s of the formulas */
#define MAX_KERNELS 8

struct kernel {
	const char *name, *formula;
	size_t bytes;		      /* that the memory reads and writes for a chunk */
	double (*run)(double *chunk); /* returns the sum, if the formula has one */
};

#define FLOPS_KERNELS 3

struct flops_kernel {
	const char *name;

	/*
	 * Makes @rounds rounds of x = x * @one + @one in registers, with its share of adds. Returns
	 * the flops, from how much the x grew in all, if @one is 1.
	 */
	double (*run)(unsigned long rounds, double one);
};

struct vectors {
	const char *name;
	bool (*usable)(void);
	struct kernel kernel[MAX_KERNELS];	  /* up to the first with no name */
	struct flops_kernel flops[FLOPS_KERNELS]; /* the first has only multiply-adds */
};

/* The widest first, and NULL last. The narrowest is usable everywhere. */
extern const struct vectors *const all_vectors[];

/* The widest that this processor and kernel can run. */
const struct vectors *vectors_widest(void);

#endif

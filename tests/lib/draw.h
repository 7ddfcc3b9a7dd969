/* SPDX-License-Identifier: BSD-3-Clause */
/* Random numbers that are the same in every run. */
#ifndef TESTS_DRAW_H
#define TESTS_DRAW_H

#include <stdint.h>

/* A number below @limit, from a sequence that @seed fixes (SplitMix64). With 0, any 64 bits. */
static inline uint64_t draw(uint64_t *seed, uint64_t limit)
{
	uint64_t z = *seed += UINT64_C(0x9e3779b97f4a7c15);

	z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
	z ^= z >> 31;
	return limit ? z % limit : z;
}

#endif

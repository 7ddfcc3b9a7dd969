/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The kernels for one kind of vector. kernels.c defines these, and this file undefines them:
 *
 *   NAMED(name)            the name with this kind's suffix
 *   TITLE, USABLE          for struct vectors
 *   TARGET                 the attribute that allows the instructions
 *   WIDTH                  of a vector, in bytes
 *   CHAINS(step)           step(i) for each independent chain of multiply-adds
 *   MULTIPLY_ADD(a, b, c)  optional: the fused instruction
 *   STREAM(address, v)     optional: a store that passes the caches by
 */
typedef double NAMED(vector) __attribute__((vector_size(WIDTH), may_alias));

#define VECTOR NAMED(vector)
#define LENGTH(arrays) (CHUNK_BYTES / WIDTH / (arrays))
#ifndef MULTIPLY_ADD
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#endif

static TARGET double NAMED(add_lanes)(VECTOR v)
{
	double sum = 0;

	for (size_t i = 0; i < WIDTH / sizeof(double); i++)
		sum += v[i];
	return sum;
}

static TARGET double NAMED(load)(double *chunk)
{
	const VECTOR *a = (VECTOR *)chunk;
	VECTOR s0 = { 0 }, s1 = { 0 }, s2 = { 0 }, s3 = { 0 };

	for (size_t i = 0; i < LENGTH(1); i += 4) {
		s0 += a[i];
		s1 += a[i + 1];
		s2 += a[i + 2];
		s3 += a[i + 3];
	}
	return NAMED(add_lanes)(s0 + s1 + s2 + s3);
}

/* A core's prefetchers run further ahead on several streams than on one. */
static TARGET double NAMED(load4)(double *chunk)
{
	const VECTOR *a = (VECTOR *)chunk, *b = a + LENGTH(4), *c = b + LENGTH(4);
	const VECTOR *d = c + LENGTH(4);
	VECTOR s0 = { 0 }, s1 = { 0 }, s2 = { 0 }, s3 = { 0 };

	for (size_t i = 0; i < LENGTH(4); i++) {
		s0 += a[i];
		s1 += b[i];
		s2 += c[i];
		s3 += d[i];
	}
	return NAMED(add_lanes)(s0 + s1 + s2 + s3);
}

static TARGET double NAMED(update)(double *chunk)
{
	VECTOR *a = (VECTOR *)chunk;

#pragma GCC unroll 4
	for (size_t i = 0; i < LENGTH(1); i++)
		a[i] += KERNEL_SCALE;
	return 0;
}

static TARGET double NAMED(daxpy)(double *chunk)
{
	VECTOR *a = (VECTOR *)chunk, *b = a + LENGTH(2);

#pragma GCC unroll 4
	for (size_t i = 0; i < LENGTH(2); i++)
		a[i] += KERNEL_SCALE * b[i];
	return 0;
}

#ifdef STREAM
static TARGET double NAMED(store)(double *chunk)
{
	VECTOR *a = (VECTOR *)chunk, zero = { 0 };

#pragma GCC unroll 4
	for (size_t i = 0; i < LENGTH(1); i++)
		STREAM((double *)&a[i], zero + KERNEL_SCALE);
	_mm_sfence();
	return 0;
}

static TARGET double NAMED(copy)(double *chunk)
{
	VECTOR *a = (VECTOR *)chunk, *b = a + LENGTH(2);

#pragma GCC unroll 4
	for (size_t i = 0; i < LENGTH(2); i++)
		STREAM((double *)&a[i], b[i]);
	_mm_sfence();
	return 0;
}

static TARGET double NAMED(triad)(double *chunk)
{
	VECTOR *a = (VECTOR *)chunk, *b = a + LENGTH(3), *c = b + LENGTH(3);

#pragma GCC unroll 4
	for (size_t i = 0; i < LENGTH(3); i++)
		STREAM((double *)&a[i], b[i] + KERNEL_SCALE * c[i]);
	_mm_sfence();
	return 0;
}
#endif

/*
 * Zen has two adders beside its two multiply-add units, so every @add_every'th chain also feeds an
 * add. Nothing waits for those, since 16 registers cannot hold enough chains of both kinds.
 *
 * The chains are variables, as gcc leaves an array in memory. They start apart, or the compiler
 * would compute one for all.
 */
static inline __attribute__((always_inline)) TARGET double
NAMED(flops)(unsigned long rounds, double one, const int add_every)
{
	VECTOR sum = { 0 }, ones = sum + one;

#define START(i) VECTOR x##i = ones * (i);
#define ADVANCE(i)                                         \
	x##i = MULTIPLY_ADD(x##i, ones, ones);             \
	if (add_every == 1 || (add_every == 2 && (i) % 2)) \
		KEEP(x##i + ones);
#define GATHER(i) sum += x##i - (i);
	CHAINS(START)
	while (rounds--) {
		CHAINS(ADVANCE)
	}
	CHAINS(GATHER)
	return NAMED(add_lanes)(sum) * (add_every ? 2 + 1.0 / add_every : 2);
}

static TARGET double NAMED(multiply_adds)(unsigned long rounds, double one)
{
	return NAMED(flops)(rounds, one, 0);
}

static TARGET double NAMED(two_to_one)(unsigned long rounds, double one)
{
	return NAMED(flops)(rounds, one, 2);
}

static TARGET double NAMED(one_to_one)(unsigned long rounds, double one)
{
	return NAMED(flops)(rounds, one, 1);
}

static const struct vectors NAMED(vectors) = {
	.name = TITLE,
	.usable = USABLE,
	.kernel = {
		{ "load", "sum += a", CHUNK_BYTES, NAMED(load) },
		{ "load4", "sum += a + b + c + d", CHUNK_BYTES, NAMED(load4) },
		{ "update", "a += s", 2 * CHUNK_BYTES, NAMED(update) },
		{ "daxpy", "a += s * b", 3 * CHUNK_BYTES / 2, NAMED(daxpy) },
#ifdef STREAM
		{ "store", "a = s", CHUNK_BYTES, NAMED(store) },
		{ "copy", "a = b", CHUNK_BYTES, NAMED(copy) },
		{ "triad", "a = b + s * c", CHUNK_BYTES, NAMED(triad) },
#endif
	},
	.flops = {
		{ "multiply-adds", NAMED(multiply_adds) },
		{ "2 multiply-adds to 1 add", NAMED(two_to_one) },
		{ "1 multiply-add to 1 add", NAMED(one_to_one) },
	},
};

#undef CHAINS
#undef LENGTH
#undef MULTIPLY_ADD
#undef NAMED
#undef STREAM
#undef TARGET
#undef TITLE
#undef USABLE
#undef VECTOR
#undef WIDTH

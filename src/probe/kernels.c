// SPDX-License-Identifier: BSD-3-Clause
/* The compiler's vector types make one text, loops.inc, serve every width. */
#include "probe/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

/* Enough chains to fill every pipe, and few enough to stay in registers. */
/* clang-format off */
#define FOR_16_REGISTERS(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11) f(12) f(13)
#define FOR_32_REGISTERS(f) FOR_16_REGISTERS(f) f(14) f(15) f(16) f(17) f(18) f(19) f(20) f(21) f(22) f(23)
/* clang-format on */

/* Has a vector computed, in a register, though nothing uses it. */
#if defined(__x86_64__)
#define KEEP(vector) __asm__ volatile("" : : "v"(vector))
#elif defined(__VSX__)
#define KEEP(vector) __asm__ volatile("" : : "wa"(vector))
#elif defined(__aarch64__)
#define KEEP(vector) __asm__ volatile("" : : "w"(vector))
#else
#define KEEP(vector) (*(volatile VECTOR *)&(VECTOR){ 0 } = (vector))
#endif

static bool always(void)
{
	return true;
}

#ifdef __x86_64__

/* __builtin_cpu_supports() also checks that the kernel saves the registers. */
static bool has_avx512(void)
{
	return __builtin_cpu_supports("avx512f");
}

static bool has_avx(void)
{
	return __builtin_cpu_supports("avx");
}

static bool has_fma(void)
{
	return has_avx() && __builtin_cpu_supports("fma");
}

#define NAMED(name) name##_avx512
#define TITLE "AVX-512 FMA"
#define USABLE has_avx512
#define TARGET __attribute__((target("avx512f")))
#define WIDTH 64
#define CHAINS FOR_32_REGISTERS
#define MULTIPLY_ADD _mm512_fmadd_pd
#define STREAM _mm512_stream_pd
#include "probe/loops.inc"

#define NAMED(name) name##_fma
#define TITLE "AVX FMA"
#define USABLE has_fma
#define TARGET __attribute__((target("avx,fma")))
#define WIDTH 32
#define CHAINS FOR_16_REGISTERS
#define MULTIPLY_ADD _mm256_fmadd_pd
#define STREAM _mm256_stream_pd
#include "probe/loops.inc"

#define NAMED(name) name##_avx
#define TITLE "AVX"
#define USABLE has_avx
#define TARGET __attribute__((target("avx")))
#define WIDTH 32
#define CHAINS FOR_16_REGISTERS
#define STREAM _mm256_stream_pd
#include "probe/loops.inc"

#define NAMED(name) name##_base
#define TITLE "SSE2"
#define USABLE always
#define TARGET
#define WIDTH 16
#define CHAINS FOR_16_REGISTERS
#define STREAM _mm_stream_pd
#include "probe/loops.inc"

const struct vectors *const all_vectors[] = { &vectors_avx512, &vectors_fma, &vectors_avx,
					      &vectors_base, NULL };

#else

/* Every ppc64le has VSX, and every aarch64 NEON; the compiler fuses their multiply-adds. */
#define NAMED(name) name##_base
#ifdef __VSX__
#define TITLE "VSX FMA"
#else
#define TITLE "128-bit vectors"
#endif
#define USABLE always
#define TARGET
#define WIDTH 16
#define CHAINS FOR_32_REGISTERS
#include "probe/loops.inc"

const struct vectors *const all_vectors[] = { &vectors_base, NULL };

#endif

const struct vectors *vectors_widest(void)
{
	const struct vectors *const *vectors = all_vectors;

	while (vectors[1] && !vectors[0]->usable())
		vectors++;
	return *vectors;
}

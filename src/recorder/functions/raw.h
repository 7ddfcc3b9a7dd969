/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * System calls without libc, whose functions may be cancellation points, set errno, or have been
 * replaced by the program's own or by ours.
 */
#ifndef ZEN_RECORDER_FUNCTIONS_RAW_H
#define ZEN_RECORDER_FUNCTIONS_RAW_H

#include <signal.h>
#include <stdint.h>
#include <sys/syscall.h>

/* Returns the result, or a negative errno. */
static inline long raw_call(long number, long a, long b, long c, long d, long e, long f)
{
	register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return number;
}

#define RAW_CALL(number, a, b, c, d, e, f, ...) \
	raw_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define RAW(...) RAW_CALL(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

/* An address from a register, the kernel or the loader. */
static inline void *as_pointer(uintptr_t address)
{
	return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* The kernel's signal set is the first word of libc's. */
#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))
#define TRAP_BIT SIGNAL_BIT(SIGTRAP)

/* Returns the mask from before. */
static inline uint64_t raw_mask(int how, uint64_t set)
{
	uint64_t before = 0;

	RAW(SYS_rt_sigprocmask, how, &set, &before, sizeof(set));
	return before;
}

#endif

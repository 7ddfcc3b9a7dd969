/* SPDX-License-Identifier: BSD-3-Clause */
/* The functions that we stand in for, as libc or the next preloaded library has them. */
#ifndef ZEN_RECORDER_FUNCTIONS_LIBC_H
#define ZEN_RECORDER_FUNCTIONS_LIBC_H

/* clang-format off */
#define LIBC_FUNCTIONS(X) \
	X(sigaction) X(signal) X(sysv_signal) X(pthread_sigmask) X(sigaltstack) \
	X(longjmp) X(__longjmp_chk) X(setcontext) X(swapcontext) \
	X(syscall) X(prctl) X(timer_create) X(getaddrinfo_a) X(dlopen)
/* clang-format on */

#define LIBC_INDEX(name) LIBC_##name,
enum libc_function {
	LIBC_FUNCTIONS(LIBC_INDEX) NR_LIBC_FUNCTIONS
};

/* Safe in a signal handler once libc_find_all() has run. */
void *libc_function(enum libc_function which);
void libc_find_all(void);

#define LIBC(name) ((__typeof__(name) *)libc_function(LIBC_##name))

#endif

/* SPDX-License-Identifier: BSD-3-Clause */
/* What the symbol server has to tell the user. Each text is kept once, and only the first few. */
#ifndef ZEN_SYMBOLS_WARNINGS_H
#define ZEN_SYMBOLS_WARNINGS_H

#include <stdbool.h>
#include <stddef.h>

#define MAX_WARNINGS 20

struct warnings {
	char *texts[MAX_WARNINGS];
	size_t count;
};

enum warning_use {
	WARN_NOW = 1 << 0,    /* on standard error */
	WARN_REPORT = 1 << 1, /* kept in the run's record */
};

void warnings_add(struct warnings *warnings, unsigned uses, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

#endif

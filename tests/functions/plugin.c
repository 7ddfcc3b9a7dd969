// SPDX-License-Identifier: BSD-3-Clause
/* A library that is opened, and closed, while the program runs. */
#include "program.h"

static volatile int factor;

KEEP static void f_plugin_starts(void)
{
	factor = 3;
}

__attribute__((constructor)) static void start(void)
{
	f_plugin_starts();
	STAY();
}

KEEP static int f_plugin_inner(int n)
{
	return n * factor;
}

int f_plugin(int n)
{
	return f_plugin_inner(n) + 1;
}

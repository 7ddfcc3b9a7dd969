// SPDX-License-Identifier: BSD-3-Clause
#include "recorder/functions/libc.h"

#include <dlfcn.h>

#define LIBC_NAME(name) #name,

void *libc_function(enum libc_function which)
{
	static const char *const names[] = { LIBC_FUNCTIONS(LIBC_NAME) };
	static void *_Atomic found[NR_LIBC_FUNCTIONS];

	if (!found[which])
		found[which] = dlsym(RTLD_NEXT, names[which]);
	return found[which];
}

void libc_find_all(void)
{
	for (enum libc_function which = 0; which < NR_LIBC_FUNCTIONS; which++)
		libc_function(which);

	/* Before glibc 2.34, some are in libraries that the program may not have. */
	dlerror();
}

/* SPDX-License-Identifier: BSD-3-Clause */
/* From a symbol to the name that its function has in the source. */
#ifndef ZEN_SYMBOLS_PLAIN_NAME_H
#define ZEN_SYMBOLS_PLAIN_NAME_H

#include <stdbool.h>

/*
 * Returns the name of @symbol's function, to be freed: demangled, with no arguments, and with a
 * Fortran module as a namespace. A clone has its function's name. If @fortran, a last underscore
 * is the compiler's. Sets *@roles to those of SITE_PART and SITE_PARALLEL that apply.
 *
 * Returns NULL for what is not called as a function of the source: a .cold part, the resolver of
 * an IFUNC, an OpenMP body that does not name its function.
 */
char *plain_name(const char *symbol, bool fortran, unsigned *roles);

#endif

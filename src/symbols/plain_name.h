/* SPDX-License-Identifier: BSD-3-Clause */
/* From a symbol to the name that its function has in the source. */
#ifndef ZEN_SYMBOLS_PLAIN_NAME_H
#define ZEN_SYMBOLS_PLAIN_NAME_H

#include <stdbool.h>

/*
 * Returns false for what is not called as a function of the source: a .cold part, the resolver of
 * an IFUNC, an OpenMP body that does not name its function. Otherwise sets *@roles to those of
 * SITE_PART and SITE_PARALLEL that apply.
 */
bool symbol_is_function(const char *symbol, unsigned *roles);

/*
 * Returns the name of @symbol's function, to be freed: demangled, with no arguments, and with a
 * Fortran module as a namespace. A clone has its function's name. If @fortran, a last underscore
 * is the compiler's.
 */
char *plain_name(const char *symbol, bool fortran);

#endif

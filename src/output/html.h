/* SPDX-License-Identifier: BSD-3-Clause */
/* A report as one page, with its table and its plots. It runs no script and loads nothing. */
#ifndef ZEN_OUTPUT_HTML_H
#define ZEN_OUTPUT_HTML_H

#include "profile/compare.h"

/*
 * Complains and fails if @path cannot be written. A plot that gnuplot does not draw is left beside
 * it as a script, and the page says so.
 */
bool html_write(const struct comparison *comparison, const char *path);

#endif

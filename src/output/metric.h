/* SPDX-License-Identifier: BSD-3-Clause */
/* What stat shows to people: rates, sums and ratios of records. */
#ifndef ZEN_OUTPUT_METRIC_H
#define ZEN_OUTPUT_METRIC_H

#include "profile/record.h"

#define METRIC_TEXT 32

enum form {
	FORM_COUNT,  /* exact */
	FORM_VOLUME, /* scaled */
	FORM_RATE,
	FORM_RATIO, /* of the first record to the second; the other forms add them */
};

struct metric {
	const char *label, *unit;
	enum form form;
	bool of_bytes, unconfirmed;
	double scale;
	size_t record[2]; /* their places; the second may be NO_RECORD */
};

#define NO_RECORD SIZE_MAX

struct metric_value {
	bool known;
	double number, share;
	unsigned causes;
	char text[METRIC_TEXT]; /* "n/a" if it is not known; "-" where it has no meaning */
};

/*
 * Returns the metrics for @records, and for any others of the same events, for the caller to free.
 * The @usual events get plain words.
 */
struct metric *metrics_new(size_t *count, const struct records *records, bool usual);

/* A metric's value on @socket, or over all of its scope for ZEN_ALL. */
struct metric_value metric_at(const struct metric *metric, const struct records *records,
			      int socket);

/* Writes @share as a percentage, never rounding it to 0% or 100%. */
void format_share(char text[METRIC_TEXT], double share);

#endif

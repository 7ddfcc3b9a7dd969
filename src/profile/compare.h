/* SPDX-License-Identifier: BSD-3-Clause */
/* Several runs side by side. Those with the same command, ranks and threads are repeats. */
#ifndef ZEN_PROFILE_COMPARE_H
#define ZEN_PROFILE_COMPARE_H

#include "profile/field.h"

/* A set of repeats. */
struct variant {
	struct profile **runs;
	size_t nr_runs;
};

/* A region, by its path; or the total. */
struct compared {
	const struct row *row;	 /* of the first run that has it: for its kind, name and depth */
	const struct row **rows; /* one for each of the comparison's runs; NULL where it has none */
};

struct comparison {
	struct profile **runs; /* a variant's are together */
	size_t nr_runs;
	struct variant *variants; /* in the order of their first runs on the command line */
	size_t nr_variants;
	struct compared *lines; /* each region before those inside it, and the total last */
	size_t nr_lines;
	struct note_list notes; /* on the comparison, beside each run's own */
};

/* A field over some repeats. All three are NAN unless it is known in each. */
struct spread {
	double median, min, max;
};

enum verdict {
	VERDICT_NONE,	  /* the first variant, or a figure is not known */
	VERDICT_UNTESTED, /* one side has a single run, and so no range */
	VERDICT_NOISE,	  /* the ranges meet */
	VERDICT_REAL,	  /* they do not */
};

#define COMPARE_UNTESTED \
	"A single run has no range, so a difference may be chance. Repeat each run."

/* Compares finished profiles, which must outlive the result. */
struct comparison *comparison_new(struct profile *const *runs, size_t nr_runs);
void comparison_free(struct comparison *comparison);

struct spread comparison_spread(const struct comparison *comparison, const struct compared *line,
				size_t variant, enum field field);

/* The first variant's median seconds over @variant's, or NAN; and whether that means anything. */
double comparison_speedup(const struct comparison *comparison, const struct compared *line,
			  size_t variant, enum verdict *verdict);

#endif

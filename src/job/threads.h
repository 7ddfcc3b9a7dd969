/* SPDX-License-Identifier: BSD-3-Clause */
/* Chooses what each thread counts: the groups own and flops, and PAPI's events from -e. */
#ifndef ZEN_JOB_THREADS_H
#define ZEN_JOB_THREADS_H

#include "job/choice.h"
#include "recorder/table.h"

#define MAX_THREAD_FIGURES (MAX_NAMED + 3)

/* A figure as a weighted sum of perf events. */
struct thread_formula {
	unsigned nr_events;
	struct thread_event events[MAX_THREAD_EVENTS];
	double weights[MAX_THREAD_EVENTS];
};

struct thread_plan {
	/* One perf group. It has no event if threads may open none. */
	unsigned nr_events;
	struct thread_event events[MAX_THREAD_EVENTS];
	unsigned free_counters;

	/* The figures, with a weight for each of those events. */
	unsigned nr_figures;
	double weights[MAX_THREAD_FIGURES][MAX_THREAD_EVENTS];
	json_t *described;	 /* an array of events, as in a choice */
	const double *own_reads; /* its weights, or NULL */
};

/* Starts a plan with no figure. */
void threads_begin(struct thread_plan *plan, const struct zen_machine *machine);

/* Adds a figure to the plan and to @choice, unless it cannot be counted beside those before it. */
enum zen_status threads_add(struct thread_plan *plan, struct choice *choice,
			    const struct choice_event *about, const struct thread_formula *formula,
			    struct zen_error *err);

/* Adds the groups own and flops, as far as they are wished for and fit, and ends the plan. */
void threads_finish(struct thread_plan *plan, struct choice *choice, const struct run_options *opts,
		    const struct zen_machine *machine);

/* The figure that @weights give for @counts, which are as in the table. */
double threads_figure(const struct thread_plan *plan, const double *weights, const double *counts);

#endif

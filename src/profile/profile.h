/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The one model of a measurement: stat and report fill it, and every writer takes it. A number that
 * is not known is NAN, so whatever is worked out from it is unknown too. All text is UTF-8, and the
 * profile owns it unless it is const.
 */
#ifndef ZEN_PROFILE_PROFILE_H
#define ZEN_PROFILE_PROFILE_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#include "profile/count.h"

/* Events are known by their index. The first ones are the quantities that fields are made of. */
enum quantity {
	EVENT_DRAM_READ,
	EVENT_DRAM_WRITE,
	EVENT_DRAM,
	EVENT_L3_ACCESSES,
	EVENT_L3_MISSES,
	EVENT_OWN_READ, /* this and the next three are each thread's own */
	EVENT_OWN_L3_MISSES,
	EVENT_FLOPS,
	EVENT_THREAD_NS,
	EVENT_DRAM_LOCAL,
	EVENT_DRAM_REMOTE,
	NR_QUANTITIES, /* from here on: report's other events, or all that stat was given */
};

#define MAX_OTHER_EVENTS 24 /* in a report */
#define MAX_REPORT_EVENTS (NR_QUANTITIES + MAX_OTHER_EVENTS)
#define NO_EVENT (-1)

/* What holds for an event in every row. Each text but the name may be NULL. */
struct event {
	char *name;	    /* a quantity's, as in a run directory; or as PAPI takes it */
	char *unit;	    /* such as "bytes" or "nJ" */
	const char *label;  /* within @name: without the component, where that is clear */
	const char *source; /* stat: the kind of PMU; NULL if it is not counted */
	bool per_thread;    /* each thread counts its own; otherwise it is node-wide */
	bool counted;	    /* in some row */
	bool total_only;    /* no region has it */
	char *scope;	    /* such as "socket=0", if it is not the whole node */
	bool fixed;	    /* that scope takes no account of where the job ran */
	char *unconfirmed;  /* why nobody can say what it counts here: a line for each reason */
	char *approximate;  /* why it only approximates its quantity */
};

/* A flag with its cause. */
struct note {
	struct note *next;
	unsigned flag;
	char *text;    /* the same in every row that it is true of */
	char *detail;  /* this row's figures, or NULL */
	bool of_event; /* it is true of an event wherever that is counted */
};

struct note_list {
	struct note *first, *last;
};

enum row_kind {
	ROW_JOB,
	ROW_NODE,
	ROW_SOCKET,   /* "socket N"; its parent is its node, which stat does not have */
	ROW_CHANNEL,  /* "channel N"; its parent is its socket */
	ROW_REGION,   /* its parent is the region around it, or NULL */
	ROW_RANK,     /* one rank's part of its parent, a region, whose name it has */
	ROW_INTERVAL, /* a span of the timeline of its parent, a node, whose name it has */
};

/* What a node's files say of it. */
struct host {
	char *processor;			     /* or NULL */
	unsigned nr_cpus, nr_sockets, nr_numa_nodes; /* online; 0 if not known */
	unsigned nr_job_cpus;			     /* that its ranks could run on; likewise */
	bool unlike_peak;			     /* in its processor or its CPUs */
};

/* One rank's part of a region, or of the total. */
struct rank_time {
	unsigned rank;
	double calls, ns;
};

struct row {
	struct row *next; /* in its list */
	struct row *parent;
	struct row *first_child, *last_child,
		*sibling; /* regions inside a region or the total; a socket's first channel */
	const char *name;
	enum row_kind kind;
	unsigned depth;	 /* a region's, from 0 */
	unsigned number; /* of a socket, channel or rank; a region's place in its list */

	unsigned nr_nodes, nr_ranks; /* that went into it */
	bool pooled;	/* its ranks' nodes are not known, and count as one in @nr_nodes */
	bool automatic; /* it is a function that --functions found, and no pattern named */
	double calls;
	double start_ns; /* of an interval: since its node's first timeline, or stat, began */
	double ns;	 /* on the node where it took longest */
	double self_ns;	 /* the same, without the regions inside it */

	/* Over the ranks that entered it; see row_add_rank(). */
	struct {
		unsigned count, slowest;
		double min_ns, max_ns, sum_ns;
	} ranks;
	struct rank_time *rank_times; /* only in VIEW_RANK */
	size_t nr_rank_times;

	struct count *counts; /* see row_count() */
	int nr_counts;
	unsigned reasons; /* a mask of enum reason, beside those of its counts */

	struct host *host;	  /* a node's */
	const struct row *leader; /* the region that had most of an interval, or NULL */

	/* From profile_finish(). Intervals have flags but no notes. */
	unsigned flags;
	struct note_list notes;
};

struct rows {
	struct row *first, *last;
	size_t count;
};

/* What `peak` measured on one node. */
struct peak {
	double bytes_per_s, flops_per_s; /* NAN without a peak file */
	double multiply_add_flops_per_s; /* a lower roof; NAN in older files */
	size_t unlike_nodes;		 /* that have no share of it */
	bool flagged;			 /* the job has a note on it */
};

/* Which rows the user asked for. Readers keep no rows that the view does not need. */
enum view {
	VIEW_TREE,   /* regions, nodes and the total */
	VIEW_FLAT,   /* the same, but a region for each name, of its self figures, by bytes */
	VIEW_RANK,   /* ranks */
	VIEW_SOCKET, /* sockets, each followed by its channels */
	VIEW_TIME,   /* intervals, with none merged */
};

struct profile {
	enum view view;
	unsigned version;		    /* of the run directory, or 0 */
	char *directory;		    /* as the user named it; NULL for stat */
	char *launch, *command, *processor; /* may be NULL */
	uint64_t command_hash;		    /* of all of its words, and of the program's build */
	char *modelled;		  /* a sentence, if no hardware made the counts; or NULL */
	double started;		  /* seconds since 1970 */
	unsigned threads;	  /* of the rank that had most; 0 if not known */
	unsigned threads_allowed; /* likewise, by OMP_NUM_THREADS or else by its CPUs */
	bool unfinished;	  /* some rank failed, was killed, still runs or is lost */
	bool whole_run;		  /* the nodes and the total are of a run, not of its regions */
	bool nodes_missing;	  /* the job may have had more than these */
	unsigned job_nodes;	  /* that the scheduler gave it, if that is more; or 0 */
	unsigned remedies;	  /* stat: a mask of enum zen_remedy, for zen_cause_describe() */

	struct event *events;
	int nr_events;

	struct row *total;
	struct rows regions;   /* from profile_finish(): each before those inside it */
	struct rows nodes;     /* none in stat */
	struct rows sockets;   /* a node's are together */
	struct rows channels;  /* a socket's are together */
	struct rows intervals; /* a node's are together and in order, perhaps with gaps */

	struct peak peak;
	struct note_list notes; /* on the job as a whole */

	struct rank_cursor *cursor;	 /* see profile_next() */
	void *region_index, *note_index; /* for tsearch() */
};

/* Returns a profile with the quantities as its events, and a total that no node has gone into. */
struct profile *profile_new(enum view view);
void profile_free(struct profile *profile);

/* Appends an event, and returns its index. Pointers into @profile->events do not survive this. */
int profile_add_event(struct profile *profile, const char *name);

/*
 * The index of @quantity, which may be NULL; or else of the other event @name, which it adds if
 * need be. If there is no room, notes that and returns NO_EVENT.
 */
int profile_event(struct profile *profile, const char *quantity, const char *name);

/* The quantity of a portable event, such as "DRAM_BYTES" in any letter case; or NO_EVENT. */
int profile_portable_event(const struct profile *profile, const char *name);

/* Finds or makes the region @name in @parent, which is NULL for an outermost one. */
struct row *profile_region(struct profile *profile, struct row *parent, const char *name);

/* Puts each region before those inside it, and numbers them so. The total is numbered last. */
void profile_order_regions(struct profile *profile);

/* Moves all regions to @regions, so that the profile can be given others. */
void profile_take_regions(struct profile *profile, struct rows *regions);

/* Adds a note on the job, unless it has one with that text. */
void profile_note(struct profile *profile, unsigned flag, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Whether two events cover the same part of a node. */
bool profile_same_scope(const struct profile *profile, int a, int b);

/*
 * Walks the rows of @profile->view, in the order in which to show them. NULL gives the first. Ranks
 * can be millions, so a rank's row lasts only until the next call.
 */
struct row *profile_next(const struct profile *profile, const struct row *row);

#define profile_for_each_row(it, profile) \
	for (struct row *it = profile_next(profile, NULL); it; (it) = profile_next(profile, it))

#define for_each_row(it, rows) for (struct row *it = (rows)->first; it; (it) = (it)->next)

/* Returns a row that no node has gone into, with a copy of @name; if that is NULL, its parent's. */
struct row *row_new(enum row_kind kind, struct row *parent, const char *name);
void row_free(struct row *row);

/* The same for a socket or a channel, which is named by its @number. */
struct row *row_numbered(enum row_kind kind, struct row *parent, unsigned number);

/* Returns @row, which @rows now owns. */
struct row *rows_append(struct rows *rows, struct row *row);
void rows_free(struct rows *rows);

/* @compare is given two pointers to pointers to rows. */
void rows_sort(struct rows *rows, int (*compare)(const void *a, const void *b));

/* "region", "node" and so on, as in CSV; the job's is "total". */
const char *row_kind_name(enum row_kind kind);

/* The node that a socket, channel or interval is of; or NULL. */
const struct row *row_node(const struct row *row);

/* @row's count of any @event. One that was never set is not counted, and is NAN throughout. */
const struct count *row_count(const struct row *row, int event);

/* The same, to change it. Pointers to @row's other counts do not survive this. */
struct count *row_edit(struct row *row, int event);

/* Gives one node's @row its DRAM bytes in all, from those read and written, if it lacks them. */
void row_complete(struct profile *profile, struct row *row);

/* Adds @more's counts and reasons to @row's; or, for the @first, copies them. */
void row_add_counts(struct row *row, const struct row *more, bool first);

/* Sets each rate to the count over @row's time. */
void row_set_rates(struct row *row);

/* Adds to one node's @row, which may be new, a @later span of time; and sets its rates. */
void row_add_later(struct row *row, const struct row *later);

/* Makes all of @row's counts unknown. */
void row_forget(struct row *row, unsigned reason);

/* Adds one @node's part of a row to the job's. This is the only place where nodes are added. */
void row_add_node(struct row *job, const struct row *node);

/* Records a rank's @time in @row, a region or the total; once for each rank. */
void row_add_rank(const struct profile *profile, struct row *row, struct rank_time time);

/* For qsort(). */
int compare_rank_times(const void *a, const void *b);

/* Adds a note, and takes @text and @detail. */
struct note *note_append(struct note_list *notes, unsigned flag, char *text, char *detail);
void notes_free(struct note_list *notes);

/* Returns @note's text with its detail, for the caller to free. */
char *note_sentence(const struct note *note);

#endif

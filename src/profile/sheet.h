/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What report knows of a job: the readers fill it, and the renderers show it. A number that is not
 * known is NAN, so whatever is worked out from it is unknown too.
 */
#ifndef ZEN_PROFILE_SHEET_H
#define ZEN_PROFILE_SHEET_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

/* The things that are added up. */
enum slot {
	SLOT_DRAM_READ,
	SLOT_DRAM_WRITE,
	SLOT_DRAM,
	SLOT_L3_ACCESSES,
	SLOT_L3_MISSES,
	SLOT_OWN_READ, /* this and the next three are each thread's own */
	SLOT_OWN_L3_MISSES,
	SLOT_FLOPS,
	SLOT_THREAD_NS,
	SLOT_EVENTS, /* from here on, other events, by name */
	SLOTS = SLOT_EVENTS + 24,
};

/* What holds for a slot throughout the job. Each text may be NULL. */
struct series {
	char *name;
	bool per_thread;
	bool counted; /* in some row; from figures_finish() */
	bool seen;    /* by some process, which settled its scope */
	char *scope;  /* such as "socket=0", if it is not the whole node */
	bool fixed;   /* that scope takes no account of where the job ran */
	char *unconfirmed, *approximate;
};

/* Why a figure is unknown or doubtful. remarks.c has their names and texts. */
enum remark {
	REMARK_LOST,
	REMARK_NODES_UNKNOWN,
	REMARK_PEAK_NODES,
	REMARK_LOCAL,
	REMARK_OWNER_MISSED,
	REMARK_OWNERS_UNPLACED,
	REMARK_OWNER_CALLS,
	REMARK_NO_OWNER,
	REMARK_OVERLAP,
	REMARK_TIMES_DIFFER,
	REMARK_WAVES,
	REMARK_SOME_RANKS,
	REMARK_UNEVEN,
	REMARK_NOT_HERE,
	REMARK_NEGATIVE,
	REMARK_SOME_THREADS,
	REMARK_THREADS_UNKNOWN,
	REMARK_REGIONS_ONLY,
	REMARK_WRAPPED,
	REMARK_FOREIGN,
	REMARK_OWN_EXCEEDS,
	REMARK_NO_TURN,
	REMARK_ESTIMATED,
	REMARK_STARVED,
	REMARK_UNCONFIRMED,
	REMARK_APPROXIMATE,
	REMARK_SCOPE,
	REMARK_OVER_PEAK,
	REMARK_NO_DIVISOR,
	REMARK_CUT,
	REMARK_NO_TIMELINE,
	REMARK_TIMELINES_OVERLAP,
	REMARKS,
};

#define REMARK_BIT(name) (1u << REMARK_##name)
_Static_assert(REMARKS <= 32, "a set of remarks is an unsigned");

/* A slot in a row. */
struct sum {
	long double value; /* exact below 2^64, and no sum overflows */
	double rate;	   /* a second: of each node over the time that it was counted, added up */
	double measured;   /* the share of that time, on the worst node */
	unsigned remarks;
	unsigned causes; /* the core's, as a timeline recorded them */
	bool counted;
	bool per_node; /* @rate is one node's, on average, since it is not known how many there are
			*/
};

/* The figures of a row, in the order of the JSON and CSV. */
enum field {
	FIELD_CALLS,
	FIELD_RANKS,
	FIELD_SECONDS,
	FIELD_DRAM_READ_BYTES,
	FIELD_DRAM_WRITE_BYTES,
	FIELD_DRAM_BYTES,
	FIELD_DRAM_GB_PER_S,
	FIELD_L3_ACCESSES,
	FIELD_L3_MISSES,
	FIELD_L3_MISS_RATIO,
	FIELD_OWN_READ_BYTES,
	FIELD_OWN_L3_MISSES,
	FIELD_FLOPS,
	FIELD_FLOPS_PER_BYTE,
	FIELD_PERCENT_OF_PEAK,
	FIELD_MEASURED,
	FIELD_DRAM_READ_GB_PER_S,
	FIELD_DRAM_WRITE_GB_PER_S,
	FIELDS,
};

struct sheet_note {
	struct sheet_note *next;
	const char *code; /* for programs */
	char *text;	  /* the same in every row that it is true of */
	char *detail;	  /* this row's figures, or NULL */
	bool of_event;	  /* it is true of an event wherever that is counted */
};

struct sheet_notes {
	struct sheet_note *first, *last;
};

/* A region, a node or the job. */
struct sheet_row {
	struct sheet_row *next;
	const struct sheet_row *parent; /* the region around this one, or NULL */
	char *name;
	unsigned depth;

	unsigned nodes, ranks;	 /* that went into it */
	bool pooled;		 /* its ranks' nodes are not known, and count as one in @nodes */
	double calls, seconds;	 /* the most of any thread */
	double fastest, slowest; /* threads' seconds, on the node where they differ most */
	unsigned remarks;	 /* beside those of its sums */
	struct sum sum[SLOTS];

	/* From figures_finish(). */
	long double field[FIELDS];
	unsigned causes;
	struct sheet_notes notes;
};

struct sheet_rows {
	struct sheet_row *first, *last;
	size_t count;
};

/* A stretch of a node's timeline. */
struct point {
	double end;		     /* seconds since its trace began */
	double bytes[SLOT_DRAM + 1]; /* since the point before */
};

struct trace {
	struct trace *next;
	const struct sheet_row *node;
	double offset; /* seconds since its node's first timeline began */
	struct point *point;
	size_t points;
};

void trace_free(struct trace *trace);

/* What `peak` measured on one node. */
struct ceiling {
	double bytes_per_s, flops_per_s; /* NAN without a peak file */
	bool doubtful;			 /* the job has a note on it */
};

struct sheet {
	char *command, *processor; /* may be NULL */
	bool whole_run;		   /* the nodes and the total are of a run, not of its regions */
	bool nodes_missing;	   /* the job may have had more than these */
	struct series series[SLOTS];
	struct sheet_rows regions; /* each before those inside it */
	struct sheet_rows nodes;
	struct sheet_row *total;
	struct trace *traces; /* a node's are together, and in order */
	struct ceiling peak;
	struct sheet_notes notes; /* on the job as a whole */
};

struct sheet *sheet_new(void);
void sheet_free(struct sheet *sheet);

/* Returns a row that no node has gone into, and that has taken @name. */
struct sheet_row *sheet_row_new(char *name);
void sheet_row_free(struct sheet_row *row);
void sheet_append(struct sheet_rows *rows, struct sheet_row *row);
void sheet_rows_free(struct sheet_rows *rows);

/* All rows in order: the regions, the nodes and the total; and then NULL. */
struct sheet_row *sheet_first(const struct sheet *sheet);
struct sheet_row *sheet_after(const struct sheet *sheet, const struct sheet_row *row);

/* The name of a slot below SLOT_EVENTS, as in a run directory. */
const char *slot_name(enum slot slot);

/* The slot of a quantity, or else of another event, which it makes. SLOTS if there is no room. */
enum slot sheet_slot(struct sheet *sheet, const char *quantity, const char *event);

/* Whether two slots cover the same part of a node. */
bool sheet_same_scope(const struct sheet *sheet, enum slot a, enum slot b);

/* Gives one node's @row its bytes in all, from those read and written, if it needs that. */
void sheet_complete(struct sheet *sheet, struct sheet_row *row);

/* Adds one @node's row to the job's. This is the only place where nodes are added. */
void sheet_row_add(struct sheet_row *job, const struct sheet_row *node);

/* Adds @more to @sum. If only one of them was counted, the result is unknown. */
void sum_add(struct sum *sum, const struct sum *more);

/* Makes @sum unknown, if it was counted, and says why. */
void sum_forget(struct sum *sum, enum remark why);

/* Adds a note, and takes @text and @detail. */
void notes_append(struct sheet_notes *notes, const char *code, char *text, char *detail);

/* Returns @note's text with its detail, for the caller to free. */
char *note_sentence(const struct sheet_note *note);

/* Adds a note on the job, unless it is there. Takes @text. */
void sheet_note_once(struct sheet *sheet, const char *code, char *text);

#endif

/* SPDX-License-Identifier: BSD-3-Clause */
/* A name as a user gave it, checked against a surveyed machine: what to count, and where. */
#ifndef ZEN_EVENTS_REQUEST_H
#define ZEN_EVENTS_REQUEST_H

#include "events/catalog.h"

/* PAPI hands a name back in 128 bytes, with "amd_l3:::" before it. */
#define ZEN_NAME_MAX 119

#define ZEN_ALL (-1)
#define ZEN_LOCAL (-2) /* wherever the calling thread may run, or has its memory */
#define ZEN_JOB (-3)   /* the same, for the process's cpuset */

#define ZEN_MAX_GRAIN_US 1000000

enum zen_scope {
	ZEN_SCOPE_NODE,
	ZEN_SCOPE_SOCKET,
	ZEN_SCOPE_CCX,
	ZEN_SCOPE_CPU,
};

enum zen_measure {
	ZEN_MEASURE_COUNT,
	ZEN_MEASURE_ENABLED,
	ZEN_MEASURE_RUNNING,
};

/* How a request with no :via came by its source. */
enum zen_choice {
	ZEN_BY_DEFAULT,
	ZEN_BY_NUMA_MODE,     /* the fabric, because a socket has several NUMA nodes */
	ZEN_BY_VARIABLE,      /* PAPI_AMD_UNCORE_VIA */
	ZEN_DESPITE_VARIABLE, /* the source that it names cannot count this */
};

/* A plain value: it owns nothing, and may be copied. */
struct zen_request {
	struct zen_event event;
	char name[ZEN_NAME_MAX]; /* in standard spelling, with the qualifiers in the user's order */
	struct zen_formula formula; /* the source in use */
	bool via;		    /* :via chose it */
	enum zen_choice choice;
	struct zen_config extra; /* the bits that are not the formula's: filters, raw fields */
	bool blank;		 /* a raw event with no event number */
	enum zen_scope scope;
	int where; /* the socket, L3 domain or CPU; or ZEN_LOCAL, or ZEN_JOB */
	int part;  /* the channel or link; or ZEN_ALL */
	bool once;
	enum zen_measure measure;
	uint64_t grain_ns; /* how old a reading may be and still serve a read; 0 for never */
};

/* Fails unless some processor has the event that @text begins with. Needs no machine. */
enum zen_status zen_request_recognise(enum zen_component component, const char *text,
				      struct zen_error *err);

/*
 * Parses @text, which has no component prefix. If that succeeds, the machine can count it. Fails
 * with ZEN_EUNKNOWN if no processor has such an event, ZEN_EABSENT if this machine cannot count it,
 * and ZEN_EQUALIFIER for a fault in the qualifiers.
 */
enum zen_status zen_request_parse(struct zen_request *request, const struct zen_machine *machine,
				  enum zen_component component, const char *text,
				  struct zen_error *err);

/* The first event from @index on in the catalogue that this machine can count, or false. */
bool zen_request_listed(struct zen_request *request, const struct zen_machine *machine,
			enum zen_component component, unsigned index);

/*
 * perf's fabric event for the 64-byte beats that DRAM channel @channel adds to @quantity; where it
 * has several, the first. False past the last channel, or if this machine cannot count it.
 */
bool zen_request_channel(struct zen_request *request, const struct zen_machine *machine,
			 enum zen_quantity quantity, unsigned channel);

#endif

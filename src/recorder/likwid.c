// SPDX-License-Identifier: BSD-3-Clause
/*
 * LIKWID's markers, in C and Fortran. They may overlap without nesting. Outside run, and under
 * likwid-perfctr, they go on to liblikwid.
 */
#include <errno.h>
#include <string.h>

#include "recorder/stack.h"

#define FORWARD(function, otherwise, ...)                              \
	do {                                                           \
		if (!recorder_active()) {                              \
			typeof(&function) next_ = NEXT(function);      \
			return next_ ? next_(__VA_ARGS__) : otherwise; \
		}                                                      \
	} while (0)

/* Finds the calling thread's marker, and the name that it has now. */
static struct marker *find_marker(const char *tag, uint32_t *name)
{
	struct marker *marker;

	if (!self->markers)
		self->markers = thread_map(MAX_NAMES * sizeof(*self->markers));
	if (!self->markers)
		return NULL;
	*name = recorder_name(tag, 0);
	marker = &self->markers[*name];
	if (marker->resets)
		*name = recorder_name(tag, marker->resets << NAME_RESETS_SHIFT);
	return marker;
}

static int with_marker(const char *tag, int (*act)(struct marker *, uint32_t))
{
	struct marker *marker;
	uint32_t name;
	int result;

	if (!tag)
		return -EFAULT;
	if (!recorder_claim())
		return 0;
	marker = find_marker(tag, &name);
	result = marker ? act(marker, name) : -ENOMEM;
	recorder_release();
	return result;
}

/* As in LIKWID, a second start begins the call afresh. */
static int start(struct marker *marker, uint32_t name)
{
	int index = name == NAME_FOLDED ? NO_FRAME : stack_find_mark(name);

	if (index != NO_FRAME)
		recorder_leave((unsigned)index);
	else if (!marker->calls)
		self->account.table->names[name].starts++;
	recorder_enter(name, 0);
	return 0;
}

static int stop(struct marker *marker, uint32_t name)
{
	int index = stack_find_mark(name);

	if (index == NO_FRAME)
		return !stack_end_lost_mark() && stack_report_stray_end(name) ? -EFAULT : 0;
	marker->ns += recorder_leave((unsigned)index);
	marker->calls++;
	return 0;
}

/* After a reset the marker has a new name with the same text, and the report folds the old one. */
static int reset(struct marker *marker, uint32_t name)
{
	struct name *entry = &self->account.table->names[name];

	if (stack_find_mark(name) != NO_FRAME)
		return -EFAULT;
	if (!marker->calls)
		return 0;
	*marker = (struct marker){ .resets = marker->resets };
	if (marker->resets < MAX_RESETS && name != NAME_FOLDED) {
		entry->resets++;
		marker->resets++;
	} else {
		entry->state |= NAME_RESET_REFUSED;
	}
	return 0;
}

/* Callers take events by their position in LIKWID's group, so none of ours would be right. */
static void get(const char *tag, int *nr_events, double *seconds, int *calls)
{
	struct marker copy = { 0 };

	if (tag && recorder_claim()) {
		uint32_t name;
		const struct marker *marker = find_marker(tag, &name);

		if (marker)
			copy = *marker;
		recorder_release();
	}
	if (nr_events)
		*nr_events = 0;
	if (seconds)
		*seconds = (double)copy.ns / NS_PER_S;
	if (calls)
		*calls = (int)copy.calls;
}

static int ignore(struct marker *marker, uint32_t name)
{
	(void)marker;
	(void)name;
	return 0;
}

static const char *from_fortran(char tag[MAX_NAME_LENGTH + 1], const char *text, int length)
{
	if (length > MAX_NAME_LENGTH)
		length = MAX_NAME_LENGTH;
	while (length > 0 && text[length - 1] == ' ')
		length--;
	*(char *)mempcpy(tag, text, length > 0 ? (size_t)length : 0) = '\0';
	return tag;
}

#define PLAIN_CALL(function)                \
	EXPORT void function(void);         \
	void function(void)                 \
	{                                   \
		FORWARD(function, (void)0); \
	}

#define TAGGED_CALL(function, fortran, act)                        \
	EXPORT int function(const char *tag);                      \
	int function(const char *tag)                              \
	{                                                          \
		FORWARD(function, 0, tag);                         \
		return with_marker(tag, act);                      \
	}                                                          \
	EXPORT void fortran(const char *text, int length);         \
	void fortran(const char *text, int length)                 \
	{                                                          \
		char tag[MAX_NAME_LENGTH + 1];                     \
                                                                   \
		FORWARD(fortran, (void)0, text, length);           \
		with_marker(from_fortran(tag, text, length), act); \
	}

PLAIN_CALL(likwid_markerInit)
PLAIN_CALL(likwid_markerThreadInit)
PLAIN_CALL(likwid_markerNextGroup)
PLAIN_CALL(likwid_markerClose)
PLAIN_CALL(likwid_markerinit_)
PLAIN_CALL(likwid_markerthreadinit_)
PLAIN_CALL(likwid_markernextgroup_)
PLAIN_CALL(likwid_markerclose_)
TAGGED_CALL(likwid_markerRegisterRegion, likwid_markerregisterregion_, ignore)
TAGGED_CALL(likwid_markerStartRegion, likwid_markerstartregion_, start)
TAGGED_CALL(likwid_markerStopRegion, likwid_markerstopregion_, stop)
TAGGED_CALL(likwid_markerResetRegion, likwid_markerresetregion_, reset)
TAGGED_CALL(likwid_markerWriteFile, likwid_markerwritefile_, ignore)

EXPORT void likwid_markerGetRegion(const char *tag, int *nr_events, double *events, double *seconds,
				   int *calls);
void likwid_markerGetRegion(const char *tag, int *nr_events, double *events, double *seconds,
			    int *calls)
{
	FORWARD(likwid_markerGetRegion, (void)0, tag, nr_events, events, seconds, calls);
	get(tag, nr_events, seconds, calls);
}

EXPORT void likwid_markergetregion_(const char *text, int *nr_events, double *events,
				    double *seconds, int *calls, int length);
void likwid_markergetregion_(const char *text, int *nr_events, double *events, double *seconds,
			     int *calls, int length)
{
	char tag[MAX_NAME_LENGTH + 1];

	FORWARD(likwid_markergetregion_, (void)0, text, nr_events, events, seconds, calls, length);
	get(from_fortran(tag, text, length), nr_events, seconds, calls);
}

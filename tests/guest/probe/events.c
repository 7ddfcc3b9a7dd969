// SPDX-License-Identifier: BSD-3-Clause
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "probe.h"

#define MAX_COMPONENTS 32

static _Thread_local struct set {
	int handle;
	int events;
} sets[MAX_COMPONENTS];

static _Thread_local struct event {
	int code;
	struct set *set;
	volatile long samples;
} events[MAX_EVENTS];

static _Thread_local int event_count;

static void on_each_set(int (*call)(int handle), const char *what)
{
	for (struct set *set = sets; set < sets + MAX_COMPONENTS; set++)
		if (set->events)
			must(call(set->handle), what);
}

/* The event at @index of @set; PAPI keeps them in the order of adding. */
static struct event *event_at(const struct set *set, int index)
{
	for (struct event *event = events; event < events + event_count; event++)
		if (event->set == set && index-- == 0)
			return event;
	abort();
}

static int code_of(const char *name)
{
	int code;

	must(PAPI_event_name_to_code(name, &code), name);
	return code;
}

static struct set *set_for(int code)
{
	int component = PAPI_get_event_component(code);
	struct set *set;

	if (component < 0 || component >= MAX_COMPONENTS || event_count == MAX_EVENTS)
		errx(EXIT_FAILURE, "no room for event %#x", (unsigned)code);
	set = &sets[component];
	if (!set->events) {
		set->handle = PAPI_NULL;
		must(PAPI_create_eventset(&set->handle), "PAPI_create_eventset");
	}
	set->events++;
	events[event_count++] = (struct event){ .code = code, .set = set };
	return set;
}

void add_code(int code)
{
	must(PAPI_add_event(set_for(code)->handle, code), "PAPI_add_event");
}

void step_add(const char *name)
{
	must(PAPI_add_named_event(set_for(code_of(name))->handle, name), name);
}

int list_events(int code[MAX_EVENTS])
{
	for (int i = 0; i < event_count; i++)
		code[i] = events[i].code;
	return event_count;
}

void step_remove(const char *name)
{
	int code = code_of(name), kept = 0;

	for (int i = 0; i < event_count; i++) {
		if (events[i].code != code) {
			events[kept++] = events[i];
			continue;
		}
		must(PAPI_remove_event(events[i].set->handle, code), "PAPI_remove_event");
		events[i].set->events--;
	}
	event_count = kept;
}

static int destroy(int handle)
{
	return PAPI_destroy_eventset(&handle);
}

void step_clear(const char *unused)
{
	(void)unused;
	on_each_set(PAPI_cleanup_eventset, "PAPI_cleanup_eventset");
	on_each_set(destroy, "PAPI_destroy_eventset");
	while (event_count)
		events[--event_count].set->events = 0;
}

void step_start(const char *unused)
{
	(void)unused;
	on_each_set(PAPI_start, "PAPI_start");
}

void step_reset(const char *unused)
{
	(void)unused;
	on_each_set(PAPI_reset, "PAPI_reset");
}

static void print_values(int (*fetch)(int handle, long long *values), const char *what)
{
	long long value[MAX_EVENTS] = { 0 }, of_set[MAX_EVENTS];

	for (struct set *set = sets; set < sets + MAX_COMPONENTS; set++) {
		if (set->events)
			must(fetch(set->handle, of_set), what);
		for (int i = 0; i < set->events; i++)
			value[event_at(set, i) - events] = of_set[i];
	}
	for (int i = 0; i < event_count; i++)
		printf("%lld%c", value[i], i + 1 < event_count ? ' ' : '\n');
}

void step_read(const char *unused)
{
	(void)unused;
	print_values(PAPI_read, "PAPI_read");
}

void step_stop(const char *unused)
{
	(void)unused;
	print_values(PAPI_stop, "PAPI_stop");
}

static void on_overflow(int handle, void *address, long long vector, void *context)
{
	int index[MAX_EVENTS], count = MAX_EVENTS;

	(void)context;
	if (!address || PAPI_get_overflow_event_index(handle, vector, index, &count) != PAPI_OK)
		abort();
	for (struct set *set = sets; set < sets + MAX_COMPONENTS; set++)
		for (int i = 0; set->events && set->handle == handle && i < count; i++)
			event_at(set, index[i])->samples++;
}

void step_sample(const char *threshold)
{
	const struct event *last;

	if (!event_count)
		errx(EXIT_FAILURE, "no event to sample");
	last = &events[event_count - 1];
	must(PAPI_overflow(last->set->handle, last->code, atoi(threshold), 0, on_overflow),
	     "PAPI_overflow");
}

void step_samples(const char *unused)
{
	(void)unused;
	for (int i = 0; i < event_count; i++)
		printf("%ld%c", events[i].samples, i + 1 < event_count ? ' ' : '\n');
}

/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Event names as the tool takes them: with or without the component, in perf's syntax, as another
 * tool spells them, and perhaps mistyped. A list is read with next_event_name(), then lookup().
 */
#ifndef ZEN_ALIASES_LOOKUP_H
#define ZEN_ALIASES_LOOKUP_H

#include "aliases/full_name.h"

/*
 * zen_request_parse() for any such name; @request has it in PAPI's spelling. It fails with the
 * component's own fault if there is one, and adds the right spelling to a complaint about a wrong
 * one. Even then, @request has the component and the name as far as they were made out.
 */
enum zen_status lookup(struct zen_request *request, const struct zen_machine *machine,
		       const char *name, struct zen_error *err);

/*
 * If lookup() takes @name only by translating it, writes what it is in PAPI and how that differs,
 * as sentences that follow "NAME: ". The user should see them once.
 */
#define TRANSLATION_MAX 512
bool lookup_translation(char *translation, size_t size, const struct zen_machine *machine,
			const char *name);

/*
 * Cuts the next name from the comma-separated list at *@rest, in place, and trims it; it may be
 * empty. A comma between the slashes of perf's PMU/.../ does not split, and the braces of its
 * groups are dropped. NULL after the last.
 */
char *next_event_name(char **rest);

/*
 * Gives the events that show a machine's traffic, and returns how many: DRAM reads and writes, or
 * else their total; then L3 accesses and misses. Whether they can be counted is not checked.
 */
#define USUAL_EVENTS 4
size_t usual_events(const char *name[USUAL_EVENTS], const struct zen_machine *machine);

#endif

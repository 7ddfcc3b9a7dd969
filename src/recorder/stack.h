/* SPDX-License-Identifier: BSD-3-Clause */
/* What the marking interfaces and OpenMP need of a thread's stack, beyond recorder.h. */
#ifndef ZEN_RECORDER_STACK_H
#define ZEN_RECORDER_STACK_H

#include "recorder/thread.h"

#define NO_FRAME (-1)

/* These need recorder_claim(). */

/* The index of the innermost mark that has @name, or any name for NAME_NONE; or NO_FRAME. */
int stack_find_mark(uint32_t name);

/* Ends a mark that was too deep to have a frame, if one is open. */
bool stack_end_lost_mark(void);

/* Says that an end of @name matched no open mark; unless the thread's maker had it open. */
bool stack_report_stray_end(uint32_t name);

/* The path that a new frame would be inside. */
uint32_t stack_path(void);

/* Puts the thread in another's region, for a parallel section; and takes it out again. */
void stack_join_section(uint32_t path);
void stack_leave_section(void);

/* These claim the stack themselves, and are for regions that must nest. */
void mark_begin(const char *text);

/*
 * Ends the mark @text, or the innermost for NULL. Returns false if that was not the innermost; it
 * then ends what the program most likely meant, and flags that.
 */
bool mark_end(const char *text);

#endif

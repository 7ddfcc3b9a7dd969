/* SPDX-License-Identifier: BSD-3-Clause */
/* The syntax of a name, EVENT[:key[=value]]..., apart from what any word in it means. */
#ifndef ZEN_EVENTS_NAME_H
#define ZEN_EVENTS_NAME_H

#include "base/error.h"

#define ZEN_MAX_TYPED 1024 /* characters in a name, as typed */
#define ZEN_MAX_WORDS 32

struct zen_word {
	const char *key;
	const char *value; /* NULL if there is no = */
};

/* The words point into @text, so this is not to be copied. */
struct zen_name {
	char text[ZEN_MAX_TYPED + 1];
	struct zen_word words[ZEN_MAX_WORDS]; /* the first is the event's, and has no value */
	unsigned nr_words;
};

/* Splits @text at its colons, dropping the spaces around each key and value. */
enum zen_status zen_name_split(struct zen_name *name, const char *text, struct zen_error *err);

#endif

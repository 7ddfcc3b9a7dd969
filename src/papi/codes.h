/* SPDX-License-Identifier: BSD-3-Clause */
/* An event's code is its number in a table of every name met so far. */
#ifndef ZEN_PAPI_CODES_H
#define ZEN_PAPI_CODES_H

#include "events/request.h"

struct zen_coded_name {
	struct zen_request request;

	/* For a line in a listing of qualifiers: what it says, and the candidate after it. */
	const char *qualifier_text;
	unsigned next_qualifier;
};

/* Gives the code of @name, which it copies if that is new. */
enum zen_status zen_code_of(const struct zen_coded_name *name, unsigned *code,
			    struct zen_error *err);

/* NULL if there is no such code. It lasts until zen_codes_free(). Takes no lock. */
const struct zen_coded_name *zen_code_find(unsigned code);

void zen_codes_free(void);

#endif

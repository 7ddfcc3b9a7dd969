// SPDX-License-Identifier: BSD-3-Clause
/*
 * libFuzzer target: each name in a list for the tool is refused with a cause, or is one that PAPI
 * takes in the spelling that the tool gives.
 */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "aliases/lookup.h"
#include "machine.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *list = strndup((const char *)data, size), *rest = list;

	for (const char *name; (name = next_event_name(&rest));) {
		struct zen_request first, again;
		struct zen_error err = { 0 };
		enum zen_status status = lookup(&first, machine, name, &err);

		if (status) {
			assert(err.status == status && *err.text);
			break;
		}
		status =
			zen_request_parse(&again, machine, first.event.component, first.name, &err);
		assert(status == ZEN_OK);
		assert(memcmp(&first.extra, &again.extra, sizeof(first.extra)) == 0);
	}
	free(list);
	return 0;
}

// SPDX-License-Identifier: BSD-3-Clause
/*
 * libFuzzer target: any text is refused with a cause, or has a standard spelling that means the
 * same.
 */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "events/describe.h"
#include "events/resolve.h"
#include "machine.h"

static void try_name(enum zen_component component, const char *name)
{
	struct zen_request first, again;
	struct zen_error err = { 0 };
	enum zen_status status;
	char text[100] = "";

	status = zen_request_parse(&first, machine, component, name, &err);
	if (status) {
		assert(err.status == status && *err.text);
		return;
	}
	zen_describe(text, sizeof(text), &first, machine);
	status = zen_request_parse(&again, machine, component, first.name, &err);
	assert(status == ZEN_OK && strcmp(first.name, again.name) == 0);
	assert(memcmp(&first.extra, &again.extra, sizeof(first.extra)) == 0);
	assert(first.formula.kind == again.formula.kind && first.part == again.part);
	assert(first.scope == again.scope && first.where == again.where);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *name = strndup((const char *)data, size);

	try_name(ZEN_AMD_L3, name);
	try_name(ZEN_AMD_DF, name);
	free(name);
	return 0;
}

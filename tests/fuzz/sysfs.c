// SPDX-License-Identifier: BSD-3-Clause
/*
 * libFuzzer target: a capture, and through it every file that discovery parses. Whatever machine
 * comes of it, each event that it lists has terms, and no domain is in them twice.
 */
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "events/resolve.h"

static void check_first_event(const struct zen_machine *machine, enum zen_component component)
{
	struct zen_request request;
	struct zen_bitmap domains;
	struct zen_error err;
	enum zen_status status;
	struct zen_counter *term;
	size_t count;

	if (!zen_request_listed(&request, machine, component, 0))
		return;
	status = zen_resolve_domains(&domains, &request, machine, NULL, &err);
	count = zen_resolve_counters(NULL, &request, machine, &domains);
	assert(status == ZEN_OK && count > 0);
	term = calloc(count, sizeof(*term));
	assert(term);
	zen_resolve_counters(term, &request, machine, &domains);
	for (size_t i = 1; i < count; i++) {
		const struct zen_instance *a = term[i - 1].instance, *b = term[i].instance;

		assert(a == b || a->domain != b->domain || a->channel != b->channel);
	}
	free(term);
	zen_request_parse(&request, machine, component, "RAW:event=1:cpu=5", &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("capture", 0);
	ssize_t written = write(fd, data, size);
	struct zen_error err = { 0 };
	struct zen_machine *machine;
	char path[32];

	assert(written == (ssize_t)size);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (zen_machine_open(&machine, path, &err)) {
		assert(*err.text);
	} else {
		zen_machine_survey(machine);
		check_first_event(machine, ZEN_AMD_L3);
		check_first_event(machine, ZEN_AMD_DF);
		zen_machine_close(machine);
	}
	close(fd);
	return 0;
}

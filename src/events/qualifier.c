// SPDX-License-Identifier: BSD-3-Clause
#include "events/qualifier.h"

#include <string.h>

#include "base/text.h"

/* clang-format off */
static const struct zen_qualifier own[] = {
	{ .example = "socket=0",
	  .text = "one socket, numbered from 0; socket=local is those that the thread may run on, "
		  "and socket=job those of the process's cpuset; for amd_df, with any that hold its memory" },
	{ .example = "ccx=0",
	  .text = "one L3 domain, numbered from 0; ccx=local is those that the thread may run on, "
		  "and ccx=job those of the process's cpuset" },
	{ .example = "cpu=", .text = "the L3 domain that holds this CPU; for amd_df, its socket or die, not its NUMA node" },
	{ .example = "channel=0", .text = "one DRAM channel in each socket, as the source numbers them" },
	{ .example = "link=0", .text = "one link in each socket" },
	{ .example = "via=",
	  .text = "the source: via=df for the fabric, via=umc for the memory controllers" },
	{ .example = "once", .text = "one event set of the job counts each domain, and the others add 0" },
	{ .example = "time=running",
	  .text = "nanoseconds in place of the count: time=running over time=enabled is the share "
		  "that was measured, not estimated" },
	{ .example = "grain=1000",
	  .text = "a read may give a value that is up to this many microseconds old, and is then cheap" },
};
/* clang-format on */

static const char *field_text(const char *name)
{
	static const char *const texts[][2] = {
		{ "event", "the event number" },
		{ "umask", "the unit mask" },
		{ "rdwrmask", "0 for reads and writes, 1 for reads, 2 for writes" },
		{ "threadmask", "count only these hardware threads; the default is all" },
		{ "slicemask", "count only these slices of the L3; the default is all" },
		{ "coreid", "count only this core of each L3 domain" },
		{ "sliceid", "count only this slice of each L3" },
		{ "enallcores", "count every core; the default, unless coreid is given" },
		{ "enallslices", "count every slice; the default, unless sliceid is given" },
	};

	for (size_t i = 0; i < ZEN_COUNT(texts); i++)
		if (strcmp(name, texts[i][0]) == 0)
			return texts[i][1];
	return "a field in the PMU's format directory";
}

bool zen_qualifier_candidate(struct zen_qualifier *qualifier, const struct zen_request *request,
			     const struct zen_machine *machine, unsigned index)
{
	const struct zen_pmu *pmu = &machine->pmu[request->formula.kind];
	char *example = qualifier->example;
	size_t size = sizeof(qualifier->example);
	const char *field;

	if (index < ZEN_COUNT(own)) {
		*qualifier = own[index];
		if (strcmp(example, "cpu=") == 0)
			zen_append(example, size, "%d", pmu->instances[0].cpu);
		else if (strcmp(example, "via=") == 0)
			zen_append(example, size, "%s", zen_via_name(request->formula.kind));
		return true;
	}
	if (index - ZEN_COUNT(own) >= pmu->format.nr_fields)
		return false;
	field = pmu->format.fields[index - ZEN_COUNT(own)].name;
	snprintf(example, size, "%s=1", field);
	qualifier->text = field_text(field);
	return true;
}

bool zen_request_next_qualifier(struct zen_request *qualified, struct zen_qualifier *qualifier,
				const struct zen_request *request, const char *name,
				const struct zen_machine *machine, unsigned *index)
{
	while (zen_qualifier_candidate(qualifier, request, machine, (*index)++)) {
		char text[ZEN_NAME_MAX + sizeof(qualifier->example)];
		struct zen_error ignored;

		snprintf(text, sizeof(text), "%s:%s", name, qualifier->example);
		if (!zen_request_parse(qualified, machine, request->event.component, text,
				       &ignored))
			return true;
	}
	return false;
}

// SPDX-License-Identifier: BSD-3-Clause
#include "profile/peak_file.h"

#include "profile/input.h"

#define PEAK_FORMAT "papi_amd_uncore peak"
#define PEAK_VERSION 1

static bool fits(const struct host *host, const char *processor, unsigned cpus)
{
	if (!host)
		return true;
	return (!processor || !host->processor || same_processor(processor, host->processor)) &&
	       (!cpus || !host->nr_cpus || cpus == host->nr_cpus);
}

/*
 * A node that the peak does not fit has no share of it. Version 1 of the run directory has always
 * given one, with a note, and still does if its nodes are all of one kind.
 */
static void match_nodes(struct profile *profile, const char *processor, unsigned cpus)
{
	const struct row *first = NULL;
	const struct host *unlike;
	bool withheld = profile->version >= 2;
	size_t count = 0;

	for_each_row(node, &profile->nodes)
		if (!fits(node->host, processor, cpus) && !count++)
			first = node;
	if (!first) {
		if (!fits(&(struct host){ .processor = profile->processor }, processor, cpus))
			profile_note(profile, ZEN_FLAG_PEAK,
				     "The peak is that of %s, but the job ran on %s.", processor,
				     profile->processor);
		return;
	}
	unlike = first->host;
	for_each_row(node, &profile->nodes)
		withheld |= !fits(node->host, unlike->processor, unlike->nr_cpus);
	for_each_row(node, &profile->nodes)
		if (node->host)
			node->host->unlike_peak = withheld && !fits(node->host, processor, cpus);
	profile->peak.unlike_nodes = withheld ? count : 0;
	profile_note(
		profile, ZEN_FLAG_PEAK,
		"The peak is that of %s with %u CPUs, but %s has %s with %u.%s",
		processor ? processor : "a node", cpus, first->name,
		unlike->processor ? unlike->processor : "a processor", unlike->nr_cpus,
		withheld
			? " Only nodes that it fits have a share of it: run `peak` on the job's kind."
			: "");
}

bool peak_file_read(struct profile *profile, const char *path, struct zen_error *err)
{
	json_t *file = input_document(path, PEAK_FORMAT, PEAK_VERSION, err), *note;
	const struct note *before = profile->notes.last;
	struct peak *peak = &profile->peak;
	size_t i;

	if (!file)
		return false;
	peak->bytes_per_s = (double)member_number(file, "bytes_per_s");
	peak->flops_per_s = (double)member_number(file, "flops_per_s");
	peak->multiply_add_flops_per_s = (double)member_number(file, "multiply_add_flops_per_s");
	match_nodes(profile, member_text(file, "processor"), member_count(file, "node_cpus"));
	json_array_foreach(json_object_get(file, "notes"), i, note)
		if (json_is_string(note))
			profile_note(profile, ZEN_FLAG_PEAK, "Of the peak: %s",
				     json_string_value(note));
	peak->flagged = profile->notes.last != before;
	json_decref(file);
	if (peak->bytes_per_s >= 1 && peak->flops_per_s >= 1)
		return true;
	return !zen_fail(err, ZEN_ESYSTEM,
			 "%s is malformed: bytes_per_s and flops_per_s must be positive numbers",
			 path);
}

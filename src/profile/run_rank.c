// SPDX-License-Identifier: BSD-3-Clause
#include "profile/run_rank.h"

#include <stdlib.h>

#include "base/text.h"
#include "profile/hl_directory.h"

/* A whole-process count that missed more than this missed the regions, which is no random sample.
 */
#define TRUSTED_SHARE 0.99

struct reader {
	struct run_rank *rank;
	struct sheet *sheet;
	const struct run_rank *before;
};

static struct sum *own_sum(struct run_rank *rank, const json_t *object)
{
	for (enum slot i = 0; i < OWN_SLOTS; i++)
		if (member_is(object, "quantity", slot_name(SLOT_OWN_READ + i)))
			return &rank->own[i];
	return NULL;
}

/* One note for neighbours that have the same reason. */
static void note_left_out(struct sheet *sheet, const json_t *left_out)
{
	char names[1024] = "";

	for (size_t i = 0; i < json_array_size(left_out); i++) {
		const char *name = member_text(json_array_get(left_out, i), "name");
		const char *reason = member_text(json_array_get(left_out, i), "reason");

		if (!name || !reason)
			continue;
		zen_append(names, sizeof(names), "%s%s", *names ? ", " : "", name);
		if (member_is(json_array_get(left_out, i + 1), "reason", reason))
			continue;
		sheet_note_once(sheet, "left_out",
				text_new("Left out %s: %s%s", names, reason, full_stop(reason)));
		*names = '\0';
	}
}

static bool take_start(struct reader *r, const json_t *record)
{
	const char *host = member_text(record, "host"), *boot_id = member_text(record, "boot_id");
	const char *omp_threads = member_text(record, "omp_num_threads");
	json_t *events = json_object_get(record, "events");
	struct run_rank *rank = r->rank;

	if (rank->host || !host)
		return false;
	rank->host = text_new("%s", host);
	rank->boot_id = text_new("%s", boot_id ? boot_id : "");
	rank->start_ns = member_number(record, "unix_ns");
	rank->wraps_launcher = json_is_true(json_object_get(record, "wraps_launcher"));
	rank->usage.omp_threads = omp_threads ? (unsigned)strtoul(omp_threads, NULL, 10) : 0;
	note_left_out(r->sheet, json_object_get(record, "left_out"));

	/* Thousands of ranks share one copy. */
	if (r->before && json_equal(events, r->before->described))
		events = r->before->described;
	rank->described = json_incref(events);
	for (size_t i = 0; i < json_array_size(events); i++) {
		struct sum *sum = own_sum(rank, json_array_get(events, i));

		if (sum) {
			recipe_describe(r->sheet, json_array_get(events, i));
			*sum = (struct sum){ NAN, NAN, NAN, REMARK_BIT(LOST), .counted = true };
		}
	}
	return true;
}

static void take_process(struct reader *r, const json_t *process)
{
	struct run_rank *rank = r->rank;

	for (struct sum *sum = rank->own; sum < rank->own + OWN_SLOTS; sum++)
		sum->remarks = sum->counted ? REMARK_BIT(REGIONS_ONLY) : 0;
	for (size_t i = 0; i < json_array_size(process); i++) {
		const json_t *value = json_array_get(process, i);
		struct sum *sum = own_sum(rank, value);
		long double count = member_number(value, "value");

		if (!sum)
			continue;
		recipe_describe(r->sheet, value);
		*sum = (struct sum){ count, NAN, NAN, .counted = true };
		if (isnan(count) || !(member_number(value, "running_ns") >=
				      TRUSTED_SHARE * member_number(value, "enabled_ns")))
			sum_forget(sum, REMARK_REGIONS_ONLY);
	}
}

static bool take_end(struct reader *r, const json_t *record)
{
	const char *libpapi = member_text(record, "libpapi");
	struct run_rank *rank = r->rank;

	if (!rank->host || rank->ended)
		return false;
	rank->ended = true;
	rank->status = (int)json_integer_value(json_object_get(record, "status"));
	rank->usage.wall_ns = (double)(member_number(record, "unix_ns") - rank->start_ns);
	rank->usage.cpu_ns = (double)member_number(record, "cpu_ns");
	rank->usage.main_cpu_ns = (double)member_number(record, "main_cpu_ns");
	take_process(r, json_object_get(record, "process"));
	if (json_is_true(json_object_get(record, "foreign_libpapi")))
		sheet_note_once(r->sheet, "foreign_libpapi",
				text_new("The program used %s, which lacks our components, so its "
					 "regions have no DRAM or L3 counts.",
					 libpapi ? libpapi : "another libpapi"));
	return true;
}

static bool take_record(json_t *record, void *context)
{
	if (member_is(record, "type", "start"))
		return take_start(context, record);
	return !member_is(record, "type", "end") || take_end(context, record);
}

void run_rank_read(struct run_rank *rank, struct sheet *sheet, const char *directory,
		   const struct run_rank *before)
{
	struct reader r = { rank, sheet, before };
	char *path = text_new("%s/rank.jsonl", directory);
	struct zen_error err;
	bool fine;

	*rank = (struct run_rank){ .directory = directory, .usage = { NAN, NAN, NAN, 0 } };
	fine = input_lines(path, 4 * MIB, take_record, &r, &err);
	if (fine && !rank->host)
		fine = !zen_fail(&err, ZEN_ESYSTEM, "%s has no start record", path);
	if (!fine)
		notes_append(&sheet->notes, "unreadable", text_new("%s.", err.text), NULL);
	rank->files = paths_find(directory, "papi_hl_output*/" HL_FILES);

	/* A script may hide the launcher, whose ranks need not be its children or on its node. */
	rank->wraps_launcher |= hl_files_are_of_launch(&rank->files);
	for (int i = 0; rank->wraps_launcher && i < OWN_SLOTS; i++)
		sum_forget(&rank->own[i], REMARK_WRAPPED);
	free(path);
}

void run_rank_free(struct run_rank *rank)
{
	free(rank->host);
	free(rank->boot_id);
	json_decref(rank->described);
	paths_free(&rank->files);
}

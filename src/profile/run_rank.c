// SPDX-License-Identifier: BSD-3-Clause
#include "profile/run_rank.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/bitmap.h"
#include "base/text.h"
#include "profile/hl_directory.h"
#include "util/util.h"

/* A whole-process count that missed more than this missed the regions, which is no fair sample. */
#define TRUSTED_SHARE 0.99

struct reader {
	struct run_rank *rank;
	struct profile *profile;
	struct run_launch *launch;
	const struct run_rank *before;
	bool foreign;
};

bool run_is_of_launch(struct profile *profile, const json_t *record, struct run_launch *launch,
		      const char *path)
{
	const char *own = member_text(record, "launch");

	if (!launch->known && own)
		*launch = (struct run_launch){ text_new("%s", own), true, true };
	launch->known = true;
	if (own ? launch->id && strcmp(own, launch->id) == 0 : !launch->in_every_file)
		return true;
	profile_note(profile, ZEN_FLAG_MISSING, "%s is left out: it is of another launch.", path);
	return false;
}

long double run_start_ns(const json_t *record)
{
	return member_number(record,
			     json_object_get(record, "monotonic_ns") ? "monotonic_ns" : "unix_ns");
}

static struct count *own_count(struct reader *r, const json_t *event)
{
	for (int i = 0; i < NR_OWN_EVENTS; i++) {
		if (member_is(event, "quantity", r->profile->events[EVENT_OWN_READ + i].name)) {
			event_parse(r->profile, event);
			return &r->rank->own[i];
		}
	}
	return NULL;
}

/* One note for neighbours that have the same reason. */
static void note_left_out(struct profile *profile, const json_t *left_out)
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
		profile_note(profile, ZEN_FLAG_NOT_COUNTED, "Left out %s: %s%s", names, reason,
			     full_stop(reason));
		*names = '\0';
	}
}

/* Thousands of ranks share one copy of their events. */
static void keep_start(struct reader *r, json_t *record)
{
	json_t *events = json_object_get(record, "events");
	json_t *shared = r->before ? json_object_get(r->before->start, "events") : NULL;
	struct run_rank *rank = r->rank;

	rank->start = or_die(json_pack(
		"{s:O, s:O?, s:O?, s:O?, s:O?, s:O?}", "host", json_object_get(record, "host"),
		"boot_id", json_object_get(record, "boot_id"), "cpus",
		json_object_get(record, "cpus"), "ranks", json_object_get(record, "ranks"),
		"modelled", json_object_get(record, "modelled"), "events",
		json_equal(events, shared) ? shared : events));
}

/* The CPUs that the rank could run on, or UINT_MAX if that is not known. */
static unsigned nr_cpus(const json_t *start)
{
	const char *list = member_text(start, "cpus");
	struct zen_bitmap cpus;
	unsigned count = 0;

	if (!list || !zen_bitmap_parse(&cpus, list))
		return UINT_MAX;
	zen_bitmap_for_each(cpu, &cpus)
		count++;
	return count;
}

static bool take_start(struct reader *r, json_t *record)
{
	const char *omp_threads = member_text(record, "omp_num_threads");
	struct run_rank *rank = r->rank;
	const json_t *event;
	size_t i;

	if (rank->start || !member_text(record, "host"))
		return false;
	r->foreign = !run_is_of_launch(r->profile, record, r->launch, rank->directory);
	if (r->foreign)
		return true;
	keep_start(r, record);
	rank->start_ns = run_start_ns(record);
	rank->wraps_launcher = json_is_true(json_object_get(record, "wraps_launcher"));
	rank->usage.omp_threads = omp_threads ? (unsigned)strtoul(omp_threads, NULL, 10)
					      : member_count(record, "threads");
	rank->threads_allowed = rank->usage.omp_threads ? rank->usage.omp_threads : nr_cpus(record);
	note_left_out(r->profile, json_object_get(record, "left_out"));
	warnings_parse(r->profile, json_object_get(record, "warnings"));
	json_array_foreach(json_object_get(record, "events"), i, event) {
		struct count *count = own_count(r, event);

		if (count) {
			*count = count_of(NAN);
			count->reasons = REASON_LOST;
		}
	}
	return true;
}

static void take_process(struct reader *r, const json_t *process)
{
	const json_t *value;
	size_t i;

	for (i = 0; i < NR_OWN_EVENTS; i++)
		r->rank->own[i].reasons = r->rank->own[i].counted ? REASON_NOT_EVERYWHERE : 0;
	json_array_foreach(process, i, value) {
		struct count *count = own_count(r, value), read = count_parse(value, 1, false);

		if (!count)
			continue;
		*count = count_of(read.value);
		if (isnan(read.value) || !(read.running_ns >= TRUSTED_SHARE * read.enabled_ns))
			count_forget(count, REASON_NOT_EVERYWHERE);
	}
}

static bool take_end(struct reader *r, const json_t *record)
{
	const char *libpapi = member_text(record, "libpapi");
	long double elapsed = member_number(record, "elapsed_ns");
	struct run_rank *rank = r->rank;

	if (!rank->start || rank->ended)
		return false;
	rank->ended = true;
	rank->status = (int)json_integer_value(json_object_get(record, "status"));
	rank->usage.wall_ns =
		(double)(isnan(elapsed) ? member_number(record, "unix_ns") - rank->start_ns
					: elapsed);
	rank->stopped_ns = fmax((double)member_number(record, "stopped_ns"), 0);
	rank->usage.cpu_ns = (double)member_number(record, "cpu_ns");
	rank->usage.main_cpu_ns = (double)member_number(record, "main_cpu_ns");
	/* MPI and other libraries have threads of their own, which mostly sleep. */
	if (!rank->usage.omp_threads)
		rank->usage.omp_threads =
			MIN(member_count(record, "threads_seen"), rank->threads_allowed);
	take_process(r, json_object_get(record, "process"));
	warnings_parse(r->profile, json_object_get(record, "warnings"));
	if (json_is_true(json_object_get(record, "foreign_libpapi")))
		profile_note(r->profile, ZEN_FLAG_NOT_COUNTED,
			     "The program used %s, which lacks our components, so its regions have "
			     "no DRAM or L3 counts.",
			     libpapi ? libpapi : "another libpapi");
	return true;
}

static bool take_record(json_t *record, void *context)
{
	struct reader *r = context;

	if (r->foreign)
		return true;
	if (member_is(record, "type", "start"))
		return take_start(r, record);
	return !member_is(record, "type", "end") || take_end(r, record);
}

void run_rank_read(struct run_rank *rank, struct profile *profile, const char *directory,
		   struct run_launch *launch, const struct run_rank *before)
{
	struct reader r = { rank, profile, launch, before, false };
	char *path = text_new("%s/rank.jsonl", directory);

	*rank = (struct run_rank){ .directory = directory,
				   .number =
					   (unsigned)strtoul(strrchr(directory, '/') + 1, NULL, 10),
				   .usage = { NAN, NAN, NAN, 0 },
				   .own = { no_count, no_count, no_count } };
	if (input_lines(profile, path, take_record, &r) == 0 && !rank->start && !r.foreign)
		profile_note(profile, ZEN_FLAG_MISSING, "%s has no start record.", path);
	free(path);
	if (r.foreign || launch->in_every_file)
		return;
	rank->files = hl_files_find(profile, directory, "papi_hl_output*/rank_*.json");

	/* A script may hide the launcher, whose ranks need not be its children or on its node. */
	rank->wraps_launcher |= hl_files_are_of_launch(&rank->files);
	for (int i = 0; rank->wraps_launcher && i < NR_OWN_EVENTS; i++)
		count_forget(&rank->own[i], REASON_OTHER_NODES);
}

void run_rank_free(struct run_rank *rank)
{
	json_decref(rank->start);
	paths_free(&rank->files);
}

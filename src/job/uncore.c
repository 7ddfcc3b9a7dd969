// SPDX-License-Identifier: BSD-3-Clause
#include "job/uncore.h"

#include <string.h>
#include <sys/param.h>

#include "aliases/lookup.h"
#include "base/clock.h"
#include "base/text.h"
#include "counting/demand.h"
#include "counting/set.h"
#include "events/describe.h"
#include "events/resolve.h"
#include "util/util.h"

#define ONCE ":once"

/* With more groups than this on a PMU, its values are mostly estimated. */
#define MOST_GROUPS (100 / ZEN_LOW_SHARE_PERCENT)

/* The waits for a first time slice double, so they come to 0.25 s: many of the kernel's slices. */
#define LONGEST_WAIT_NS (256 * NS_PER_MS)

/* Those that one group counts together are neighbours. */
enum usual {
	READS,
	WRITES,
	BYTES,
	ACCESSES,
	MISSES,
	LOCAL,
	REMOTE,
	USUALS,
};

static const struct {
	enum zen_quantity quantity;
	enum group group; /* GROUPS if only -e counts it */
	const char *field;
} usuals[USUALS] = {
	[READS] = { ZEN_DRAM_READ_BYTES, GROUP_MEM, "dram_read_bytes" },
	[WRITES] = { ZEN_DRAM_WRITE_BYTES, GROUP_MEM, "dram_write_bytes" },
	[BYTES] = { ZEN_DRAM_BYTES, GROUP_MEM, "dram_bytes" },
	[ACCESSES] = { ZEN_L3_ACCESSES, GROUP_L3, "l3_accesses" },
	[MISSES] = { ZEN_L3_MISSES, GROUP_L3, "l3_misses" },
	[LOCAL] = { ZEN_DRAM_LOCAL_BYTES, GROUPS, "dram_local_bytes" },
	[REMOTE] = { ZEN_DRAM_REMOTE_BYTES, GROUPS, "dram_remote_bytes" },
};

/* The first @count are taken, and the @offered after them are being tried. */
struct picker {
	const struct zen_machine *machine;
	struct zen_request request[MAX_NODE_EVENTS]; /* with no :once */
	const char *field[MAX_NODE_EVENTS];
	size_t count, offered;
	bool one_rank;
	bool opened_here; /* this process had to open the counters of one that is taken */
};

enum zen_status uncore_check_name(const char *name, const struct zen_machine *machine,
				  struct zen_error *err)
{
	struct zen_request request;
	enum zen_status status = lookup(&request, machine, name, err);

	if (status == ZEN_EUNKNOWN || status == ZEN_EQUALIFIER)
		return status;
	if (status)
		return ZEN_OK;
	if (request.measure != ZEN_MEASURE_COUNT)
		return zen_fail(err, ZEN_EQUALIFIER, "leave out :time, which run adds itself");
	return ZEN_OK;
}

static enum zen_status offer(struct picker *picker, const char *name, const char *field,
			     struct zen_error *err)
{
	size_t index = picker->count + picker->offered;
	struct zen_request *request = &picker->request[index];
	char *once;

	if (lookup(request, picker->machine, name, err))
		return err->status;
	once = strstr(request->name, ONCE);
	if (once)
		memmove(once, once + strlen(ONCE), strlen(once + strlen(ONCE)) + 1);
	picker->field[index] = field;
	request->once = false;
	picker->offered++;
	return ZEN_OK;
}

/* Replaces the offer. */
static enum zen_status offer_usual(struct picker *picker, enum usual first, enum usual last,
				   struct zen_error *err)
{
	picker->offered = 0;
	for (enum usual i = first; i <= last; i++)
		if (offer(picker, zen_quantity_name(usuals[i].quantity), usuals[i].field, err))
			return err->status;
	return ZEN_OK;
}

static void list_requests(const struct picker *picker, const struct zen_request **request)
{
	for (size_t i = 0; i < picker->count + picker->offered; i++)
		request[i] = &picker->request[i];
}

/* How many groups would share the counters that the offer needs. */
static size_t groups_with_offer(const struct picker *picker)
{
	const struct zen_request *request[MAX_NODE_EVENTS];
	struct zen_demand demand[ZEN_KINDS];
	struct zen_error ignored; /* a start will fail in the same way */

	list_requests(picker, request);
	if (zen_demand_of(demand, picker->machine, request, picker->count + picker->offered,
			  &ignored))
		return 1;
	return demand[picker->request[picker->count].formula.kind].instance_groups;
}

static bool gets_counters(struct zen_set *set, size_t count)
{
	struct zen_value value[MAX_NODE_EVENTS];

	for (uint64_t wait = NS_PER_MS; wait <= LONGEST_WAIT_NS; wait *= 2) {
		zen_set_read_values(set, value);
		for (size_t i = 0; i < count; i++)
			if (value[i].running)
				return true;
		sleep_for(wait);
	}
	return false;
}

/* The node's events are one set, so one that does not start would cost them all. */
static enum zen_status take_offer(struct picker *picker, struct zen_error *err)
{
	const struct zen_request *request[MAX_NODE_EVENTS];
	enum zen_status status;
	struct zen_set *set;

	list_requests(picker, request);
	set = or_die(zen_set_new(picker->machine, request + picker->count, picker->offered));
	status = zen_set_start(set, -1, err);
	if (!status && !gets_counters(set, picker->offered))
		status =
			zen_fail(err, ZEN_EBUSY,
				 "other programs hold all of its counters; see " PROGRAM " doctor");
	if (!status) {
		picker->count += picker->offered;
		picker->opened_here |= (zen_set_remedies(set) & ZEN_USE_SERVICE) != 0;
	}
	zen_set_delete(set);
	return status;
}

static enum zen_status pick_usual(struct picker *picker, enum usual first, enum usual last,
				  size_t most_groups, struct zen_error *err)
{
	size_t groups;

	if (offer_usual(picker, first, last, err))
		return err->status;
	groups = groups_with_offer(picker);
	if (groups > most_groups)
		return zen_fail(
			err, ZEN_EBUSY,
			"with it, counters would be measured only %zu%% of the time; -e %s%s%s "
			"counts it all the same",
			100 / groups, zen_quantity_name(usuals[first].quantity),
			last > first ? "," : "",
			last > first ? zen_quantity_name(usuals[last].quantity) : "");
	return take_offer(picker, err);
}

/* Reads and writes are told apart where that costs no share of the time. */
static void pick_dram(struct picker *picker, struct choice *choice)
{
	struct zen_error split, whole;
	size_t most_groups = MOST_GROUPS;

	if (!offer_usual(picker, BYTES, BYTES, &whole))
		most_groups = MIN(groups_with_offer(picker), most_groups);
	if (!pick_usual(picker, READS, WRITES, most_groups, &split))
		return;
	if (pick_usual(picker, BYTES, BYTES, MOST_GROUPS, &whole))
		choice_leave_out(choice, group_names[GROUP_MEM], whole.text);
	else
		choice_leave_out(choice, "mem's split into reads and writes", split.text);
}

/* The first named event that is all of a quantity stands for it, unless its group does. */
static const char *field_of_offer(const struct picker *picker, const struct run_options *opts)
{
	const struct zen_request *request = &picker->request[picker->count];
	const struct zen_config unfiltered = { 0 };
	const char *field = NULL;

	if (request->scope != ZEN_SCOPE_NODE || request->part != ZEN_ALL ||
	    memcmp(&request->extra, &unfiltered, sizeof(unfiltered)) != 0)
		return NULL;
	for (enum usual i = 0; i < USUALS; i++)
		if (usuals[i].quantity == request->event.quantity &&
		    (usuals[i].group == GROUPS || !opts->group[usuals[i].group]))
			field = usuals[i].field;
	for (size_t i = 0; i < picker->count; i++)
		if (picker->field[i] == field)
			return NULL;
	return field;
}

static bool offer_is_taken(const struct picker *picker)
{
	const struct zen_request *offered = &picker->request[picker->count];

	for (const struct zen_request *taken = picker->request; taken < offered; taken++)
		if (taken->event.component == offered->event.component &&
		    strcmp(taken->name, offered->name) == 0)
			return true;
	return false;
}

static enum zen_status pick_named(struct picker *picker, const char *name,
				  const struct run_options *opts, struct zen_error *err)
{
	picker->offered = 0;
	if (offer(picker, name, NULL, err))
		return err->status;
	if (!picker->one_rank && zen_request_follows_caller(&picker->request[picker->count]))
		return zen_fail(
			err, ZEN_EQUALIFIER,
			"run counts once for all of a node's ranks, and that scope may differ "
			"among them; leave it out, or give its number");
	if (offer_is_taken(picker))
		return ZEN_OK;
	picker->field[picker->count] = field_of_offer(picker, opts);
	return take_offer(picker, err);
}

static void add_event(struct choice *choice, const struct zen_request *request, const char *field,
		      const struct zen_machine *machine)
{
	char name[FULL_NAME_MAX];
	const char *why[ZEN_MAX_UNCONFIRMED];
	size_t reasons = zen_request_unconfirmed(request, machine, why);
	char unconfirmed[2048] = "";
	const struct choice_event event = {
		.name = name,
		.quantity = field,
		.scope = "node",
		.unit = zen_request_unit(request),
		.unconfirmed = reasons ? unconfirmed : NULL,
	};

	full_name(name, request->event.component, request->name);
	for (size_t i = 0; i < reasons; i++)
		zen_append(unconfirmed, sizeof(unconfirmed), "%s%s", i ? " " : "", why[i]);
	choice_add(choice, &event);
}

bool uncore_choose(struct choice *choice, const struct run_options *opts,
		   const struct zen_machine *machine, bool one_rank)
{
	struct picker picker = { .machine = machine, .one_rank = one_rank };
	struct zen_error err;

	for (size_t i = 0; i < opts->count; i++)
		if (!opts->named[i].foreign && pick_named(&picker, opts->named[i].name, opts, &err))
			choice_leave_out(choice, opts->named[i].name, err.text);
	if (opts->group[GROUP_MEM])
		pick_dram(&picker, choice);
	if (opts->group[GROUP_L3] && pick_usual(&picker, ACCESSES, MISSES, MOST_GROUPS, &err))
		choice_leave_out(choice, group_names[GROUP_L3], err.text);
	for (size_t i = 0; i < picker.count; i++)
		add_event(choice, &picker.request[i], picker.field[i], machine);
	return !picker.opened_here;
}

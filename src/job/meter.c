// SPDX-License-Identifier: BSD-3-Clause
#include "job/meter.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "aliases/lookup.h"
#include "base/clock.h"
#include "base/text.h"
#include "events/describe.h"
#include "events/name.h"
#include "events/resolve.h"
#include "util/util.h"

#define OUR_REMEDIES (ZEN_COUNT_FEWER | ZEN_USE_CHANNEL)  /* the others are for a job's ranks */
#define OF_INTERVALS (unsigned)(ZEN_GUESSED | ZEN_UNEVEN) /* their sum is sound even so */

/* A stop that began longer ago than this stopped us too. */
#define UNSEEN_NS (20 * NS_PER_MS)

static const char no_turn[] = "some or all of its counters had no time on the hardware; count "
			      "fewer events or for longer, and see " PROGRAM " doctor";

/* One event in one scope. */
struct cell {
	struct zen_request request;
	struct zen_error fault; /* why it is not counting */
	bool used;		/* the event is split by socket */
	bool counting;
	struct zen_value skipped; /* while the command was stopped */
	struct zen_value told;	  /* the total so far */
};

static struct cell *cells_of(const struct meter *meter, size_t index)
{
	return &meter->cells[index * (meter->nr_sockets + 1)];
}

/*
 * A socket's cell is cut from the node's request, so that all have its source. A sum that the
 * kernel's hiding of a domain rules out may still be had for another socket.
 */
static void make_socket_cell(struct cell *cell, const struct meter *meter, const char *name,
			     const struct zen_request *of_node, int socket)
{
	char scoped[ZEN_MAX_TYPED + 32];
	struct zen_bitmap domains;

	cell->used = true;
	if (!of_node) {
		snprintf(scoped, sizeof(scoped), "%s:socket=%d", name, socket);
		cell->counting = !lookup(&cell->request, meter->machine, scoped, &cell->fault);
		return;
	}
	cell->request = *of_node;
	cell->request.scope = ZEN_SCOPE_SOCKET;
	cell->request.where = socket;
	cell->counting =
		!zen_resolve_domains(&domains, &cell->request, meter->machine, NULL, &cell->fault);
}

/* Returns the request that describes the event, or NULL if no part of it can be counted. */
static const struct zen_request *make_cells(struct cell *cells, const struct meter *meter,
					    const char *name)
{
	struct cell *all = &cells[meter->nr_sockets];
	enum zen_status status = lookup(&all->request, meter->machine, name, &all->fault);
	const struct zen_request *counted = status ? NULL : &all->request;

	if (all->request.once || all->request.measure != ZEN_MEASURE_COUNT) {
		zen_error_set(&all->fault, ZEN_EQUALIFIER,
			      ":once and :time are for PAPI; here the times come with each count");
		return NULL;
	}
	all->counting = !status && all->request.scope != ZEN_SCOPE_NODE;
	if (all->counting || (status && status != ZEN_EABSENT))
		return counted;
	for (size_t i = 0; i < meter->nr_sockets; i++) {
		make_socket_cell(&cells[i], meter, name, status ? NULL : &all->request, (int)i);
		if (!counted && cells[i].counting)
			counted = &cells[i].request;
	}

	/* An offline socket's L3s are idle, so they have no cell, and yet the node has its sum. */
	all->counting = !status && meter->machine->topology.offline_sockets;
	return meter->nr_sockets ? counted : NULL;
}

static void describe(struct event *event, const struct zen_request *request,
		     const struct zen_machine *machine)
{
	const char *why[ZEN_MAX_UNCONFIRMED];
	size_t count = zen_request_unconfirmed(request, machine, why);
	char lines[2048] = "";

	for (size_t i = 0; i < count; i++)
		zen_append(lines, sizeof(lines), "%s%s", i ? "\n" : "", why[i]);
	text_keep_first(&event->unconfirmed, lines);
	text_keep_first(&event->unit, zen_request_unit(request));
	event->source = zen_kind_name(request->formula.kind);
}

/* A portable event with no qualifier is also its quantity. */
static void add_event(struct profile *profile, const char *name, const struct zen_request *request,
		      const struct zen_machine *machine)
{
	int index = profile_add_event(profile, name);
	struct event *event = &profile->events[index];
	int quantity;

	event->counted = true;
	if (!request || !request->event.raw)
		event->label = bare_name(event->name);
	quantity = profile_portable_event(profile, event->label);
	if (quantity != NO_EVENT)
		profile->events[quantity].counted = true;
	if (request)
		describe(event, request, machine);
	if (request && quantity != NO_EVENT)
		describe(&profile->events[quantity], request, machine);
}

static struct profile *new_profile(const struct meter *meter)
{
	struct profile *profile = profile_new(VIEW_SOCKET);

	profile->total->start_ns = profile->total->ns = 0;
	for (unsigned socket = 0; socket < meter->nr_sockets; socket++)
		rows_append(&profile->sockets, row_numbered(ROW_SOCKET, NULL, socket));
	return profile;
}

struct meter *meter_new(const struct zen_machine *machine, const char *const *name, size_t count)
{
	struct meter *meter = or_die(calloc(1, sizeof(*meter)));

	meter->machine = machine;
	meter->nr_events = count;
	meter->nr_sockets =
		(size_t)machine->topology.sockets + (size_t)machine->topology.offline_sockets;
	meter->cells = or_die(calloc(count * (meter->nr_sockets + 1), sizeof(*meter->cells)));
	meter->values = or_die(calloc(count * (meter->nr_sockets + 1), sizeof(*meter->values)));
	meter->total = new_profile(meter);
	meter->interval = new_profile(meter);
	for (size_t i = 0; i < count; i++) {
		const struct zen_request *counted = make_cells(cells_of(meter, i), meter, name[i]);
		const struct zen_request *parsed = &cells_of(meter, i)[meter->nr_sockets].request;
		char full[FULL_NAME_MAX];

		full_name(full, parsed->event.component, *parsed->name ? parsed->name : name[i]);
		add_event(meter->total, full, counted, machine);
		add_event(meter->interval, full, counted, machine);
	}
	return meter;
}

void meter_delete(struct meter *meter)
{
	zen_set_delete(meter->set);
	profile_free(meter->total);
	profile_free(meter->interval);
	free(meter->cells);
	free(meter->values);
	free(meter);
}

const struct zen_error *meter_fault(const struct meter *meter, size_t index)
{
	if (meter->total->events[NR_QUANTITIES + index].source)
		return NULL;
	return &cells_of(meter, index)[meter->nr_sockets].fault;
}

static size_t count_cells(const struct meter *meter)
{
	return meter->nr_events * (meter->nr_sockets + 1);
}

enum zen_status meter_start(struct meter *meter, struct zen_error *err)
{
	const struct zen_request **requests = or_die(calloc(count_cells(meter), sizeof(void *)));
	enum zen_status status;

	for (size_t i = 0; i < count_cells(meter); i++)
		if (meter->cells[i].counting)
			requests[i] = &meter->cells[i].request;
	meter->set = or_die(zen_set_new(meter->machine, requests, count_cells(meter)));
	free(requests);
	status = zen_set_start(meter->set, -1, err);
	zen_set_expect_blocked(meter->set, NULL);
	meter->began = meter->read_at = zen_now();
	return status;
}

static void read_set(struct meter *meter)
{
	meter->read_at = zen_now();
	zen_set_read_values(meter->set, meter->values);
}

static struct zen_value less(struct zen_value value, const struct zen_value *part)
{
	value.count -= part->count;
	value.low -= part->low;
	value.high -= part->high;
	value.enabled -= part->enabled;
	value.running -= part->running;
	return value;
}

void meter_set_stopped(struct meter *meter, bool stopped, uint64_t since)
{
	uint64_t stopped_at = meter->read_at;

	if (stopped == meter->stopped)
		return;
	meter->stopped = stopped;
	if (stopped && zen_now() - since > UNSEEN_NS) {
		meter->cut = true;
	} else if (stopped) {
		read_set(meter);
	} else {
		/* What has been counted must stay as it is: all the rest is skipped. */
		for (size_t i = 0; i < count_cells(meter); i++)
			meter->cells[i].skipped = less(meter->values[i], &meter->cells[i].skipped);
		read_set(meter);
		for (size_t i = 0; i < count_cells(meter); i++)
			meter->cells[i].skipped = less(meter->values[i], &meter->cells[i].skipped);
		meter->skipped_ns += meter->read_at - stopped_at;
	}
}

static struct count count_in(const struct cell *cell, struct zen_value value, unsigned causes)
{
	struct count count = count_of((long double)value.count);

	count.low = (double)value.low;
	count.high = (double)value.high;
	count.enabled_ns = (double)value.enabled;
	count.running_ns = (double)value.running;
	count.rate = (double)value.count * (double)NS_PER_S / count.enabled_ns;
	count.causes = causes;
	if (!cell->counting)
		count.missing = cell->fault.text;
	else if (causes & ZEN_NO_TURN || !value.running)
		count.missing = no_turn;
	if (count.missing)
		count_forget(&count, 0);
	return count;
}

/* The interval in which a counter first runs takes the estimate for all the time before. */
static void update_cell(struct meter *meter, struct cell *cell, struct count *total,
			struct count *interval)
{
	struct zen_value now = less(meter->values[cell - meter->cells], &cell->skipped);

	*total = count_in(cell, now, now.causes & ~OF_INTERVALS);
	total->reasons = meter->cut ? REASON_CUT : 0;
	*interval = count_in(cell, less(now, &cell->told),
			     now.recent_causes | (cell->told.causes & ZEN_NO_TURN));
	cell->told = now;
}

/* The times are means, as they are over a socket's counters. */
static void add_sockets(struct profile *profile, int event)
{
	struct count sum = count_of(0);
	double enabled = 0, running = 0, sockets = (double)profile->sockets.count;

	sum.low = sum.high = 0;
	for_each_row(socket, &profile->sockets) {
		count_add(&sum, row_count(socket, event));
		enabled += floor(row_count(socket, event)->enabled_ns / sockets);
		running += floor(row_count(socket, event)->running_ns / sockets);
	}
	if (sum.value > LLONG_MAX) {
		sum.value = LLONG_MAX;
		sum.causes |= ZEN_CAPPED;
	}
	sum.enabled_ns = enabled;
	sum.running_ns = running;
	sum.rate = (double)sum.value * (double)NS_PER_S / enabled;
	*row_edit(profile->total, event) = sum;
}

static void update_event(struct meter *meter, size_t index)
{
	struct row *total = meter->total->sockets.first, *interval = meter->interval->sockets.first;
	struct cell *cell = cells_of(meter, index);
	int event = NR_QUANTITIES + (int)index;
	struct cell *all = cell + meter->nr_sockets;
	bool split = meter->nr_sockets && cell->used;

	for (; split && total; total = total->next, interval = interval->next)
		update_cell(meter, cell++, row_edit(total, event), row_edit(interval, event));
	if (split && !all->counting) {
		add_sockets(meter->total, event);
		add_sockets(meter->interval, event);
	} else {
		update_cell(meter, all, row_edit(meter->total->total, event),
			    row_edit(meter->interval->total, event));
	}
}

static void fill_row(struct profile *profile, struct row *row)
{
	row->start_ns = profile->total->start_ns;
	row->ns = profile->total->ns;
	*row_edit(row, EVENT_DRAM) = no_count;
	for (int event = NR_QUANTITIES; event < row->nr_counts; event++) {
		int quantity = profile_portable_event(profile, profile->events[event].label);

		if (quantity != NO_EVENT)
			row->counts[quantity] = row->counts[event];
	}
	row_complete(profile, row);
	profile->events[EVENT_DRAM].counted |= row->counts[EVENT_DRAM].counted;
}

static void fill_rows(const struct meter *meter, struct profile *profile)
{
	profile->remedies = zen_set_remedies(meter->set) & OUR_REMEDIES;
	fill_row(profile, profile->total);
	for_each_row(socket, &profile->sockets)
		fill_row(profile, socket);
}

void meter_read(struct meter *meter)
{
	struct row *total = meter->total->total, *interval = meter->interval->total;

	if (!meter->stopped)
		read_set(meter);
	interval->start_ns = total->ns;
	total->ns = (double)(meter->read_at - meter->began - meter->skipped_ns);
	interval->ns = total->ns - interval->start_ns;
	for (size_t i = 0; i < meter->nr_events; i++)
		update_event(meter, i);
	fill_rows(meter, meter->total);
	fill_rows(meter, meter->interval);
}

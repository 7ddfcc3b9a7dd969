// SPDX-License-Identifier: BSD-3-Clause
#include "job/meter.h"

#include <limits.h>
#include <stdlib.h>

#include "events/name.h"
#include "events/resolve.h"
#include "base/clock.h"
#include "base/text.h"
#include "cli/cli.h"

#define SHORTEST_INTERVAL_MS 10
#define LONGEST_INTERVAL_MS 3600000 /* well within the time that a counter takes to wrap */
#define OUR_REMEDIES (ZEN_COUNT_FEWER | ZEN_USE_CHANNEL)  /* the others are for a job's ranks */
#define OF_INTERVALS (unsigned)(ZEN_GUESSED | ZEN_UNEVEN) /* their sum is sound even so */

static const char no_turn[] = "some or all of its counters had no time on the hardware; count "
			      "fewer events or for longer, and see " PROGRAM " doctor";

/*
 * The sockets' cells are cut from the node's request, so that all have its source. One that has
 * fewer channels than another may lack the request's.
 */
static void split_by_socket(struct row *row, const struct meter *meter)
{
	row->socket = or_die(calloc((size_t)meter->sockets, sizeof(*row->socket)));
	row->request = &row->all.request;
	for (int socket = 0; socket < meter->sockets; socket++) {
		struct cell *cell = &row->socket[socket];
		struct zen_bitmap domains;

		cell->request = row->all.request;
		cell->request.scope = ZEN_SCOPE_SOCKET;
		cell->request.where = socket;
		cell->counting = !zen_resolve_domains(&domains, &cell->request, meter->machine,
						      NULL, &cell->fault);
	}
}

/* A sum that the kernel's hiding of a domain rules out may still be had for another socket. */
static void try_each_socket(struct row *row, const struct meter *meter, const char *name)
{
	row->socket = or_die(calloc((size_t)meter->sockets, sizeof(*row->socket)));
	for (int socket = 0; socket < meter->sockets; socket++) {
		struct cell *cell = &row->socket[socket];
		char scoped[ZEN_MAX_TYPED + 32];

		snprintf(scoped, sizeof(scoped), "%s:socket=%d", name, socket);
		cell->counting = !lookup(&cell->request, meter->machine, scoped, &cell->fault);
		if (cell->counting)
			row->request = &cell->request;
	}
}

static void make_row(struct row *row, const struct meter *meter, const char *name)
{
	struct zen_request *request = &row->all.request;
	struct zen_error *fault = &row->all.fault;
	enum zen_status status = lookup(request, meter->machine, name, fault);

	if (request->once || request->measure != ZEN_MEASURE_COUNT) {
		zen_error_set(fault, ZEN_EQUALIFIER,
			      ":once and :time are for PAPI; here the times come with each count");
	} else if (!status && request->scope != ZEN_SCOPE_NODE) {
		row->all.counting = true;
		row->request = request;
	} else if (meter->sockets && !status) {
		split_by_socket(row, meter);
	} else if (meter->sockets && status == ZEN_EABSENT) {
		try_each_socket(row, meter, name);
	}

	if (*request->name)
		full_name(row->name, request->event.component, request->name);
	else
		full_name(row->name, request->event.component, name);
}

static struct record describe(const struct row *row, const struct meter *meter)
{
	const struct zen_request *request = row->request;
	struct record record = { .name = row->name, .label = bare_name(row->name) };

	if (row->socket)
		record.socket = or_die(calloc((size_t)meter->sockets, sizeof(*record.socket)));
	if (!request)
		return record;
	if (request->event.raw)
		record.label = row->name;
	record.source = zen_kind_name(request->formula.kind);
	record.unit = zen_request_unit_id(request);
	zen_request_unconfirmed(request, meter->machine, record.unconfirmed);
	return record;
}

static struct records make_records(const struct meter *meter, enum span span)
{
	struct records records = { .span = span, .sockets = meter->sockets, .count = meter->rows };

	records.record = or_die(calloc(records.count, sizeof(*records.record)));
	for (size_t i = 0; i < records.count; i++)
		records.record[i] = describe(&meter->row[i], meter);
	return records;
}

struct meter *meter_new(const struct zen_machine *machine, const char *const *name, size_t count)
{
	struct meter *meter = or_die(calloc(1, sizeof(*meter)));

	meter->machine = machine;
	meter->sockets = machine->topology.sockets;
	meter->row = or_die(calloc(count, sizeof(*meter->row)));
	meter->rows = count;
	for (size_t i = 0; i < count; i++)
		make_row(&meter->row[i], meter, name[i]);
	for (enum span span = 0; span < SPANS; span++)
		meter->records[span] = make_records(meter, span);
	return meter;
}

void meter_delete(struct meter *meter)
{
	zen_set_delete(meter->set);
	for (size_t i = 0; i < meter->rows; i++)
		free(meter->row[i].socket);
	for (struct records *r = meter->records; r < meter->records + SPANS; r++) {
		for (size_t i = 0; i < r->count; i++)
			free(r->record[i].socket);
		free(r->record);
	}
	free(meter->row);
	free(meter->value);
	free(meter);
}

/* The set has a place for each cell, row after row, with the sum last. */
static size_t count_cells(const struct meter *meter)
{
	return meter->rows * (size_t)(meter->sockets + 1);
}

static struct cell *cell_at(const struct meter *meter, size_t index)
{
	size_t sockets = (size_t)meter->sockets, column = index % (sockets + 1);
	struct row *row = &meter->row[index / (sockets + 1)];

	if (column == sockets)
		return &row->all;
	return row->socket ? &row->socket[column] : NULL;
}

static struct amount *amount_at(const struct meter *meter, size_t index, enum span span)
{
	size_t sockets = (size_t)meter->sockets, column = index % (sockets + 1);
	struct record *record = &meter->records[span].record[index / (sockets + 1)];

	return column == sockets ? &record->all : &record->socket[column];
}

enum zen_status meter_start(struct meter *meter, struct zen_error *err)
{
	size_t cells = count_cells(meter);
	const struct zen_request **request = or_die(calloc(cells, sizeof(void *)));
	enum zen_status status;

	for (size_t i = 0; i < cells; i++) {
		const struct cell *cell = cell_at(meter, i);

		if (cell && cell->counting)
			request[i] = &cell->request;
	}
	meter->value = or_die(calloc(cells, sizeof(*meter->value)));
	meter->set = or_die(zen_set_new(meter->machine, request, cells));
	free(request);
	status = zen_set_start(meter->set, -1, err);
	meter->began = zen_now();
	return status;
}

static void update_cell(struct meter *meter, size_t index)
{
	const struct cell *cell = cell_at(meter, index);
	const struct zen_value *now = &meter->value[index];
	struct amount *interval = amount_at(meter, index, SPAN_INTERVAL);
	struct amount *total = amount_at(meter, index, SPAN_TOTAL);

	/* The interval in which a counter first runs takes the estimate for all the time before. */
	*interval = (struct amount){ .value = now->count - total->value,
				     .enabled = now->enabled - total->enabled,
				     .running = now->running - total->running,
				     .causes = now->recent_causes | (total->causes & ZEN_NO_TURN) };
	*total = (struct amount){ .value = now->count,
				  .enabled = now->enabled,
				  .running = now->running,
				  .causes = now->causes & ~OF_INTERVALS };
	for (enum span span = 0; span < SPANS; span++) {
		struct amount *amount = amount_at(meter, index, span);

		if (!cell->counting)
			amount->missing = cell->fault.text;
		else if (amount->causes & ZEN_NO_TURN || !amount->running)
			amount->missing = no_turn;
	}
}

static struct amount add_sockets(const struct amount *socket, int sockets)
{
	struct amount sum = { 0 };

	for (const struct amount *amount = socket; amount < socket + sockets; amount++) {
		if (!sum.missing)
			sum.missing = amount->missing;
		if (__builtin_add_overflow(sum.value, amount->value, &sum.value)) {
			sum.value = LLONG_MAX;
			sum.causes |= ZEN_CAPPED;
		}
		sum.enabled += amount->enabled / sockets;
		sum.running += amount->running / sockets;
		sum.causes |= amount->causes;
	}
	return sum;
}

void meter_read(struct meter *meter)
{
	struct records *interval = &meter->records[SPAN_INTERVAL];
	struct records *total = &meter->records[SPAN_TOTAL];

	interval->start_ns = total->elapsed_ns;
	total->elapsed_ns = zen_now() - meter->began;
	interval->elapsed_ns = total->elapsed_ns - interval->start_ns;
	zen_set_read_values(meter->set, meter->value);
	interval->remedies = total->remedies = zen_set_remedies(meter->set) & OUR_REMEDIES;
	for (size_t i = 0; i < count_cells(meter); i++)
		if (cell_at(meter, i))
			update_cell(meter, i);
	for (struct records *r = meter->records; r < meter->records + SPANS; r++)
		for (struct record *record = r->record; record < r->record + r->count; record++)
			if (record->socket)
				record->all = add_sockets(record->socket, meter->sockets);
}

uint64_t meter_parse_interval(char *text)
{
	uint64_t ms;

	if (!zen_parse_number(zen_trim(text), &ms) || ms < SHORTEST_INTERVAL_MS ||
	    ms > LONGEST_INTERVAL_MS)
		cli_misuse("-I takes a whole number of milliseconds from %d to %d, not \"%.32s\"",
			   SHORTEST_INTERVAL_MS, LONGEST_INTERVAL_MS, text);
	return ms * NS_PER_MS;
}

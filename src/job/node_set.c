// SPDX-License-Identifier: BSD-3-Clause
#include "job/node_set.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "aliases/lookup.h"
#include "events/resolve.h"
#include "job/host.h"
#include "job/journal.h"
#include "util/util.h"

/* Returns false, and adds nothing, if the machine has no such part. */
static bool add(struct node_set *node, const struct zen_request *request, size_t event)
{
	size_t count = node->nr_values + 1;
	struct zen_bitmap domains;
	struct zen_error ignored;

	if (zen_resolve_domains(&domains, request, node->machine, NULL, &ignored))
		return false;
	node->requests = or_die(reallocarray(node->requests, count, sizeof(*node->requests)));
	node->event_of = or_die(reallocarray(node->event_of, count, sizeof(*node->event_of)));
	node->requests[node->nr_values] = *request;
	node->event_of[node->nr_values++] = event;
	return true;
}

static const char *text_of(const json_t *event, const char *key)
{
	const char *text = json_string_value(json_object_get(event, key));

	return text ? text : "";
}

/* The event that stands for @quantity, or SIZE_MAX. */
static size_t find(const struct node_set *node, const char *quantity)
{
	for (size_t i = 0; i < node->nr_events; i++)
		if (strcmp(text_of(json_array_get(node->events, i), "quantity"), quantity) == 0)
			return i;
	return SIZE_MAX;
}

/* Whether a channel's traffic has @event in it: reads and writes, or else their sum. */
static bool is_for_channels(const struct node_set *node, size_t event)
{
	size_t reads = find(node, "dram_read_bytes"), writes = find(node, "dram_write_bytes");

	if (reads != SIZE_MAX && writes != SIZE_MAX)
		return event == reads || event == writes;
	return event == find(node, "dram_bytes");
}

static void add_parts(struct node_set *node, size_t event)
{
	struct zen_request part = node->requests[event];
	int whole = part.part;

	if (part.scope != ZEN_SCOPE_NODE)
		return;
	part.scope = ZEN_SCOPE_SOCKET;
	for (part.where = 0; part.where < node->machine->topology.sockets; part.where++) {
		part.part = whole;
		add(node, &part, event);
		part.part = 0;
		while (is_for_channels(node, event) && add(node, &part, event))
			part.part++;
	}
}

static enum zen_status start(struct node_set *node, struct zen_error *err)
{
	const struct zen_request **request = or_die(calloc(node->nr_values, sizeof(void *)));

	for (size_t i = 0; i < node->nr_values; i++)
		request[i] = &node->requests[i];
	node->values = or_die(calloc(node->nr_values, sizeof(*node->values)));
	node->set = or_die(zen_set_new(node->machine, request, node->nr_values));
	free(request);
	return zen_set_start(node->set, -1, err);
}

void node_set_start(struct node_set *node, struct choice *choice, const struct zen_machine *machine)
{
	struct zen_error err;

	*node = (struct node_set){ .machine = machine, .events = or_die(json_array()) };
	for (size_t i = 0; i < json_array_size(choice->events); i++) {
		json_t *event = json_array_get(choice->events, i);
		struct zen_request request;

		if (choice_event_is(event, "scope", "node") &&
		    !lookup(&request, machine, text_of(event, "name"), &err) &&
		    add(node, &request, node->nr_values))
			json_array_append(node->events, event);
	}
	node->nr_events = node->nr_values;
	for (size_t i = 0; i < node->nr_events; i++)
		add_parts(node, i);
	if (!node->nr_events || !start(node, &err))
		return;
	choice_leave_out(choice, "the timeline", err.text);
	node_set_free(node);
	*node = (struct node_set){ .machine = machine, .events = or_die(json_array()) };
}

void node_set_free(struct node_set *node)
{
	zen_set_delete(node->set);
	json_decref(node->events);
	free(node->requests);
	free(node->values);
	free(node->event_of);
}

static long long capped_sum(long long a, long long b)
{
	return a > LLONG_MAX - b ? LLONG_MAX : a + b;
}

void value_add(struct zen_value *sum, const struct zen_value *part)
{
	sum->count = capped_sum(sum->count, part->count);
	sum->low = capped_sum(sum->low, part->low);
	sum->high = capped_sum(sum->high, part->high);
	sum->enabled += part->enabled;
	sum->running += part->running;
	sum->causes |= part->causes;
}

/* The interval in which a counter first runs takes the estimate for all the time before. */
struct zen_value value_between(const struct zen_value *before, const struct zen_value *after)
{
	return (struct zen_value){ .count = after->count - before->count,
				   .low = after->low - before->low,
				   .high = after->high - before->high,
				   .enabled = after->enabled - before->enabled,
				   .running = after->running - before->running,
				   .causes =
					   after->recent_causes | (before->causes & ZEN_NO_TURN) };
}

static bool is_channel(const struct node_set *node, size_t index)
{
	return node->requests[index].part != node->requests[node->event_of[index]].part;
}

/* NULL if @socket has no such channel. */
static json_t *describe_channel(const struct node_set *node, int socket, int channel)
{
	struct zen_value bytes = { 0 };
	int terms = 0;

	for (size_t i = node->nr_events; i < node->nr_values; i++) {
		if (is_channel(node, i) && node->requests[i].where == socket &&
		    node->requests[i].part == channel) {
			value_add(&bytes, &node->values[i]);
			terms++;
		}
	}
	if (!terms)
		return NULL;
	bytes.enabled /= terms;
	bytes.running /= terms;
	return or_die(json_pack("{si so}", "channel", channel, "bytes", journal_value(&bytes)));
}

static json_t *describe_socket(const struct node_set *node, int socket)
{
	json_t *values = or_die(json_array()), *channels = or_die(json_array()), *channel;

	for (size_t i = 0; i < node->nr_events; i++)
		json_array_append_new(values, json_null());
	for (size_t i = node->nr_events; i < node->nr_values; i++)
		if (!is_channel(node, i) && node->requests[i].where == socket)
			json_array_set_new(values, node->event_of[i],
					   journal_value(&node->values[i]));
	while ((channel = describe_channel(node, socket, (int)json_array_size(channels))))
		json_array_append_new(channels, channel);
	return or_die(
		json_pack("{si so so}", "socket", socket, "values", values, "channels", channels));
}

json_t *node_set_sockets(const struct node_set *node)
{
	json_t *sockets = or_die(json_array());

	for (int socket = 0; node->set && socket < node->machine->topology.sockets; socket++)
		json_array_append_new(sockets, describe_socket(node, socket));
	return sockets;
}

/* Whether @cpu's L3 domain, or else its socket, had an online CPU when the set started. */
static bool was_there(const struct zen_topology *then, const struct zen_topology *now, int cpu,
		      bool l3)
{
	for (int other = 0; other < now->cpus; other++) {
		const struct zen_place *place = zen_topology_place(now, other);

		if (place && zen_topology_place(then, other) &&
		    (l3 ? place->ccx == now->place[cpu].ccx
			: place->socket == now->place[cpu].socket))
			return true;
	}
	return false;
}

void node_set_warn(const struct node_set *node, json_t *warnings)
{
	const struct zen_topology *then = &node->machine->topology;
	struct zen_topology now;
	struct zen_error ignored;
	bool l3 = false;

	if (!node->set || zen_topology_read(&now, &node->machine->fs, &ignored))
		return;
	for (size_t i = 0; i < node->nr_events; i++)
		l3 |= node->requests[i].formula.kind == ZEN_L3;
	for (int cpu = 0; cpu < now.cpus; cpu++) {
		if (!zen_topology_place(&now, cpu) || zen_topology_place(then, cpu) ||
		    was_there(then, &now, cpu, l3))
			continue;
		journal_warn(warnings, ZEN_FLAG_SCOPE,
			     "CPU %d of %s came online after the job began, and its %s was not "
			     "counted.",
			     cpu, host_name(), was_there(then, &now, cpu, false) ? "L3" : "socket");
		break;
	}
	zen_topology_free(&now);
}

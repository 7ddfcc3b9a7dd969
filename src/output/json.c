// SPDX-License-Identifier: BSD-3-Clause
#include "output/json.h"

#include "util/util.h"

void json_print_line(FILE *stream, json_t *value)
{
	json_dumpf(or_die(value), stream, JSON_COMPACT | JSON_PRESERVE_ORDER);
	fputc('\n', stream);
	json_decref(value);
}

json_t *json_of_causes(unsigned causes)
{
	json_t *names = or_die(json_array());

	zen_for_each_cause(cause, causes)
		json_array_append_new(names, or_die(json_string(zen_cause_name(cause))));
	return names;
}

/* Returns @object, with @amount's members added. */
static json_t *with_amount(json_t *object, const struct amount *amount)
{
	/* A reason can quote a path that is not UTF-8, and Jansson makes no string of that. */
	json_t *members =
		json_pack("{s:o?, s:I, s:I, s:o?, s:o}", "value",
			  amount->missing ? NULL : json_integer(amount->value), "enabled_ns",
			  amount->enabled, "running_ns", amount->running, "missing",
			  json_string(amount->missing), "doubts", json_of_causes(amount->causes));

	json_object_update(or_die(object), or_die(members));
	json_decref(members);
	return object;
}

static json_t *json_of_record(const struct record *record, int sockets)
{
	json_t *list = or_die(json_array()), *object;
	char text[RECORD_TEXT];

	for (int socket = 0; record->socket && socket < sockets; socket++)
		json_array_append_new(list, with_amount(json_pack("{s:i}", "socket", socket),
							&record->socket[socket]));
	object = json_pack("{s:s, s:s?, s:s?, s:s?}", "event", record->name, "unit",
			   record_unit(record), "source", record->source, "unconfirmed",
			   record_unconfirmed(record, text));
	json_object_set_new(with_amount(object, &record->all), "sockets", list);
	return object;
}

json_t *json_of_records(const struct records *records)
{
	json_t *events = or_die(json_array());

	for (size_t i = 0; i < records->count; i++)
		json_array_append_new(events,
				      json_of_record(&records->record[i], records->sockets));
	return or_die(json_pack("{s:s, s:I, s:I, s:o}", "span", span_name(records->span),
				"start_ns", (json_int_t)records->start_ns, "elapsed_ns",
				(json_int_t)records->elapsed_ns, "events", events));
}

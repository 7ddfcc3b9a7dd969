// SPDX-License-Identifier: BSD-3-Clause
#include "job/other_events.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "util/util.h"
#include "job/papi_names.h"

/* PAPI does not say whose a component's counts are. These give every process the same. */
static const char *const node_wide[] = {
	"coretemp", "host_micpower",	 "infiniband", "libmsr",       "lmsensors",
	"lustre",   "micpower",		 "mx",	       "net",	       "nvml",
	"pcp",	    "perf_event_uncore", "powercap",   "powercap_ppc", "rapl",
	"rocm_smi", "sensors_ppc",	 "stealtime",  "vmware",
};

/* PAPI runs one event set for each component. */
struct component_set {
	const char *component;
	int set;
	bool running;
	long long values[MAX_NAMED];
};

struct other_events {
	struct papi papi;
	struct table *table;
	json_t *in_table;
	struct component_set sets[MAX_NAMED];
	size_t nr_sets;
	struct {
		struct component_set *set;
		int place;
		json_t *described;
	} events[MAX_NAMED];
	size_t nr_events;
};

static bool is_node_wide(const char *component)
{
	for (size_t i = 0; i < ZEN_COUNT(node_wide); i++)
		if (strcmp(component, node_wide[i]) == 0)
			return true;
	return false;
}

static struct component_set *set_of(struct other_events *others, const char *component)
{
	struct component_set *set = others->sets;

	while (set < others->sets + others->nr_sets && strcmp(set->component, component) != 0)
		set++;
	if (set == others->sets + others->nr_sets) {
		others->nr_sets++;
		*set = (struct component_set){ .component = component, .set = PAPI_NULL };
		PAPI_CALL(&others->papi, PAPI_create_eventset, &set->set);
	}
	return set;
}

/* The set is started again with each event, so that a failure is that event's alone. */
static enum zen_status add_node_wide(struct other_events *others, struct choice *choice,
				     const char *name, const PAPI_event_info_t *info,
				     struct zen_error *err)
{
	const struct papi *papi = &others->papi;
	struct component_set *set = set_of(others, papi_component_of(papi, info));
	int place = PAPI_CALL(papi, PAPI_num_events, set->set), error;

	if (set->running)
		PAPI_CALL(papi, PAPI_stop, set->set, set->values);
	error = PAPI_CALL(papi, PAPI_add_named_event, set->set, name);
	if (!error && (error = PAPI_CALL(papi, PAPI_start, set->set)))
		PAPI_CALL(papi, PAPI_remove_named_event, set->set, name);
	set->running = !error || (place && !PAPI_CALL(papi, PAPI_start, set->set));
	if (error)
		return zen_fail(err, ZEN_ESYSTEM, "PAPI cannot start it: %s",
				PAPI_CALL(papi, PAPI_strerror, error));
	others->events[others->nr_events].set = set;
	others->events[others->nr_events].place = place;
	others->events[others->nr_events++].described = json_incref(choice_add(
		choice, &(struct choice_event){ .name = name,
						.scope = "node",
						.unit = *info->units ? info->units : NULL }));
	return ZEN_OK;
}

static enum zen_status add_to_table(struct other_events *others, struct choice *choice,
				    const struct choice_event *about, struct zen_error *err)
{
	struct table *table = others->table;

	_Static_assert(MAX_NAMED <= MAX_PAPI_EVENTS, "the table has room for all");
	if (strlen(about->name) >= PAPI_EVENT_MAX)
		return zen_fail(err, ZEN_EQUALIFIER, "a name has at most %d characters",
				PAPI_EVENT_MAX - 1);
	snprintf(table->papi_events[table->nr_papi_events++], PAPI_EVENT_MAX, "%s", about->name);
	snprintf(table->libpapi, sizeof(table->libpapi), "%s", others->papi.path);
	json_array_append(others->in_table, choice_add(choice, about));
	return ZEN_OK;
}

static enum zen_status add(struct other_events *others, struct thread_plan *plan,
			   struct choice *choice, const char *name, struct zen_error *err)
{
	struct choice_event about = { .name = name, .scope = "thread" };
	const struct papi *papi = &others->papi;
	struct thread_formula formula;
	PAPI_event_info_t info;
	const char *component;

	if (papi_find(papi, name, &info, err))
		return err->status;
	if (info.data_type == PAPI_DATATYPE_FP64 || info.value_type == PAPI_VALUETYPE_ABSOLUTE)
		return zen_fail(err, ZEN_EABSENT,
				"it is a level and not a count, so it has no sum");
	about.unit = *info.units ? info.units : NULL;
	component = papi_component_of(papi, &info);
	if (is_node_wide(component))
		return add_node_wide(others, choice, name, &info, err);
	if (strcmp(component, "perf_event") != 0)
		return add_to_table(others, choice, &about, err);
	if (papi_formula(papi, name, &info, &formula, err))
		return err->status;
	return threads_add(plan, choice, &about, &formula, err);
}

static bool is_repeat(const struct run_options *opts, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (zen_same_word(opts->named[i].name, opts->named[index].name))
			return true;
	return false;
}

struct other_events *other_events_start(struct thread_plan *plan, struct table *table,
					struct choice *choice, const struct run_options *opts)
{
	struct other_events *others = NULL;
	struct zen_error broken = { 0 }, err;

	for (size_t i = 0; i < opts->count; i++) {
		const char *name = opts->named[i].name;

		if (!opts->named[i].foreign || is_repeat(opts, i))
			continue;
		if (!others) {
			others = or_die(calloc(1, sizeof(*others)));
			others->table = table;
			others->in_table = or_die(json_array());
			papi_open(&others->papi, &broken);
		}
		if (broken.status)
			choice_leave_out(choice, name, broken.text);
		else if (add(others, plan, choice, name, &err))
			choice_leave_out(choice, name, err.text);
	}
	return others;
}

void other_events_describe(const struct other_events *others, json_t *events)
{
	if (others)
		json_array_extend(events, others->in_table);
	for (size_t i = 0; others && i < others->nr_events; i++)
		json_array_append(events, others->events[i].described);
}

json_t *other_events_read(struct other_events *others)
{
	json_t *values = or_die(json_array());

	for (size_t i = 0; others && i < others->nr_sets; i++) {
		struct component_set *set = &others->sets[i];

		set->running =
			set->running && !PAPI_CALL(&others->papi, PAPI_read, set->set, set->values);
	}
	for (size_t i = 0; others && i < others->nr_events; i++) {
		const struct component_set *set = others->events[i].set;
		json_t *value = set->running ? json_integer(set->values[others->events[i].place])
					     : json_null();

		json_array_append_new(values, json_pack("{so}", "value", value));
	}
	return values;
}

void other_events_free(struct other_events *others)
{
	for (size_t i = 0; others && i < others->nr_events; i++)
		json_decref(others->events[i].described);
	if (others)
		json_decref(others->in_table);
	free(others);
}

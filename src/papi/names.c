// SPDX-License-Identifier: BSD-3-Clause
#include "papi/adapter.h"

#include <stdlib.h>

#include "base/text.h"
#include "events/describe.h"
#include "events/qualifier.h"
#include "papi/codes.h"
#include "papi/messages.h"
#include "papi/misuse.h"

static int give_code(const struct zen_coded_name *name, unsigned *code)
{
	struct zen_error err;

	return zen_code_of(name, code, &err) ? zen_papi_fail(name->request.name, &err) : PAPI_OK;
}

int zen_papi_name_to_code(enum zen_component component, const char *text, unsigned *code)
{
	struct zen_coded_name name = { 0 };
	struct zen_error err;
	char subject[160];

	/*
	 * PAPI offers every component each name that has no prefix, even while it loads its
	 * presets, and does not say whether there was one. So an unknown name costs no survey,
	 * and is explained only under PAPI_VERBOSE.
	 */
	bool unknown = zen_request_recognise(component, text, &err);
	const char *refusal;

	if (unknown && (zen_papi_refusal(component, false) || !getenv("PAPI_VERBOSE")))
		return PAPI_ENOEVNT;
	snprintf(subject, sizeof(subject), "%s:::%s", zen_component_name(component), text);
	if (unknown)
		return zen_papi_fail(subject, &err);
	if (zen_papi_refuse_row(subject, code))
		return PAPI_ENOEVNT;
	refusal = zen_papi_refusal(component, true);
	if (refusal) {
		zen_say_reason(subject, refusal);
		return PAPI_ENOEVNT;
	}
	if (zen_request_parse(&name.request, zen_papi_machine(), component, text, &err))
		return zen_papi_fail(subject, &err);
	zen_papi_check_port(subject, zen_component_name(component));
	return give_code(&name, code);
}

static int first_event(enum zen_component component, unsigned *code)
{
	const struct zen_machine *machine = zen_papi_machine();
	struct zen_coded_name entry = { 0 };
	struct zen_error err;

	if (zen_request_listed(&entry.request, machine, component, 0))
		return give_code(&entry, code);

	/* Every machine has RAW in its catalogue, so its refusal says why there is nothing. */
	zen_request_parse(&entry.request, machine, component, "RAW", &err);
	zen_papi_fail(zen_component_name(component), &err);
	return PAPI_ENOEVNT;
}

static bool next_qualifier(struct zen_coded_name *next, const struct zen_coded_name *from)
{
	struct zen_qualifier qualifier;

	next->next_qualifier = from->next_qualifier;
	if (!zen_request_next_qualifier(&next->request, &qualifier, &from->request,
					from->request.event.name, zen_papi_machine(),
					&next->next_qualifier))
		return false;
	next->qualifier_text = qualifier.text;
	return true;
}

int zen_papi_enum_events(enum zen_component component, unsigned *code, int modifier)
{
	const struct zen_coded_name *from;
	struct zen_coded_name next = { 0 };
	bool found;

	if (zen_papi_refusal(component, true))
		return PAPI_ENOEVNT;
	if (modifier == PAPI_ENUM_FIRST)
		return first_event(component, code);
	from = zen_code_find(*code);
	if (!from)
		return PAPI_ENOEVNT;
	if (modifier == PAPI_ENUM_EVENTS)
		found = zen_request_listed(&next.request, zen_papi_machine(), component,
					   from->request.event.index + 1);
	else if (modifier == PAPI_NTV_ENUM_UMASKS)
		found = next_qualifier(&next, from);
	else
		return PAPI_EINVAL;
	return found ? give_code(&next, code) : PAPI_ENOEVNT;
}

int zen_papi_code_to_name(unsigned code, char *name, int size)
{
	const struct zen_coded_name *entry = zen_code_find(code);

	if (!entry)
		return PAPI_ENOEVNT;
	return snprintf(name, (size_t)size, "%s", entry->request.name) < size ? PAPI_OK : PAPI_EBUF;
}

int zen_papi_code_to_descr(unsigned code, char *text, int size)
{
	const struct zen_coded_name *entry = zen_code_find(code);

	if (!entry)
		return PAPI_ENOEVNT;
	text[0] = '\0';
	zen_describe(text, (size_t)size, &entry->request, zen_papi_machine());

	/* papi_native_avail shows what follows this tag as the qualifier's own text. */
	if (entry->qualifier_text)
		zen_append(text, (size_t)size, " masks:%s", entry->qualifier_text);
	return PAPI_OK;
}

/* info->derived stays empty even for a sum: hpcrun does not sample a derived event. */
int zen_papi_code_to_info(unsigned code, PAPI_event_info_t *info)
{
	const struct zen_coded_name *entry = zen_code_find(code);
	const struct zen_request *request;

	if (!entry)
		return PAPI_ENOEVNT;
	request = &entry->request;
	snprintf(info->symbol, sizeof(info->symbol), "%s", request->name);
	snprintf(info->short_descr, sizeof(info->short_descr), "%s", request->event.name);
	snprintf(info->units, sizeof(info->units), "%s", zen_request_unit(request));
	info->data_type = PAPI_DATATYPE_INT64;
	info->location = PAPI_LOCATION_UNCORE;
	info->value_type = PAPI_VALUETYPE_RUNNING_SUM;
	info->timescope = PAPI_TIMESCOPE_SINCE_START;
	return zen_papi_code_to_descr(code, info->long_descr, sizeof(info->long_descr));
}

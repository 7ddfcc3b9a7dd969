// SPDX-License-Identifier: BSD-3-Clause
#include "events/request.h"

#include "base/text.h"
#include "events/qualifier_parse.h"
#include "events/resolve.h"

/* Finds the event that @name begins with, and returns how many words it took, or 0. */
static unsigned find_event(const struct zen_model *model, enum zen_component component,
			   const struct zen_name *name, struct zen_event *event)
{
	char dotted[sizeof(event->name)] = "";

	/* libpfm4's users write a colon where perf has a dot. */
	if (name->nr_words > 1 && !name->words[1].value &&
	    zen_append(dotted, sizeof(dotted), "%s.%s", name->words[0].key, name->words[1].key) &&
	    zen_catalog_find(model, component, dotted, event))
		return 2;
	return zen_catalog_find(model, component, name->words[0].key, event);
}

/* Finds the generations whose servers have the event that @name begins with. */
static enum zen_status find_generations(unsigned *generations, enum zen_component component,
					const struct zen_name *name, struct zen_error *err)
{
	struct zen_event event;

	*generations = 0;
	for (unsigned number = 1; number <= ZEN_GENERATIONS; number++)
		if (find_event(zen_model_server(number), component, name, &event))
			*generations |= zen_model_server(number)->generation;
	if (!*generations)
		return zen_fail(err, ZEN_EUNKNOWN, "%s has no event called \"%.64s\"",
				zen_component_name(component), name->words[0].key);
	return ZEN_OK;
}

enum zen_status zen_request_recognise(enum zen_component component, const char *text,
				      struct zen_error *err)
{
	struct zen_name name;
	enum zen_status status = zen_name_split(&name, text, err);
	unsigned generations;

	return status ? status : find_generations(&generations, component, &name, err);
}

static enum zen_status explain_missing(const struct zen_processor *processor,
				       enum zen_component component, const struct zen_name *name,
				       struct zen_error *err)
{
	unsigned own = zen_model_number(&processor->known), generations;
	enum zen_status status = find_generations(&generations, component, name, err);
	char list[32] = "";

	if (status)
		return status;
	if (!own)
		return zen_fail(err, ZEN_EABSENT,
				"no events are known for this processor (family %xh, model %xh); "
				"RAW takes any encoding",
				processor->family, processor->model);
	if (generations & processor->known.generation)
		return zen_fail(
			err, ZEN_EABSENT,
			"it is known only for the EPYC servers of Zen %u, and could count "
			"something else on this processor; %s",
			own,
			processor->known.no_bytes
				? "RAW takes any encoding"
				: "papi_amd_uncore verify shows which of perf's DRAM channel "
				  "events count here, and RAW takes any encoding");
	for (unsigned number = 1; number <= ZEN_GENERATIONS; number++)
		if (generations & zen_model_server(number)->generation)
			zen_append(list, sizeof(list), "%s%u", *list ? ", " : "", number);
	return zen_fail(err, ZEN_EABSENT, "it exists on Zen %s, and this is Zen %u", list, own);
}

static enum zen_status complete(struct zen_request *request, const struct zen_machine *machine,
				const struct zen_word *word, unsigned count, struct zen_error *err)
{
	enum zen_status status;
	struct zen_bitmap domains;

	status = zen_qualifiers_parse(request, machine, word, count, err);
	if (status)
		return status;
	return zen_resolve_domains(&domains, request, machine, NULL, err);
}

enum zen_status zen_request_parse(struct zen_request *request, const struct zen_machine *machine,
				  enum zen_component component, const char *text,
				  struct zen_error *err)
{
	struct zen_name name;
	enum zen_status status = zen_name_split(&name, text, err);
	unsigned taken;

	if (status)
		return status;
	taken = find_event(&machine->processor.known, component, &name, &request->event);
	if (!taken)
		return explain_missing(&machine->processor, component, &name, err);
	return complete(request, machine, name.words + taken, name.nr_words - taken, err);
}

bool zen_request_listed(struct zen_request *request, const struct zen_machine *machine,
			enum zen_component component, unsigned index)
{
	struct zen_error ignored;

	while (zen_catalog_get(&machine->processor.known, component, index++, &request->event))
		if (!complete(request, machine, NULL, 0, &ignored))
			return true;
	return false;
}

bool zen_request_channel(struct zen_request *request, const struct zen_machine *machine,
			 enum zen_quantity quantity, unsigned channel)
{
	const struct zen_event *event = &request->event;
	struct zen_error ignored;

	for (unsigned i = 0;
	     zen_catalog_get(&machine->processor.known, ZEN_AMD_DF, i, &request->event); i++)
		if (event->channel_of == quantity && event->nth == channel)
			return !complete(request, machine, NULL, 0, &ignored);
	return false;
}

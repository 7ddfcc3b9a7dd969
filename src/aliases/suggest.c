// SPDX-License-Identifier: BSD-3-Clause
#include "aliases/suggest.h"

#include <string.h>

#include "aliases/full_name.h"
#include "aliases/other_names.h"
#include "base/text.h"
#include "events/name.h"
#include "events/own_formula.h"
#include "events/qualifier.h"
#include "util/nearest.h"
#include "util/util.h"

#define add(err, ...) zen_append((err)->text, sizeof((err)->text), __VA_ARGS__)

struct guess {
	const char *typed;
	char event[FULL_NAME_MAX]; /* the first that @typed could be a misspelling of */
	bool several;
	char endings[256]; /* of the names that have @typed for a stem */
};

static void offer(struct guess *guess, const struct zen_event *event)
{
	size_t length = strlen(guess->typed);
	char full[FULL_NAME_MAX];

	if (zen_same_start(event->name, guess->typed, length) &&
	    event->name[length] == (event->portable ? '_' : '.'))
		zen_append(guess->endings, sizeof(guess->endings), " %s", event->name + length);
	if (!misspells_name(guess->typed, event->name))
		return;
	full_name(full, event->component, event->name);
	if (*guess->event)
		guess->several |= strcmp(guess->event, full) != 0;
	else
		memcpy(guess->event, full, sizeof(full));
}

static void offer_catalog(struct guess *guess, const struct zen_model *model)
{
	struct zen_event event;

	*guess->endings = '\0';
	for (enum zen_component component = 0; component < ZEN_COMPONENTS; component++)
		for (unsigned i = 0; zen_catalog_get(model, component, i, &event); i++)
			offer(guess, &event);
}

static bool guess_spelling(const struct zen_model *model, const char *typed, struct zen_error *err)
{
	struct guess guess = { .typed = typed };

	offer_catalog(&guess, model);
	for (unsigned number = 1; !model->generation && number <= ZEN_GENERATIONS; number++)
		offer_catalog(&guess, zen_model_server(number));
	if (*guess.event && !guess.several)
		add(err, "; did you mean %s?", guess.event);
	else if (*guess.endings)
		add(err, "; %s must end in one of%s", typed, guess.endings);
	else
		return false;
	return true;
}

/* What a thread counts in its core is never the same counter as the node's. */
static bool explain_thread_event(const char *typed, struct zen_error *err)
{
	enum zen_own_quantity quantity;

	if (zen_own_quantity_named(typed, &quantity)) {
		zen_error_set(err, ZEN_EUNKNOWN,
			      "this is one thread's, counted in its core (see " PROGRAM
			      " explain %s)",
			      zen_own_about[quantity].name);
		if (zen_own_about[quantity].of_node)
			add(err, "; the node's, a different counter, is %s",
			    zen_own_about[quantity].of_node);
		return true;
	}
	if (!zen_same_start(typed, "PAPI_", strlen("PAPI_")))
		return false;
	zen_error_set(err, ZEN_EUNKNOWN,
		      "PAPI's presets count one thread, in its core, and papi_avail lists them; %s",
		      zen_same_start(typed, "PAPI_L3_", strlen("PAPI_L3_"))
			      ? "the L3's own counters are different ones, and give the node's "
				"amd_l3:::L3_ACCESSES and amd_l3:::L3_MISSES, of all kinds together"
			      : "the node's counters have nothing like this one");
	return true;
}

static bool explain_other_generation(const char *text, struct zen_error *err)
{
	char name[ZEN_NAME_MAX];

	for (unsigned number = ZEN_GENERATIONS; number; number--) {
		const struct other_name *row = other_name_find(
			name, sizeof(name), text, zen_model_server(number)->generation);

		if (!row)
			continue;
		zen_error_set(err, ZEN_EUNKNOWN, "this is %s for other processors; on Zen %u%s %s",
			      other_tool_phrase(row->tool), number, row->ours ? " it is our" : ",",
			      row->ours ? name : row->note);
		return true;
	}
	return false;
}

static bool explain_hits(const char *typed, struct zen_error *err)
{
	return misspells_name(typed, "L3_HITS") &&
	       add(err,
		   "; hits are amd_l3:::L3_ACCESSES minus amd_l3:::L3_MISSES, or from Zen 4 on "
		   "amd_l3:::l3_lookup_state.l3_hit");
}

void suggest_event(const struct zen_machine *machine, const char *text, struct zen_error *err)
{
	const struct zen_model *model = &machine->processor.known;
	const struct zen_word *word, *last;
	char dotted[2 * ZEN_NAME_MAX];
	struct zen_error ignored;
	struct zen_name name;

	if (zen_name_split(&name, text, &ignored))
		return;

	/* The event may follow a mistyped prefix, or have a colon for its dot. */
	last = &name.words[name.nr_words - 1];
	for (word = name.words;
	     word < last && (!*word->key || zen_same_start(word->key, "amd", 3));)
		word++;
	if (word < last && !word[1].value) {
		snprintf(dotted, sizeof(dotted), "%s.%s", word[0].key, word[1].key);
		if (guess_spelling(model, dotted, err))
			return;
	}
	if (!guess_spelling(model, word->key, err) && !explain_thread_event(word->key, err) &&
	    !explain_other_generation(text, err) && !explain_hits(word->key, err))
		add(err, "; " PROGRAM " list shows them all");
}

/* Whether @typed is no qualifier of @request's event. If so, @meant is the one it misspells, or "".
 */
static bool is_unknown(char *meant, size_t size, const char *typed,
		       const struct zen_request *request, const struct zen_machine *machine)
{
	struct zen_qualifier qualifier;

	*meant = '\0';
	for (unsigned i = 0; zen_qualifier_candidate(&qualifier, request, machine, i); i++) {
		char *key = qualifier.example;

		key[strcspn(key, "=")] = '\0';
		if (zen_same_word(typed, key))
			return false;
		if (misspells_name(typed, key))
			snprintf(meant, size, "%s", key);
	}
	return true;
}

void suggest_qualifier(const struct zen_request *request, const struct zen_machine *machine,
		       const char *text, struct zen_error *err)
{
	struct zen_error ignored;
	struct zen_name name;
	char meant[ZEN_NAME_MAX];

	if (machine->pmu[request->formula.kind].fault.status ||
	    zen_name_split(&name, text, &ignored))
		return;
	for (unsigned w = zen_same_word(name.words[0].key, request->event.name) ? 1 : 2;
	     w < name.nr_words; w++) {
		const char *typed = name.words[w].key;

		if (!is_unknown(meant, sizeof(meant), typed, request, machine))
			continue;
		if (*meant)
			zen_error_set(err, ZEN_EQUALIFIER,
				      "unknown qualifier :%.32s; did you mean :%s?", typed, meant);
		else if (zen_same_word(typed, "node") || zen_same_start(typed, "numa", 4))
			zen_error_set(
				err, ZEN_EQUALIFIER,
				"unknown qualifier :%.32s; these counters belong to sockets and "
				"L3 domains (:socket, :ccx), not to NUMA nodes",
				typed);
		return;
	}
}

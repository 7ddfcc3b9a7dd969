// SPDX-License-Identifier: BSD-3-Clause
#include "profile/recipe.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "events/name.h"
#include "util/util.h"

#define SCOPE_MAX 128

/* What an event's name says. The machine that counted it may be another, so none is asked. */
struct meaning {
	enum sharing sharing;
	enum slot slot; /* SLOTS for no quantity */
	enum {
		COUNT,
		ENABLED,
		RUNNING
	} time;
	char scope[SCOPE_MAX];
	bool fixed, grained;
	char part;	   /* s or c, if the scope is just one socket or one CCX, by its number */
	uint64_t identity; /* the same for an event and its :time events */
	bool used;
};

static const struct {
	const char *name;
	enum slot slot;
} quantities[] = {
	{ "DRAM_READ_BYTES", SLOT_DRAM_READ },
	{ "DRAM_WRITE_BYTES", SLOT_DRAM_WRITE },
	{ "DRAM_BYTES", SLOT_DRAM },
	{ "L3_ACCESSES", SLOT_L3_ACCESSES },
	{ "L3_MISSES", SLOT_L3_MISSES },
	{ "PAPI_L3_TCM", SLOT_OWN_L3_MISSES },
	{ "PAPI_FP_OPS", SLOT_FLOPS },
	{ "PAPI_DP_OPS", SLOT_FLOPS },
	{ "perf::TASK-CLOCK", SLOT_THREAD_NS },
};

static enum slot slot_named(const char *name, bool per_thread)
{
	for (size_t i = 0; i < ZEN_COUNT(quantities); i++)
		if (zen_same_word(name, quantities[i].name) &&
		    per_thread == (quantities[i].slot >= SLOT_OWN_READ))
			return quantities[i].slot;
	return SLOTS;
}

static uint64_t hash_word(const char *word)
{
	uint64_t hash = ZEN_HASH_START;

	for (; *word; word++) {
		char folded = (char)(*word | ('a' - 'A'));

		hash = zen_hash(hash, &folded, 1);
	}
	return hash;
}

static void read_qualifier(struct meaning *m, const struct zen_word *word)
{
	const char *key = word->key, *value = word->value ? word->value : "";
	bool socket = zen_same_word(key, "socket"), ccx = zen_same_word(key, "ccx");
	bool local = zen_same_word(value, "local");
	char text[SCOPE_MAX];
	uint64_t number;

	if (zen_same_word(key, "time")) {
		m->time = zen_same_word(value, "enabled") ? ENABLED : RUNNING;
		return;
	}
	if (zen_parse_number(value, &number))
		snprintf(text, sizeof(text), "%s=%" PRIu64, key, number);
	else
		snprintf(text, sizeof(text), "%s%s%s", key, *value ? "=" : "", value);
	for (char *c = text; *c; c++)
		if (*c >= 'A' && *c <= 'Z')
			*c = (char)(*c + 'a' - 'A');
	m->identity += hash_word(text); /* in any order */

	if (zen_same_word(key, "once")) {
		m->sharing = SHARING_ONCE;
	} else if (zen_same_word(key, "grain")) {
		m->grained = true;
	} else if (!zen_same_word(key, "via")) {
		bool numbered = !local && !zen_same_word(value, "job");

		m->part = (char)(*m->scope || !numbered ? 0 : socket ? 's' : ccx ? 'c' : 0);
		m->fixed |= numbered;
		zen_append(m->scope, sizeof(m->scope), "%s%s", *m->scope ? ":" : "", text);
		if (local && m->sharing != SHARING_ONCE)
			m->sharing = SHARING_LOCAL;
	}
}

static struct meaning meaning_of(const char *name, const char *component)
{
	const char *prefix_end = strstr(name, ":::"), *bare = prefix_end ? prefix_end + 3 : name;
	struct meaning m = { .slot = SLOTS };
	struct zen_error err;
	struct zen_name words;

	if (strcmp(component, "perf_event") == 0 && !strcasestr(name, ":cpu=")) {
		m.sharing = SHARING_THREAD;
		m.slot = slot_named(bare, true);
	} else if ((strcmp(component, "amd_df") == 0 || strcmp(component, "amd_l3") == 0) &&
		   zen_name_split(&words, bare, &err) == ZEN_OK) {
		m.sharing = SHARING_NODE;
		m.slot = slot_named(words.word[0].key, false);
		m.identity = hash_word(component) + hash_word(words.word[0].key);
		for (unsigned i = 1; i < words.words; i++)
			read_qualifier(&m, &words.word[i]);
	}
	return m;
}

enum slot recipe_describe(struct sheet *sheet, const json_t *event)
{
	const char *name = member_text(event, "name"), *quantity = member_text(event, "quantity");
	enum slot slot =
		name || quantity ? sheet_slot(sheet, quantity, name ? name : quantity) : SLOTS;

	if (slot == SLOTS)
		return slot;
	sheet->series[slot].per_thread |= member_is(event, "scope", "thread");
	text_keep_first(&sheet->series[slot].unconfirmed, member_text(event, "unconfirmed"));
	text_keep_first(&sheet->series[slot].approximate, member_text(event, "estimate"));
	return slot;
}

struct maker {
	struct recipe *recipe;
	struct sheet *sheet;
	const struct hl_process *process;
	struct meaning *meaning; /* of each event */
	int events;
};

static int find_event(const struct maker *k, const char *name)
{
	for (int i = 0; name && i < k->events; i++)
		if (strcmp(k->process->event[i].name, name) == 0)
			return i;
	return NO_EVENT;
}

static int find_time(struct maker *k, int event, unsigned time)
{
	for (int i = 0; i < k->events; i++) {
		struct meaning *m = &k->meaning[i];

		if (m->time == time && m->identity == k->meaning[event].identity &&
		    k->process->event[i].delta) {
			m->used = true;
			return i;
		}
	}
	return NO_EVENT;
}

static void add_term(struct maker *k, enum slot slot, int event, double weight)
{
	struct meaning *m = &k->meaning[event];
	struct recipe *r = k->recipe;
	struct term term = { slot, weight, event, NO_EVENT, NO_EVENT };

	m->used = true;
	if (slot == SLOTS || r->terms == ZEN_COUNT(r->term))
		return;
	if (m->sharing != SHARING_THREAD && m->time == COUNT) {
		term.enabled = find_time(k, event, ENABLED);
		term.running = find_time(k, event, RUNNING);
	}
	r->timed[slot] = (r->timed[slot] || !r->sharing[slot]) && term.enabled != NO_EVENT &&
			 term.running != NO_EVENT;
	r->sharing[slot] = m->sharing;
	if (strcmp(k->process->event[event].component, "amd_l3") == 0)
		r->of_l3 |= UINT64_C(1) << slot;
	r->term[r->terms++] = term;
	if (m->grained)
		text_keep_first(
			&k->sheet->series[slot].approximate,
			"With :grain, a region may have traffic from up to one grain before it, "
			"and lack as much at its end.");
	k->sheet->series[slot].per_thread |= m->sharing == SHARING_THREAD;
}

/* Whether it can be added up. Says why not. */
static bool is_usable(struct maker *k, int event)
{
	const struct hl_event *e = &k->process->event[event];

	if (e->delta && k->meaning[event].sharing)
		return true;
	k->meaning[event].used = true;
	sheet_note_once(k->sheet, "left_out",
			text_new("%s is left out: %s.", e->name,
				 e->delta ? "it is not known whether threads share its count"
					  : "PAPI_hl stored no differences for it, as happens to "
					    "every event after one with =instant"));
	return false;
}

static void drop_slot(struct recipe *r, enum slot slot)
{
	size_t kept = 0;

	for (size_t i = 0; i < r->terms; i++)
		if (r->term[i].slot != slot)
			r->term[kept++] = r->term[i];
	r->terms = kept;
	r->sharing[slot] = SHARING_NONE;
}

/* A slot has one scope in the whole job. A process that differs does not count it. */
static void set_scope(struct maker *k, enum slot slot, const char *scope, bool fixed)
{
	struct series *series = &k->sheet->series[slot];

	if (slot >= SLOT_EVENTS)
		return; /* its name says it */
	if (!series->seen) {
		text_keep_first(&series->scope, scope);
		series->fixed = fixed;
		series->seen = true;
	}
	if (strcmp(series->scope ? series->scope : "", scope) != 0)
		drop_slot(k->recipe, slot);
}

static void add_described(struct maker *k, const json_t *described)
{
	bool lacking[SLOTS] = { 0 };

	for (size_t i = 0; i < json_array_size(described); i++) {
		const json_t *event = json_array_get(described, i);
		const char *name = member_text(event, "name");
		enum slot slot = recipe_describe(k->sheet, event);
		double weight = (double)member_number(event, "weight");
		int index = find_event(k, name);

		if (slot == SLOTS || !name)
			continue;
		if (slot >= SLOT_EVENTS && index != NO_EVENT &&
		    k->meaning[index].sharing == SHARING_THREAD)
			continue; /* the user's own, whose name may say that it is flops */
		if (index == NO_EVENT)
			sheet_note_once(
				k->sheet, "left_out",
				text_new("%s is left out: the program's PAPI did not add it. "
					 "PAPI_HL_VERBOSE=1 makes it say why.",
					 name));
		if (index == NO_EVENT || !is_usable(k, index)) {
			lacking[slot] = true;
			continue;
		}
		add_term(k, slot, index, slot >= SLOT_EVENTS ? 1 : weight);
		set_scope(k, slot, k->meaning[index].scope, k->meaning[index].fixed);
	}
	/* The rest of a sum would pass for all of it. */
	for (enum slot slot = 0; slot < SLOTS; slot++)
		if (lacking[slot])
			drop_slot(k->recipe, slot);
}

/* Takes an event of the whole node; or else the first, and other sockets or CCXs of the same. */
static void add_quantity(struct maker *k, enum slot slot)
{
	const struct meaning *first = NULL;
	char scope[4 * SCOPE_MAX] = "";

	for (const struct meaning *m = k->meaning; m < k->meaning + k->events; m++)
		if (m->slot == slot && !m->used && !m->time &&
		    (!first || (*first->scope && !*m->scope)))
			first = m;
	for (int i = 0; first && i < k->events; i++) {
		const struct meaning *m = &k->meaning[i];
		bool further = m->slot == slot && !m->used && !m->time && m->part &&
			       m->part == first->part && m->sharing == first->sharing;

		for (int j = 0; further && j < i; j++)
			further = k->meaning[j].slot != slot || k->meaning[j].time ||
				  strcmp(k->meaning[j].scope, m->scope) != 0;
		if (m != first && !further)
			continue;
		add_term(k, slot, i, 1);
		zen_append(scope, sizeof(scope), "%s%s", *scope ? " + " : "", m->scope);
	}
	if (first)
		set_scope(k, slot, scope, first->fixed);
}

void recipe_make(struct recipe *recipe, struct sheet *sheet, const struct hl_process *process,
		 const json_t *described)
{
	struct maker k = { recipe, sheet, process,
			   or_die(calloc(process->events + 1, sizeof(*k.meaning))),
			   (int)process->events };

	memset(recipe, 0, sizeof(*recipe));
	for (int i = 0; i < k.events; i++)
		k.meaning[i] = meaning_of(process->event[i].name, process->event[i].component);
	add_described(&k, described);

	for (int i = 0; i < k.events; i++)
		if (!k.meaning[i].used)
			is_usable(&k, i);
	for (enum slot slot = 0; slot < SLOT_EVENTS; slot++)
		if (!recipe->sharing[slot])
			add_quantity(&k, slot);
	for (int i = 0; i < k.events; i++)
		if (!k.meaning[i].used && !k.meaning[i].time)
			add_term(&k, sheet_slot(sheet, NULL, process->event[i].name), i, 1);
	free(k.meaning);
}

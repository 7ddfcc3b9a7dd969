// SPDX-License-Identifier: BSD-3-Clause
#include "profile/hl_events.h"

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
	int quantity; /* or NO_EVENT */
	enum {
		COUNT,
		ENABLED,
		RUNNING
	} time;
	char scope[SCOPE_MAX];
	bool fixed, grained, used;
	char part;	   /* s or c, if the scope is just one socket or one CCX, by its number */
	uint64_t identity; /* the same for an event and its :time events */
};

struct reader {
	struct hl_events *events;
	struct profile *profile;
	const struct hl_process *process;
	struct meaning *meanings; /* of each event in the file */
	int count;
};

static int quantity_named(const struct profile *profile, const char *name, bool per_thread)
{
	static const struct {
		const char *name;
		int quantity;
	} of_papi[] = {
		{ "PAPI_L3_TCM", EVENT_OWN_L3_MISSES },
		{ "PAPI_FP_OPS", EVENT_FLOPS },
		{ "PAPI_DP_OPS", EVENT_FLOPS },
		{ "perf::TASK-CLOCK", EVENT_THREAD_NS },
	};

	for (size_t i = 0; per_thread && i < ZEN_COUNT(of_papi); i++)
		if (zen_same_word(name, of_papi[i].name))
			return of_papi[i].quantity;
	return per_thread ? NO_EVENT : profile_portable_event(profile, name);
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

static struct meaning meaning_of(const struct profile *profile, const struct hl_event *event)
{
	const char *name = event->name, *component = event->component;
	const char *prefix_end = strstr(name, ":::"), *bare = prefix_end ? prefix_end + 3 : name;
	struct meaning m = { .quantity = NO_EVENT };
	struct zen_error err;
	struct zen_name words;

	if (strcmp(component, "perf_event") == 0 && !strcasestr(name, ":cpu=")) {
		m.sharing = SHARING_THREAD;
		m.quantity = quantity_named(profile, bare, true);
	} else if ((strcmp(component, "amd_df") == 0 || strcmp(component, "amd_l3") == 0) &&
		   zen_name_split(&words, bare, &err) == ZEN_OK) {
		m.sharing = SHARING_NODE;
		m.quantity = quantity_named(profile, words.words[0].key, false);
		m.identity = hash_word(component) + hash_word(words.words[0].key);
		for (unsigned i = 1; i < words.nr_words; i++)
			read_qualifier(&m, &words.words[i]);
	}
	return m;
}

static int find_time(const struct reader *r, const struct meaning *of, unsigned time)
{
	for (int i = 0; of->sharing != SHARING_THREAD && of->time == COUNT && i < r->count; i++)
		if (r->meanings[i].time == time && r->meanings[i].identity == of->identity &&
		    r->process->events[i].delta)
			return i;
	return NO_EVENT;
}

static void add(struct reader *r, int event, int index, double weight)
{
	struct meaning *m = &r->meanings[index];
	struct hl_events *events = r->events;

	m->used = true;
	if (event == NO_EVENT || events->nr_addends == ZEN_COUNT(events->addends))
		return;
	events->addends[events->nr_addends++] =
		(struct hl_addend){ event, weight, index, find_time(r, m, ENABLED),
				    find_time(r, m, RUNNING) };
	events->sharing[event] = m->sharing;
	r->profile->events[event].per_thread |= m->sharing == SHARING_THREAD;
	if (m->grained)
		text_keep_first(
			&r->profile->events[event].approximate,
			"With :grain, a region may have traffic from up to one grain before "
			"it, and lack as much at its end.");
}

/* Whether it can be added up. Says why not. */
static bool is_usable(struct reader *r, int index)
{
	const struct hl_event *e = &r->process->events[index];

	if (e->delta && r->meanings[index].sharing)
		return true;
	r->meanings[index].used = true;
	profile_note(r->profile, ZEN_FLAG_NOT_COUNTED, "%s is left out: %s.", e->name,
		     e->delta ? "it is not known whether threads share its count"
			      : "PAPI_hl stored no differences for it, as happens to every event "
				"after one with =instant");
	return false;
}

/* A quantity has one scope in the whole job. A process that differs does not count it. */
static void set_scope(struct reader *r, int quantity, const char *scope, bool fixed)
{
	struct event *event = &r->profile->events[quantity];

	if (!event->counted) {
		text_keep_first(&event->scope, scope);
		event->fixed = fixed;
		event->counted = quantity != EVENT_THREAD_NS;
	}
	if (strcmp(event->scope ? event->scope : "", scope) != 0)
		r->events->sharing[quantity] = SHARING_NONE;
}

static void add_described(struct reader *r, const json_t *described, bool *taken)
{
	bool lacking[MAX_REPORT_EVENTS] = { 0 };

	for (size_t i = 0; i < json_array_size(described); i++) {
		const json_t *description = json_array_get(described, i);
		const char *name = member_text(description, "name");
		int event = event_parse(r->profile, description), index = 0;

		if (event == NO_EVENT || !name)
			continue;
		while (index < r->count && strcmp(r->process->events[index].name, name) != 0)
			index++;
		if (index == r->count)
			profile_note(r->profile, ZEN_FLAG_NOT_COUNTED,
				     "%s is left out: the program's PAPI did not add it. "
				     "PAPI_HL_VERBOSE=1 makes it say why.",
				     name);
		if (index == r->count || !is_usable(r, index)) {
			lacking[event] = true;
		} else if (event < NR_QUANTITIES) {
			add(r, event, index, (double)member_number(description, "weight"));
			set_scope(r, event, r->meanings[index].scope, r->meanings[index].fixed);
			taken[event] = true;
		} else if (r->meanings[index].sharing != SHARING_THREAD) {
			add(r, event, index,
			    1); /* a thread's is left: its name may say it is flops */
		}
	}
	/* The rest of a sum would pass for all of it. */
	for (int event = 0; event < MAX_REPORT_EVENTS; event++)
		if (lacking[event])
			r->events->sharing[event] = SHARING_NONE;
}

static bool is_free(const struct meaning *m, int quantity)
{
	return m->quantity == quantity && !m->used && m->time == COUNT;
}

/*
 * Takes an event of the whole node; or else the parts, if they are different sockets or CCXs. Other
 * parts may overlap, as two CPUs' domains do, and one of them must not pass for all.
 */
static void add_quantity(struct reader *r, int quantity)
{
	const struct meaning *end = r->meanings + r->count, *first = NULL, *m;
	char scope[4 * SCOPE_MAX] = "";

	for (m = r->meanings; m < end; m++)
		if (is_free(m, quantity) && (!first || (*first->scope && !*m->scope)))
			first = m;
	if (!first)
		return;
	for (m = first; *first->scope && m < end; m++) {
		if (!is_free(m, quantity) || strcmp(m->scope, first->scope) == 0 ||
		    (m->part && m->part == first->part && m->sharing == first->sharing))
			continue;
		profile_note(r->profile, ZEN_FLAG_SCOPE,
			     "%s is unknown: :%s and :%s may overlap, so they are not added. Name "
			     "each socket with :socket=N.",
			     r->profile->events[quantity].name, first->scope, m->scope);
		return;
	}
	for (m = first; m < end; m++) {
		bool wanted = m == first || (first->part && is_free(m, quantity));

		for (const struct meaning *before = first; wanted && before < m; before++)
			wanted = before->quantity != quantity || before->time != COUNT ||
				 strcmp(before->scope, m->scope) != 0;
		if (!wanted)
			continue;
		add(r, quantity, (int)(m - r->meanings), 1);
		zen_append(scope, sizeof(scope), "%s%s", *scope ? " + " : "", m->scope);
	}
	set_scope(r, quantity, scope, first->fixed);
}

void hl_events_read(struct hl_events *events, struct profile *profile,
		    const struct hl_process *process, const json_t *described)
{
	struct reader r = { events, profile, process,
			    or_die(calloc(process->nr_events + 1, sizeof(*r.meanings))),
			    (int)process->nr_events };
	bool taken[NR_QUANTITIES] = { 0 };

	memset(events, 0, sizeof(*events));
	for (int i = 0; i < r.count; i++)
		r.meanings[i] = meaning_of(profile, &process->events[i]);
	add_described(&r, described, taken);

	for (int i = 0; i < r.count; i++)
		if (!r.meanings[i].used)
			is_usable(&r, i);
	for (int quantity = 0; quantity < NR_QUANTITIES; quantity++)
		if (!taken[quantity])
			add_quantity(&r, quantity);
	for (int i = 0; i < r.count; i++)
		if (!r.meanings[i].used && r.meanings[i].time == COUNT)
			add(&r, profile_event(profile, NULL, process->events[i].name), i, 1);
	free(r.meanings);
}

/* An addend whose clock stood still saw nothing, as within one :grain; with :once, another has it.
 */
void hl_events_count(const struct hl_events *events, const long double *sums,
		     struct count counts[MAX_REPORT_EVENTS])
{
	bool timed[MAX_REPORT_EVENTS];

	for (int i = 0; i < MAX_REPORT_EVENTS; i++) {
		counts[i] = count_of(0);
		timed[i] = true;
	}
	for (size_t i = 0; i < events->nr_addends; i++) {
		const struct hl_addend *a = &events->addends[i];
		struct count count = count_of(sums[a->index] * a->weight);

		timed[a->event] &= a->enabled != NO_EVENT && a->running != NO_EVENT;
		if (timed[a->event] &&
		    (sums[a->enabled] > 0 || events->sharing[a->event] != SHARING_ONCE)) {
			count.enabled_ns = (double)sums[a->enabled];
			count.running_ns = (double)sums[a->running];
		}
		count_add(&counts[a->event], &count);
	}
	for (int i = 0; i < MAX_REPORT_EVENTS; i++)
		if (!timed[i] || isnan(counts[i].enabled_ns))
			counts[i].enabled_ns = counts[i].running_ns =
				timed[i] && events->sharing[i] ? 0 : NAN;
}

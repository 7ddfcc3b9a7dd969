// SPDX-License-Identifier: BSD-3-Clause
#include "events/qualifier_parse.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "events/encode.h"
#include "events/via.h"

#define MAX_SPELLING 64

struct parser {
	struct zen_request *request;
	const struct zen_machine *machine;
	struct zen_given given;
	enum zen_kind via;
	char *spelling; /* where the qualifier being read is written in standard spelling */
	struct zen_error *err;
};

#define refuse(p, ...) zen_fail((p)->err, ZEN_EQUALIFIER, __VA_ARGS__)
#define spell(p, ...) snprintf((p)->spelling, MAX_SPELLING, __VA_ARGS__)

static enum zen_status take_number(struct parser *p, const char *key, const char *value,
				   uint64_t most, uint64_t *number)
{
	if (!value || !*value)
		return refuse(p, ":%s needs a value", key);
	if (!zen_parse_number(value, number))
		return refuse(p,
			      ":%s=%.32s is not a number; write it in decimal, or in hex after 0x",
			      key, value);
	if (*number > most)
		return refuse(p,
			      ":%s=%.32s is out of range; the most is %" PRIu64 " (%#" PRIx64 ")",
			      key, value, most, most);
	return ZEN_OK;
}

static enum zen_status take_index(struct parser *p, const char *key, const char *value, int *index)
{
	uint64_t number;
	enum zen_status status = take_number(p, key, value, ZEN_BITMAP_BITS - 1, &number);

	if (status)
		return status;
	*index = (int)number;
	spell(p, ":%s=%d", key, *index);
	return ZEN_OK;
}

static enum zen_status take_scope(struct parser *p, const char *key, const char *value,
				  enum zen_scope scope)
{
	if (p->request->scope != ZEN_SCOPE_NODE)
		return refuse(p, "give only one of :socket, :ccx and :cpu");
	p->request->scope = scope;
	if (scope == ZEN_SCOPE_CPU || !value)
		return take_index(p, key, value, &p->request->where);
	if (zen_same_word(value, "local"))
		p->request->where = ZEN_LOCAL;
	else if (zen_same_word(value, "job"))
		p->request->where = ZEN_JOB;
	else
		return take_index(p, key, value, &p->request->where);
	spell(p, ":%s=%s", key, p->request->where == ZEN_JOB ? "job" : "local");
	return ZEN_OK;
}

static enum zen_status take_socket(struct parser *p, const char *value)
{
	return take_scope(p, "socket", value, ZEN_SCOPE_SOCKET);
}

static enum zen_status take_ccx(struct parser *p, const char *value)
{
	if (p->request->event.component != ZEN_AMD_L3)
		return refuse(p, ":ccx is only for amd_l3 events; use :socket");
	return take_scope(p, "ccx", value, ZEN_SCOPE_CCX);
}

static enum zen_status take_cpu(struct parser *p, const char *value)
{
	return take_scope(p, "cpu", value, ZEN_SCOPE_CPU);
}

static enum zen_status take_channel(struct parser *p, const char *value)
{
	if (p->request->event.part != ZEN_PART_CHANNEL && p->request->formula.kind != ZEN_UMC)
		return refuse(p, ":channel has no effect: this event is not a sum over channels");
	return take_index(p, "channel", value, &p->request->part);
}

static enum zen_status take_link(struct parser *p, const char *value)
{
	if (p->request->event.part != ZEN_PART_LINK)
		return refuse(p, ":link has no effect: this event is not a sum over links");
	return take_index(p, "link", value, &p->request->part);
}

static enum zen_status take_via(struct parser *p, const char *value)
{
	if (p->request->event.part != ZEN_PART_CHANNEL)
		return refuse(p, ":via has no effect: it is for the portable DRAM events");
	if (!value || !zen_via_parse(value, &p->via))
		return refuse(p, ":via must be :via=df or :via=umc");
	p->request->via = true;
	spell(p, ":via=%s", zen_via_name(p->via));
	return ZEN_OK;
}

static enum zen_status take_once(struct parser *p, const char *value)
{
	uint64_t number;

	if (value && (!zen_parse_number(value, &number) || number != 1))
		return refuse(p, ":once takes no value");
	p->request->once = true;
	spell(p, ":once");
	return ZEN_OK;
}

static enum zen_status take_time(struct parser *p, const char *value)
{
	bool enabled = value && zen_same_word(value, "enabled");

	if (!enabled && !(value && zen_same_word(value, "running")))
		return refuse(p, ":time must be :time=enabled or :time=running");
	p->request->measure = enabled ? ZEN_MEASURE_ENABLED : ZEN_MEASURE_RUNNING;
	spell(p, ":time=%s", enabled ? "enabled" : "running");
	return ZEN_OK;
}

static enum zen_status take_grain(struct parser *p, const char *value)
{
	uint64_t microseconds;
	enum zen_status status = take_number(p, "grain", value, ZEN_MAX_GRAIN_US, &microseconds);

	if (status)
		return status;
	p->request->grain_ns = microseconds * 1000;
	spell(p, ":grain=%" PRIu64, microseconds);
	return ZEN_OK;
}

static const struct {
	const char *key;
	enum zen_status (*take)(struct parser *p, const char *value);
} own[] = {
	{ .key = "socket", .take = take_socket }, { .key = "ccx", .take = take_ccx },
	{ .key = "cpu", .take = take_cpu },	  { .key = "channel", .take = take_channel },
	{ .key = "link", .take = take_link },	  { .key = "via", .take = take_via },
	{ .key = "once", .take = take_once },	  { .key = "time", .take = take_time },
	{ .key = "grain", .take = take_grain },
};

/* Spells nothing unless @word is one of our own qualifiers. */
static enum zen_status take_own(struct parser *p, const struct zen_word *word)
{
	for (size_t i = 0; i < ZEN_COUNT(own); i++)
		if (zen_same_word(word->key, own[i].key))
			return own[i].take(p, word->value);
	return ZEN_OK;
}

static enum zen_status take_field(struct parser *p, const struct zen_word *word)
{
	const struct zen_format *format = &p->machine->pmu[p->request->formula.kind].format;
	const struct zen_field *field = zen_format_find(format, word->key);
	enum zen_status status = ZEN_OK;
	uint64_t number = 1; /* as in perf, a flag needs no value */

	if (!*word->key)
		return refuse(p, "a qualifier is empty; look for a stray colon");
	if (!field && format->fault.status)
		return refuse(p, "unknown qualifier :%.32s, perhaps because %.400s", word->key,
			      format->fault.text);
	if (!field)
		return refuse(p, "unknown qualifier :%.32s; papi_native_avail lists each event's",
			      word->key);
	if (word->value || zen_field_max(field) > 1)
		status = take_number(p, field->name, word->value, zen_field_max(field), &number);
	if (status)
		return status;
	zen_field_put(field, &p->given.value, number);
	p->given.bits.word[field->word] |= field->bits;
	if (zen_field_max(field) > 9)
		spell(p, ":%s=0x%" PRIx64, field->name, number);
	else
		spell(p, ":%s=%" PRIu64, field->name, number);
	return ZEN_OK;
}

/* Our own qualifiers go first: the source depends on them, and the format fields on the source. */
enum zen_status zen_qualifiers_parse(struct zen_request *request, const struct zen_machine *machine,
				     const struct zen_word *word, unsigned count,
				     struct zen_error *err)
{
	struct parser p = { .request = request, .machine = machine, .err = err };
	char spelling[ZEN_MAX_WORDS][MAX_SPELLING] = { "" };
	enum zen_status status = ZEN_OK;

	*request = (struct zen_request){ .event = request->event,
					 .formula = request->event.sources[0],
					 .part = ZEN_ALL };
	for (unsigned i = 0; i < count; i++)
		for (unsigned j = 0; j < i; j++)
			if (*word[i].key && zen_same_word(word[i].key, word[j].key))
				return refuse(&p, ":%.32s is given twice", word[i].key);

	for (unsigned i = 0; !status && i < count; i++) {
		p.spelling = spelling[i];
		status = take_own(&p, &word[i]);
	}
	if (!status)
		status = request->via ? zen_via_force(request, machine, p.via, err)
				      : zen_via_choose(request, machine, err);
	for (unsigned i = 0; !status && i < count; i++) {
		p.spelling = spelling[i];
		if (!*p.spelling)
			status = take_field(&p, &word[i]);
	}
	if (status)
		return status;

	zen_append(request->name, sizeof(request->name), "%s", request->event.name);
	for (unsigned i = 0; i < count; i++)
		if (!zen_append(request->name, sizeof(request->name), "%s", spelling[i]))
			return refuse(&p,
				      "PAPI limits a name to %d characters after the component's "
				      "prefix",
				      ZEN_NAME_MAX - 1);
	return zen_encode_extra(request, machine, &p.given, err);
}

// SPDX-License-Identifier: BSD-3-Clause
/* The syntax is that of perf-list(1): PMU/TERM[=VALUE],.../MODIFIERS. */
#include "aliases/perf_syntax.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "events/encode.h"
#include "events/name.h"

/*
 * A raw code that was copied from a register has its user, OS, interrupt and enable bits, which the
 * driver masks out.
 */
#define CONTROL_BITS UINT64_C(0x530000)

#define ALL_CONTROLLERS (-1)

struct perf_event {
	const struct zen_machine *machine;
	const struct zen_format *format;
	enum zen_kind kind;
	int controller;
	const char *alias;    /* an event's name among the terms, or NULL */
	unsigned alias_event; /* its number */
	struct zen_given given;
	struct zen_error *err;
};

#define refuse(e, ...) zen_fail((e)->err, ZEN_EQUALIFIER, __VA_ARGS__)

static enum zen_status read_pmu(struct perf_event *e, const char *pmu)
{
	unsigned number;

	e->controller = ALL_CONTROLLERS;
	for (e->kind = 0; e->kind < ZEN_KINDS; e->kind++)
		if (zen_same_word(pmu, zen_kind_name(e->kind)))
			return ZEN_OK;
	e->kind = ZEN_UMC;
	if (zen_same_word(pmu, "amd_umc*") || zen_same_word(pmu, "amd_umc_*"))
		return ZEN_OK;
	if (!zen_parse_typed(pmu, "amd_umc_", ZEN_BITMAP_BITS, &number))
		return zen_fail(e->err, ZEN_EUNKNOWN,
				"the PMUs are amd_l3, amd_df, amd_umc and amd_umc_N, not \"%.32s\"",
				pmu);
	e->controller = (int)number;
	return ZEN_OK;
}

static enum zen_status read_number(struct perf_event *e, const char *key, const char *value,
				   uint64_t most, uint64_t *number)
{
	if (!zen_parse_number(value, number))
		return refuse(e,
			      "%s=%.32s is not a number; write it in decimal, or in hex after 0x",
			      key, value);
	if (*number > most)
		return refuse(e, "%s=%.32s is out of range; the most is %#" PRIx64, key, value,
			      most);
	return ZEN_OK;
}

static enum zen_status take_field(struct perf_event *e, const struct zen_field *field,
				  const char *value)
{
	uint64_t number = 1;

	if (value && read_number(e, field->name, value, zen_field_max(field), &number))
		return e->err->status;
	if (e->given.bits.word[field->word] & field->bits)
		return refuse(e, "%s is given twice", field->name);
	e->given.bits.word[field->word] |= field->bits;
	zen_field_put(field, &e->given.value, number);
	return ZEN_OK;
}

/* A whole config word gives the fields that are not 0 in it. */
static enum zen_status take_config(struct perf_event *e, uint64_t config)
{
	uint64_t stray = config & ~CONTROL_BITS;

	for (const struct zen_field *f = e->format->fields;
	     f < e->format->fields + e->format->nr_fields; f++) {
		if (f->word || !(config & f->bits))
			continue;
		if (e->given.bits.word[0] & f->bits)
			return refuse(e, "%s is given twice", f->name);
		e->given.bits.word[0] |= f->bits;
		e->given.value.word[0] |= config & f->bits;
		stray &= ~f->bits;
	}
	if (stray)
		return refuse(e, "bits %#" PRIx64 " of the config are in no field of %s", stray,
			      zen_kind_name(e->kind));
	return ZEN_OK;
}

/* "rff04" or "r0xff04". */
static bool is_raw_code(const char *term, uint64_t *config)
{
	char hex[32] = "";

	return *term == 'r' &&
	       zen_append(hex, sizeof(hex), "0x%s",
			  term + (zen_same_start(term, "r0x", 3) ? 3 : 1)) &&
	       zen_parse_number(hex, config);
}

/* On Zen 1, perf's two short names are other counters than our events of those names. */
static bool is_zen_1_alias(const struct perf_event *e, const char *term, uint64_t *config)
{
	bool misses = zen_same_word(term, "l3_misses");

	*config = misses ? 0x104 : 0xff04;
	return e->kind == ZEN_L3 && e->machine->processor.known.generation == ZEN_1 &&
	       (misses || zen_same_word(term, "l3_accesses"));
}

static bool take_alias(struct perf_event *e, const char *term)
{
	struct zen_event event;

	if (!zen_catalog_find(&e->machine->processor.known, zen_component_of(e->kind), term,
			      &event) ||
	    event.raw || event.sources[0].kind != e->kind || event.sources[0].weight != 1)
		return false;
	e->alias = term;
	e->alias_event = event.sources[0].run[0].event;
	return true;
}

static enum zen_status take_term(struct perf_event *e, char *term)
{
	const char *key = zen_trim(strsep(&term, "=")), *value = term ? zen_trim(term) : NULL;
	const struct zen_field *field = zen_format_find(e->format, key);
	uint64_t config;

	if (field)
		return take_field(e, field, value);
	if (value && (zen_same_word(key, "name") || zen_same_word(key, "metric-id")))
		return ZEN_OK;
	if (value && zen_same_word(key, "config"))
		return read_number(e, key, value, UINT64_MAX, &config) ? e->err->status
								       : take_config(e, config);
	if (!value && (is_raw_code(key, &config) || is_zen_1_alias(e, key, &config)))
		return take_config(e, config);
	if (!value && !e->alias && take_alias(e, key))
		return ZEN_OK;
	if (!*key)
		return refuse(e, "a term is empty; look for a stray comma");

	zen_error_set(e->err, ZEN_EQUALIFIER, "%s takes no term \"%.64s\" here; its fields are",
		      zen_kind_name(e->kind), key);
	for (unsigned i = 0; i < e->format->nr_fields; i++)
		zen_append(e->err->text, sizeof(e->err->text), "%s %s", i ? "," : "",
			   e->format->fields[i].name);
	return ZEN_EQUALIFIER;
}

/* A quoted name=... may hold commas. */
static enum zen_status take_terms(struct perf_event *e, char *terms)
{
	enum zen_status status = ZEN_OK;

	for (bool more = *zen_trim(terms); more && !status;) {
		bool quoted = false;
		char *end = terms;

		for (; *end && (quoted || *end != ','); end++)
			quoted ^= *end == '\'' || *end == '"';
		if (quoted)
			return refuse(e, "a quotation mark is not closed");
		more = *end;
		*end = '\0';
		status = take_term(e, terms);
		terms = end + more;
	}
	return status;
}

static uint64_t value_of(const struct perf_event *e, const char *name)
{
	return zen_format_get(e->format, name, &e->given.value);
}

/* Says whether field @name is to be written out; if not, it becomes 0. */
static void spell(struct perf_event *e, const char *name, bool wanted)
{
	const struct zen_field *field = zen_format_find(e->format, name);

	if (!field)
		return;
	zen_field_put(field, &e->given.bits, wanted ? UINT64_MAX : 0);
	if (!wanted)
		zen_field_put(field, &e->given.value, 0);
}

static void put_unless_typed(struct perf_event *e, const char *name, uint64_t value)
{
	const struct zen_field *field = zen_format_find(e->format, name);

	if (field && !zen_field_get(field, &e->given.bits))
		zen_field_put(field, &e->given.value, value);
}

/*
 * For us a filter field that is left out means "all". For perf it is 0, which from Zen 3 on means
 * "ignore the filter" in threadmask and "one alone" in the others (see events/encode.c).
 */
static enum zen_status keep_perfs_filter(struct perf_event *e, bool sampled)
{
	bool filtered = value_of(e, "threadmask");
	bool one_slice = filtered && !value_of(e, "enallslices");

	if (!filtered && (value_of(e, "coreid") || (value_of(e, "sliceid") && !sampled)))
		return refuse(e,
			      "without threadmask, the kernel ignores coreid and sliceid, and perf "
			      "counts the whole L3; leave them out, or to filter, write them as "
			      "in amd_l3:::L3_MISSES:coreid=1");
	spell(e, "coreid", filtered && !value_of(e, "enallcores"));
	spell(e, "sliceid", one_slice);
	spell(e, "enallcores", false);
	spell(e, "enallslices", one_slice && sampled);
	return ZEN_OK;
}

static enum zen_status write_event(char *name, size_t size, struct perf_event *e)
{
	bool sampled = zen_is_sampled(e->machine, e->kind,
				      e->alias ? e->alias_event : value_of(e, "event"));

	/* perf's names for the sampled-latency events bring these terms with them. */
	if (sampled && e->alias) {
		put_unless_typed(e, "enallcores", 1);
		put_unless_typed(e, "enallslices", 1);
	}
	e->given.bits = e->given.value;
	if (keep_perfs_filter(e, sampled))
		return e->err->status;
	if (!e->alias)
		spell(e, "event", true);

	snprintf(name, size, "%s", e->alias ? e->alias : zen_raw_name(e->kind));
	for (const struct zen_field *f = e->format->fields;
	     f < e->format->fields + e->format->nr_fields; f++)
		if (zen_field_get(f, &e->given.bits))
			zen_append(name, size, ":%s=0x%" PRIx64, f->name,
				   zen_field_get(f, &e->given.value));
	if (e->controller == ALL_CONTROLLERS)
		return ZEN_OK;
	return append_controller_scope(name, size, e->machine, (unsigned)e->controller, e->err);
}

enum zen_status append_controller_scope(char *name, size_t size, const struct zen_machine *machine,
					unsigned number, struct zen_error *err)
{
	const struct zen_pmu *umc = &machine->pmu[ZEN_UMC];
	char wanted[24];

	if (umc->fault.status)
		return zen_fail(err, ZEN_EABSENT, "%s", umc->fault.text);
	snprintf(wanted, sizeof(wanted), "amd_umc_%u", number);
	for (const struct zen_instance *instance = umc->instances;
	     instance < umc->instances + umc->nr_instances; instance++) {
		if (strcmp(instance->pmu, wanted) == 0) {
			zen_append(name, size, ":socket=%d:channel=%d", instance->socket,
				   instance->channel);
			return ZEN_OK;
		}
	}
	return zen_fail(err, ZEN_EQUALIFIER, "%s is not among this node's %zu memory controllers",
			wanted, umc->nr_instances);
}

enum zen_status perf_syntax_translate(char *name, size_t size, enum zen_component *component,
				      const struct zen_machine *machine, const char *typed,
				      struct zen_error *err)
{
	struct perf_event e = { .machine = machine, .err = err };
	char text[ZEN_MAX_TYPED + 1], *rest = text, *terms;

	snprintf(text, sizeof(text), "%s", typed);
	if (read_pmu(&e, zen_trim(strsep(&rest, "/"))))
		return err->status;
	*component = zen_component_of(e.kind);
	terms = strsep(&rest, "/");
	if (!rest)
		return refuse(&e, "perf's terms must end with a slash");
	rest = zen_trim(rest);
	rest += strspn(rest, PERF_IDLE_MODIFIERS);
	if (*rest && *rest != ':')
		return refuse(&e,
			      "\"%.16s\" follows the terms, but these PMUs count for all programs "
			      "in all modes, and take no modifier",
			      rest);
	if (machine->pmu[e.kind].fault.status)
		return zen_fail_as(err, &machine->pmu[e.kind].fault);

	e.format = &machine->pmu[e.kind].format;
	if (take_terms(&e, terms) || write_event(name, size, &e))
		return err->status;
	zen_append(name, size, "%s", rest);
	return ZEN_OK;
}

// SPDX-License-Identifier: BSD-3-Clause
#include "events/catalog.h"

#include <string.h>

#include "base/text.h"

/* One row of a table, as it applies to a processor: the first of @count like events. */
struct row {
	const char *name;
	unsigned count;
	struct zen_event event; /* but for its name and index */
};

/* Returns true to end the walk. */
typedef bool row_fn(const struct row *row, void *arg);

static const struct {
	const struct zen_series *series;
	struct zen_series raw;
} by_kind[ZEN_KINDS] = {
	[ZEN_L3] = { zen_l3_series,
		     { .name = "RAW",
		       .run.count = 1,
		       .text = "Any L3 event, by its fields: RAW:event=0x4:umask=0x1." } },
	[ZEN_DF] = { zen_df_series,
		     { .name = "RAW",
		       .run.count = 1,
		       .text = "Any fabric event, by its fields: RAW:event=0x7:umask=0x38." } },
	[ZEN_UMC] = { zen_umc_series,
		      { .name = "UMC_RAW",
			.run.count = 1,
			.text = "Any memory-controller event, by its fields: "
				"UMC_RAW:event=0xa:rdwrmask=1." } },
};

const char *zen_component_name(enum zen_component component)
{
	return component == ZEN_AMD_L3 ? "amd_l3" : "amd_df";
}

const char *zen_raw_name(enum zen_kind kind)
{
	return by_kind[kind].raw.name;
}

const char *zen_unit_name(enum zen_unit unit)
{
	static const char *const names[ZEN_UNITS] = {
		[ZEN_UNIT_EVENTS] = "events", [ZEN_UNIT_ACCESSES] = "accesses",
		[ZEN_UNIT_MISSES] = "misses", [ZEN_UNIT_REQUESTS] = "requests",
		[ZEN_UNIT_CYCLES] = "cycles", [ZEN_UNIT_NS] = "ns",
		[ZEN_UNIT_BYTES] = "bytes",
	};

	return names[unit];
}

const char *zen_quantity_name(enum zen_quantity quantity)
{
	const struct zen_portable *portable = zen_portables;

	while (portable->name && portable->quantity != quantity)
		portable++;
	return portable->name;
}

enum zen_component zen_component_of(enum zen_kind kind)
{
	return kind == ZEN_L3 ? ZEN_AMD_L3 : ZEN_AMD_DF;
}

const struct zen_error *zen_component_fault(const struct zen_machine *machine,
					    enum zen_component component)
{
	const struct zen_error *fault = NULL;

	/* That a PMU is absent says least, so any other fault goes before it. */
	for (enum zen_kind kind = 0; kind < ZEN_KINDS; kind++) {
		const struct zen_error *own = &machine->pmu[kind].fault;

		if (zen_component_of(kind) != component)
			continue;
		if (!own->status)
			return NULL;
		if (!fault || (fault->status == ZEN_EABSENT && own->status != ZEN_EABSENT))
			fault = own;
	}
	return fault;
}

void zen_expand(char *buf, size_t size, const char *pattern, unsigned nth)
{
	const char *mark;

	buf[0] = '\0';
	for (; (mark = strchr(pattern, '#')); pattern = mark + 1)
		zen_append(buf, size, "%.*s%u", (int)(mark - pattern), pattern, nth);
	zen_append(buf, size, "%s", pattern);
}

static bool has_formula(const struct zen_model *model, const struct zen_formula *formula)
{
	if (!(formula->generations & model->generation))
		return false;
	if (formula->kind == ZEN_DF)
		return model->server || (model->threadripper && formula->threadripper);
	return formula->kind == ZEN_L3 || !model->no_bytes;
}

static bool has_series(const struct zen_model *model, enum zen_kind kind,
		       const struct zen_series *series)
{
	return series->generations & model->generation &&
	       (kind != ZEN_DF || model->server || (series->channel_of && !model->no_bytes));
}

static struct row portable_row(const struct zen_model *model, enum zen_component component,
			       const struct zen_portable *p)
{
	struct row row = {
		.name = p->name,
		.event = { .quantity = p->quantity,
			   .portable = true,
			   .unit_id = p->unit,
			   .text = p->text,
			   .part = p->part },
	};

	for (const struct zen_formula *f = p->formula; f < p->formula + ZEN_MAX_FORMULAS; f++)
		if (zen_component_of(f->kind) == component && has_formula(model, f))
			row.event.sources[row.event.nr_sources++] = *f;
	row.count = row.event.nr_sources > 0;
	return row;
}

static struct row series_row(enum zen_kind kind, const struct zen_series *s)
{
	struct row row = {
		.name = s->name,
		.count = s->run.count,
		.event = { .unit_id = ZEN_UNIT_EVENTS,
			   .text = s->text,
			   .nth = s->first,
			   .channel_of = s->channel_of,
			   .nr_sources = 1,
			   .sources[0] = { .kind = kind, .weight = 1, .run[0] = s->run } },
	};

	row.event.sources[0].run[0].count = 1;
	return row;
}

static bool walk(const struct zen_model *model, enum zen_component component, row_fn *visit,
		 void *arg)
{
	struct row row;

	for (const struct zen_portable *p = zen_portables; p->name; p++) {
		row = portable_row(model, component, p);
		if (visit(&row, arg))
			return true;
	}
	for (enum zen_kind kind = 0; kind < ZEN_KINDS; kind++) {
		for (const struct zen_series *s = by_kind[kind].series; s->name; s++) {
			if (zen_component_of(kind) != component || !has_series(model, kind, s))
				continue;
			row = series_row(kind, s);
			if (visit(&row, arg))
				return true;
		}
	}
	for (enum zen_kind kind = 0; kind < ZEN_KINDS; kind++) {
		row = series_row(kind, &by_kind[kind].raw);
		row.event.raw = true;
		if (zen_component_of(kind) == component && visit(&row, arg))
			return true;
	}
	return false;
}

struct search {
	const char *name; /* or NULL to search by index */
	unsigned index;
	unsigned passed;
	struct zen_event *event;
};

static bool match(const struct row *row, void *arg)
{
	struct search *s = arg;

	if (s->name && !zen_same_start(s->name, row->name, strcspn(row->name, "#"))) {
		s->passed += row->count;
		return false;
	}
	for (unsigned i = 0; i < row->count; i++, s->passed++) {
		char name[sizeof(s->event->name)];
		struct zen_run *run = s->event->sources[0].run;

		if (!s->name && s->passed != s->index)
			continue;
		zen_expand(name, sizeof(name), row->name, row->event.nth + i);
		if (s->name && !zen_same_word(s->name, name))
			continue;

		*s->event = row->event;
		memcpy(s->event->name, name, sizeof(name));
		s->event->index = s->passed;
		s->event->nth += i;
		run->event = (uint16_t)(run->event + i * ZEN_INSTANCE_STRIDE);
		return true;
	}
	return false;
}

static bool search(const struct zen_model *model, enum zen_component component, struct search *s)
{
	if (!walk(model, component, match, s))
		return false;
	s->event->component = component;
	s->event->unit = zen_unit_name(s->event->unit_id);
	return true;
}

bool zen_catalog_get(const struct zen_model *model, enum zen_component component, unsigned index,
		     struct zen_event *event)
{
	return search(model, component, &(struct search){ .index = index, .event = event });
}

bool zen_catalog_find(const struct zen_model *model, enum zen_component component, const char *name,
		      struct zen_event *event)
{
	return search(model, component, &(struct search){ .name = name, .event = event });
}

struct event_count {
	unsigned kinds, count;
};

static bool add_row(const struct row *row, void *arg)
{
	struct event_count *sum = arg;
	unsigned kinds = 0;

	for (unsigned i = 0; i < row->event.nr_sources; i++)
		kinds |= 1u << row->event.sources[i].kind;
	if (kinds & sum->kinds)
		sum->count += row->count;
	return false;
}

unsigned zen_catalog_count(const struct zen_model *model, enum zen_component component,
			   unsigned kinds)
{
	struct event_count sum = { .kinds = kinds };

	walk(model, component, add_row, &sum);
	return sum.count;
}

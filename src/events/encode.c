// SPDX-License-Identifier: BSD-3-Clause
#include "encode.h"

#include <inttypes.h>
#include <string.h>

/* The L3 events that treat the filter fields in their own way. */
#define FILL_LATENCY 0x90
#define FILL_REQUESTS 0x9a
#define SAMPLED_LATENCY 0xac
#define SAMPLED_REQUESTS 0xad
#define SAMPLED_SLICE 3

static const char *mask_name(enum zen_kind kind)
{
	return kind == ZEN_UMC ? "rdwrmask" : "umask";
}

static bool is_sampled(const struct zen_machine *machine, enum zen_kind kind, uint64_t event)
{
	return kind == ZEN_L3 && machine->processor.known.generation & ZEN_FROM(ZEN_4) &&
	       (event == SAMPLED_LATENCY || event == SAMPLED_REQUESTS);
}

static enum zen_status check_field(const struct zen_machine *machine, enum zen_kind kind,
				   const char *name, uint64_t value, struct zen_error *err)
{
	const struct zen_field *field = zen_format_find(&machine->pmu[kind].format, name);

	if (value > (field ? zen_field_max(field) : 0))
		return zen_fail(err, ZEN_EABSENT,
				"this kernel's %s format has no room for %s=%#" PRIx64
				"; use a newer kernel (Zen 4 needs Linux 6.0)",
				zen_kind_name(kind), name, value);
	return ZEN_OK;
}

enum zen_status zen_encode_check(const struct zen_machine *machine,
				 const struct zen_formula *formula, struct zen_error *err)
{
	enum zen_kind kind = formula->kind;
	enum zen_status status = ZEN_OK;

	if (machine->pmu[kind].fault.status)
		return zen_fail(err, ZEN_EABSENT, "%s", machine->pmu[kind].fault.text);
	for (size_t i = 0; !status && i < ZEN_MAX_RUNS && formula->run[i].count; i++) {
		const struct zen_run *run = &formula->run[i];

		status = check_field(machine, kind, "event",
				     run->event + (run->count - 1u) * ZEN_INSTANCE_STRIDE, err);
		if (!status)
			status = check_field(machine, kind, mask_name(kind), run->mask, err);
		if (!status && is_sampled(machine, kind, run->event))
			status = check_field(machine, kind, "sliceid", SAMPLED_SLICE, err);
	}
	return status;
}

struct encoder {
	const struct zen_format *format;
	const struct zen_given *given;
	struct zen_config *extra;
};

static bool was_given(const struct encoder *e, const char *name)
{
	const struct zen_field *field = zen_format_find(e->format, name);

	return field && e->given->bits.word[field->word] & field->bits;
}

static uint64_t value_of(const struct encoder *e, const char *name)
{
	const struct zen_field *field = zen_format_find(e->format, name);

	return field ? zen_field_get(field, e->extra) : 0;
}

/* UINT64_MAX fills the field. */
static void by_default(const struct encoder *e, const char *name, uint64_t value)
{
	const struct zen_field *field = zen_format_find(e->format, name);

	if (field && !was_given(e, name))
		zen_field_put(field, e->extra, value);
}

static bool has_filter(const struct encoder *e)
{
	for (const struct zen_field *f = e->format->field; f < e->format->field + e->format->count;
	     f++)
		if (strcmp(f->name, "event") != 0 && strcmp(f->name, "umask") != 0 &&
		    was_given(e, f->name))
			return true;
	return false;
}

/*
 * With threadmask 0 the driver counts the whole domain, and from Zen 3 on ignores the other
 * filters. With any other it takes them all as they are, and a field left at 0 means core 0 or
 * slice 0. So a filter is either left wholly to the driver or spelt out in full
 * (arch/x86/events/amd/uncore.c, l3_thread_slice_mask()).
 */
static enum zen_status complete_filter(const struct encoder *e, bool sampled, struct zen_error *err)
{
	if (!sampled && !has_filter(e))
		return ZEN_OK;

	by_default(e, "threadmask", UINT64_MAX);
	by_default(e, "slicemask", UINT64_MAX);
	by_default(e, "enallcores", !was_given(e, "coreid"));
	by_default(e, "enallslices", sampled || !was_given(e, "sliceid"));
	if (sampled)
		by_default(e, "sliceid", SAMPLED_SLICE);

	if (!value_of(e, "threadmask") || (was_given(e, "slicemask") && !value_of(e, "slicemask")))
		return zen_fail(err, ZEN_EQUALIFIER,
				"a mask of 0 selects nothing, and the kernel would count "
				"everything; leave it out, or set a bit");
	if (was_given(e, "coreid") && value_of(e, "enallcores"))
		return zen_fail(err, ZEN_EQUALIFIER, ":coreid has no effect beside :enallcores=1");
	if (sampled && (value_of(e, "sliceid") != SAMPLED_SLICE || !value_of(e, "enallslices")))
		return zen_fail(
			err, ZEN_EQUALIFIER,
			"this event counts only with sliceid=3 and enallslices=1; leave both out");
	if (!sampled && was_given(e, "sliceid") && value_of(e, "enallslices"))
		return zen_fail(err, ZEN_EQUALIFIER,
				":sliceid has no effect beside :enallslices=1");
	return ZEN_OK;
}

enum zen_status zen_encode_extra(struct zen_request *request, const struct zen_machine *machine,
				 const struct zen_given *given, struct zen_error *err)
{
	enum zen_kind kind = request->formula.kind;
	struct encoder e = { &machine->pmu[kind].format, given, &request->extra };
	bool raw = request->event.raw;
	uint64_t event;

	request->extra = given->value;
	request->blank = raw && !was_given(&e, "event");
	event = raw ? value_of(&e, "event") : request->formula.run[0].event;

	if (!raw && (was_given(&e, "event") || was_given(&e, mask_name(kind)) ||
		     (kind != ZEN_L3 && has_filter(&e))))
		return zen_fail(err, ZEN_EQUALIFIER,
				"the name fixes this event's encoding; to give your own, use %s",
				kind == ZEN_UMC ? "UMC_RAW" : "RAW");
	if (kind != ZEN_L3)
		return ZEN_OK;
	if (!raw && (event == FILL_LATENCY || event == FILL_REQUESTS) && has_filter(&e))
		return zen_fail(
			err, ZEN_EQUALIFIER,
			"the hardware ignores core, thread and slice filters on this event");
	return complete_filter(&e, is_sampled(machine, kind, event), err);
}

struct zen_config zen_encode(const struct zen_request *request, const struct zen_machine *machine,
			     const struct zen_run *run, unsigned instance)
{
	enum zen_kind kind = request->formula.kind;
	const struct zen_format *format = &machine->pmu[kind].format;
	struct zen_config config = request->extra;

	if (!request->event.raw)
		zen_field_put(zen_format_find(format, "event"), &config,
			      run->event + instance * ZEN_INSTANCE_STRIDE);
	if (run->mask)
		zen_field_put(zen_format_find(format, mask_name(kind)), &config, run->mask);
	return config;
}

// SPDX-License-Identifier: BSD-3-Clause
#include "events/encode.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

#define SAMPLED_SLICE 3

const char *zen_mask_name(enum zen_kind kind)
{
	return kind == ZEN_UMC ? "rdwrmask" : "umask";
}

bool zen_is_sampled(const struct zen_machine *machine, enum zen_kind kind, uint64_t event)
{
	return kind == ZEN_L3 && machine->processor.known.generation & ZEN_FROM(ZEN_4) &&
	       (event == ZEN_L3_SAMPLED_LATENCY || event == ZEN_L3_SAMPLED_REQUESTS);
}

static enum zen_status check_field(const struct zen_machine *machine, enum zen_kind kind,
				   const char *name, uint64_t value, struct zen_error *err)
{
	const struct zen_format *format = &machine->pmu[kind].format;
	const struct zen_field *field = zen_format_find(format, name);

	if (value <= (field ? zen_field_max(field) : 0))
		return ZEN_OK;
	if (!field && format->fault.status)
		return zen_fail(err, ZEN_EABSENT, "%s", format->fault.text);
	if (!field)
		return zen_fail(err, ZEN_EABSENT,
				"this event needs /" ZEN_PMU_DIR "/%s/format/%s, which is missing",
				machine->pmu[kind].first.pmu, name);
	return zen_fail(err, ZEN_EABSENT,
			"this kernel's %s format has no room for %s=%#" PRIx64
			"; use a newer kernel (Zen 4 needs Linux 6.0, or RHEL 8.9 or 9.2)",
			zen_kind_name(kind), name, value);
}

/* The fields that Zen 3 brought. A filter that lacked one would count only core 0 or slice 0. */
static enum zen_status check_filter_fields(const struct zen_machine *machine, struct zen_error *err)
{
	enum zen_status status = check_field(machine, ZEN_L3, "enallcores", 1, err);

	return status ? status : check_field(machine, ZEN_L3, "enallslices", 1, err);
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
			status = check_field(machine, kind, zen_mask_name(kind), run->mask, err);
		if (!status && zen_is_sampled(machine, kind, run->event))
			status = check_field(machine, kind, "sliceid", SAMPLED_SLICE, err);
	}
	return status;
}

struct encoder {
	const struct zen_machine *machine;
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
	return zen_format_get(e->format, name, e->extra);
}

/* UINT64_MAX fills the field. */
static void put(const struct encoder *e, const char *name, uint64_t value)
{
	const struct zen_field *field = zen_format_find(e->format, name);

	if (field)
		zen_field_put(field, e->extra, value);
}

static void by_default(const struct encoder *e, const char *name, uint64_t value)
{
	if (!was_given(e, name))
		put(e, name, value);
}

static bool has_filter(const struct encoder *e)
{
	for (const struct zen_field *f = e->format->fields;
	     f < e->format->fields + e->format->nr_fields; f++)
		if (strcmp(f->name, "event") != 0 && strcmp(f->name, "umask") != 0 &&
		    was_given(e, f->name))
			return true;
	return false;
}

/* Zen 1 and 2 filter by two masks. The driver takes a mask of 0 for all, and so do we. */
static void complete_masks(const struct encoder *e)
{
	static const char *const masks[] = { "threadmask", "slicemask" };

	for (size_t i = 0; i < ZEN_COUNT(masks); i++)
		if (!value_of(e, masks[i]))
			put(e, masks[i], UINT64_MAX);
}

/*
 * From Zen 3 on, threadmask 0 makes the driver ignore the other filter fields and count the whole
 * domain. With any other it takes them all as they are, and a field left at 0 means core 0 or slice
 * 0. So a filter is spelt out in full (arch/x86/events/amd/uncore.c, l3_thread_slice_mask()).
 */
static enum zen_status complete_ids(const struct encoder *e, bool sampled, struct zen_error *err)
{
	uint64_t core = value_of(e, "coreid"), slice = value_of(e, "sliceid");

	if (was_given(e, "threadmask") && !value_of(e, "threadmask")) {
		if (core || (slice && !(sampled && slice == SAMPLED_SLICE)))
			return zen_fail(err, ZEN_EQUALIFIER,
					"beside :threadmask=0 the kernel ignores :coreid and "
					":sliceid; leave it out");
		put(e, "threadmask", UINT64_MAX);
		put(e, "enallcores", 1);
		put(e, "enallslices", 1);
		put(e, "sliceid", sampled ? SAMPLED_SLICE : 0);
		return ZEN_OK;
	}

	by_default(e, "threadmask", UINT64_MAX);
	by_default(e, "enallcores", !was_given(e, "coreid"));
	by_default(e, "enallslices", sampled || !was_given(e, "sliceid"));
	if (sampled)
		by_default(e, "sliceid", SAMPLED_SLICE);

	if (core && value_of(e, "enallcores"))
		return zen_fail(err, ZEN_EQUALIFIER, ":coreid has no effect beside :enallcores=1");
	if (sampled && (value_of(e, "sliceid") != SAMPLED_SLICE || !value_of(e, "enallslices")))
		return zen_fail(
			err, ZEN_EQUALIFIER,
			"this event counts only with sliceid=3 and enallslices=1; leave both out");
	if (!sampled && slice && value_of(e, "enallslices"))
		return zen_fail(err, ZEN_EQUALIFIER,
				":sliceid has no effect beside :enallslices=1");
	return ZEN_OK;
}

static enum zen_status complete_filter(const struct encoder *e, bool sampled, struct zen_error *err)
{
	enum zen_status status;

	if (!sampled && !has_filter(e))
		return ZEN_OK;
	if (zen_format_find(e->format, "slicemask")) {
		complete_masks(e);
		return ZEN_OK;
	}
	status = check_filter_fields(e->machine, err);
	return status ? status : complete_ids(e, sampled, err);
}

/* Whether the filter fields in @config leave out part of an L3 domain. */
static bool filter_narrows(const struct zen_format *format, const struct zen_config *config)
{
	static const char *const full[] = { "threadmask", "slicemask", "enallcores",
					    "enallslices" };

	if (!zen_format_get(format, "threadmask", config))
		return false;
	for (size_t i = 0; i < ZEN_COUNT(full); i++) {
		const struct zen_field *field = zen_format_find(format, full[i]);

		if (field && zen_field_get(field, config) != zen_field_max(field))
			return true;
	}
	return false;
}

enum zen_status zen_encode_extra(struct zen_request *request, const struct zen_machine *machine,
				 const struct zen_given *given, struct zen_error *err)
{
	enum zen_kind kind = request->formula.kind;
	struct encoder e = { .machine = machine,
			     .format = &machine->pmu[kind].format,
			     .given = given,
			     .extra = &request->extra };
	bool raw = request->event.raw;
	enum zen_status status;
	uint64_t event;

	request->extra = given->value;
	request->blank = raw && !was_given(&e, "event");
	event = raw ? value_of(&e, "event") : request->formula.run[0].event;

	if (!raw && (was_given(&e, "event") || was_given(&e, zen_mask_name(kind)) ||
		     (kind != ZEN_L3 && has_filter(&e))))
		return zen_fail(err, ZEN_EQUALIFIER,
				"the name fixes this event's encoding; to give your own, use %s",
				zen_raw_name(kind));
	if (kind != ZEN_L3)
		return ZEN_OK;
	status = complete_filter(&e, zen_is_sampled(machine, kind, event), err);
	if (!status && !raw && (event == ZEN_L3_FILL_LATENCY || event == ZEN_L3_FILL_REQUESTS) &&
	    filter_narrows(e.format, e.extra))
		return zen_fail(
			err, ZEN_EQUALIFIER,
			"the hardware ignores core, thread and slice filters on this event");
	return status;
}

struct zen_config zen_encode(const struct zen_request *request, const struct zen_machine *machine,
			     const struct zen_run *run, unsigned nth)
{
	enum zen_kind kind = request->formula.kind;
	const struct zen_format *format = &machine->pmu[kind].format;
	struct zen_config config = request->extra;

	if (!request->event.raw)
		zen_field_put(zen_format_find(format, "event"), &config,
			      run->event + nth * ZEN_INSTANCE_STRIDE);
	if (run->mask)
		zen_field_put(zen_format_find(format, zen_mask_name(kind)), &config, run->mask);
	return config;
}

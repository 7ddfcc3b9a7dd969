// SPDX-License-Identifier: BSD-3-Clause
#include "job/papi_names.h"

#include <math.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "util/nearest.h"
#include "util/util.h"
#include "job/preload.h"

#define SEPARATOR ":::"

enum zen_status papi_open(struct papi *papi, struct zen_error *err)
{
	int version;

	if (!preload_find(papi->path, "libpapi.so"))
		return zen_fail(err, ZEN_EABSENT, "no libpapi.so is installed with " PROGRAM);
	papi->library = dlopen(papi->path, RTLD_NOW);
	if (!papi->library)
		return zen_fail(err, ZEN_ESYSTEM, "%s", dlerror());
	version = PAPI_CALL(papi, PAPI_library_init, PAPI_VER_CURRENT);
	if (version != PAPI_VER_CURRENT)
		return zen_fail(err, ZEN_ESYSTEM, "PAPI does not start: %s",
				PAPI_CALL(papi, PAPI_strerror, version));
	return ZEN_OK;
}

/* Appends the nearest of @component's names to @err. The presets are those of component -1. */
static void suggest_event(const struct papi *papi, const char *typed, int component,
			  struct zen_error *err)
{
	int code = component < 0 ? PAPI_PRESET_MASK : PAPI_NATIVE_MASK;
	char name[PAPI_MAX_STR_LEN], best[PAPI_MAX_STR_LEN] = "";
	struct nearest nearest = { 0 };

	for (int step = PAPI_ENUM_FIRST;
	     (component < 0
		      ? PAPI_CALL(papi, PAPI_enum_event, &code, step)
		      : PAPI_CALL(papi, PAPI_enum_cmp_event, &code, step, component)) == PAPI_OK;
	     step = PAPI_ENUM_EVENTS) {
		if (PAPI_CALL(papi, PAPI_event_code_to_name, code, name) != PAPI_OK)
			continue;
		nearest_offer(&nearest, typed, name, name);
		if (nearest.answer == name)
			nearest.answer = memcpy(best, name, sizeof(best));
	}
	if (nearest.answer)
		zen_append(err->text, sizeof(err->text), "; did you mean %s?", best);
}

static enum zen_status explain_unknown(const struct papi *papi, const char *name,
				       struct zen_error *err)
{
	const char *separator = strstr(name, SEPARATOR);
	int nr_components = PAPI_CALL(papi, PAPI_num_components, );
	char prefix[PAPI_MAX_STR_LEN] = "perf_event", known[ZEN_ERROR_MAX] = "";
	struct nearest nearest = { 0 };

	zen_error_set(err, ZEN_EUNKNOWN, "PAPI has no such event");
	if (zen_same_start(name, "PAPI_", strlen("PAPI_"))) {
		suggest_event(papi, name, -1, err);
		return err->status;
	}
	if (separator)
		snprintf(prefix, sizeof(prefix), "%.*s", (int)(separator - name), name);
	for (int i = 0; i < nr_components; i++) {
		const PAPI_component_info_t *component =
			PAPI_CALL(papi, PAPI_get_component_info, i);

		if (strcmp(component->name, prefix) != 0) {
			nearest_offer(&nearest, prefix, component->name, component->name);
			zen_append(known, sizeof(known), "%s%s", *known ? ", " : "",
				   component->name);
			continue;
		}
		if (component->disabled && *component->disabled_reason)
			return zen_fail(err, ZEN_EABSENT, "PAPI's %s component is disabled: %s",
					prefix, component->disabled_reason);
		suggest_event(papi, name, i, err);
		return err->status;
	}
	if (nearest.answer)
		return zen_fail(err, ZEN_EUNKNOWN,
				"this PAPI has no component %s; did you mean %s?", prefix,
				nearest.answer);
	return zen_fail(err, ZEN_EUNKNOWN, "this PAPI has no component %s, only %s", prefix, known);
}

enum zen_status papi_find(const struct papi *papi, const char *name, PAPI_event_info_t *info,
			  struct zen_error *err)
{
	int code;

	if (PAPI_CALL(papi, PAPI_event_name_to_code, name, &code) != PAPI_OK ||
	    PAPI_CALL(papi, PAPI_get_event_info, code, info) != PAPI_OK)
		return explain_unknown(papi, name, err);
	if (IS_PRESET(code) && !info->count)
		return zen_fail(err, ZEN_EABSENT,
				"PAPI cannot count this preset here; see papi_avail");
	return ZEN_OK;
}

const char *papi_component_of(const struct papi *papi, const PAPI_event_info_t *info)
{
	return PAPI_CALL(papi, PAPI_get_component_info,
			 PAPI_CALL(papi, PAPI_get_event_component, (int)info->event_code))
		->name;
}

/* As PAPI does, in user mode; but for the events that happen only in the kernel, and would be 0. */
static enum zen_status encode(const struct papi *papi, const char *name, struct thread_event *event,
			      struct zen_error *err)
{
	const char *separator = strstr(name, SEPARATOR);
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t arg = { .attr = &attr, .size = sizeof(arg), .cpu = -1 };
	int error = PAPI_CALL(papi, pfm_get_os_event_encoding,
			      separator ? separator + strlen(SEPARATOR) : name, PFM_PLM3,
			      PFM_OS_PERF_EVENT_EXT, &arg);

	if (error)
		return zen_fail(err, ZEN_EUNKNOWN, "libpfm4 cannot encode %s: %s", name,
				PAPI_CALL(papi, pfm_strerror, error));
	if (arg.cpu != -1)
		return zen_fail(err, ZEN_EQUALIFIER,
				"run counts it in each thread; leave out :cpu");
	if (attr.type == PERF_TYPE_TRACEPOINT ||
	    (attr.type == PERF_TYPE_SOFTWARE && (attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
						 attr.config == PERF_COUNT_SW_CPU_MIGRATIONS)))
		attr.exclude_kernel = false;
	*event = (struct thread_event){ attr.type,
					attr.exclude_user,
					attr.exclude_kernel,
					{ attr.config, attr.config1, attr.config2 } };
	return ZEN_OK;
}

/* Evaluates a preset's formula, such as "N0|N1|2|*|+|". Returns NAN if it is not understood. */
static double evaluate(const PAPI_event_info_t *info, const double *terms)
{
	double stack[PAPI_2MAX_STR_LEN];
	size_t depth = 0;

	for (const char *token = info->postfix; *token; token += *token == '|') {
		unsigned long term = strtoul(token + 1, NULL, 10);

		if (*token == 'N' && term < info->count) {
			stack[depth++] = terms[term];
		} else if (*token >= '0' && *token <= '9') {
			stack[depth++] = strtod(token, NULL);
		} else if (depth >= 2 && strchr("+-*/", *token)) {
			double right = stack[--depth], *left = &stack[depth - 1];

			if (*token == '+' || *token == '-')
				*left += *token == '+' ? right : -right;
			else
				*left *= *token == '*' ? right : 1 / right;
		} else if (*token != '|') {
			return NAN;
		}
		token += strcspn(token, "|");
	}
	return depth == 1 ? stack[0] : NAN;
}

/* Returns false unless the preset is a weighted sum. */
static bool find_weights(const PAPI_event_info_t *info, double *weights)
{
	bool postfix = strcmp(info->derived, "DERIVED_POSTFIX") == 0 ||
		       strcmp(info->derived, "DERIVED_INFIX") == 0;
	double later = strcmp(info->derived, "DERIVED_SUB") == 0 ? -1 : 1, sum = 0;
	double terms[PAPI_MAX_INFO_TERMS] = { 0 }, trial[PAPI_MAX_INFO_TERMS];

	if (strcmp(info->derived, "DERIVED_CMPD") == 0)
		later = 0;
	for (unsigned i = 0; i < info->count; i++) {
		terms[i] = 1;
		weights[i] = postfix ? evaluate(info, terms) : i ? later : 1;
		terms[i] = 0;
		trial[i] = 3 + 2 * i;
		sum += weights[i] * trial[i];
	}
	return postfix ? fabs(evaluate(info, trial) - sum) < 1e-6 : !strstr(info->derived, "_PS");
}

enum zen_status papi_formula(const struct papi *papi, const char *name,
			     const PAPI_event_info_t *info, struct thread_formula *formula,
			     struct zen_error *err)
{
	*formula = (struct thread_formula){ .nr_events = 1, .weights = { 1 } };
	if (!IS_PRESET((int)info->event_code))
		return encode(papi, name, formula->events, err);
	if (info->count > PAPI_MAX_INFO_TERMS || !find_weights(info, formula->weights))
		return zen_fail(
			err, ZEN_EABSENT,
			"it is a rate or a ratio, which cannot be added up over threads; name "
			"its terms, which papi_avail -e gives");
	formula->nr_events = info->count;
	for (unsigned i = 0; i < info->count; i++)
		if (encode(papi, info->name[i], &formula->events[i], err))
			return err->status;
	return ZEN_OK;
}

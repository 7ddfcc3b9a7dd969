// SPDX-License-Identifier: BSD-3-Clause
#include "aliases/lookup.h"

#include <string.h>

#include "aliases/other_names.h"
#include "aliases/perf_syntax.h"
#include "aliases/suggest.h"
#include "base/text.h"
#include "events/name.h"
#include "events/via.h"

#define SEPARATOR ":::"

/* perf's users put events that must count together in braces. We form the groups ourselves. */
static char *strip_braces(char *name)
{
	char *close = strrchr(name, '}');

	if (close &&
	    (!close[1] || (close[1] == ':' && !close[2 + strspn(close + 2, PERF_IDLE_MODIFIERS)])))
		*close = '\0';
	return zen_trim(name + (*name == '{'));
}

char *next_event_name(char **rest)
{
	char *name = *rest, *end = name;
	bool in_terms = false;

	if (!name)
		return NULL;
	for (; *end && (in_terms || *end != ','); end++)
		if (*end == '/')
			in_terms = !in_terms;
	*rest = *end ? end + 1 : NULL;
	*end = '\0';
	return strip_braces(zen_trim(name));
}

static const char *skip_component(const char *name)
{
	const char *separator = strstr(name, SEPARATOR);

	return separator ? separator + strlen(SEPARATOR) : name;
}

static enum zen_status read_prefix(enum zen_component *component, const char *name, size_t length,
				   struct zen_error *err)
{
	char typed[32];

	snprintf(typed, sizeof(typed), "%.*s", (int)length, name);
	for (*component = 0; *component < ZEN_COMPONENTS; ++*component)
		if (zen_same_word(zen_trim(typed), zen_component_name(*component)))
			return ZEN_OK;
	return zen_fail(err, ZEN_EUNKNOWN, "the components are amd_l3 and amd_df, not \"%s\"",
			typed);
}

/* Finds the component that has @name, and where in @name the event begins. */
static enum zen_status find_component(enum zen_component *component, const char **event,
				      const char *name, struct zen_error *err)
{
	const char *separator = strstr(name, SEPARATOR);
	struct zen_name words;
	enum zen_status status;
	bool in_l3, in_df;

	*event = skip_component(name);
	status = zen_name_split(&words, *event, err);
	if (status)
		return status;
	if (separator) {
		status = read_prefix(component, name, (size_t)(separator - name), err);
		return status ? status : zen_request_recognise(*component, *event, err);
	}

	in_l3 = !zen_request_recognise(ZEN_AMD_L3, name, err);
	in_df = !zen_request_recognise(ZEN_AMD_DF, name, err);
	if (in_l3 && in_df)
		return zen_fail(
			err, ZEN_EQUALIFIER,
			"both components have this event; begin with amd_l3::: or amd_df:::");
	if (!in_l3 && !in_df)
		return zen_fail(err, ZEN_EUNKNOWN, "no event has this name");
	*component = in_l3 ? ZEN_AMD_L3 : ZEN_AMD_DF;
	return ZEN_OK;
}

/* A typed name, and what it is in our spelling. */
struct spelling {
	char name[ZEN_MAX_TYPED + 256];
	bool translated;
	const struct other_name *other; /* the row that translated it, if one did */
};

static bool has_suffix(const char *text, const char *suffix)
{
	size_t length = strlen(text);

	return length >= strlen(suffix) && zen_same_word(text + length - strlen(suffix), suffix);
}

/*
 * Skips a libpfm4 PMU of these kinds, such as "amd64_fam19h_zen3_l3::", and before it the PAPI
 * component that takes those. Sets *@controller if the PMU is one memory controller.
 */
static const char *skip_libpfm4_pmu(const char *typed, int *controller)
{
	static const char component[] = "perf_event_uncore" SEPARATOR;
	const char *end;
	unsigned number;
	char pmu[64];

	if (zen_same_start(typed, component, strlen(component)))
		typed += strlen(component);
	end = strstr(typed, "::");
	if (!end || !zen_same_start(typed, "amd64_", strlen("amd64_")))
		return typed;
	snprintf(pmu, sizeof(pmu), "%.*s", (int)(end - typed), typed);
	if (zen_parse_typed(pmu, "amd64_unc_umc", ZEN_BITMAP_BITS, &number))
		*controller = (int)number;
	else if (!has_suffix(pmu, "_l3") && !has_suffix(pmu, "_df"))
		return typed;
	return end + strlen("::");
}

static enum zen_status translate_perf(struct spelling *s, enum zen_component *component,
				      const struct zen_machine *machine, const char *typed,
				      struct zen_error *err)
{
	char bare[sizeof(s->name) - sizeof("amd_l3" SEPARATOR)];
	enum zen_status status =
		perf_syntax_translate(bare, sizeof(bare), component, machine, typed, err);

	if (!status)
		snprintf(s->name, sizeof(s->name), "%s" SEPARATOR "%s",
			 zen_component_name(*component), bare);
	s->translated = true;
	return status;
}

/* Another tool's name may have our prefix, but no other, and only that of the event it becomes. */
static enum zen_status check_prefix(const struct spelling *s, const char *typed,
				    struct zen_error *err)
{
	const char *separator = strstr(typed, SEPARATOR), *event;
	enum zen_component given, found;
	struct zen_error ignored;

	if (!separator)
		return ZEN_OK;
	if (read_prefix(&given, typed, (size_t)(separator - typed), err))
		return err->status;
	if (!find_component(&found, &event, s->name, &ignored) && found != given)
		return zen_fail(err, ZEN_EUNKNOWN,
				"%s is our %s" SEPARATOR "%.128s, not one of %s's",
				other_tool_phrase(s->other->tool), zen_component_name(found), event,
				zen_component_name(given));
	return ZEN_OK;
}

static enum zen_status translate(struct spelling *s, enum zen_component *component,
				 const struct zen_machine *machine, const char *typed,
				 struct zen_error *err)
{
	int controller = -1;
	const char *event;

	*s = (struct spelling){ 0 };
	if (strnlen(typed, ZEN_MAX_TYPED + 1) > ZEN_MAX_TYPED)
		return zen_fail(err, ZEN_EUNKNOWN, "an event name is limited to %d characters",
				ZEN_MAX_TYPED);
	if (strchr(typed, '/'))
		return translate_perf(s, component, machine, typed, err);

	typed += strspn(typed, " \t");
	if (other_name_is_crays(typed, err))
		return err->status;
	event = skip_libpfm4_pmu(typed, &controller);
	s->other = other_name_find(s->name, sizeof(s->name), skip_component(event),
				   machine->processor.known.generation);
	s->translated = s->other || event != typed;
	if (!s->other)
		snprintf(s->name, sizeof(s->name), "%s", event);
	else if (!s->other->ours)
		return zen_fail(err, ZEN_EUNKNOWN, "no one event here is the same as %s; %s",
				other_tool_phrase(s->other->tool), s->other->note);
	else if (check_prefix(s, event, err))
		return err->status;
	if (controller < 0)
		return ZEN_OK;
	*component = ZEN_AMD_DF;
	return append_controller_scope(s->name, sizeof(s->name), machine, (unsigned)controller,
				       err);
}

static enum zen_status parse(struct zen_request *request, const struct zen_machine *machine,
			     const char *name, struct zen_error *err)
{
	enum zen_component component;
	const struct zen_error *fault;
	const char *event;
	enum zen_status status = find_component(&component, &event, name, err);

	if (status == ZEN_EUNKNOWN)
		suggest_event(machine, event, err);
	if (status)
		return status;
	request->event.component = component;
	fault = zen_component_fault(machine, component);
	if (fault)
		return zen_fail_as(err, fault);
	status = zen_request_parse(request, machine, component, event, err);
	if (status == ZEN_EQUALIFIER)
		suggest_qualifier(request, machine, event, err);
	return status;
}

static enum zen_status look_up(struct zen_request *request, struct spelling *s,
			       const struct zen_machine *machine, const char *typed,
			       struct zen_error *err)
{
	enum zen_status status;

	*request = (struct zen_request){ 0 };
	status = translate(s, &request->event.component, machine, typed, err);
	if (status)
		return status;
	status = parse(request, machine, s->name, err);
	if (status && s->other)
		zen_append(err->text, sizeof(err->text), " (%s is our %.128s)",
			   other_tool_phrase(s->other->tool), s->name);
	return status;
}

enum zen_status lookup(struct zen_request *request, const struct zen_machine *machine,
		       const char *name, struct zen_error *err)
{
	struct spelling spelling;

	return look_up(request, &spelling, machine, name, err);
}

bool lookup_translation(char *translation, size_t size, const struct zen_machine *machine,
			const char *name)
{
	const struct other_name *other;
	struct zen_request request;
	struct zen_error ignored;
	struct spelling spelling;
	char full[FULL_NAME_MAX];

	if (look_up(&request, &spelling, machine, name, &ignored) || !spelling.translated)
		return false;
	other = spelling.other;
	full_name(full, request.event.component, request.name);
	snprintf(translation, size, "%s is %s in PAPI.",
		 other ? other_tool_phrase(other->tool) : "this", full);
	if (other && other->note)
		zen_append(translation, size, " %s", other->note);
	if (other && other->via && strcmp(other->via, zen_via_name(request.formula.kind)) != 0)
		zen_append(translation, size,
			   " It comes from different counters here; :via=%s has perf's.",
			   other->via);
	return true;
}

size_t usual_events(const char *name[USUAL_EVENTS], const struct zen_machine *machine)
{
	struct zen_event event;
	size_t count = 0;

	if (zen_catalog_find(&machine->processor.known, ZEN_AMD_DF, "DRAM_READ_BYTES", &event)) {
		name[count++] = "DRAM_READ_BYTES";
		name[count++] = "DRAM_WRITE_BYTES";
	} else {
		name[count++] = "DRAM_BYTES";
	}
	name[count++] = "L3_ACCESSES";
	name[count++] = "L3_MISSES";
	return count;
}

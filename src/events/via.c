// SPDX-License-Identifier: BSD-3-Clause
#include "events/via.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "events/encode.h"

const char *zen_via_name(enum zen_kind kind)
{
	return zen_kind_name(kind) + strlen("amd_");
}

bool zen_via_parse(const char *text, enum zen_kind *kind)
{
	*kind = zen_same_word(text, zen_via_name(ZEN_UMC)) ? ZEN_UMC : ZEN_DF;
	return zen_same_word(text, zen_via_name(*kind));
}

static const struct zen_formula *formula_on(const struct zen_event *event, enum zen_kind kind)
{
	for (const struct zen_formula *f = event->sources; f < event->sources + event->nr_sources;
	     f++)
		if (f->kind == kind)
			return f;
	return NULL;
}

enum zen_status zen_via_force(struct zen_request *request, const struct zen_machine *machine,
			      enum zen_kind kind, struct zen_error *err)
{
	const struct zen_formula *formula = formula_on(&request->event, kind);

	if (!formula)
		return zen_fail(err, ZEN_EABSENT, "on this processor the event has only :via=%s",
				zen_via_name(request->event.sources[0].kind));
	request->formula = *formula;
	return zen_encode_check(machine, formula, err);
}

/*
 * The first source that works, and shows the whole node if any does. If none works, the fault of
 * one that the kernel has says most.
 */
static enum zen_status take_first_whole(struct zen_request *request,
					const struct zen_machine *machine, struct zen_error *err)
{
	const struct zen_event *event = &request->event;
	bool found = false, settled = false;
	struct zen_error fault = { 0 };

	for (const struct zen_formula *f = event->sources; f < event->sources + event->nr_sources;
	     f++) {
		const struct zen_pmu *pmu = &machine->pmu[f->kind];
		struct zen_error cause;

		if (zen_encode_check(machine, f, &cause)) {
			if (!settled)
				fault = cause;
			settled = settled || pmu->fault.status != ZEN_EABSENT;
			continue;
		}
		if (!found || !pmu->hidden.status)
			request->formula = *f;
		found = true;
		if (!pmu->hidden.status)
			break;
	}
	return found ? ZEN_OK : zen_fail(err, ZEN_EABSENT, "%s", fault.text);
}

/* The socket that @request is confined to, or ZEN_ALL. */
static int socket_of(const struct zen_request *request, const struct zen_machine *machine)
{
	const struct zen_place *place = zen_topology_place(&machine->topology, request->where);

	if (request->scope == ZEN_SCOPE_CPU && place)
		return place->socket;
	return request->scope == ZEN_SCOPE_SOCKET && request->where >= 0 ? request->where : ZEN_ALL;
}

/* Moves @request to @kind, if that works and hides nothing in scope that its source now shows. */
static bool move_to(struct zen_request *request, const struct zen_machine *machine,
		    enum zen_kind kind)
{
	const struct zen_formula *formula = formula_on(&request->event, kind);
	int scope = socket_of(request, machine);
	struct zen_error ignored;

	if (!formula || zen_encode_check(machine, formula, &ignored))
		return false;
	zen_bitmap_for_each(socket, &machine->pmu[kind].partial)
		if ((scope == ZEN_ALL || scope == socket) &&
		    !zen_bitmap_test(&machine->pmu[request->formula.kind].partial, socket))
			return false;
	request->formula = *formula;
	return true;
}

/*
 * A loop over the controllers' :channel numbers must also cover the fabric's. Those include the
 * empty channels of a partly populated socket, and end at 15 where Zen 6 can have 32 controllers.
 */
static bool channel_counts_agree(const struct zen_event *event, const struct zen_machine *machine)
{
	const struct zen_formula *fabric = formula_on(event, ZEN_DF);
	const struct zen_pmu *umc = &machine->pmu[ZEN_UMC];

	for (size_t i = 0; fabric && i < umc->nr_instances; i++) {
		bool last_of_socket =
			i + 1 == umc->nr_instances || umc->instances[i + 1].channel == 0;

		if (last_of_socket && umc->instances[i].channel + 1 != fabric->run[0].count)
			return false;
	}
	return true;
}

#define VARIABLE_MAX 64

static const char *read_variable(char copy[VARIABLE_MAX])
{
	const char *variable = secure_getenv(ZEN_VIA_VARIABLE);

	snprintf(copy, VARIABLE_MAX, "%s", variable ? variable : "");
	return zen_trim(copy);
}

bool zen_via_is_disputed(const struct zen_request *request, const struct zen_machine *machine)
{
	char copy[VARIABLE_MAX];

	return request->formula.kind == ZEN_UMC &&
	       zen_topology_splits_sockets(&machine->topology) &&
	       !zen_same_word(read_variable(copy), zen_via_name(ZEN_UMC));
}

enum zen_status zen_via_choose(struct zen_request *request, const struct zen_machine *machine,
			       struct zen_error *err)
{
	enum zen_status status = take_first_whole(request, machine, err);
	char copy[VARIABLE_MAX];
	const char *wanted;
	enum zen_kind kind;

	if (status || request->event.nr_sources == 1)
		return status;

	wanted = read_variable(copy);
	if (*wanted) {
		if (!zen_via_parse(wanted, &kind))
			return zen_fail(err, ZEN_EQUALIFIER,
					ZEN_VIA_VARIABLE " must be df or umc, not \"%s\"", wanted);
		request->choice =
			move_to(request, machine, kind) ? ZEN_BY_VARIABLE : ZEN_DESPITE_VARIABLE;
		return ZEN_OK;
	}

	/* The reports from NPS4 that this follows are in docs/accuracy.md. */
	if (request->formula.kind == ZEN_UMC && zen_topology_splits_sockets(&machine->topology) &&
	    (request->part == ZEN_ALL || channel_counts_agree(&request->event, machine)) &&
	    move_to(request, machine, ZEN_DF))
		request->choice = ZEN_BY_NUMA_MODE;
	return ZEN_OK;
}

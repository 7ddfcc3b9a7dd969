// SPDX-License-Identifier: BSD-3-Clause
#include "util/built_papi.h"

#include <string.h>

#define ROME 0x31
#define MILAN 0x01
#define GENOA 0x11

/* From amd64_get_revision() in each release's libpfm4. That of 7.2.0 takes Zen 6 for Zen 5. */
static const char *first_release(const struct zen_processor *processor)
{
	switch (processor->known.generation) {
	case ZEN_1:
		return "6.0.0";
	case ZEN_2:
		return processor->model == ROME ? "6.0.0" : "7.0.0";
	case ZEN_3:
		return processor->model == MILAN ? "7.0.0" : "7.0.1";
	case ZEN_4:
		return processor->model == GENOA ? "7.0.1" : "7.1.0";
	default:
		return "7.2.0";
	}
}

enum zen_status own_papi_knows(const struct zen_processor *processor, struct zen_error *err)
{
	const char *needed = first_release(processor);

	if (!OWN_PAPI_BUNDLES_LIBPFM || strverscmp(OWN_PAPI_VERSION, needed) >= 0)
		return ZEN_OK;
	return zen_fail(err, ZEN_EABSENT,
			"PAPI " OWN_PAPI_VERSION " is too old to know this processor, so it counts "
			"none of the core's events; build again with PAPI %s or later",
			needed);
}

enum zen_status own_papi_has_preset(const struct zen_processor *processor,
				    enum zen_own_quantity quantity, struct zen_error *err)
{
	const struct zen_own_formula *formula = zen_own_formula_for(processor, quantity, err);

	if (!formula)
		return err->status;
	if (formula->preset == OWN_NO_PRESET)
		return zen_fail(err, ZEN_EABSENT, "there is no preset for it");
	if (formula->preset == OWN_UNSURE_PRESET)
		return zen_fail(
			err, ZEN_EABSENT,
			"a PAPI that tells this generation from the last may lack the preset");
	if (formula->preset == OWN_ADDED_PRESET && !OWN_PAPI_HAS_ZEN_PRESETS)
		return zen_fail(err, ZEN_EABSENT, "this PAPI was built with --disable-zen-presets");
	return ZEN_OK;
}

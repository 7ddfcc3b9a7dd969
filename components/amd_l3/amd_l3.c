// SPDX-License-Identifier: BSD-3-Clause
/* The amd_l3 component: the callbacks to which PAPI does not pass the component, and its vector. */
#include "papi/adapter.h"

extern papi_vector_t _amd_l3_vector;

static int init_component(int index)
{
	return zen_papi_init(ZEN_AMD_L3, &_amd_l3_vector.cmp_info, index);
}

static int shutdown_component(void)
{
	return zen_papi_shutdown(ZEN_AMD_L3);
}

static int ntv_name_to_code(const char *name, unsigned *code)
{
	return zen_papi_name_to_code(ZEN_AMD_L3, name, code);
}

static int ntv_enum_events(unsigned *code, int modifier)
{
	return zen_papi_enum_events(ZEN_AMD_L3, code, modifier);
}

papi_vector_t _amd_l3_vector = {
	.cmp_info = { .name = "amd_l3",
		      .short_name = "amd_l3",
		      .description = "AMD Zen L3 cache counters, summed over the node",
		      ZEN_PAPI_INFO },
	.init_component = init_component,
	.shutdown_component = shutdown_component,
	.ntv_name_to_code = ntv_name_to_code,
	.ntv_enum_events = ntv_enum_events,
	ZEN_PAPI_CALLBACKS,
};

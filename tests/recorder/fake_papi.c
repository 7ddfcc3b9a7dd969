// SPDX-License-Identifier: BSD-3-Clause
/*
 * A libpapi with two components that our default build lacks. rapl's one event has 7000 nJ at every
 * read. appio's gains 5 at each read by a thread.
 */
#include <papi.h>
#include <stdio.h>
#include <string.h>

enum {
	RAPL,
	APPIO,
	NR_COMPONENTS
};

static const char *const names[] = { "rapl:::PACKAGE_ENERGY:PACKAGE0", "appio:::READ_BYTES" };
static const PAPI_component_info_t components[] = { { .name = "rapl" }, { .name = "appio" } };
static _Thread_local int nr_sets, component_of_set[8];
static _Thread_local long long reads;

#define SUCCEEDS(function, ...)   \
	int function(__VA_ARGS__) \
	{                         \
		return PAPI_OK;   \
	}
#define UNUSED __attribute__((unused))

SUCCEEDS(PAPI_is_initialized, void)
SUCCEEDS(PAPI_unregister_thread, void)
SUCCEEDS(PAPI_thread_init, UNUSED unsigned long (*id)(void))
SUCCEEDS(PAPI_get_opt, UNUSED int option, UNUSED PAPI_option_t *value)
SUCCEEDS(PAPI_num_events, UNUSED int set)
SUCCEEDS(PAPI_start, UNUSED int set)
SUCCEEDS(PAPI_stop, UNUSED int set, UNUSED long long *values)
SUCCEEDS(PAPI_cleanup_eventset, UNUSED int set)
SUCCEEDS(PAPI_destroy_eventset, UNUSED int *set)

int PAPI_library_init(int version)
{
	return version;
}

int PAPI_num_components(void)
{
	return NR_COMPONENTS;
}

const PAPI_component_info_t *PAPI_get_component_info(int component)
{
	return &components[component];
}

int PAPI_get_event_component(int code)
{
	return code & ~PAPI_NATIVE_MASK;
}

int PAPI_enum_cmp_event(int *code, int step, int component)
{
	*code = PAPI_NATIVE_MASK | component;
	return step == PAPI_ENUM_FIRST ? PAPI_OK : PAPI_ENOEVNT;
}

int PAPI_event_code_to_name(int code, char *name)
{
	snprintf(name, PAPI_MAX_STR_LEN, "%s", names[PAPI_get_event_component(code)]);
	return PAPI_OK;
}

int PAPI_event_name_to_code(const char *name, int *code)
{
	for (int i = 0; i < NR_COMPONENTS; i++) {
		*code = PAPI_NATIVE_MASK | i;
		if (strcmp(name, names[i]) == 0)
			return PAPI_OK;
	}
	return PAPI_ENOEVNT;
}

int PAPI_get_event_info(int code, PAPI_event_info_t *info)
{
	*info = (PAPI_event_info_t){ .event_code = (unsigned)code };
	snprintf(info->units, sizeof(info->units),
		 PAPI_get_event_component(code) == RAPL ? "nJ" : "B");
	return PAPI_OK;
}

int PAPI_create_eventset(int *set)
{
	*set = nr_sets++;
	return PAPI_OK;
}

int PAPI_add_event(int set, int code)
{
	component_of_set[set] = PAPI_get_event_component(code);
	return PAPI_OK;
}

int PAPI_add_named_event(int set, const char *name)
{
	int code;

	return PAPI_event_name_to_code(name, &code) ? PAPI_ENOEVNT : PAPI_add_event(set, code);
}

int PAPI_read(int set, long long *values)
{
	*values = component_of_set[set] == RAPL ? 7000 : 5 * ++reads;
	return PAPI_OK;
}

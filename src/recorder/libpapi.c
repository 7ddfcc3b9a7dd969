// SPDX-License-Identifier: BSD-3-Clause
#include "recorder/libpapi.h"

#include <dlfcn.h>

#define PAPI_NULL (-1)
#define PAPI_LIB_VERSION 21
#define PAPI_MAJOR_AND_MINOR 0x7fff0000

/* The program's own libpapi if it has one, since a second would be bound to the first's symbols. */
static void *library = RTLD_DEFAULT;
static int (*papi_read)(int set, long long *values);

/* PAPI's functions all return an int. */
#define CALL(function, types, ...) ((int(*) types)dlsym(library, #function))(__VA_ARGS__)

void libpapi_init(void)
{
	if (!dlsym(library, "PAPI_library_init"))
		dlerror();
	else if (!CALL(PAPI_is_initialized, (void), ))
		CALL(PAPI_library_init, (int),
		     CALL(PAPI_get_opt, (int, void *), PAPI_LIB_VERSION, NULL) &
			     PAPI_MAJOR_AND_MINOR);
}

static bool load(const struct table *table)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&lock);
	if (!papi_read &&
	    (dlsym(library, "PAPI_read") || (library = dlopen(table->libpapi, RTLD_NOW)))) {
		libpapi_init();
		CALL(PAPI_thread_init, (pthread_t(*)(void)), pthread_self);
		papi_read = dlsym(library, "PAPI_read");
	}
	pthread_mutex_unlock(&lock);
	return papi_read;
}

/* PAPI runs one event set for each component. */
static bool add(struct papi_sets *sets, const struct table *table, unsigned event)
{
	typeof(*sets->sets) *set = sets->sets;
	int code, component;

	if (CALL(PAPI_event_name_to_code, (const char *, int *), table->papi_events[event], &code))
		return false;
	component = CALL(PAPI_get_event_component, (int), code);
	while (set < sets->sets + sets->nr_sets && set->component != component)
		set++;
	if (set == sets->sets + sets->nr_sets) {
		set->handle = PAPI_NULL;
		set->component = component;
		if (CALL(PAPI_create_eventset, (int *), &set->handle))
			return false;
		sets->nr_sets++;
	}
	set->events[set->nr_events++] = (unsigned char)event;
	return !CALL(PAPI_add_event, (int, int), set->handle, code);
}

static bool start(struct papi_sets *sets, const struct table *table)
{
	bool fine = load(table);

	for (unsigned i = 0; fine && i < table->nr_papi_events; i++)
		fine = add(sets, table, i);
	for (unsigned i = 0; fine && i < sets->nr_sets; i++)
		fine = !CALL(PAPI_start, (int), sets->sets[i].handle);
	return fine;
}

static bool count(struct papi_sets *sets, struct account *account, uint32_t path)
{
	for (typeof(*sets->sets) *set = sets->sets; set < sets->sets + sets->nr_sets; set++) {
		long long values[MAX_PAPI_EVENTS];

		if (papi_read(set->handle, values))
			return false;
		for (int i = 0; i < set->nr_events; i++) {
			unsigned event = set->events[i];

			if (values[i] < sets->last[event])
				return false;
			if (path != PATH_ROOT)
				account_add(account, path, nr_perf_counts(account->table) + event,
					    (uint64_t)(values[i] - sets->last[event]));
			sets->last[event] = values[i];
		}
	}
	return true;
}

void libpapi_count(struct papi_sets *sets, struct account *account, uint32_t path)
{
	struct table *table = account->table;
	bool first = !sets->tried;
	int cancel_state;

	if (table->errors & TABLE_PAPI)
		return;
	sets->tried = true;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	if ((first && !start(sets, table)) || !count(sets, account, path))
		table->errors |= TABLE_PAPI;
	pthread_setcancelstate(cancel_state, &cancel_state);
}

void libpapi_stop(struct papi_sets *sets)
{
	for (typeof(*sets->sets) *set = sets->sets; set < sets->sets + sets->nr_sets; set++) {
		CALL(PAPI_stop, (int, long long *), set->handle, sets->last);
		CALL(PAPI_cleanup_eventset, (int), set->handle);
		CALL(PAPI_destroy_eventset, (int *), &set->handle);
	}
	if (sets->nr_sets)
		CALL(PAPI_unregister_thread, (void), );
}

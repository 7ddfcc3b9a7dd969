// SPDX-License-Identifier: BSD-3-Clause
/*
 * ported COMPONENT CPU EVENT TRAFFIC
 * Makes a set as a program for perf_event_uncore does, and prints what EVENT counts of the modelled
 * TRAFFIC.
 */
#include <err.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>

static void must(int status, const char *what)
{
	if (status != PAPI_OK)
		errx(EXIT_FAILURE, "%s: %s", what, PAPI_strerror(status));
}

int main(int argc, char **argv)
{
	FILE *model = fopen("/sys/module/amd_uncore_model/parameters/inject", "w");
	PAPI_option_t option;
	int set = PAPI_NULL;
	long long count;

	if (argc != 5 || !model || PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
		errx(EXIT_FAILURE, "cannot begin");
	must(PAPI_create_eventset(&set), "create");
	must(PAPI_assign_eventset_component(set, PAPI_get_component_index(argv[1])), "assign");
	option.cpu = (PAPI_cpu_option_t){ set, (unsigned)strtoul(argv[2], NULL, 10) };
	must(PAPI_set_opt(PAPI_CPU_ATTACH, &option), "attach");
	option.granularity =
		(PAPI_granularity_option_t){ .eventset = set, .granularity = PAPI_GRN_SYS };
	must(PAPI_set_opt(PAPI_GRANUL, &option), "granularity");
	option.domain = (PAPI_domain_option_t){ .eventset = set, .domain = PAPI_DOM_ALL };
	must(PAPI_set_opt(PAPI_DOMAIN, &option), "domain");
	must(PAPI_add_named_event(set, argv[3]), "add");

	must(PAPI_start(set), "start");
	if (fputs(argv[4], model) < 0 || fclose(model))
		err(EXIT_FAILURE, "the model");
	must(PAPI_stop(set, &count), "stop");
	printf("%lld\n", count);
	return EXIT_SUCCESS;
}

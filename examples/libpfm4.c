// SPDX-License-Identifier: BSD-3-Clause
/*
 * libpfm4 without PAPI: the whole node's count of some events during one second.
 *
 * An event counts one L3, fabric or controller, so it is opened once for each, on the CPUs in its
 * PMU's cpumask file. Any other CPU would count the same traffic again. Each controller is a PMU of
 * its own, so their events are opened on every such PMU, unless the name gives one.
 *
 *     cc libpfm4.c -o libpfm4 -lpfm
 *     LD_LIBRARY_PATH=PREFIX/lib/papi-amd-uncore ./libpfm4 l3_misses dram_channel_data_controller_0
 */
#include <err.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <perfmon/pfmlib_perf_event.h>

#define MAX_COUNTERS 1024

static struct {
	const char *name;
	int fd;
} counter[MAX_COUNTERS];
static int counters;

/* Opens the cpumask file of the PMU that has this attr.type. */
static FILE *open_cpumask(const char *name, unsigned type)
{
	FILE *cpumask = NULL;
	glob_t pmus;

	glob("/sys/bus/event_source/devices/amd_*/type", 0, NULL, &pmus);
	for (size_t i = 0; i < pmus.gl_pathc && !cpumask; i++) {
		char *path = pmus.gl_pathv[i], other[256];
		FILE *file = fopen(path, "r");
		unsigned found;

		if (!file || fscanf(file, "%u", &found) != 1)
			err(1, "%s", path);
		fclose(file);
		snprintf(other, sizeof(other), "%.*s/cpumask", (int)(strrchr(path, '/') - path),
			 path);
		if (found == type)
			cpumask = fopen(other, "r");
	}
	globfree(&pmus);
	if (!cpumask)
		errx(1, "%s is not an event of an L3, a fabric or a controller", name);
	return cpumask;
}

/* Opens @event on its one PMU, to be added up under @name. */
static void open_on_pmu(const char *name, const char *event)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t arg = { .attr = &attr, .size = sizeof(arg) };
	int status = pfm_get_os_event_encoding(event, PFM_PLM3, PFM_OS_PERF_EVENT, &arg);
	int cpu, last, got;
	FILE *cpumask;

	if (status != PFM_SUCCESS)
		errx(1, "%s: %s", name, pfm_strerror(status));
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;

	cpumask = open_cpumask(name, attr.type); /* such as "0,8-9,16" */
	while ((got = fscanf(cpumask, "%d-%d", &cpu, &last)) > 0 && fgetc(cpumask) != EOF) {
		for (last = got == 2 ? last : cpu; cpu <= last; cpu++) {
			if (counters == MAX_COUNTERS)
				errx(1, "more than %d counters", MAX_COUNTERS);
			counter[counters].name = name;
			counter[counters].fd = perf_event_open(&attr, -1, cpu, -1, 0);
			if (counter[counters++].fd < 0)
				err(1, "%s on CPU %d", name, cpu);
		}
	}
	fclose(cpumask);
}

/* To libpfm4, a controller's event with no PMU before it is controller 0's alone. */
static void open_everywhere(const char *name)
{
	int controller;

	for (controller = 0;; controller++) {
		char event[256];

		snprintf(event, sizeof(event), "amd64_unc_umc%d::%s", controller, name);
		if (pfm_find_event(event) < 0)
			break;
		open_on_pmu(name, event);
	}
	if (!controller)
		open_on_pmu(name, name);
}

/* Events that outnumber the counters are multiplexed, so each count is scaled to the whole time. */
static void print_sum(const char *name)
{
	int estimated = 0;
	double sum = 0;

	for (int i = 0; i < counters; i++) {
		struct {
			uint64_t count, enabled, running;
		} value;

		if (counter[i].name != name)
			continue;
		if (read(counter[i].fd, &value, sizeof(value)) != sizeof(value) || !value.running)
			errx(1, "%s never had a counter", name);
		sum += (double)value.count * ((double)value.enabled / (double)value.running);
		estimated |= value.running < value.enabled;
	}
	printf("%s %.0f%s\n", name, sum, estimated ? " (estimated)" : "");
}

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(2, "name one or more events");
	if (pfm_initialize() != PFM_SUCCESS)
		errx(1, "libpfm4 does not start");
	for (int i = 1; i < argc; i++)
		open_everywhere(argv[i]);
	sleep(1);
	for (int i = 1; i < argc; i++)
		print_sum(argv[i]);
	return 0;
}

// SPDX-License-Identifier: BSD-3-Clause
/* Builds the fake kernel's CPUs and instances from a fixture. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "fixture.h"
#include "state.h"

struct kernel *fake_kernel;

static uint32_t type_of[FAKE_KINDS];
static unsigned fabric_counters;
static uint64_t boots;

static void set_online(int cpu, void *arg)
{
	(void)arg;
	fake_kernel->cpu[cpu].online = true;
}

static void set_node(int cpu, void *node)
{
	fake_kernel->cpu[cpu].node = *(int *)node;
}

/* Whether @path is @head, a number, and @tail. */
static bool numbered(const char *path, const char *head, const char *tail, int *number)
{
	char *end;

	if (strncmp(path, head, strlen(head)) != 0)
		return false;
	*number = (int)strtol(path + strlen(head), &end, 10);
	return strcmp(end, tail) == 0;
}

static unsigned long cpuid_register(char *text, int index)
{
	unsigned long value = 0;

	for (int i = 0; i <= index; i++)
		value = strtoul(text, &text, 16);
	return value;
}

static void learn(const char *path, const char *text)
{
	struct kernel *k = fake_kernel;
	int value = (int)strtol(text, NULL, 10), n;

	if (strcmp(path, FIXTURE_CPU "online") == 0) {
		fixture_each_number(text, set_online, NULL);
	} else if (numbered(path, FIXTURE_CPU "cpu", "/topology/physical_package_id", &n)) {
		k->cpu[n].socket = value;
	} else if (numbered(path, FIXTURE_CPU "cpu", "/cache/index3/shared_cpu_list", &n)) {
		k->cpu[n].l3_first = value;
	} else if (numbered(path, "sys/devices/system/node/node", "/cpulist", &n)) {
		fixture_each_number(text, set_node, &n);
	} else if (strcmp(path, FIXTURE_PMU "amd_l3/type") == 0) {
		type_of[FAKE_L3] = (uint32_t)value;
	} else if (strcmp(path, FIXTURE_PMU "amd_df/type") == 0) {
		type_of[FAKE_DF] = (uint32_t)value;
	} else if (numbered(path, FIXTURE_PMU "amd_umc_", "/type", &n)) {
		k->instance[FAKE_UMC][n].type = (uint32_t)value;
		k->instances[FAKE_UMC]++;
	} else if (numbered(path, FIXTURE_PMU "amd_umc_", "/cpumask", &n)) {
		k->instance[FAKE_UMC][n].cpu = value;
	} else if (strcmp(path, "cpuid/0x8000001e") == 0) {
		k->fabric_per_node = cpuid_register((char *)text, 2) >> 8 & 7;
	} else if (strcmp(path, "cpuid/0x80000022") == 0) {
		fabric_counters = cpuid_register((char *)text, 1) >> 10 & 63;
	}
}

bool fake_same_domain(enum fake_kind kind, int a, int b)
{
	const struct cpu *x = &fake_kernel->cpu[a], *y = &fake_kernel->cpu[b];

	if (kind == FAKE_L3)
		return x->l3_first == y->l3_first;
	return x->socket == y->socket && (!fake_kernel->fabric_per_node || x->node == y->node);
}

static void add_domains(enum fake_kind kind)
{
	struct kernel *k = fake_kernel;

	for (int cpu = 0; type_of[kind] && cpu < MAX_CPUS; cpu++) {
		bool known = !k->cpu[cpu].online;

		for (int i = 0; i < k->instances[kind]; i++)
			known = known || fake_same_domain(kind, cpu, k->instance[kind][i].cpu);
		if (known)
			continue;
		k->instance[kind][k->instances[kind]].type = type_of[kind];
		k->instance[kind][k->instances[kind]++].cpu = cpu;
	}
}

void fake_boot(const char *machine)
{
	/* The old one stays mapped, for the descriptors that a failed test has left. */
	struct kernel *k = mmap(NULL, sizeof(*k), PROT_READ | PROT_WRITE,
				MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (k == MAP_FAILED)
		abort();
	fake_kernel = k;
	k->now = FAKE_S;
	k->controller_bits = 48;
	/* No real file has such a position, and no earlier boot such ids. */
	k->first_id = UINT64_C(1) << 62 | (++boots & 0xfff) << 50;
	memset(type_of, 0, sizeof(type_of));
	fabric_counters = 4;
	fixture_each_line(machine, learn);
	add_domains(FAKE_L3);
	add_domains(FAKE_DF);
	for (enum fake_kind kind = 0; kind < FAKE_KINDS; kind++)
		for (int i = 0; i < k->instances[kind]; i++)
			k->instance[kind][i].kind = kind;
	fake_counters(FAKE_L3, 6);
	fake_counters(FAKE_DF, fabric_counters);
	fake_counters(FAKE_UMC, 4);
	fake_affinity(NULL);
	fake_on_read(NULL);
	fake_deny(0);
	setenv("PAPI_AMD_UNCORE_ROOT", fixture_path(machine), 1);
	setenv("PAPI_AMD_UNCORE_SERVICE", "none", 0); /* a real one would pass real counters */
}

int fake_instances(enum fake_kind kind)
{
	return fake_kernel->instances[kind];
}

static __attribute__((constructor)) void boot_from_environment(void)
{
	const char *machine = getenv("FAKE_MACHINE"), *rate = getenv("FAKE_RATE");
	const char *error = getenv("FAKE_ERRNO");

	if (!machine)
		return;
	fake_boot(machine);
	fake_follow_real_time();
	if (rate)
		fake_rate(strtod(rate, NULL));
	for (enum fake_kind kind = 0; error && kind < FAKE_KINDS; kind++)
		fake_refuse(kind, (int)strtol(error, NULL, 10));
}

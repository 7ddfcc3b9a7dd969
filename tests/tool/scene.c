// SPDX-License-Identifier: BSD-3-Clause
/*
 * Linked into the tool with the fake kernel, this plays the steps in $SCENE, which semicolons part.
 * The steps after "spawn" are played when stat starts its command. All counts are modelled.
 *
 *	boot MACHINE			real-time		advance MS
 *	inject KIND INSTANCE CONFIG COUNT	flow KIND INSTANCE CONFIG PER_NS	rate PER_NS
 *	pin KIND INSTANCE COUNTERS		compete KIND INSTANCE COUNTERS	refuse KIND ERRNO
 *	freeze KIND INSTANCE
 *	affinity CPUS			unpack MACHINE		write PATH TEXT		remove PATH
 *	stderr-opens			at exit, print how many counters were opened
 *	sweeps KIND CONFIG READ WRITE	these counters see that part of each sweep's cache lines
 *	from-nodes FIRST LAST		the later of those steps hold only for these NUMA nodes
 *	interleave			a sweep's traffic spreads over every socket
 *	burst KIND CONFIG PER_NS	other traffic, from the first sweep to the second
 *
 * KIND is l3, df or umc, and INSTANCE -1 is all of them. A sweep here touches no memory.
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "job/child.h"
#include "probe/traffic.h"
#include "../fake/fixture.h"
#include "../fake/kernel.h"

#define TRAFFIC_BYTES_PER_NS 16

struct effect {
	enum fake_kind kind;
	uint64_t config;
	double part[TRAFFIC_DIRECTIONS];
	int first_node, last_node;
};

static char scene[16384], *steps = scene;
static struct effect effects[256], burst;
static size_t effect_count;
static int first_node = -1, last_node = INT_MAX;
static int sockets, swept_socket, swept_node;
static bool interleaved;

static char *word(char **step)
{
	*step += *step ? strspn(*step, " \t\n") : 0;
	if (!*step)
		abort();
	return strsep(step, " \t\n");
}

static double number(char **step)
{
	return strtod(word(step), NULL);
}

static enum fake_kind kind_of(char **step)
{
	const char *name = word(step);

	return strcmp(name, "l3") == 0 ? FAKE_L3 : strcmp(name, "df") == 0 ? FAKE_DF : FAKE_UMC;
}

static void print_opens(void)
{
	fprintf(stderr, "opens: %lu\n", fake_stats().opens);
}

static void play_on_instances(const char *verb, char *step)
{
	enum fake_kind kind = kind_of(&step);
	int instance = (int)number(&step);
	uint64_t operand;

	if (strcmp(verb, "refuse") == 0) {
		fake_refuse(kind, instance);
		return;
	}
	if (strcmp(verb, "freeze") == 0) {
		fake_freeze(kind, instance);
		return;
	}
	operand = strtoull(word(&step), NULL, 0);
	if (strcmp(verb, "inject") == 0)
		fake_inject(kind, instance, operand, strtoull(word(&step), NULL, 0));
	else if (strcmp(verb, "flow") == 0)
		fake_flow(kind, instance, operand, number(&step));
	else if (strcmp(verb, "pin") == 0)
		fake_pin(kind, instance, (unsigned)operand);
	else if (strcmp(verb, "compete") == 0)
		fake_compete(kind, instance, (unsigned)operand);
	else
		abort();
}

static void read_effect(struct effect *effect, char *step, int parts)
{
	effect->first_node = first_node;
	effect->last_node = last_node;
	effect->kind = kind_of(&step);
	effect->config = strtoull(word(&step), NULL, 0);
	for (int i = 0; i < parts; i++)
		effect->part[i] = number(&step);
}

static void play_step(const char *verb, char *step)
{
	if (strcmp(verb, "boot") == 0) {
		fake_boot(word(&step));
	} else if (strcmp(verb, "real-time") == 0) {
		fake_follow_real_time();
	} else if (strcmp(verb, "advance") == 0) {
		fake_advance((uint64_t)number(&step) * FAKE_MS);
	} else if (strcmp(verb, "rate") == 0) {
		fake_rate(number(&step));
	} else if (strcmp(verb, "affinity") == 0) {
		fake_affinity(word(&step));
	} else if (strcmp(verb, "unpack") == 0) {
		fixture_unpack(word(&step));
	} else if (strcmp(verb, "write") == 0) {
		const char *path = word(&step);

		fixture_write(path, word(&step));
	} else if (strcmp(verb, "remove") == 0) {
		fixture_remove(word(&step));
	} else if (strcmp(verb, "stderr-opens") == 0) {
		atexit(print_opens);
	} else if (strcmp(verb, "sweeps") == 0) {
		read_effect(&effects[effect_count++], step, TRAFFIC_DIRECTIONS);
	} else if (strcmp(verb, "from-nodes") == 0) {
		first_node = (int)number(&step);
		last_node = (int)number(&step);
	} else if (strcmp(verb, "interleave") == 0) {
		interleaved = true;
	} else if (strcmp(verb, "burst") == 0) {
		read_effect(&burst, step, 1);
	} else if (*verb) {
		play_on_instances(verb, step);
	}
}

static void play(void)
{
	while (steps) {
		char *step = strsep(&steps, ";");
		const char *verb = word(&step);

		if (strcmp(verb, "spawn") == 0)
			return;
		play_step(verb, step);
	}
}

static __attribute__((constructor)) void begin(void)
{
	const char *text = getenv("SCENE");

	snprintf(scene, sizeof(scene), "%s", text ? text : "");
	play();
}

/* The linker's --wrap sends the tool's calls here. */
__typeof__(child_start) __real_child_start, __wrap_child_start;
__typeof__(traffic_open) __wrap_traffic_open;
__typeof__(traffic_close) __wrap_traffic_close;
__typeof__(traffic_pass) __wrap_traffic_pass;

bool __wrap_child_start(struct child *child)
{
	play();
	return __real_child_start(child);
}

enum zen_status __wrap_traffic_open(struct traffic *traffic, const struct zen_topology *topology,
				    int cpu, size_t size, struct zen_error *err)
{
	(void)err;
	*traffic = (struct traffic){ .size = size, .cpu = cpu };
	sockets = interleaved ? 1 : topology->sockets;
	swept_socket = interleaved ? 0 : topology->place[cpu].socket;
	swept_node = topology->place[cpu].node;
	return ZEN_OK;
}

void __wrap_traffic_close(struct traffic *traffic)
{
	(void)traffic;
}

/* Spreads @lines_per_ns evenly over the instances of the swept socket. */
static void set_flows(enum direction direction, double lines_per_ns)
{
	for (const struct effect *e = effects; e < effects + effect_count; e++) {
		int instances = fake_instances(e->kind) / sockets;

		if (swept_node < e->first_node || swept_node > e->last_node)
			continue;
		for (int i = 0; i < instances; i++)
			fake_flow(e->kind, swept_socket * instances + i, e->config,
				  lines_per_ns * e->part[direction] / instances);
	}
}

void __wrap_traffic_pass(const struct traffic *traffic, enum direction direction)
{
	set_flows(direction, TRAFFIC_BYTES_PER_NS / 64.0);
	fake_advance(traffic->size / TRAFFIC_BYTES_PER_NS);
	set_flows(direction, 0);
	if (burst.part[0] > 0)
		fake_flow(burst.kind, FAKE_ALL, burst.config,
			  direction == TRAFFIC_READ ? burst.part[0] : 0);
}

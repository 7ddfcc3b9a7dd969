// SPDX-License-Identifier: BSD-3-Clause
#include "daemon/hardware.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "backend/perf.h"
#include "events/encode.h"

/* A probe displaces every group until the next time slice, so all users share one. */
#define PROBE_LASTS_NS (250 * NS_PER_MS)

/* How often to look again at a PMU that is there but was of no use. */
#define RETRY_NS NS_PER_S

struct zen_last_probe {
	uint64_t until;
	unsigned free;
	bool ever_free;
};

static void read_online(const struct zen_sysfs *fs, struct zen_bitmap *online)
{
	struct zen_error ignored;

	if (zen_sysfs_bitmap(fs, online, &ignored, ZEN_CPU_DIR "/online"))
		*online = (struct zen_bitmap){ 0 };
}

enum zen_status zen_hardware_survey(struct zen_hardware *hardware, struct zen_error *err)
{
	struct zen_hardware new = { .root = hardware->root, .raw = hardware->raw };
	enum zen_status status = zen_machine_open(&new.machine, new.root, err);

	if (status)
		return status;
	read_online(&new.machine->fs, &new.online);
	zen_machine_survey(new.machine);
	for (enum zen_kind kind = 0; kind < ZEN_KINDS; kind++) {
		new.probe[kind] = calloc(new.machine->pmu[kind].nr_instances + 1,
					 sizeof(struct zen_last_probe));
		if (!new.probe[kind]) {
			zen_hardware_close(&new);
			return zen_fail_nomem(err);
		}
	}
	zen_hardware_close(hardware);
	*hardware = new;
	return ZEN_OK;
}

void zen_hardware_close(struct zen_hardware *hardware)
{
	for (enum zen_kind kind = 0; kind < ZEN_KINDS; kind++)
		free(hardware->probe[kind]);
	zen_machine_close(hardware->machine);
}

static enum zen_kind kind_of(const struct zen_instance_name *name)
{
	if (strcmp(name->pmu, zen_kind_name(ZEN_L3)) == 0)
		return ZEN_L3;
	return strcmp(name->pmu, zen_kind_name(ZEN_DF)) == 0 ? ZEN_DF : ZEN_UMC;
}

/* An instance of the PMU in @name, in @domain or, if that is -1, in any. */
static const struct zen_instance *instance_in(const struct zen_machine *machine,
					      const struct zen_instance_name *name, int domain)
{
	const struct zen_pmu *pmu = &machine->pmu[kind_of(name)];

	for (size_t i = 0; !pmu->fault.status && i < pmu->nr_instances; i++)
		if ((domain < 0 || pmu->instances[i].domain == domain) &&
		    strcmp(pmu->instances[i].pmu, name->pmu) == 0)
			return &pmu->instances[i];
	return NULL;
}

/* A client shows this only when it has tried each CPU of the domain. */
static bool refuse_offline(struct zen_reply *reply, const char *pmu, int cpu)
{
	return zen_refuse(
		reply, ZEN_OFFLINE,
		"%s cannot count for CPU %d, whose domain has gone offline; bring it back "
		"online, or run the program again",
		pmu, cpu);
}

const struct zen_instance *zen_hardware_recall(const struct zen_hardware *hardware,
					       const struct zen_instance_name *name,
					       struct zen_reply *reply)
{
	const struct zen_machine *machine = hardware->machine;
	struct zen_error err = machine->pmu[kind_of(name)].fault;
	const struct zen_instance *instance;
	int domain;

	if (!err.status && !zen_topology_place(&machine->topology, name->cpu)) {
		refuse_offline(reply, name->pmu, name->cpu);
		return NULL;
	}
	if (err.status || zen_machine_domain(machine, kind_of(name), name->cpu, &domain, &err)) {
		zen_reply_set(reply, ZEN_FAILED, "%s", err.text);
		return NULL;
	}
	instance = instance_in(machine, name, domain);
	if (instance && instance->type == name->type)
		return instance;
	zen_reply_set(reply, ZEN_FAILED,
		      "this node has no %s of type %" PRIu32 " for CPU %d; run the program again, "
		      "with no PAPI_AMD_UNCORE_ROOT",
		      name->pmu, name->type, name->cpu);
	return NULL;
}

/* Once the driver has been unloaded, its types can go to any other PMU. */
static bool is_stale(const struct zen_hardware *hardware, const struct zen_instance_name *name)
{
	const struct zen_instance *known = instance_in(hardware->machine, name, -1);
	const struct zen_sysfs *fs = &hardware->machine->fs;
	struct zen_bitmap online;
	struct zen_error ignored;
	uint32_t type;

	read_online(fs, &online);
	if (memcmp(&online, &hardware->online, sizeof(online)) != 0)
		return true;
	if (zen_sysfs_number(fs, &type, &ignored, ZEN_PMU_DIR "/%s/type", name->pmu))
		return known != NULL;
	return known ? type != known->type : zen_now() >= hardware->retry_at;
}

const struct zen_instance *zen_hardware_find(struct zen_hardware *hardware,
					     const struct zen_instance_name *name,
					     struct zen_reply *reply)
{
	struct zen_error err;

	if (is_stale(hardware, name)) {
		if (zen_hardware_survey(hardware, &err)) {
			zen_reply_set(reply, ZEN_FAILED, "%s", err.text);
			return NULL;
		}
		if (!instance_in(hardware->machine, name, -1))
			hardware->retry_at = zen_now() + RETRY_NS;
	}
	return zen_hardware_recall(hardware, name, reply);
}

/* Which of @configs, as a bit for each, @request has among its counters when it has no qualifier.
 */
static uint64_t counters_among(struct zen_request *request, const struct zen_machine *machine,
			       const struct zen_config *configs, size_t nr)
{
	static const struct zen_given no_fields;
	const struct zen_run *run = request->formula.run;
	struct zen_error ignored;
	uint64_t found = 0;

	if (zen_encode_check(machine, &request->formula, &ignored) ||
	    zen_encode_extra(request, machine, &no_fields, &ignored))
		return 0;
	for (; run < request->formula.run + ZEN_MAX_RUNS; run++) {
		for (unsigned nth = 0; nth < run->count; nth++) {
			struct zen_config counter = zen_encode(request, machine, run, nth);

			for (size_t i = 0; i < nr; i++)
				found |= (uint64_t)(memcmp(&counter, &configs[i],
							   sizeof(counter)) == 0)
					 << i;
		}
	}
	return found;
}

/* The first of @configs that no named event of this machine uses on @kind, or NULL. */
static const struct zen_config *first_unnamed(const struct zen_machine *machine, enum zen_kind kind,
					      const struct zen_config *configs, size_t nr)
{
	enum zen_component component = kind == ZEN_L3 ? ZEN_AMD_L3 : ZEN_AMD_DF;
	struct zen_request request = { 0 };
	uint64_t named = 0;

	for (unsigned index = 0;
	     zen_catalog_get(&machine->processor.known, component, index, &request.event);
	     index++) {
		for (unsigned i = 0; !request.event.raw && i < request.event.nr_sources; i++) {
			request.formula = request.event.sources[i];
			if (request.formula.kind == kind)
				named |= counters_among(&request, machine, configs, nr);
		}
	}
	for (size_t i = 0; i < nr; i++)
		if (!(named >> i & 1))
			return &configs[i];
	return NULL;
}

static bool explain(const struct zen_instance *instance, int error, struct zen_reply *reply)
{
	if (error == EACCES || error == EPERM)
		return zen_refuse(reply, ZEN_DENIED,
				  "the kernel does not let it count (%s); " ZEN_NEEDS_CAPABILITY,
				  strerror(error));
	if (error == ENODEV)
		return refuse_offline(reply, instance->pmu, instance->cpu);
	return zen_refuse(reply, ZEN_FAILED, "the kernel gave it no counter of %s on CPU %d: %s",
			  instance->pmu, instance->cpu, strerror(error));
}

bool zen_hardware_open(const struct zen_hardware *hardware, const struct zen_instance *instance,
		       const struct zen_config *configs, size_t nr, int *fds,
		       struct zen_reply *reply)
{
	const struct zen_machine *machine = hardware->machine;
	unsigned counters = machine->pmu[instance->kind].counters;
	const struct zen_config *unnamed;
	int error;

	/* Some kernels open a group that can never run, and it still takes others' time slices. */
	if (nr > counters)
		return zen_refuse(reply, ZEN_OVER_LIMIT,
				  "%s has %u counters, too few for a group of %zu", instance->pmu,
				  counters, nr);
	unnamed = hardware->raw ? NULL : first_unnamed(machine, instance->kind, configs, nr);
	if (unnamed)
		return zen_refuse(reply, ZEN_DENIED,
				  "it serves only named events, with no core filter, and %s's "
				  "encoding %#" PRIx64
				  " is not one of those; ask the administrator to "
				  "start it with --raw",
				  instance->pmu, unnamed->word[0]);
	error = -zen_perf_open_group(fds, machine, instance, configs, nr);
	if (error)
		return explain(instance, error, reply);
	return true;
}

bool zen_hardware_probe(struct zen_hardware *hardware, const struct zen_instance *instance,
			bool any, struct zen_reply *reply)
{
	const struct zen_pmu *pmu = &hardware->machine->pmu[instance->kind];
	struct zen_last_probe *probe = &hardware->probe[instance->kind][instance - pmu->instances];
	int free;

	if (any && !probe->ever_free)
		probe->ever_free = zen_perf_has_idle_counter(instance);
	if (zen_now() >= probe->until && !(any && probe->ever_free)) {
		free = zen_perf_free_counters(instance, pmu->counters);
		if (free < 0)
			return explain(instance, -free, reply);
		probe->until = zen_now() + PROBE_LASTS_NS;
		probe->free = (unsigned)free;
		probe->ever_free |= free > 0;
	}
	reply->value = any ? probe->ever_free : probe->free;
	return true;
}

// SPDX-License-Identifier: BSD-3-Clause
#include "machine/root.h"

#include <linux/perf_event.h>
#include <stdarg.h>
#include <string.h>

#include "machine/instances.h"

const struct zen_sysfs zen_this_node = { .root = NULL };

struct comparison {
	const struct zen_machine *machine;
	const struct zen_sysfs *live;
	char difference[96]; /* the first that was found */
};

static __attribute__((format(printf, 2, 3))) void differs(struct comparison *c, const char *format,
							  ...)
{
	va_list args;

	va_start(args, format);
	if (!*c->difference)
		vsnprintf(c->difference, sizeof(c->difference), format, args);
	va_end(args);
}

bool zen_is_stand_in(const struct zen_machine *machine)
{
	bool any = false;

	for (const struct zen_pmu *pmu = machine->pmu; pmu < machine->pmu + ZEN_KINDS; pmu++) {
		if (pmu->fault.status)
			continue;
		if (pmu->first.type != PERF_TYPE_SOFTWARE)
			return false;
		any = true;
	}
	return any;
}

static void compare_processors(struct comparison *c)
{
	const struct zen_processor *described = &c->machine->processor;
	struct zen_processor live;
	struct zen_error ignored;

	if (!zen_processor_read(&live, c->live, &ignored) &&
	    (live.family != described->family || live.model != described->model))
		differs(c, "this processor is family %xh, model %02xh", live.family, live.model);
}

/* Whether directory @dir has the same numbered entries in both, or cannot be read in @c->live. */
static bool has_same_entries(const struct comparison *c, const char *dir, const char *prefix,
			     struct zen_bitmap *live)
{
	struct zen_bitmap described;
	struct zen_error ignored;

	zen_sysfs_numbered(&c->machine->fs, prefix, &described, &ignored, "%s", dir);
	return zen_sysfs_numbered(c->live, prefix, live, &ignored, "%s", dir) ||
	       memcmp(live, &described, sizeof(described)) == 0;
}

static void compare_pmu(struct comparison *c, enum zen_kind kind, const char *name)
{
	struct zen_bitmap described_cpus, live_cpus;
	struct zen_instance described, live;
	struct zen_error ignored;

	/* What the root itself lacks is for the survey to report. */
	if (zen_instance_read(&described, &described_cpus, &c->machine->fs, kind, name, &ignored))
		return;
	if (zen_instance_read(&live, &live_cpus, c->live, kind, name, &ignored))
		differs(c, "there is no %s here", name);
	else if (live.type != described.type ||
		 memcmp(&live_cpus, &described_cpus, sizeof(live_cpus)) != 0)
		differs(c, "%s has another type or cpumask here", name);
}

static void compare_formats(struct comparison *c, const char *name)
{
	struct zen_format described, live;
	struct zen_error ignored;

	if (zen_format_read(&described, &c->machine->fs, name, &ignored) ||
	    zen_format_read(&live, c->live, name, &ignored))
		return;
	for (const struct zen_field *f = described.fields;
	     f < described.fields + described.nr_fields; f++) {
		const struct zen_field *own = zen_format_find(&live, f->name);

		if (!own || own->word != f->word || own->bits != f->bits)
			differs(c, "%s has another format here", name);
	}
}

static void compare_controllers(struct comparison *c)
{
	struct zen_bitmap numbers;

	if (!has_same_entries(c, ZEN_PMU_DIR, "amd_umc_", &numbers))
		differs(c, "this node has other memory controllers");
	zen_bitmap_for_each(number, &numbers) {
		char name[24];

		snprintf(name, sizeof(name), "amd_umc_%d", number);
		compare_pmu(c, ZEN_UMC, name);
	}
}

static void compare_nodes(struct comparison *c)
{
	const struct zen_pmu *pmu = c->machine->pmu;
	struct zen_bitmap nodes;

	compare_processors(c);
	for (enum zen_kind kind = 0; kind < ZEN_KINDS; kind++) {
		if (pmu[kind].fault.status)
			continue;
		compare_pmu(c, kind, pmu[kind].first.pmu);
		compare_formats(c, pmu[kind].first.pmu);
		if (kind == ZEN_UMC)
			compare_controllers(c);
	}
	if (!has_same_entries(c, ZEN_NODE_DIR, "node", &nodes))
		differs(c, "this node has other NUMA nodes");
}

/* On a node without our PMUs, one of their type numbers may belong to PMU @name. */
static void compare_stranger(const char *name, void *arg)
{
	struct comparison *c = arg;
	const struct zen_pmu *pmu = c->machine->pmu;
	struct zen_error ignored;
	uint32_t type;

	if (zen_sysfs_number(c->live, &type, &ignored, ZEN_PMU_DIR "/%s/type", name))
		return;
	for (enum zen_kind kind = 0; kind < ZEN_KINDS; kind++)
		if (!pmu[kind].fault.status && pmu[kind].first.type == type)
			differs(c, "the type of its %s is that of %.32s here", pmu[kind].first.pmu,
				name);
}

enum zen_status zen_root_check(const struct zen_machine *machine, const struct zen_sysfs *live,
			       struct zen_error *err)
{
	struct comparison c = { .machine = machine, .live = live };
	struct zen_error ignored;

	if (!machine->fs.root || zen_is_stand_in(machine) || !zen_sysfs_exists(live, ZEN_PMU_DIR))
		return ZEN_OK;
	if (zen_has_uncore_pmu(live))
		compare_nodes(&c);
	else
		zen_sysfs_list(live, compare_stranger, &c, &ignored, ZEN_PMU_DIR);
	if (*c.difference)
		return zen_fail(err, ZEN_EMACHINE,
				"PAPI_AMD_UNCORE_ROOT describes another machine, so counts would "
				"be wrong; unset it (%s)",
				c.difference);
	return ZEN_OK;
}

enum zen_status zen_machine_open_to_count(struct zen_machine **machine, struct zen_error *err)
{
	struct zen_machine *opened;
	enum zen_status status = zen_machine_open(&opened, zen_sysfs_default_root(), err);

	if (status)
		return status;
	status = zen_root_check(opened, &zen_this_node, err);
	if (status)
		zen_machine_close(opened);
	else
		*machine = opened;
	return status;
}

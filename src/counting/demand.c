// SPDX-License-Identifier: BSD-3-Clause
#include "counting/demand.h"

#include <stdlib.h>
#include <string.h>

#include "counting/schedule.h"

static void add_up(struct zen_demand demand[ZEN_KINDS], const struct zen_schedule *schedule)
{
	size_t on_instance = 0;

	for (size_t i = 0; i < schedule->nr_groups; i++) {
		const struct zen_scheduled_group *group = &schedule->groups[i];
		struct zen_demand *d = &demand[group->instance->kind];

		on_instance = (group->place ? on_instance : 0) + group->nr;
		d->counters += group->nr;
		d->groups++;
		d->instances += !group->place;
		if (d->instance_counters < on_instance) {
			d->instance_counters = on_instance;
			d->instance_groups = group->instance_groups;
		}
	}
}

enum zen_status zen_demand_of(struct zen_demand demand[ZEN_KINDS],
			      const struct zen_machine *machine,
			      const struct zen_request *const *request, size_t count,
			      struct zen_error *err)
{
	enum zen_status status = ZEN_OK;
	struct zen_counter_list list = { 0 };
	struct zen_schedule schedule = { 0 };

	for (size_t i = 0; !status && i < count; i++) {
		struct zen_bitmap domains;

		if (!request[i])
			continue;
		status = zen_resolve_domains(&domains, request[i], machine, NULL, err);
		if (!status)
			status = zen_counter_list_add(&list, request[i], machine, &domains, err);
	}
	if (!status)
		status = zen_schedule_make(&schedule, machine, &list, NULL, 0, err);
	memset(demand, 0, ZEN_KINDS * sizeof(*demand));
	add_up(demand, &schedule);
	zen_schedule_free(&schedule);
	zen_counter_list_free(&list);
	return status;
}

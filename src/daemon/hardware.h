/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The service's view of the node, which follows hotplug, and the one place where it opens counters.
 * Of what a client sends, only the configurations ever reach the kernel.
 */
#ifndef ZEN_DAEMON_HARDWARE_H
#define ZEN_DAEMON_HARDWARE_H

#include "daemon/message.h"

#define ZEN_NEEDS_CAPABILITY                                                                    \
	"it needs CAP_PERFMON, or CAP_SYS_ADMIN where perf_event_paranoid is above 2: see man " \
	"papi_amd_uncored"

struct zen_last_probe;

struct zen_hardware {
	const char *root;
	bool raw;
	struct zen_machine *machine;
	struct zen_bitmap online;		 /* just before the survey */
	uint64_t retry_at;			 /* for a PMU that the survey could not use */
	struct zen_last_probe *probe[ZEN_KINDS]; /* by instance */
};

/* Surveys the machine, in place of any earlier survey. If it fails, that one stays. */
enum zen_status zen_hardware_survey(struct zen_hardware *hardware, struct zen_error *err);
void zen_hardware_close(struct zen_hardware *hardware);

/* The instance that @name meant at the last survey, or NULL. It is valid until the next survey. */
const struct zen_instance *zen_hardware_recall(const struct zen_hardware *hardware,
					       const struct zen_instance_name *name,
					       struct zen_reply *reply);

/* The same, after a new survey if CPUs or the driver have come or gone. */
const struct zen_instance *zen_hardware_find(struct zen_hardware *hardware,
					     const struct zen_instance_name *name,
					     struct zen_reply *reply);

/* Opens a disabled group on an instance that was just found, if its encodings are allowed. */
bool zen_hardware_open(const struct zen_hardware *hardware, const struct zen_instance *instance,
		       const struct zen_config *configs, size_t nr, int *fds,
		       struct zen_reply *reply);

/* Puts the number of an instance's free counters in @reply; with @any, whether one ever was. */
bool zen_hardware_probe(struct zen_hardware *hardware, const struct zen_instance *instance,
			bool any, struct zen_reply *reply);

#endif

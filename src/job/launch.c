// SPDX-License-Identifier: BSD-3-Clause
#include "job/launch.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "util/util.h"
#include "job/stamp.h"

/* Slurm numbers the batch script, and salloc's shell, with the last few 32-bit values. */
#define SLURM_FIRST_SPECIAL_STEP 0xfffffff0u

/*
 * The innermost first. Only its own variables name a launch: mpirun in a Slurm job starts its
 * daemons with srun, so the ranks on other nodes have a SLURM_STEP_ID that the first node's lack.
 */
static const struct launcher {
	const char *rank, *ranks, *name[6];
} launchers[] = {
	{ .rank = "OMPI_COMM_WORLD_RANK",
	  .ranks = "OMPI_COMM_WORLD_SIZE",
	  .name = { "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid",
		    "OMPI_MCA_orte_precondition_transports" } },
	{ .rank = "MV2_COMM_WORLD_RANK", .ranks = "MV2_COMM_WORLD_SIZE" },
	{ .rank = "PMI_RANK",
	  .ranks = "PMI_SIZE",
	  .name = { "PMI_JOBID", "I_MPI_HYDRA_UUID", "PALS_APID", "FLUX_JOB_ID", "SLURM_JOB_ID",
		    "PBS_JOBID" } },
	{ .rank = "PALS_RANKID", .name = { "PALS_APID" } },
	{ .rank = "FLUX_TASK_RANK", .ranks = "FLUX_JOB_SIZE", .name = { "FLUX_JOB_ID" } },
	{ .rank = "PMIX_RANK", .name = { "PMIX_NAMESPACE" } },
	{ .rank = "SLURM_PROCID", .name = { "SLURM_JOB_ID", "SLURM_STEP_ID" } },
	{ .rank = "ALPS_APP_PE", .name = { "ALPS_APP_ID" } },
};

static const char *variable(const char *name)
{
	const char *text = name ? getenv(name) : NULL;

	return text ? text : "";
}

/* Returns 0 if it is not set. */
static uint64_t number_in(const char *name, uint64_t most)
{
	uint64_t number = 0;
	char text[32];

	snprintf(text, sizeof(text), "%s", variable(name));
	if (*text && (!zen_parse_number(zen_trim(text), &number) || number > most)) {
		pr_err("the launcher's %s is \"%.32s\", not a number up to %" PRIu64, name,
		       variable(name), most);
		exit(EXIT_NO);
	}
	return number;
}

/* SLURM_NTASKS is also set for the batch script, which is one process. */
static int slurm_ranks(void)
{
	if (!*variable("SLURM_STEP_ID") || *variable("SLURM_STEP_ID") == '-' ||
	    number_in("SLURM_STEP_ID", UINT32_MAX) >= SLURM_FIRST_SPECIAL_STEP)
		return 0;
	return (int)number_in(*variable("SLURM_STEP_NUM_TASKS") ? "SLURM_STEP_NUM_TASKS"
								: "SLURM_NTASKS",
			      INT_MAX);
}

static int ranks_of(const struct launcher *launcher)
{
	if (launcher->ranks)
		return (int)number_in(launcher->ranks, INT_MAX);
	if (strcmp(launcher->rank, "SLURM_PROCID") == 0 ||
	    zen_same_start(variable("PMIX_NAMESPACE"), "slurm.", strlen("slurm.")))
		return slurm_ranks();
	return 0;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
	return zen_hash(hash, text, strlen(text) + 1);
}

void launch_read(struct launch *launch)
{
	const struct launcher *launcher = launchers;
	uint64_t hash = ZEN_HASH_START;

	while (launcher < launchers + ZEN_COUNT(launchers) && !*variable(launcher->rank))
		launcher++;
	if (launcher < launchers + ZEN_COUNT(launchers)) {
		launch->ranks = ranks_of(launcher);
		launch->rank = (int)number_in(
			launcher->rank, launch->ranks ? (uint64_t)launch->ranks - 1 : INT_MAX);
		hash = zen_hash(hash, &launch->ranks, sizeof(launch->ranks));
		for (size_t i = 0; i < ZEN_COUNT(launcher->name); i++)
			hash = hash_text(hash, variable(launcher->name[i]));
	} else {
		const uint64_t unique[] = { (uint64_t)getpid(), stamp_unix_ns() };

		*launch = (struct launch){ .ranks = 1 };
		hash = zen_hash(hash_text(hash, stamp_host()), unique, sizeof(unique));
	}
	snprintf(launch->id, sizeof(launch->id), "%016" PRIx64, hash);
}

bool launch_is_launcher(const char *program)
{
	static const char *const names[] = { "mpirun", "mpiexec", "orterun", "prterun",
					     "srun",   "aprun",	  "jsrun",   "ibrun" };
	const char *slash = strrchr(program, '/'), *name = slash ? slash + 1 : program;
	size_t length = strcspn(name, "._"); /* mpiexec.hydra, mpirun_rsh */

	for (size_t i = 0; i < ZEN_COUNT(names); i++)
		if (strlen(names[i]) == length && strncmp(name, names[i], length) == 0)
			return true;
	return false;
}

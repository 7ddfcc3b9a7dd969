// SPDX-License-Identifier: BSD-3-Clause
#include "base/launcher.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/*
 * Only its own variables name a launch: mpirun in a Slurm job starts its daemons with srun, so the
 * ranks on other nodes have a SLURM_STEP_ID that the first node's lack. A FLUX_JOB_ID is unique
 * only in its instance, and each `flux batch` is one (flux-core, src/shell/shell.c).
 */
/* clang-format off */
const struct zen_launcher zen_launchers[] = {
	{ .name = "Open MPI", .rank = "OMPI_COMM_WORLD_RANK", .ranks = "OMPI_COMM_WORLD_SIZE",
	  .launch = { "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid",
		      "OMPI_MCA_orte_precondition_transports" } },
	{ .name = "MVAPICH", .rank = "MV2_COMM_WORLD_RANK", .ranks = "MV2_COMM_WORLD_SIZE",
	  .hydra = true },
	{ .name = "MVAPICH", .rank = "MVP_COMM_WORLD_RANK", .ranks = "MVP_COMM_WORLD_SIZE",
	  .hydra = true },
	{ .name = "PMI", .rank = "PMI_RANK", .ranks = "PMI_SIZE", .hydra = true,
	  .launch = { "PMI_JOBID", "I_MPI_HYDRA_UUID", "PALS_APID", "FLUX_JOB_ID",
		      "FLUX_JOB_ID_PATH" } },
	{ .name = "PMI", .rank = "PMI_ID", .hydra = true }, /* mpiexec -pmi-port */
	{ .name = "PALS", .rank = "PALS_RANKID", .launch = { "PALS_APID" } },
	{ .name = "Flux", .rank = "FLUX_TASK_RANK", .ranks = "FLUX_JOB_SIZE",
	  .launch = { "FLUX_JOB_ID", "FLUX_JOB_ID_PATH" } },
	{ .name = "PMIx", .rank = "PMIX_RANK", .launch = { "PMIX_NAMESPACE" } },
	{ .name = "Slurm", .rank = "SLURM_PROCID", .ranks = "SLURM_STEP_NUM_TASKS",
	  .launch = { "SLURM_JOB_ID", "SLURM_STEP_ID" } },
	{ .name = "ALPS", .rank = "ALPS_APP_PE", .launch = { "ALPS_APP_ID" } },
	{ 0 },
};

const struct zen_scheduler zen_schedulers[] = {
	{ .name = "Slurm", .job = "SLURM_JOB_ID", .task = "SLURM_ARRAY_TASK_ID",
	  .array = "SLURM_ARRAY_JOB_ID", .attempt = "SLURM_RESTART_COUNT",
	  .nodes = "SLURM_JOB_NUM_NODES" },
	{ .name = "PBS", .job = "PBS_JOBID", .task = "PBS_ARRAY_INDEX",
	  .hosts_file = "PBS_NODEFILE" },
	{ .name = "LSF", .job = "LSB_JOBID", .task = "LSB_JOBINDEX", .hosts = "LSB_MCPU_HOSTS" },
	{ .name = "Flux", .job = "FLUX_JOB_ID", .nodes = "FLUX_JOB_NNODES" },
	{ .name = "Grid Engine", .job = "JOB_ID", .task = "SGE_TASK_ID", .attempt = "RESTARTED",
	  .nodes = "NHOSTS" },
	{ 0 },
};
/* clang-format on */

const char *zen_variable(const char *name)
{
	const char *text = name ? getenv(name) : NULL;

	return text ? text : "";
}

static bool hash_variable(uint64_t *hash, const char *name)
{
	const char *text = zen_variable(name);

	*hash = zen_hash(*hash, text, strlen(text) + 1);
	return *text;
}

/* All that are set count, as launchers nest. */
bool zen_hash_launch(uint64_t *hash)
{
	bool named = false;

	for (const struct zen_launcher *launcher = zen_launchers; launcher->name; launcher++)
		for (size_t i = 0; i < ZEN_LAUNCH_NAMES; i++)
			named |= hash_variable(hash, launcher->launch[i]);
	for (const struct zen_scheduler *scheduler = zen_schedulers; scheduler->name; scheduler++) {
		named |= hash_variable(hash, scheduler->job);
		hash_variable(hash, scheduler->task);
	}
	return named;
}

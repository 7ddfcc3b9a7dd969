// SPDX-License-Identifier: BSD-3-Clause
#include "job/launch.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/launcher.h"
#include "base/text.h"
#include "job/host.h"
#include "job/proc.h"
#include "util/util.h"

/* Slurm numbers the batch script, and salloc's shell, with the last few 32-bit values. */
#define SLURM_FIRST_SPECIAL_STEP 0xfffffff0u
#define SLURM_DAEMON "slurmstepd"

static bool is_set(const char *name)
{
	return *zen_variable(name);
}

/* Returns 0 if it is not set. */
static uint64_t number_in(const char *name, uint64_t most)
{
	uint64_t number = 0;
	char text[32];

	snprintf(text, sizeof(text), "%s", zen_variable(name));
	if (*text && (!zen_parse_number(zen_trim(text), &number) || number > most)) {
		pr_err("the launcher's %s is \"%.32s\", not a number up to %" PRIu64, name,
		       zen_variable(name), most);
		exit(EXIT_NO);
	}
	return number;
}

/*
 * The shell of `srun --pty bash` is task 0 of a real step, whose other tasks exit (srun.1). What it
 * starts with srun or sbatch inherits SLURM_PTY_PORT, but has no terminal, and a slurmstepd above.
 */
static bool is_under_pty_shell(void)
{
	struct proc self, other;

	if (!is_set("SLURM_PTY_PORT") || number_in("SLURM_PROCID", INT_MAX) ||
	    !proc_read(&self, getpid()))
		return false;
	if (proc_find_ancestor(&other, SLURM_DAEMON))
		return self.has_terminal && other.pid != self.parent;
	return self.has_terminal || proc_find_setter(&other, "SLURM_PROCID");
}

/* A batch script has SLURM_PROCID too, but no step. */
static bool is_slurm_task(void)
{
	return is_set("SLURM_STEP_ID") && *zen_variable("SLURM_STEP_ID") != '-' &&
	       number_in("SLURM_STEP_ID", UINT32_MAX) < SLURM_FIRST_SPECIAL_STEP &&
	       !is_under_pty_shell();
}

/* Slurm's PMI_JOBID is "JOB.STEP". Hydra leaves that be, but sets MPI_LOCALRANKID. */
static bool pmi_is_slurms(void)
{
	const char *id = zen_variable("PMI_JOBID");

	return strchr(id, '.') && !id[strspn(id, "0123456789.")] && !is_set("MPI_LOCALRANKID");
}

/* What srun's plugins set stays for an srun within it, so only Slurm's own variables are trusted.
 */
static bool started_us(const struct zen_launcher *launcher)
{
	if (!is_set(launcher->rank))
		return false;
	if (strcmp(launcher->name, "Slurm") == 0)
		return is_slurm_task();
	if (!is_set("SLURM_PROCID"))
		return true;
	if (strcmp(launcher->name, "PMIx") == 0)
		return !zen_same_start(zen_variable("PMIX_NAMESPACE"), "slurm.", strlen("slurm."));
	return strcmp(launcher->name, "PMI") != 0 || !pmi_is_slurms();
}

static void add_name(struct launch *launch, const char *text)
{
	launch->key = zen_hash(launch->key, text, strlen(text) + 1);
	launch->named |= *text != '\0';
}

/* No variable names a launch of Hydra's, but each node's proxy is told where mpiexec listens. */
static void add_hydra_name(struct launch *launch)
{
	static const char *const options[] = { "--control-port", "--pgid" };
	struct proc proxy;

	if (!proc_find_ancestor(&proxy, "hydra_pmi_proxy"))
		return;
	for (size_t i = 0; i < ZEN_COUNT(options); i++) {
		char *value = proc_option(proxy.pid, options[i]);

		if (!value)
			return;
		add_name(launch, value);
		free(value);
	}
}

static void read_launcher(struct launch *launch, const struct zen_launcher *launcher)
{
	const char *ranks = launcher->ranks;
	struct proc parent;

	if (strcmp(launcher->name, "Slurm") == 0) {
		launch->step = zen_variable("SLURM_STEP_ID");
		ranks = is_set(ranks) ? ranks : "SLURM_NTASKS";
	}
	launch->launcher = launcher->name;
	launch->ranks = (int)number_in(ranks, INT_MAX);
	launch->rank = (int)number_in(launcher->rank,
				      launch->ranks ? (uint64_t)launch->ranks - 1 : INT_MAX);

	launch->key = zen_hash(ZEN_HASH_START, &launch->ranks, sizeof(launch->ranks));
	for (size_t i = 0; i < ZEN_LAUNCH_NAMES; i++)
		add_name(launch, zen_variable(launcher->launch[i]));
	if (launcher->hydra)
		add_hydra_name(launch);
	if (!launch->named)
		add_name(launch, zen_variable(JOB_VARIABLE));
	if (!launch->named && proc_find_setter(&parent, launcher->rank))
		snprintf(launch->parent, sizeof(launch->parent), "%d-%llu", parent.pid,
			 parent.started);
}

void launch_read(struct launch *launch)
{
	const struct zen_launcher *launcher = zen_launchers;

	while (launcher->name && !started_us(launcher))
		launcher++;
	*launch = (struct launch){ 0 };
	if (launcher->name)
		read_launcher(launch, launcher);
	else
		*launch = (struct launch){ .ranks = 1, .key = host_unique_id(), .named = true };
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

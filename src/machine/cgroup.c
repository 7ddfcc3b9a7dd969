// SPDX-License-Identifier: BSD-3-Clause
/* The files' formats are in cgroups(7) and proc_pid_mountinfo(5). */
#include "machine/cgroup.h"

#include <string.h>

#include "base/text.h"

#define CGROUPS "proc/self/cgroup"
#define MOUNTS "proc/self/mountinfo"
#define MAX_DIRECTORY (ZEN_PATH_MAX - 32) /* leaves room for a file's name */

struct cgroup {
	const char *controller;
	int version; /* of the hierarchy that has that controller; 0 if there is none */
	char path[MAX_DIRECTORY];      /* within that hierarchy */
	bool mounted;		       /* some part of the hierarchy is */
	char directory[MAX_DIRECTORY]; /* empty unless a mount shows this cgroup */
	size_t mount_length;	       /* the part of @directory that is the mount point */
	bool too_long;
};

static bool names_controller(const struct cgroup *cgroup, char *list)
{
	while (list)
		if (strcmp(strsep(&list, ","), cgroup->controller) == 0)
			return true;
	return false;
}

/* "ID:CONTROLLERS:PATH". A controller that no v1 hierarchy holds is left to v2, whose ID is 0. */
static void note_cgroup(char *line, void *arg)
{
	struct cgroup *cgroup = arg;
	const char *id = strsep(&line, ":");
	char *controllers = strsep(&line, ":");

	if (!line)
		return;
	if (names_controller(cgroup, controllers))
		cgroup->version = 1;
	else if (!cgroup->version && strcmp(id, "0") == 0)
		cgroup->version = 2;
	else
		return;
	cgroup->path[0] = '\0';
	cgroup->too_long = !zen_append(cgroup->path, sizeof(cgroup->path), "%s", line);
}

static char *field_after(char **line, unsigned skipped)
{
	while (skipped--)
		strsep(line, " ");
	return strsep(line, " ");
}

/*
 * "ID PARENT DEVICE ROOT POINT ... - TYPE SOURCE OPTIONS". A container may mount only its own part
 * of a hierarchy, which ROOT then names.
 */
static void note_mount(char *line, void *arg)
{
	struct cgroup *cgroup = arg;
	const char *root = field_after(&line, 3), *point = field_after(&line, 0), *type, *below;
	size_t skip;

	line = line ? strstr(line, " - ") : NULL;
	type = field_after(&line, 2);
	if (!type || strcmp(type, cgroup->version == 1 ? "cgroup" : "cgroup2") != 0 ||
	    (cgroup->version == 1 && !names_controller(cgroup, field_after(&line, 1))))
		return;
	cgroup->mounted = true;
	skip = strcmp(root, "/") == 0 ? 0 : strlen(root);
	if (*point != '/' || strncmp(cgroup->path, root, skip) != 0)
		return;
	below = cgroup->path + skip;
	if (*below && *below != '/')
		return;

	/* A later mount may cover an earlier one. */
	cgroup->directory[0] = '\0';
	cgroup->mount_length = strlen(point + 1);
	if (!zen_append(cgroup->directory, sizeof(cgroup->directory), "%s%s", point + 1, below))
		cgroup->too_long = true;
}

/* The name of the file in @directory that lists its CPUs, or NULL. */
static const char *find_list(const struct zen_sysfs *fs, const char *directory)
{
	/* v2, v1, and v1 mounted with noprefix */
	static const char *const names[] = { "cpuset.cpus.effective", "cpuset.effective_cpus",
					     "effective_cpus" };

	for (size_t i = 0; i < ZEN_COUNT(names); i++)
		if (zen_sysfs_exists(fs, "%s/%s", directory, names[i]))
			return names[i];
	return NULL;
}

static enum zen_status locate(struct cgroup *cgroup, const struct zen_sysfs *fs,
			      struct zen_error *err)
{
	enum zen_status status = ZEN_OK;

	if (zen_sysfs_exists(fs, CGROUPS))
		status = zen_sysfs_lines(fs, note_cgroup, cgroup, err, CGROUPS);
	if (!status && cgroup->version)
		status = zen_sysfs_lines(fs, note_mount, cgroup, err, MOUNTS);
	if (status || !cgroup->version || (!cgroup->mounted && strcmp(cgroup->path, "/") == 0))
		return status;
	if (cgroup->too_long)
		return zen_fail(err, ZEN_EMACHINE,
				"cannot tell the job's CPUs: its cgroup's path is past the limit "
				"of %d characters",
				MAX_DIRECTORY - 1);

	/* A cgroup outside the process's cgroup namespace has a path that begins with "/..". */
	if (!*cgroup->directory || strstr(cgroup->directory, "/..") ||
	    !zen_sysfs_exists(fs, "%s", cgroup->directory))
		return zen_fail(err, ZEN_EMACHINE,
				"cannot tell the job's CPUs: no mount shows its cgroup; mount "
				"/sys/fs/cgroup in the container, or give a number in place of "
				"\"job\" (the cgroup is %.128s)",
				cgroup->path);
	return ZEN_OK;
}

/* Moves to the parent cgroup. Past the mount point, the directory becomes empty. */
static void go_up(struct cgroup *cgroup)
{
	char *last = strrchr(cgroup->directory + cgroup->mount_length, '/');

	*(last ? last : cgroup->directory) = '\0';
}

enum zen_status zen_cpuset_read(struct zen_bitmap *cpus, const struct zen_sysfs *fs,
				struct zen_error *err)
{
	struct cgroup cgroup = { .controller = "cpuset" };
	enum zen_status status = locate(&cgroup, fs, err);

	if (status)
		return status;

	/* Under v2, a cgroup without the controller has the CPUs of the nearest one above it. */
	for (; *cgroup.directory; go_up(&cgroup)) {
		const char *list = find_list(fs, cgroup.directory);

		if (list)
			return zen_sysfs_bitmap(fs, cpus, err, "%s/%s", cgroup.directory, list);
	}
	return zen_sysfs_bitmap(fs, cpus, err, ZEN_CPU_DIR "/online");
}

static void note_memory_nodes(char *line, void *arg)
{
	struct zen_bitmap *nodes = arg, listed;

	if (strcmp(strsep(&line, ":"), "Mems_allowed_list") == 0 && line &&
	    zen_bitmap_parse(&listed, zen_trim(line)))
		*nodes = listed;
}

/* Docker's default seccomp profile refuses get_mempolicy(), which would also tell. */
void zen_cpuset_memory_nodes(struct zen_bitmap *nodes, const struct zen_sysfs *fs)
{
	struct zen_error ignored;

	memset(nodes, 0xff, sizeof(*nodes));
	zen_sysfs_lines(fs, note_memory_nodes, nodes, &ignored, "proc/self/status");
}

uint64_t zen_cgroup_memory_limit(const struct zen_sysfs *fs)
{
	struct cgroup cgroup = { .controller = "memory" };
	uint64_t least = UINT64_MAX, limit;
	struct zen_error ignored;
	char text[32];

	if (locate(&cgroup, fs, &ignored))
		return least;

	/* Slurm sets its limit on the job's cgroup, some levels above the task's. */
	for (; *cgroup.directory; go_up(&cgroup))
		if (!zen_sysfs_text(fs, text, sizeof(text), &ignored, "%s/%s", cgroup.directory,
				    cgroup.version == 1 ? "memory.limit_in_bytes" : "memory.max") &&
		    zen_parse_number(text, &limit) && limit < least)
			least = limit;
	return least;
}

// SPDX-License-Identifier: BSD-3-Clause
#include "job/libpapi.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

#define MOST_PROCESSES 32

static bool holds(const char *bytes, size_t size, const char *text)
{
	return memmem(bytes, size, text, strlen(text));
}

/* True only if the file can be read, has @landmark, and names neither of our components. */
static bool lacks_components(int directory, const char *path, const char *landmark)
{
	int fd = openat(directory, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char *bytes = MAP_FAILED;
	struct stat st;
	size_t size;
	bool lacks;

	if (fd < 0)
		return false;
	size = fstat(fd, &st) ? 0 : (size_t)st.st_size;
	if (size)
		bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (bytes == MAP_FAILED)
		return false;
	lacks = !holds(bytes, size, "amd_l3") && !holds(bytes, size, "amd_df") &&
		holds(bytes, size, landmark);
	munmap(bytes, size);
	return lacks;
}

static FILE *open_of_process(pid_t pid, const char *file)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", pid, pid, file);
	return fopen(path, "re");
}

/* Python's wheels put a hash in the name, as in libpapi-1a2b3c4d.so.7.1. */
static void read_maps(struct libpapi *libpapi, pid_t pid)
{
	FILE *maps = open_of_process(pid, "maps");
	char line[PATH_MAX + 128];

	while (maps && !*libpapi->path && fgets(line, sizeof(line), maps)) {
		char *path = strchr(line, '/'), *name = strrchr(line, '/');

		if (!path || !(strstr(name, "/libpapi.so") || strstr(name, "/libpapi-")))
			continue;
		snprintf(libpapi->path, sizeof(libpapi->path), "%s", zen_trim(path));
		libpapi->foreign = lacks_components(AT_FDCWD, libpapi->path, "PAPI_library_init");
	}
	if (maps)
		fclose(maps);
}

bool libpapi_look(struct libpapi *libpapi, pid_t pid)
{
	pid_t family[MOST_PROCESSES] = { pid };
	size_t known = 1;

	for (size_t i = 0; i < known && !*libpapi->path; i++) {
		FILE *children = open_of_process(family[i], "children");
		char word[16];

		read_maps(libpapi, family[i]);
		while (children && known < MOST_PROCESSES && fscanf(children, "%15s", word) == 1)
			family[known++] = (pid_t)strtol(word, NULL, 10);
		if (children)
			fclose(children);
	}
	return *libpapi->path;
}

void libpapi_judge_output(struct libpapi *libpapi, const char *directory)
{
	char path[PATH_MAX];
	struct dirent *entry;
	DIR *output;

	snprintf(path, sizeof(path), "%s/papi_hl_output", directory);
	output = *libpapi->path ? NULL : opendir(path);
	while (output && !libpapi->foreign && (entry = readdir(output)))
		libpapi->foreign = lacks_components(dirfd(output), entry->d_name, "\"threads\"");
	if (output)
		closedir(output);
}

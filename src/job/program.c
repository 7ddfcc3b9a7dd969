// SPDX-License-Identifier: BSD-3-Clause
#include "job/program.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

/* Returns an errno. */
static int check_file(const char *path)
{
	struct stat st;

	if (stat(path, &st) || access(path, X_OK))
		return errno;
	return S_ISREG(st.st_mode) ? 0 : EACCES;
}

int program_find(char found[PATH_MAX], const char *program)
{
	const char *path = getenv("PATH");
	int result = ENOENT;

	*found = '\0';
	if (strchr(program, '/') || !*program) {
		snprintf(found, PATH_MAX, "%s", program);
		return check_file(program);
	}
	if (!path)
		return 0;
	for (size_t length;; path += length + 1) {
		int error;

		length = strcspn(path, ":");
		snprintf(found, PATH_MAX, "%.*s%s%s", (int)length, path, length ? "/" : "",
			 program);
		error = check_file(found);
		if (!error || error == EACCES)
			result = error;
		if (!error || !path[length])
			return result;
	}
}

static uint64_t hash_executable(uint64_t hash, const char *path)
{
	struct stat st;

	if (stat(path, &st) || !S_ISREG(st.st_mode) || !(st.st_mode & S_IXUSR))
		return hash;
	hash = zen_hash(hash, &st.st_size, sizeof(st.st_size));
	return zen_hash(hash, &st.st_mtim, sizeof(st.st_mtim));
}

uint64_t program_hash(const char *found, char *const *arguments)
{
	uint64_t hash = hash_executable(ZEN_HASH_START, found);

	while (*arguments)
		hash = hash_executable(hash, *arguments++);
	return hash;
}

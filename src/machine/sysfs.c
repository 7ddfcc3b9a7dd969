// SPDX-License-Identifier: BSD-3-Clause
#include "machine/sysfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

#define MAX_LIST 8192 /* bytes in a CPU list; an interleaved one for 1024 CPUs takes 2 KiB */

struct path {
	char full[PATH_MAX + ZEN_PATH_MAX];
	const char *relative;
};

/* Builds @path from the variable arguments that end with @format. */
#define MAKE_PATH(path, fs, format)                \
	do {                                       \
		va_list args;                      \
		va_start(args, format);            \
		make_path(path, fs, format, args); \
		va_end(args);                      \
	} while (0)

static __attribute__((format(printf, 3, 0))) void
make_path(struct path *path, const struct zen_sysfs *fs, const char *format, va_list args)
{
	char *relative = stpcpy(stpcpy(path->full, fs->root ? fs->root : ""), "/");

	vsnprintf(relative, ZEN_PATH_MAX, format, args);
	path->relative = relative;
}

static enum zen_status unreadable(const char *path, int error, struct zen_error *err)
{
	if (error == ENOMEM)
		return zen_fail_nomem(err);
	return zen_fail(err, ZEN_EMACHINE, "cannot read %s: %s", path, strerror(error));
}

const char *zen_sysfs_default_root(void)
{
	const char *root = secure_getenv("PAPI_AMD_UNCORE_ROOT");

	return root && *root ? root : NULL;
}

static enum zen_status load_capture(struct zen_sysfs *fs, const char *name, struct zen_error *err)
{
	FILE *stream = fopen(name, "re");
	enum zen_status status;

	if (!stream)
		return unreadable(name, errno, err);
	status = zen_capture_load(&fs->capture, stream, name, err);
	fclose(stream);
	return status;
}

enum zen_status zen_sysfs_open(struct zen_sysfs *fs, const char *root, struct zen_error *err)
{
	enum zen_status status = ZEN_OK;
	struct stat st;

	*fs = (struct zen_sysfs){ 0 };
	if (!root)
		return ZEN_OK;
	if (stat(root, &st))
		return unreadable(root, errno, err);

	/* A directory is read on first use, by when the program may have changed its own. */
	fs->root = *root == '/' ? strndup(root, PATH_MAX - 1) : realpath(root, NULL);
	if (!fs->root)
		return unreadable(root, errno, err);
	if (!S_ISDIR(st.st_mode))
		status = load_capture(fs, root, err);
	if (status || strcmp(fs->root, "/") == 0)
		zen_sysfs_close(fs);
	return status;
}

void zen_sysfs_close(struct zen_sysfs *fs)
{
	zen_capture_free(fs->capture);
	free(fs->root);
	*fs = (struct zen_sysfs){ 0 };
}

static void ignore(const char *name, void *arg)
{
	(void)name;
	(void)arg;
}

bool zen_sysfs_exists(const struct zen_sysfs *fs, const char *format, ...)
{
	struct path path;
	char none[1];

	MAKE_PATH(&path, fs, format);
	if (fs->capture)
		return zen_capture_read(fs->capture, path.relative, none, sizeof(none)) ||
		       zen_capture_list(fs->capture, path.relative, ignore, NULL);
	return access(path.full, F_OK) == 0;
}

/* sysfs and procfs give all that is asked for in one read. */
static enum zen_status read_file(const struct zen_sysfs *fs, const struct path *path, char *buf,
				 size_t size, struct zen_error *err)
{
	ssize_t length;
	int fd, error;

	if (fs->capture)
		return zen_capture_read(fs->capture, path->relative, buf, size)
			       ? ZEN_OK
			       : unreadable(path->full, ENOENT, err);

	fd = open(path->full, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return unreadable(path->full, errno, err);
	length = read(fd, buf, size - 1);
	error = errno;
	close(fd);
	if (length < 0)
		return unreadable(path->full, error, err);
	if (memchr(buf, '\0', (size_t)length))
		return zen_fail(err, ZEN_EMACHINE, "%s is not text", path->full);
	buf[length] = '\0';
	return ZEN_OK;
}

static enum zen_status malformed(const struct path *path, const char *text, const char *expected,
				 struct zen_error *err)
{
	return zen_fail(err, ZEN_EMACHINE, "%s holds \"%.40s\", which is not %s", path->full, text,
			expected);
}

enum zen_status zen_sysfs_text(const struct zen_sysfs *fs, char *buf, size_t size,
			       struct zen_error *err, const char *format, ...)
{
	enum zen_status status;
	struct path path;
	const char *text;

	MAKE_PATH(&path, fs, format);
	status = read_file(fs, &path, buf, size, err);
	if (status)
		return status;
	text = zen_trim(buf);
	memmove(buf, text, strlen(text) + 1);
	return ZEN_OK;
}

enum zen_status zen_sysfs_number(const struct zen_sysfs *fs, uint32_t *value, struct zen_error *err,
				 const char *format, ...)
{
	enum zen_status status;
	struct path path;
	uint64_t number;
	char buf[64];

	MAKE_PATH(&path, fs, format);
	status = read_file(fs, &path, buf, sizeof(buf), err);
	if (status)
		return status;
	if (strlen(buf) == sizeof(buf) - 1 || !zen_parse_number(zen_trim(buf), &number) ||
	    number > UINT32_MAX)
		return malformed(&path, buf, "a 32-bit number", err);
	*value = (uint32_t)number;
	return ZEN_OK;
}

enum zen_status zen_sysfs_bitmap(const struct zen_sysfs *fs, struct zen_bitmap *map,
				 struct zen_error *err, const char *format, ...)
{
	enum zen_status status;
	char buf[MAX_LIST];
	struct path path;

	MAKE_PATH(&path, fs, format);
	status = read_file(fs, &path, buf, sizeof(buf), err);
	if (status)
		return status;
	if (strlen(buf) == sizeof(buf) - 1 || !zen_bitmap_parse(map, zen_trim(buf)))
		return malformed(&path, buf, "a list of numbers below 8192", err);
	return ZEN_OK;
}

enum zen_status zen_sysfs_lines(const struct zen_sysfs *fs, zen_line_fn *visit, void *arg,
				struct zen_error *err, const char *format, ...)
{
	enum zen_status status;
	struct path path;
	char *line = NULL;
	size_t room = 0;
	FILE *stream;

	MAKE_PATH(&path, fs, format);
	if (fs->capture)
		return zen_capture_lines(fs->capture, path.relative, visit, arg)
			       ? ZEN_OK
			       : unreadable(path.full, ENOENT, err);

	stream = fopen(path.full, "re");
	if (!stream)
		return unreadable(path.full, errno, err);
	while (getline(&line, &room, stream) >= 0)
		visit(zen_trim(line), arg);
	status = feof(stream) ? ZEN_OK : unreadable(path.full, errno, err);
	free(line);
	fclose(stream);
	return status;
}

static enum zen_status list(const struct zen_sysfs *fs, const struct path *path,
			    zen_visit_fn *visit, void *arg, struct zen_error *err)
{
	struct dirent *entry;
	DIR *dir;

	if (fs->capture)
		return zen_capture_list(fs->capture, path->relative, visit, arg)
			       ? ZEN_OK
			       : unreadable(path->full, ENOENT, err);

	dir = opendir(path->full);
	if (!dir)
		return unreadable(path->full, errno, err);
	while ((entry = readdir(dir)))
		if (entry->d_name[0] != '.')
			visit(entry->d_name, arg);
	closedir(dir);
	return ZEN_OK;
}

enum zen_status zen_sysfs_list(const struct zen_sysfs *fs, zen_visit_fn *visit, void *arg,
			       struct zen_error *err, const char *format, ...)
{
	struct path path;

	MAKE_PATH(&path, fs, format);
	return list(fs, &path, visit, arg, err);
}

struct numbered {
	const char *prefix;
	struct zen_bitmap *numbers;
};

static void collect(const char *name, void *arg)
{
	struct numbered *wanted = arg;
	unsigned number;

	if (zen_parse_numbered(name, wanted->prefix, ZEN_BITMAP_BITS, &number))
		zen_bitmap_set(wanted->numbers, (int)number);
}

enum zen_status zen_sysfs_numbered(const struct zen_sysfs *fs, const char *prefix,
				   struct zen_bitmap *numbers, struct zen_error *err,
				   const char *format, ...)
{
	struct numbered wanted = { .prefix = prefix, .numbers = numbers };
	struct path path;

	MAKE_PATH(&path, fs, format);
	memset(numbers, 0, sizeof(*numbers));
	return list(fs, &path, collect, &wanted, err);
}

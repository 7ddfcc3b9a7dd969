/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The one way to sys/ and proc/: this machine's, a directory that stands for /, or a capture. Paths
 * are relative to that root and are given as printf formats.
 */
#ifndef ZEN_MACHINE_SYSFS_H
#define ZEN_MACHINE_SYSFS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/bitmap.h"
#include "base/error.h"
#include "machine/capture_file.h"

#define ZEN_PMU_DIR "sys/bus/event_source/devices"
#define ZEN_CPU_DIR "sys/devices/system/cpu"
#define ZEN_PARANOID "proc/sys/kernel/perf_event_paranoid"
#define ZEN_NODE_DIR "sys/devices/system/node"

#define ZEN_PATH_MAX 1024 /* bytes in a path below the root */

struct zen_sysfs {
	char *root;		     /* NULL for the machine we run on */
	struct zen_capture *capture; /* if the root is a file */
};

/* PAPI_AMD_UNCORE_ROOT; NULL if that is unset or empty, or the program is set-uid. */
const char *zen_sysfs_default_root(void);

/* @root is a directory, a capture, or NULL for the machine we run on. Holds no descriptor. */
enum zen_status zen_sysfs_open(struct zen_sysfs *fs, const char *root, struct zen_error *err);
void zen_sysfs_close(struct zen_sysfs *fs);

#define ZEN_PATH(at) __attribute__((format(printf, at, (at) + 1)))

/* Whether a file or directory is there. */
bool zen_sysfs_exists(const struct zen_sysfs *fs, const char *format, ...) ZEN_PATH(2);

/*
 * Each reads one file, and fails with a message that names it. zen_sysfs_text() gives as much of
 * the start as fits, with the white space trimmed.
 */
enum zen_status zen_sysfs_text(const struct zen_sysfs *fs, char *buf, size_t size,
			       struct zen_error *err, const char *format, ...) ZEN_PATH(5);
enum zen_status zen_sysfs_number(const struct zen_sysfs *fs, uint32_t *value, struct zen_error *err,
				 const char *format, ...) ZEN_PATH(4);
enum zen_status zen_sysfs_bitmap(const struct zen_sysfs *fs, struct zen_bitmap *map,
				 struct zen_error *err, const char *format, ...) ZEN_PATH(4);

/* Visits the lines of a file of any length, with the white space trimmed. */
enum zen_status zen_sysfs_lines(const struct zen_sysfs *fs, zen_line_fn *visit, void *arg,
				struct zen_error *err, const char *format, ...) ZEN_PATH(5);

/* Visits the entries of a directory, but for those that begin with a dot. */
enum zen_status zen_sysfs_list(const struct zen_sysfs *fs, zen_visit_fn *visit, void *arg,
			       struct zen_error *err, const char *format, ...) ZEN_PATH(5);

/* Collects each N for which a directory has an entry called @prefix then N. */
enum zen_status zen_sysfs_numbered(const struct zen_sysfs *fs, const char *prefix,
				   struct zen_bitmap *numbers, struct zen_error *err,
				   const char *format, ...) ZEN_PATH(5);

#endif

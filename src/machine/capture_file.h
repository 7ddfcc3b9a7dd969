/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Reads a capture: a machine's sys/ and proc/ files as one text file.
 *
 *	papi-amd-uncore capture 1
 *	# a comment
 *	sys/devices/system/cpu/online = 0-7
 *	sys/devices/system/cpu/cpu{0-3}/topology/physical_package_id = 0
 *	end
 *
 * Each line gives one line of one file, so a repeated path makes a longer file. A path may hold one
 * {LIST}, and then stands for a path for each number in it. The "end" line shows that the file is
 * whole: a part of one could pass for a smaller machine.
 *
 * A line is shorter than 16384 bytes. A capture has at most 131072 lines and 32 MiB, both as it
 * stands and with its lists expanded.
 */
#ifndef ZEN_MACHINE_CAPTURE_FILE_H
#define ZEN_MACHINE_CAPTURE_FILE_H

#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"

#define ZEN_CAPTURE_MAGIC "papi-amd-uncore capture"
#define ZEN_CAPTURE_VERSION 1

struct zen_capture;

/* Called with each name in a directory, in no particular order. */
typedef void zen_visit_fn(const char *name, void *arg);

/* Parses @stream. @name is for messages, which give the line at fault. */
enum zen_status zen_capture_load(struct zen_capture **capture, FILE *stream, const char *name,
				 struct zen_error *err);
void zen_capture_free(struct zen_capture *capture);

/* Copies as much of file @path as fits into @buf, as a string. False if there is no such file. */
bool zen_capture_read(const struct zen_capture *capture, const char *path, char *buf, size_t size);

/* Called with each line of a file, which it may change. */
typedef void zen_line_fn(char *line, void *arg);

/* Visits the lines of file @path. False if there is no such file. */
bool zen_capture_lines(const struct zen_capture *capture, const char *path, zen_line_fn *visit,
		       void *arg);

/* Visits the entries of directory @path. False if there is no such directory. */
bool zen_capture_list(const struct zen_capture *capture, const char *path, zen_visit_fn *visit,
		      void *arg);

#endif

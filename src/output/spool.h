/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Output that never makes its writer wait: a thread of its own takes it to a descriptor, however
 * slow the reader, the terminal or the file system there.
 */
#ifndef ZEN_OUTPUT_SPOOL_H
#define ZEN_OUTPUT_SPOOL_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct spool;

/* @fd stays the caller's to close. The thread blocks the signals that the caller does now. */
struct spool *spool_open(int fd);

/* What is flushed here goes out in order. The stream has no descriptor. */
FILE *spool_stream(const struct spool *spool);

/* Whether so much is waiting that the caller should write no more than it must. */
bool spool_is_full(struct spool *spool);

/* The errno of the write that failed, or 0. All that follows such a write is dropped. */
int spool_error(struct spool *spool);

/* Flushes, and waits at most @ns for all to be out. Returns whether nothing is left. */
bool spool_drain(struct spool *spool, uint64_t ns);

/* Waits for all to be out, frees @spool, and returns its error. */
int spool_close(struct spool *spool);

#endif

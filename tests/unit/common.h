/* SPDX-License-Identifier: BSD-3-Clause */
/* What the unit tests share. Their subject is the core and the tool's names, with no PAPI. */
#ifndef UNIT_COMMON_H
#define UNIT_COMMON_H

#include <stdio.h>

#include "events/resolve.h"
#include "../lib/check.h"

#define MAX_TERMS 256

/* The machine and request under test. Each call that makes one replaces the last. */
extern struct zen_machine *machine;
extern struct zen_request request;
extern struct zen_counter terms[MAX_TERMS];
extern struct zen_error err;

/* Opens and surveys a fixture; or, for NULL, the tree that fixture_unpack() made. */
void use_machine(const char *name);

/* The fixture of a server of Zen @generation. */
void use_server(unsigned generation);

/* amd_l3 for a name that begins with L3_, and otherwise amd_df. */
enum zen_component component_of(const char *name);

/* Parses @name for @component, into request or err. */
enum zen_status parse(enum zen_component component, const char *name);

/* Parses @name, which must be good, into terms, and returns how many there are. */
size_t resolve(enum zen_component component, const char *name);

/* @name must fail with @status, and a message that contains @cause. */
void assert_refused(enum zen_component component, const char *name, enum zen_status status,
		    const char *cause);

/* Opens a file of the source tree. */
FILE *open_source(const char *path);

/* Calls @check with each row of a table in tests/data, on that row's server. Counts the rows. */
typedef void row_check_fn(const char *pmu, const char *name, uint64_t config);
unsigned check_each_row(const char *path, row_check_fn *check);

int text_tests(void);
int capture_tests(void);
int machine_tests(void);
int kernel_tests(void);
int encoding_tests(void);
int name_tests(void);
int lookup_tests(void);
int via_tests(void);
int root_tests(void);
int scope_tests(void);
int manual_tests(void);

#endif

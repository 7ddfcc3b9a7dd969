/* SPDX-License-Identifier: BSD-3-Clause */
/* JSON, an object to a line. */
#ifndef ZEN_OUTPUT_JSON_H
#define ZEN_OUTPUT_JSON_H

#include <jansson.h>
#include <stdio.h>

#include "profile/record.h"

/* Writes @value and a line end, and frees it. Exits if it is NULL, for want of memory. */
void json_print_line(FILE *stream, json_t *value);

/* An array of the names of @causes. */
json_t *json_of_causes(unsigned causes);

/* @records as one object; docs/commands.md has the fields. */
json_t *json_of_records(const struct records *records);

#endif

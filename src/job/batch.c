// SPDX-License-Identifier: BSD-3-Clause
#include "job/batch.h"

#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "util/util.h"

#define DIGITS "0123456789"
#define WIDEST 10 /* as in sbatch */

/* Returns 0 for anything else, as a job must not fail for these. */
static int count_in(const char *name)
{
	long count = strtol(zen_variable(name), NULL, 10);

	return count > 0 && count <= INT_MAX ? (int)count : 0;
}

/* Outside an array, Grid Engine's is "undefined". */
static const char *task_of(const struct zen_scheduler *scheduler)
{
	const char *task = zen_variable(scheduler->task);

	return strspn(task, DIGITS) ? task : "";
}

void batch_read(struct batch *batch)
{
	const struct zen_scheduler *scheduler = zen_schedulers;

	while (scheduler->name && !*zen_variable(scheduler->job))
		scheduler++;
	*batch = (struct batch){ 0 };
	if (!scheduler->name)
		return;
	batch->scheduler = scheduler;
	batch->attempt = count_in(scheduler->attempt);
	zen_append(batch->job, sizeof(batch->job), "%s", zen_variable(scheduler->job));
	if (*task_of(scheduler) && !scheduler->array)
		zen_append(batch->job, sizeof(batch->job), ".%s", task_of(scheduler));
}

/* Counts the different words of @stream that are not numbers, and closes it. */
static int count_hosts(FILE *stream)
{
	json_t *hosts = or_die(json_object());
	char word[256];
	int count;

	while (fscanf(stream, "%255s", word) == 1)
		if (word[strspn(word, DIGITS)])
			json_object_set_new_nocheck(hosts, word, json_null());
	count = (int)json_object_size(hosts);
	json_decref(hosts);
	fclose(stream);
	return count;
}

int batch_nodes(const struct batch *batch)
{
	const struct zen_scheduler *scheduler = batch->scheduler;
	char *hosts = scheduler && scheduler->hosts ? getenv(scheduler->hosts) : NULL;
	FILE *stream;

	if (!scheduler)
		return 0;
	if (hosts)
		stream = fmemopen(hosts, strlen(hosts), "r");
	else
		stream = fopen(zen_variable(scheduler->hosts_file), "re");
	return stream ? count_hosts(stream) : count_in(scheduler->nodes);
}

/* What %@letter stands for, which may be empty; or NULL if it is no pattern. */
static const char *meaning_of(char letter, const struct batch *batch, const char *step)
{
	static const struct zen_scheduler none;
	const struct zen_scheduler *scheduler = batch->scheduler ? batch->scheduler : &none;

	if (letter == 'A' && *zen_variable(scheduler->array))
		return zen_variable(scheduler->array);
	if (letter == 'j' || letter == 'A')
		return zen_variable(scheduler->job);
	if (letter == 'a')
		return task_of(scheduler);
	if (letter == 's')
		return step ? step : batch->scheduler ? "batch" : "";
	return letter == '%' ? "%" : NULL;
}

char *batch_expand(const struct batch *batch, const char *step, const char *pattern)
{
	char *name = NULL;
	size_t length;
	FILE *stream = or_die(open_memstream(&name, &length));

	while (*pattern) {
		const char *letter = pattern + 1 + strspn(pattern + 1, DIGITS);
		const char *text = *pattern == '%' ? meaning_of(*letter, batch, step) : NULL;
		unsigned long width;

		if (!text) {
			fputc(*pattern++, stream);
			continue;
		}
		width = strspn(text, DIGITS) ? strtoul(pattern + 1, NULL, 10) : 0;
		for (size_t i = strlen(text); i < width && i < WIDEST; i++)
			fputc('0', stream);
		fputs(*text ? text : "none", stream);
		pattern = letter + 1;
	}
	fclose(stream);
	return or_die(name);
}

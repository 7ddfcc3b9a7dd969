// SPDX-License-Identifier: BSD-3-Clause
#include "papi/codes.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "counting/process.h"

#define MAX_CODES 65536
#define BUCKETS 8192

struct entry {
	struct zen_coded_name name;
	struct entry *next; /* in its bucket */
	unsigned code;
};

/* Made at first use. Only the pages that are needed are ever touched. */
static struct {
	struct entry *bucket[BUCKETS];
	struct entry *by_code[MAX_CODES];
} * table;
static atomic_uint count;

static bool is_same(const struct zen_coded_name *a, const struct zen_coded_name *b)
{
	return a->request.event.index == b->request.event.index &&
	       a->request.event.component == b->request.event.component &&
	       a->next_qualifier == b->next_qualifier &&
	       strcmp(a->request.name, b->request.name) == 0;
}

static enum zen_status find_or_add(const struct zen_coded_name *name, unsigned *code,
				   struct zen_error *err)
{
	uint64_t hash = zen_hash(ZEN_HASH_START, name->request.name, strlen(name->request.name));
	struct entry **link;

	if (!table)
		table = calloc(1, sizeof(*table));
	if (!table)
		return zen_fail_nomem(err);
	for (link = &table->bucket[hash % BUCKETS]; *link && !is_same(&(*link)->name, name);)
		link = &(*link)->next;
	if (!*link) {
		if (count == MAX_CODES)
			return zen_fail(err, ZEN_ENOMEM,
					"a program is limited to %d different event names",
					MAX_CODES);
		*link = malloc(sizeof(**link));
		if (!*link)
			return zen_fail_nomem(err);
		**link = (struct entry){ .name = *name, .code = count };
		table->by_code[count] = *link;
		count++;
	}
	*code = (*link)->code;
	return ZEN_OK;
}

enum zen_status zen_code_of(const struct zen_coded_name *name, unsigned *code,
			    struct zen_error *err)
{
	enum zen_status status;

	zen_process_lock();
	status = find_or_add(name, code, err);
	zen_process_unlock();
	return status;
}

const struct zen_coded_name *zen_code_find(unsigned code)
{
	return code < count ? &table->by_code[code]->name : NULL;
}

void zen_codes_free(void)
{
	while (count)
		free(table->by_code[--count]);
	free(table);
	table = NULL;
}

// SPDX-License-Identifier: BSD-3-Clause
#include "job/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/util.h"
#include "output/json.h"

bool journal_create(struct journal *journal, const char *path)
{
	journal->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	journal->error = journal->fd < 0 ? errno : 0;
	return !journal->error;
}

void journal_add(struct journal *journal, json_t *record)
{
	char *line = or_die(json_dumps(or_die(record), JSON_COMPACT));
	size_t length = strlen(line), done = 0;

	line[length++] = '\n';
	while (!journal->error && done < length) {
		ssize_t written = write(journal->fd, line + done, length - done);

		if (written < 0)
			journal->error = errno;
		else
			done += (size_t)written;
	}
	free(line);
	json_decref(record);
}

int journal_close(struct journal *journal)
{
	/* NFS reports a full quota only here. */
	if (journal->fd >= 0 && close(journal->fd) && !journal->error)
		journal->error = errno;
	return journal->error;
}

json_t *journal_text(const char *text)
{
	json_t *string = text ? json_string(text) : json_null();
	char *plain;

	if (string || !text)
		return string;
	plain = or_die(strdup(text));
	for (char *c = plain; *c; c++)
		if (*c & 0x80)
			*c = '?';
	string = json_string(plain);
	free(plain);
	return or_die(string);
}

json_t *journal_value(const struct amount *amount)
{
	return or_die(json_pack("{so sI sI so}", "value",
				amount->missing ? json_null() : json_integer(amount->value),
				"enabled_ns", (json_int_t)amount->enabled, "running_ns",
				(json_int_t)amount->running, "doubts",
				json_of_causes(amount->causes)));
}

// SPDX-License-Identifier: BSD-3-Clause
#include "job/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/util.h"

bool journal_create(struct journal *journal, int at, const char *path)
{
	int fd = openat(at, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	*journal = (struct journal){ .fd = fd, .error = fd < 0 ? errno : 0 };
	return fd >= 0;
}

static void fail(struct journal *journal, int error)
{
	if (!journal->error)
		journal->error = error;
}

static bool put(struct journal *journal, const char *text, size_t length)
{
	while (length) {
		ssize_t written = write(journal->fd, text, length);

		if (written <= 0) {
			fail(journal, written ? errno : ENOSPC);
			return false;
		}
		text += written;
		length -= (size_t)written;
		journal->size += (size_t)written;
		journal->cut = text[-1] != '\n';
	}
	return true;
}

void journal_add(struct journal *journal, json_t *record)
{
	char *line = or_die(json_dumps(or_die(record), JSON_COMPACT));
	size_t length = strlen(line);

	line[length++] = '\n';
	if (!journal->cut || put(journal, "\n", 1))
		put(journal, line, length);
	free(line);
	json_decref(record);
}

int journal_close(struct journal *journal)
{
	struct stat st;

	if (journal->fd < 0)
		return journal->error;
	if (!fstat(journal->fd, &st) && !st.st_nlink)
		fail(journal, ENOENT);

	/* NFS reports a full quota only here. */
	if (close(journal->fd))
		fail(journal, errno);
	return journal->error;
}

json_t *journal_extend(json_t *record, json_t *more)
{
	json_object_update(record, or_die(more));
	json_decref(more);
	return record;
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

json_t *journal_count(int count)
{
	return count ? or_die(json_integer(count)) : json_null();
}

json_t *journal_cpus(const struct zen_bitmap *cpus)
{
	char *list = NULL;
	size_t length;
	FILE *stream = or_die(open_memstream(&list, &length));
	json_t *string;

	zen_bitmap_for_each(cpu, cpus) {
		if (!zen_bitmap_test(cpus, cpu - 1))
			fprintf(stream, "%s%d", ftell(stream) ? "," : "", cpu);
		else if (!zen_bitmap_test(cpus, cpu + 1))
			fprintf(stream, "-%d", cpu);
	}
	fclose(stream);
	string = journal_text(list);
	free(list);
	return string;
}

json_t *journal_value(const struct zen_value *value)
{
	bool known = value->running && !(value->causes & ZEN_NO_TURN);
	json_t *causes = value->causes ? or_die(json_array()) : NULL;

	zen_for_each_cause(cause, value->causes)
		json_array_append_new(causes, json_string(zen_cause_name(cause)));
	/* clang-format off */
	return or_die(json_pack("{so so* so* sI sI so*}",
		"value", known ? json_integer(value->count) : json_null(),
		"low", known && value->low != value->count ? json_integer(value->low) : NULL,
		"high", known && value->high != value->count ? json_integer(value->high) : NULL,
		"enabled_ns", (json_int_t)value->enabled,
		"running_ns", (json_int_t)value->running,
		"causes", causes));
	/* clang-format on */
}

void journal_warn(json_t *warnings, unsigned flag, const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	json_array_append_new(warnings, or_die(json_pack("{ss so}", "flag", zen_flag_name(flag),
							 "text", journal_text(text))));
}

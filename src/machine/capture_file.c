// SPDX-License-Identifier: BSD-3-Clause
#include "machine/capture_file.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/bitmap.h"
#include "base/text.h"

#define MAX_LINE 16384

/* These hold for the file, and again with every {LIST} expanded. */
#define MAX_LINES 131072
#define MAX_BYTES (32u << 20)
#define LIMITS "a capture is limited to 131072 lines and 32 MiB"
#define LINE_LIMIT "a line must be text, and shorter than 16384 bytes"
#define NOT_A_CAPTURE                                                \
	"not a capture: its first line must be \"" ZEN_CAPTURE_MAGIC \
	" 1\", in UTF-8 and ending in LF or CRLF"

struct line {
	char *path; /* one allocation, with the text after the path's NUL */
	size_t order;
};

struct zen_capture {
	struct line *line; /* by path, then in the order given */
	size_t count, room, bytes;
};

struct parser {
	struct zen_capture *capture;
	const char *name;
	unsigned number;
	struct zen_error *err;
};

static enum zen_status refuse(struct parser *p, const char *why)
{
	return zen_fail(p->err, ZEN_EMACHINE, "%s:%u: %s", p->name, p->number, why);
}

static enum zen_status add_line(struct parser *p, const char *head, const char *number,
				const char *tail, const char *text)
{
	struct zen_capture *c = p->capture;
	char *path;
	int length;

	if (c->count == MAX_LINES || c->bytes > MAX_BYTES)
		return refuse(p, LIMITS ", when expanded");
	if (c->count == c->room) {
		size_t room = c->room ? 2 * c->room : 256;
		struct line *line = realloc(c->line, room * sizeof(*line));

		if (!line)
			return zen_fail_nomem(p->err);
		c->line = line;
		c->room = room;
	}
	length = asprintf(&path, "%s%s%s%c%s", head, number, tail, '\0', text);
	if (length < 0)
		return zen_fail_nomem(p->err);
	c->bytes += (size_t)length;
	c->line[c->count] = (struct line){ .path = path, .order = c->count };
	c->count++;
	return ZEN_OK;
}

static enum zen_status parse_entry(struct parser *p, char *rest)
{
	char *head = zen_trim(strsep(&rest, "="));
	enum zen_status status = ZEN_OK;
	struct zen_bitmap numbers;
	char *list, *tail;

	if (!rest || !*head)
		return refuse(p, "expected PATH = TEXT");
	rest = zen_trim(rest);
	tail = head + strspn(head, "/");
	head = strsep(&tail, "{");
	if (!tail)
		return add_line(p, head, "", "", rest);

	list = strsep(&tail, "}");
	if (!tail || strchr(tail, '{') || !*list || !zen_bitmap_parse(&numbers, list))
		return refuse(p, "a path may hold one list of numbers, such as {0-3,8}");
	for (int n = zen_bitmap_next(&numbers, -1); n >= 0 && !status;
	     n = zen_bitmap_next(&numbers, n)) {
		char number[16];

		snprintf(number, sizeof(number), "%d", n);
		status = add_line(p, head, number, tail, rest);
	}
	return status;
}

static enum zen_status parse_header(struct parser *p, const char *line)
{
	unsigned version;

	if (!zen_parse_numbered(line, ZEN_CAPTURE_MAGIC " ", UINT_MAX, &version) || !version)
		return refuse(p, NOT_A_CAPTURE);
	if (version > ZEN_CAPTURE_VERSION)
		return refuse(p, "this capture is in a newer format; upgrade papi-amd-uncore");
	return ZEN_OK;
}

static enum zen_status parse(struct parser *p, FILE *stream)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	enum zen_status status = ZEN_OK;
	bool began = false, ended = false;
	char buf[MAX_LINE];
	size_t bytes = 0;

	while (!status && fgets(buf, sizeof(buf), stream)) {
		char *line = buf;

		if (!p->number++ && strncmp(line, byte_order_mark, 3) == 0)
			line += 3;
		if (!strchr(line, '\n') && !feof(stream))
			return refuse(p, began ? LINE_LIMIT
					       : "not a capture: " LINE_LIMIT "; " LIMITS);
		bytes += strlen(buf);
		if (p->number > MAX_LINES || bytes > MAX_BYTES)
			return refuse(p, LIMITS);
		line = zen_trim(line);
		if (!*line || *line == '#')
			continue;
		if (!began)
			status = parse_header(p, line);
		else if (strcmp(line, "end") == 0)
			ended = true;
		else
			status = parse_entry(p, line);
		began = true;
	}
	if (ferror(stream))
		return refuse(p, "the file cannot be read");
	if (!began)
		return zen_fail(p->err, ZEN_EMACHINE, "%s is empty, not a capture", p->name);
	if (!status && !ended)
		return refuse(p, "the capture is cut short: it has no \"end\" line");
	return status;
}

static int by_path(const void *left, const void *right)
{
	const struct line *a = left, *b = right;
	int order = strcmp(a->path, b->path);

	return order ? order : (a->order > b->order) - (a->order < b->order);
}

enum zen_status zen_capture_load(struct zen_capture **capture, FILE *stream, const char *name,
				 struct zen_error *err)
{
	struct parser p = { .capture = calloc(1, sizeof(**capture)), .name = name, .err = err };
	enum zen_status status;

	if (!p.capture)
		return zen_fail_nomem(err);
	status = parse(&p, stream);
	if (status) {
		zen_capture_free(p.capture);
		return status;
	}
	if (p.capture->count)
		qsort(p.capture->line, p.capture->count, sizeof(struct line), by_path);
	*capture = p.capture;
	return ZEN_OK;
}

void zen_capture_free(struct zen_capture *capture)
{
	if (!capture)
		return;
	for (size_t i = 0; i < capture->count; i++)
		free(capture->line[i].path);
	free(capture->line);
	free(capture);
}

/* The index of the first line whose path does not sort before @path. */
static size_t seek(const struct zen_capture *capture, const char *path)
{
	size_t low = 0, high = capture->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (strcmp(capture->line[middle].path, path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool zen_capture_read(const struct zen_capture *capture, const char *path, char *buf, size_t size)
{
	size_t first = seek(capture, path), i;

	buf[0] = '\0';
	for (i = first; i < capture->count && strcmp(capture->line[i].path, path) == 0; i++)
		zen_append(buf, size, "%s\n", capture->line[i].path + strlen(path) + 1);
	return i > first;
}

bool zen_capture_lines(const struct zen_capture *capture, const char *path, zen_line_fn *visit,
		       void *arg)
{
	size_t first = seek(capture, path), i;
	char line[MAX_LINE];

	for (i = first; i < capture->count && strcmp(capture->line[i].path, path) == 0; i++) {
		snprintf(line, sizeof(line), "%s", capture->line[i].path + strlen(path) + 1);
		visit(line, arg);
	}
	return i > first;
}

bool zen_capture_list(const struct zen_capture *capture, const char *path, zen_visit_fn *visit,
		      void *arg)
{
	char prefix[PATH_MAX], last[NAME_MAX + 1] = "";
	size_t skip, first, i;

	snprintf(prefix, sizeof(prefix), "%s/", path);
	skip = strlen(prefix);
	first = seek(capture, prefix);
	for (i = first; i < capture->count && strncmp(capture->line[i].path, prefix, skip) == 0;
	     i++) {
		const char *rest = capture->line[i].path + skip;
		char name[sizeof(last)];

		snprintf(name, sizeof(name), "%.*s", (int)strcspn(rest, "/"), rest);
		if (strcmp(name, last) != 0)
			visit(name, arg);
		memcpy(last, name, sizeof(last));
	}
	return i > first;
}

// SPDX-License-Identifier: BSD-3-Clause
#include "fixture.h"

#include <err.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char root[256];
static pid_t owner;

static void need(int ok, const char *path)
{
	if (ok)
		return;
	warn("fixture: %s", path);
	abort();
}

const char *fixture_path(const char *machine)
{
	static char path[PATH_MAX];
	const char *top = getenv("top_srcdir");

	if (strchr(machine, '/'))
		return machine;
	snprintf(path, sizeof(path), "%s/tests/machines/%s.txt", top ? top : ".", machine);
	return path;
}

void fixture_each_number(const char *list, void (*visit)(int number, void *arg), void *arg)
{
	while (*list >= '0' && *list <= '9') {
		char *end;
		long first = strtol(list, &end, 10);
		long last = *end == '-' ? strtol(end + 1, &end, 10) : first;

		while (first <= last)
			visit((int)first++, arg);
		list = end + (*end == ',');
	}
}

struct pattern {
	const char *head, *tail, *text;
	void (*visit)(const char *path, const char *text);
};

static void visit_expanded(int number, void *arg)
{
	const struct pattern *p = arg;
	char path[PATH_MAX];

	need(snprintf(path, sizeof(path), "%s%d%s", p->head, number, p->tail) < PATH_MAX, p->head);
	p->visit(path, p->text);
}

void fixture_each_line(const char *machine, void (*visit)(const char *path, const char *text))
{
	FILE *file = fopen(fixture_path(machine), "re");
	char line[16384];

	need(file != NULL, fixture_path(machine));
	while (fgets(line, sizeof(line), file)) {
		char *equals = strstr(line, " ="), *list = strchr(line, '{');
		struct pattern pattern = { .head = line, .visit = visit };

		if (*line == '#' || !equals)
			continue;
		line[strcspn(line, "\n")] = '\0';
		*equals = '\0';
		pattern.text = equals + 2 + (equals[2] == ' ');
		if (!list || list > equals) {
			visit(line, pattern.text);
			continue;
		}
		pattern.tail = strchr(list, '}') + 1;
		*list = '\0';
		fixture_each_number(list + 1, visit_expanded, &pattern);
	}
	fclose(file);
}

static void put(const char *path, const char *mode, const char *text, const char *end)
{
	char full[PATH_MAX];
	FILE *file;

	snprintf(full, sizeof(full), "%s/%s", root, path);
	for (char *slash = full + strlen(root) + 1; (slash = strchr(slash, '/')); slash++) {
		*slash = '\0';
		mkdir(full, 0755);
		*slash = '/';
	}
	file = fopen(full, mode);
	need(file != NULL, full);
	fprintf(file, "%s%s", text, end);
	need(fclose(file) == 0, full);
}

static void append_line(const char *path, const char *text)
{
	put(path, "ae", text, "\n");
}

void fixture_write(const char *path, const char *text)
{
	put(path, "we", text, "");
}

static int remove_entry(const char *path, const struct stat *st, int type, struct FTW *where)
{
	(void)st;
	(void)type;
	(void)where;
	return remove(path);
}

void fixture_remove(const char *path)
{
	char full[PATH_MAX];

	snprintf(full, sizeof(full), "%s/%s", root, path);
	need(nftw(full, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0, full);
}

static __attribute__((destructor)) void remove_tree(void)
{
	if (owner == getpid())
		fixture_remove("");
}

const char *fixture_unpack(const char *machine)
{
	const char *scratch = getenv("TMPDIR");

	remove_tree();
	snprintf(root, sizeof(root), "%s/machine.XXXXXX", scratch ? scratch : "/tmp");
	need(mkdtemp(root) != NULL, root);
	owner = getpid();
	fixture_each_line(machine, append_line);
	setenv("PAPI_AMD_UNCORE_ROOT", root, 1);
	return root;
}

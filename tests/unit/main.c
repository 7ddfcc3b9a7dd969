// SPDX-License-Identifier: BSD-3-Clause
#include <limits.h>

#include "common.h"

struct zen_machine *machine;
struct zen_request request;
struct zen_counter terms[MAX_TERMS];
struct zen_error err;

void use_machine(const char *name)
{
	zen_machine_close(machine);
	machine = NULL;
	if (zen_machine_open(&machine, name ? fixture_path(name) : zen_sysfs_default_root(), &err))
		stop_test("%s", err.text);
	zen_machine_survey(machine);
}

void use_server(unsigned generation)
{
	static const char *const servers[] = {
		"naples", "rome", "milan", "genoa", "turin", "zen6"
	};

	use_machine(servers[generation - 1]);
}

enum zen_component component_of(const char *name)
{
	return strncasecmp(name, "L3_", 3) == 0 ? ZEN_AMD_L3 : ZEN_AMD_DF;
}

enum zen_status parse(enum zen_component component, const char *name)
{
	err = (struct zen_error){ 0 };
	return zen_request_parse(&request, machine, component, name, &err);
}

size_t resolve(enum zen_component component, const char *name)
{
	struct zen_bitmap domains;

	if (parse(component, name) || zen_resolve_domains(&domains, &request, machine, NULL, &err))
		stop_test("%s: %s", name, err.text);
	assert_in_range(zen_resolve_counters(NULL, &request, machine, &domains), 1, MAX_TERMS);
	return zen_resolve_counters(terms, &request, machine, &domains);
}

void assert_refused(enum zen_component component, const char *name, enum zen_status status,
		    const char *cause)
{
	enum zen_status got = parse(component, name);

	if (got != status || err.status != status || !strstr(err.text, cause))
		stop_test("%.80s gave %d \"%s\", not %d \"%s\"", name, got, err.text, status,
			  cause);
}

FILE *open_source(const char *path)
{
	const char *top = getenv("top_srcdir");
	char full[PATH_MAX];
	FILE *file;

	snprintf(full, sizeof(full), "%s/%s", top ? top : ".", path);
	file = fopen(full, "r");
	if (!file)
		stop_test("cannot open %s", full);
	return file;
}

unsigned check_each_row(const char *path, row_check_fn *check)
{
	FILE *file = open_source(path);
	unsigned rows = 0, loaded = 0;
	char line[256];

	while (fgets(line, sizeof(line), file)) {
		char *rest = line, *generation = strsep(&rest, "\t"), *pmu = strsep(&rest, "\t");
		char *name = strsep(&rest, "\t");

		if (*line == '#')
			continue;
		if ((unsigned)(generation[3] - '0') != loaded)
			use_server(loaded = (unsigned)(generation[3] - '0'));
		check(pmu, name, strtoull(rest, NULL, 16));
		rows++;
	}
	fclose(file);
	return rows;
}

int main(void)
{
	int failures;

	unsetenv("PAPI_AMD_UNCORE_VIA");
	failures = text_tests() + capture_tests() + machine_tests() + kernel_tests() +
		   encoding_tests() + name_tests() + lookup_tests() + via_tests() + root_tests() +
		   scope_tests() + manual_tests();
	zen_machine_close(machine);
	return failures != 0;
}

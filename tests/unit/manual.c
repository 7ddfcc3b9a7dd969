// SPDX-License-Identifier: BSD-3-Clause
/* docs/events.md against the tables. */
#include "events/describe.h"
#include "base/text.h"
#include "common.h"

/* The next line that is a row of the table of formulas: one whose second cell is a generation. */
static bool next_row(FILE *file, char *line, int size)
{
	while (fgets(line, size, file))
		if (strncmp(line, "| `", 3) == 0 && strstr(line, "` | Zen "))
			return true;
	return false;
}

static void format_row(char *row, size_t size, const struct zen_portable *q,
		       const struct zen_formula *f)
{
	int first = __builtin_ffs((int)f->generations), last = 32 - __builtin_clz(f->generations);

	zen_append(row, size, "| `%s` | Zen %d", q->name, first);
	if (last > first)
		zen_append(row, size, "-%d", last);
	zen_append(row, size, " | %s | %s | ", zen_unit_name(q->unit), zen_kind_name(f->kind));
	zen_describe_formula(row, size, f);
	zen_append(row, size, " | %s%s|\n", f->unconfirmed ? f->unconfirmed : "",
		   f->unconfirmed ? " " : "");
}

TEST(the_manual_has_a_row_for_each_formula_and_no_other)
{
	FILE *file = open_source("docs/events.md");
	char line[512];

	for (const struct zen_portable *q = zen_portables; q->name; q++) {
		for (size_t i = 0; i < ZEN_MAX_FORMULAS && q->formula[i].generations; i++) {
			char row[512] = "";

			format_row(row, sizeof(row), q, &q->formula[i]);
			if (!next_row(file, line, sizeof(line)) || strcmp(line, row) != 0)
				stop_test("docs/events.md should have, next:\n%s", row);
		}
	}
	assert_false(next_row(file, line, sizeof(line)));
	fclose(file);
}

int manual_tests(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_manual_has_a_row_for_each_formula_and_no_other),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

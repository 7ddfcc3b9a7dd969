// SPDX-License-Identifier: BSD-3-Clause
/* The capture format. */
#include "base/text.h"
#include "common.h"

#define HEADER "papi-amd-uncore capture 1\n"

static struct zen_capture *capture;

static enum zen_status load(const char *text, size_t size)
{
	FILE *stream = fmemopen((char *)text, size, "r");
	enum zen_status status;

	zen_capture_free(capture);
	capture = NULL;
	status = zen_capture_load(&capture, stream, "x.txt", &err);
	fclose(stream);
	return status;
}

static void assert_file(const char *path, const char *text)
{
	char buf[64];

	assert_true(zen_capture_read(capture, path, buf, sizeof(buf)));
	assert_string_equal(buf, text);
}

static void add_name(const char *name, void *names)
{
	zen_append(names, 64, "%s ", name);
}

TEST(a_capture_gives_files_and_directories)
{
	static const char text[] = HEADER "b = one = 1\nd/c{1,10-11}/f = x\nd/c1/g =\nb = two\nend";
	char names[64] = "";

	assert_int_equal(load(text, strlen(text)), ZEN_OK);
	assert_file("b", "one = 1\ntwo\n");
	assert_file("d/c11/f", "x\n");
	assert_file("d/c1/g", "\n");
	assert_false(zen_capture_read(capture, "d/c2/f", names, sizeof(names)));
	assert_false(zen_capture_list(capture, "d/c", add_name, names));
	assert_true(zen_capture_list(capture, "d", add_name, names));
	assert_string_equal(names, "c1 c10 c11 ");
}

TEST(a_capture_survives_mail_and_windows)
{
	static const char text[] = "\xef\xbb\xbf\r\n papi-amd-uncore capture 1 \r\n\r\n# "
				   "note\r\n\t/a/b=  7 \r\nend \r\n";

	assert_int_equal(load(text, strlen(text)), ZEN_OK);
	assert_file("a/b", "7\n");
}

TEST(a_bad_capture_is_refused_with_its_line)
{
	static const char *const bad[][2] = {
		{ "\n", "x.txt is empty" },
		{ HEADER "a = 1\n", "cut short" },
		{ "papi-amd-uncore capture 1\rend\r", "LF or CRLF" },
		{ "a = 1\n", "x.txt:1: not a capture" },
		{ "papi-amd-uncore capture 0\n", "not a capture" },
		{ "papi-amd-uncore capture 2\n", "newer format" },
		{ HEADER "a = 1\nb\n", "x.txt:3: expected PATH = TEXT" },
		{ HEADER "= 1\n", "expected PATH = TEXT" },
		{ HEADER "a{1 = 1\n", "one list" },
		{ HEADER "a{} = 1\n", "one list" },
		{ HEADER "a{1}{2} = 1\n", "one list" },
		{ HEADER "a{2-1} = 1\n", "one list" },
	};

	for (size_t i = 0; i < LENGTH(bad); i++) {
		assert_int_equal(load(bad[i][0], strlen(bad[i][0])), ZEN_EMACHINE);
		assert_contains(err.text, bad[i][1]);
	}
}

TEST(a_capture_past_the_limits_is_refused)
{
	static char text[20000] = HEADER;

	for (int i = 0; i < 17; i++)
		zen_append(text, sizeof(text), "a{0-8191} = 1\n");
	assert_int_equal(load(text, strlen(text)), ZEN_EMACHINE);
	assert_contains(err.text, "limited to 131072 lines");

	memset(text + strlen(HEADER), 'a', sizeof(text) - strlen(HEADER));
	assert_int_equal(load(text, sizeof(text)), ZEN_EMACHINE);
	assert_contains(err.text, "shorter than 16384 bytes");
}

TEST(a_capture_and_its_unpacked_tree_are_one_machine)
{
	struct zen_machine *packed;

	use_machine("genoa-4-channels");
	packed = machine;
	machine = NULL;
	fixture_unpack("genoa-4-channels");
	use_machine(NULL);
	for (enum zen_kind kind = 0; kind < ZEN_KINDS; kind++) {
		const struct zen_pmu *a = &packed->pmu[kind], *b = &machine->pmu[kind];

		assert_int_equal(b->fault.status, ZEN_OK);
		assert_int_equal(a->counters, b->counters);
		assert_int_equal(a->nr_instances, b->nr_instances);
		assert_memory_equal(a->instances, b->instances,
				    a->nr_instances * sizeof(*a->instances));
		assert_int_equal(a->format.nr_fields, b->format.nr_fields);
		for (unsigned i = 0; i < a->format.nr_fields; i++)
			assert_int_equal(a->format.fields[i].bits, b->format.fields[i].bits);
	}
	zen_machine_close(packed);
}

TEST(a_root_that_is_not_there_is_named)
{
	struct zen_machine *none;

	assert_int_equal(zen_machine_open(&none, "/no/such/machine", &err), ZEN_EMACHINE);
	assert_contains(err.text, "/no/such/machine: No such file");
}

/* Reads as the string @cookie, for ever. */
static ssize_t repeat(void *cookie, char *buf, size_t size)
{
	size_t length = strlen(cookie);
	char *end = buf;

	for (size_t copies = size / length; copies; copies--)
		end = mempcpy(end, cookie, length);
	return end - buf;
}

TEST(an_endless_file_is_refused_with_the_limit)
{
	static char long_comment[4000], blank[] = "\n";
	char *const endless[] = { blank, long_comment };
	struct zen_machine *none;
	struct zen_capture *nothing;

	memset(long_comment, '#', sizeof(long_comment) - 2);
	long_comment[sizeof(long_comment) - 2] = '\n';
	for (size_t i = 0; i < LENGTH(endless); i++) {
		FILE *stream =
			fopencookie(endless[i], "r", (cookie_io_functions_t){ .read = repeat });

		assert_int_equal(zen_capture_load(&nothing, stream, "x.txt", &err), ZEN_EMACHINE);
		assert_contains(err.text, "limited to 131072 lines and 32 MiB");
		fclose(stream);
	}
	assert_int_equal(zen_machine_open(&none, "/dev/zero", &err), ZEN_EMACHINE);
	assert_contains(err.text, "limited to 131072 lines and 32 MiB");
}

int capture_tests(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_capture_gives_files_and_directories),
		cmocka_unit_test(a_capture_survives_mail_and_windows),
		cmocka_unit_test(a_bad_capture_is_refused_with_its_line),
		cmocka_unit_test(a_capture_past_the_limits_is_refused),
		cmocka_unit_test(a_capture_and_its_unpacked_tree_are_one_machine),
		cmocka_unit_test(a_root_that_is_not_there_is_named),
		cmocka_unit_test(an_endless_file_is_refused_with_the_limit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

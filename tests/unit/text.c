// SPDX-License-Identifier: BSD-3-Clause
/* Numbers, lists, bit fields and near words. */
#include "base/text.h"
#include "common.h"
#include "util/nearest.h"

TEST(numbers_are_decimal_or_hex_and_never_octal)
{
	static const struct {
		const char *text;
		uint64_t value;
	} good[] = { { "0", 0 },      { "010", 10 },   { "0x38", 56 },
		     { "0XfF", 255 }, { "0x0007", 7 }, { "18446744073709551615", UINT64_MAX } };
	static const char *const bad[] = { "",	  "0x",	   "ff",  "-1",	 "+1",
					   "1 2", "0x0x1", "1e3", "1.0", "18446744073709551616" };
	uint64_t value;

	for (size_t i = 0; i < LENGTH(good); i++) {
		assert_true(zen_parse_number(good[i].text, &value));
		assert_int_equal(value, good[i].value);
	}
	for (size_t i = 0; i < LENGTH(bad); i++)
		assert_false(zen_parse_number(bad[i], &value));
}

TEST(malformed_lists_are_refused)
{
	static const char *const bad[] = {
		",",   "0,",  ",0",   "0,,1",	"3-1",	 "1-",	       "-1",
		"0 1", "0x1", "8192", "0-8192", "1-2-3", "4294967296", "99999999999999999999999"
	};
	struct zen_bitmap map;

	for (size_t i = 0; i < LENGTH(bad); i++)
		assert_false(zen_bitmap_parse(&map, bad[i]));
}

TEST(any_list_gives_exactly_its_members)
{
	uint64_t seed = 1;

	for (int round = 0; round < 300; round++) {
		bool member[ZEN_BITMAP_BITS] = { 0 };
		struct zen_bitmap map;
		char text[256] = "";
		int last = -1;

		for (uint64_t n = draw(&seed, 8); n; n--) {
			unsigned first = (unsigned)draw(&seed, 8000),
				 span = (unsigned)draw(&seed, 192);

			zen_append(text, sizeof(text), *text ? ",%u" : "%u", first);
			if (span)
				zen_append(text, sizeof(text), "-%u", first + span);
			memset(member + first, true, span + 1);
		}
		assert_true(zen_bitmap_parse(&map, text));
		for (int bit = 0; bit < ZEN_BITMAP_BITS; bit++) {
			if (!member[bit])
				continue;
			last = zen_bitmap_next(&map, last);
			assert_int_equal(last, bit);
		}
		assert_int_equal(zen_bitmap_next(&map, last), -1);
	}
}

TEST(a_split_field_fills_its_low_range_first)
{
	struct zen_config config = { 0 };
	struct zen_field field;

	assert_true(zen_field_parse(&field, "config1:0-7,32-35,59-60"));
	assert_int_equal(zen_field_max(&field), 0x3fff);
	zen_field_put(&field, &config, 0x27c7);
	assert_int_equal(config.word[0], 0);
	assert_int_equal(config.word[1], 0x10000007000000c7);
}

TEST(malformed_fields_are_refused)
{
	static const char *const bad[] = { "",		 "config",	"config:",
					   "config3:0",	 "0-7",		"config:64",
					   "config:7-0", "config:0-7,", "attr:0-7" };
	struct zen_field field;

	for (size_t i = 0; i < LENGTH(bad); i++)
		assert_false(zen_field_parse(&field, bad[i]));
}

TEST(any_field_holds_any_value_that_fits_and_touches_nothing_else)
{
	uint64_t seed = 2;

	for (int round = 0; round < 2000; round++) {
		uint64_t bits = round ? draw(&seed, 0) | 1 : UINT64_MAX, value = draw(&seed, 0);
		struct zen_config before = { { draw(&seed, 0), draw(&seed, 0), draw(&seed, 0) } };
		struct zen_config after = before;
		unsigned word = (unsigned)draw(&seed, 3), taken = 0;
		char text[256] = "";
		struct zen_field field;

		zen_append(text, sizeof(text), word ? "config%u:0" : "config:0", word);
		for (unsigned bit = 0; bit < 64; bit++) {
			if (!(bits >> bit & 1))
				continue;
			zen_append(text, sizeof(text), ",%u", bit);
			before.word[word] &= ~(UINT64_C(1) << bit);
			before.word[word] |= (value >> taken++ & 1) << bit;
		}
		value &= UINT64_MAX >> (64 - taken);
		assert_true(zen_field_parse(&field, text));
		zen_field_put(&field, &after, value);
		assert_memory_equal(&after, &before, sizeof(after));
		assert_int_equal(zen_field_get(&field, &after), value);
	}
}

TEST(messages_carry_no_control_characters)
{
	zen_error_set(&err, ZEN_EMACHINE, "a%sb", "\033[2J\n\x7f");
	assert_string_equal(err.text, "a?[2J??b");
}

static const char *nearest_of(const char *typed, const char *const *words)
{
	struct nearest nearest = { 0 };

	for (; *words; words++)
		nearest_offer(&nearest, typed, *words, *words);
	return nearest.answer ? nearest.answer : "nothing";
}

TEST(the_nearest_word_is_found_at_any_length)
{
	char name[601], typed[601];
	const char *const words[] = { "store", "load", "load_all", "solver::relax", name, NULL };

	for (size_t i = 0; i < 600; i++)
		name[i] = typed[i] = (char)('u' + i % 5);
	name[600] = typed[600] = '\0';
	typed[300] = '_';
	assert_string_equal(nearest_of("laod", words), "load");
	assert_string_equal(nearest_of("STROE", words), "store");
	assert_string_equal(nearest_of("relax", words), "solver::relax");
	assert_ptr_equal(nearest_of(typed, words), name);
	assert_string_equal(nearest_of("main", words), "nothing");
	assert_string_equal(nearest_of("", words), "nothing");
}

int text_tests(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_are_decimal_or_hex_and_never_octal),
		cmocka_unit_test(malformed_lists_are_refused),
		cmocka_unit_test(any_list_gives_exactly_its_members),
		cmocka_unit_test(a_split_field_fills_its_low_range_first),
		cmocka_unit_test(malformed_fields_are_refused),
		cmocka_unit_test(any_field_holds_any_value_that_fits_and_touches_nothing_else),
		cmocka_unit_test(messages_carry_no_control_characters),
		cmocka_unit_test(the_nearest_word_is_found_at_any_length),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

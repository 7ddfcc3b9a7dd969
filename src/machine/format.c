// SPDX-License-Identifier: BSD-3-Clause
#include "machine/format.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

bool zen_field_parse(struct zen_field *field, const char *text)
{
	static const char *const words[ZEN_CONFIG_WORDS] = { "config:", "config1:", "config2:" };
	struct zen_bitmap bits;

	for (unsigned word = 0; word < ZEN_CONFIG_WORDS; word++) {
		size_t skip = strlen(words[word]);

		if (strncmp(text, words[word], skip) != 0)
			continue;
		if (!zen_bitmap_parse(&bits, text + skip) || zen_bitmap_next(&bits, 63) >= 0)
			return false;
		field->word = word;
		field->bits = bits.word[0];
		return field->bits != 0;
	}
	return false;
}

uint64_t zen_field_max(const struct zen_field *field)
{
	return UINT64_MAX >> (64 - __builtin_popcountll(field->bits));
}

void zen_field_put(const struct zen_field *field, struct zen_config *config, uint64_t value)
{
	config->word[field->word] &= ~field->bits;
	for (uint64_t rest = field->bits; rest; rest &= rest - 1, value >>= 1)
		if (value & 1)
			config->word[field->word] |= rest & -rest;
}

uint64_t zen_field_get(const struct zen_field *field, const struct zen_config *config)
{
	uint64_t value = 0, bit = 1;

	for (uint64_t rest = field->bits; rest; rest &= rest - 1, bit <<= 1)
		if (config->word[field->word] & rest & -rest)
			value |= bit;
	return value;
}

const struct zen_field *zen_format_find(const struct zen_format *format, const char *name)
{
	for (unsigned i = 0; i < format->nr_fields; i++)
		if (zen_same_word(format->fields[i].name, name))
			return &format->fields[i];
	return NULL;
}

uint64_t zen_format_get(const struct zen_format *format, const char *name,
			const struct zen_config *config)
{
	const struct zen_field *field = zen_format_find(format, name);

	return field ? zen_field_get(field, config) : 0;
}

struct reader {
	struct zen_format *format;
	const struct zen_sysfs *fs;
	const char *pmu;
	struct zen_config taken;
	struct zen_error fault;
};

static void blame(struct zen_error *fault, const struct reader *r, const char *name,
		  const char *why)
{
	zen_error_set(fault, ZEN_EMACHINE, "/" ZEN_PMU_DIR "/%s/format/%s %s", r->pmu, name, why);
}

static void read_field(const char *name, void *arg)
{
	struct reader *r = arg;
	struct zen_error *fault = strcmp(name, "event") == 0 ? &r->fault : &r->format->fault;
	struct zen_field field = { 0 };
	char text[256];

	if (r->fault.status || zen_sysfs_text(r->fs, text, sizeof(text), fault,
					      ZEN_PMU_DIR "/%s/format/%s", r->pmu, name))
		return;

	/* The name becomes a qualifier, so it must be a word. */
	if (name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")] || !*name ||
	    !zen_append(field.name, sizeof(field.name), "%s", name)) {
		blame(fault, r, name, "is not a name that a field can have");
	} else if (strlen(text) == sizeof(text) - 1 || !zen_field_parse(&field, text)) {
		blame(fault, r, name, "is not a bit range such as config:0-7");
	} else if (r->taken.word[field.word] & field.bits) {
		blame(&r->fault, r, name, "overlaps another field");
	} else if (r->format->nr_fields == ZEN_MAX_FIELDS) {
		blame(&r->fault, r, name, "is past the limit of 16 fields");
	} else {
		r->taken.word[field.word] |= field.bits;
		r->format->fields[r->format->nr_fields++] = field;
	}
}

static int by_position(const void *left, const void *right)
{
	const struct zen_field *a = left, *b = right;

	if (a->word != b->word)
		return (int)a->word - (int)b->word;
	return __builtin_ctzll(a->bits) - __builtin_ctzll(b->bits);
}

enum zen_status zen_format_read(struct zen_format *format, const struct zen_sysfs *fs,
				const char *pmu, struct zen_error *err)
{
	struct reader r = { .format = format, .fs = fs, .pmu = pmu };
	enum zen_status status;

	*format = (struct zen_format){ 0 };
	status = zen_sysfs_list(fs, read_field, &r, err, ZEN_PMU_DIR "/%s/format", pmu);
	if (status)
		return status;
	if (!r.fault.status && !zen_format_find(format, "event"))
		blame(&r.fault, &r, "event", "is missing");
	if (r.fault.status)
		return zen_fail_as(err, &r.fault);
	qsort(format->fields, format->nr_fields, sizeof(format->fields[0]), by_position);
	return ZEN_OK;
}

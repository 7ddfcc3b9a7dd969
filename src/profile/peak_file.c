// SPDX-License-Identifier: BSD-3-Clause
#include "profile/peak_file.h"

#include <string.h>

#include "profile/input.h"

#define PEAK_FORMAT "papi_amd_uncore peak"
#define PEAK_VERSION 1

/* PAPI_hl squeezes the spaces in a processor's name. */
static bool same_but_for_spaces(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, " ");
		b += strspn(b, " ");
		if (*a != *b || !*a)
			return *a == *b;
	}
}

static void note_causes(struct sheet *sheet, const json_t *peak)
{
	const json_t *notes = json_object_get(peak, "notes");
	const char *processor = member_text(peak, "processor");
	const struct sheet_note *before = sheet->notes.last;

	if (processor && sheet->processor && !same_but_for_spaces(processor, sheet->processor))
		sheet_note_once(sheet, "peak",
				text_new("The peak is that of %s, but the job ran on %s.",
					 processor, sheet->processor));
	for (size_t i = 0; i < json_array_size(notes); i++)
		if (json_is_string(json_array_get(notes, i)))
			sheet_note_once(sheet, "peak",
					text_new("Of the peak: %s",
						 json_string_value(json_array_get(notes, i))));
	sheet->peak.doubtful = sheet->notes.last != before;
}

bool peak_file_read(struct sheet *sheet, const char *path, struct zen_error *err)
{
	json_t *peak = input_document(path, PEAK_FORMAT, PEAK_VERSION, err);
	bool fine;

	if (!peak)
		return false;
	sheet->peak.bytes_per_s = (double)member_number(peak, "bytes_per_s");
	sheet->peak.flops_per_s = (double)member_number(peak, "flops_per_s");
	fine = sheet->peak.bytes_per_s >= 1 && sheet->peak.flops_per_s >= 1;
	if (fine)
		note_causes(sheet, peak);
	else
		zen_error_set(
			err, ZEN_ESYSTEM,
			"%s is malformed: bytes_per_s and flops_per_s must be positive numbers",
			path);
	json_decref(peak);
	return fine;
}

// SPDX-License-Identifier: BSD-3-Clause
#include "output/metric.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "util/util.h"

struct builder {
	const struct records *records;
	struct metric *metric;
	size_t count;
};

static const struct record *record_at(const struct records *records, size_t place)
{
	return place == NO_RECORD ? NULL : &records->record[place];
}

static const char *unit_of(enum form form, const struct record *record)
{
	bool bytes = record->unit == ZEN_UNIT_BYTES;

	if (form == FORM_RATIO)
		return "%";
	if (!record->source)
		return "";
	if (form == FORM_VOLUME)
		return bytes ? "GB" : "M";
	if (form == FORM_RATE)
		return bytes ? "GB/s" : "M/s";
	return zen_unit_name(record->unit);
}

/* Adds nothing if there is no @first record. */
static void add(struct builder *b, const char *label, enum form form, size_t first, size_t second)
{
	const struct record *one = record_at(b->records, first);
	const struct record *other = record_at(b->records, second);
	bool bytes = one && one->unit == ZEN_UNIT_BYTES;

	if (!one)
		return;
	b->metric[b->count++] = (struct metric){
		.label = label,
		.unit = unit_of(form, one),
		.form = form,
		.of_bytes = bytes,
		.unconfirmed = one->unconfirmed[0] || (other && other->unconfirmed[0]),
		.scale = form == FORM_RATIO ? 100 : (bytes ? 1e-9 : 1e-6),
		.record = { first, second },
	};
}

/* The record of a portable event with no qualifier. */
static size_t find(const struct records *records, enum zen_quantity quantity)
{
	for (size_t i = 0; i < records->count; i++)
		if (strcmp(records->record[i].label, zen_quantity_name(quantity)) == 0)
			return i;
	return NO_RECORD;
}

struct metric *metrics_new(size_t *count, const struct records *records, bool usual)
{
	struct builder b = { .records = records };
	size_t reads = find(records, ZEN_DRAM_READ_BYTES);
	size_t writes = find(records, ZEN_DRAM_WRITE_BYTES);
	size_t accesses = find(records, ZEN_L3_ACCESSES), misses = find(records, ZEN_L3_MISSES);

	b.metric = or_die(calloc(2 * records->count + 1, sizeof(*b.metric)));
	if (usual) {
		size_t dram = reads != NO_RECORD ? reads : find(records, ZEN_DRAM_BYTES);

		add(&b, "DRAM read", FORM_RATE, reads, NO_RECORD);
		add(&b, "DRAM write", FORM_RATE, writes, NO_RECORD);
		add(&b, "DRAM total", FORM_RATE, dram, writes);
		add(&b, "DRAM moved", FORM_VOLUME, dram, writes);
		add(&b, "L3 accesses", FORM_RATE, accesses, NO_RECORD);
		add(&b, "L3 misses", FORM_RATE, misses, NO_RECORD);
	}
	for (size_t i = 0; !usual && i < records->count; i++) {
		add(&b, records->record[i].label, FORM_COUNT, i, NO_RECORD);
		add(&b, records->record[i].label, FORM_RATE, i, NO_RECORD);
	}
	if (accesses != NO_RECORD)
		add(&b, "L3 miss ratio", FORM_RATIO, misses, accesses);
	*count = b.count;
	return b.metric;
}

struct metric_value metric_at(const struct metric *metric, const struct records *records,
			      int socket)
{
	const struct amount *a = record_amount(record_at(records, metric->record[0]), socket);
	const struct amount *b = record_amount(record_at(records, metric->record[1]), socket);
	struct metric_value v = { .text = "-" };

	if (a && (a->missing || (b && b->missing)))
		return (struct metric_value){ .text = "n/a" };
	if (!a || (metric->form == FORM_RATIO && !(b && b->value)))
		return v;

	v.known = true;
	v.causes = a->causes | (b ? b->causes : 0);
	v.share = b ? MIN(amount_share(a), amount_share(b)) : amount_share(a);
	if (metric->form == FORM_RATIO)
		v.number = (double)a->value / (double)b->value;
	else if (metric->form == FORM_RATE)
		v.number = amount_rate(a) + (b ? amount_rate(b) : 0);
	else
		v.number = (double)a->value + (b ? (double)b->value : 0);
	v.number *= metric->scale;

	if (metric->form == FORM_COUNT)
		snprintf(v.text, sizeof(v.text), "%lld", a->value);
	else if (v.number > 0 && v.number < 0.005)
		snprintf(v.text, sizeof(v.text), "<0.01");
	else
		snprintf(v.text, sizeof(v.text), "%.2f", v.number);
	return v;
}

void format_share(char text[METRIC_TEXT], double share)
{
	if (share > 0 && share < 0.01)
		snprintf(text, METRIC_TEXT, "<1%%");
	else
		snprintf(text, METRIC_TEXT, "%.0f%%",
			 100 * (share < 0.9995 ? MIN(share, 0.99) : 1));
}

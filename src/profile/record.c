// SPDX-License-Identifier: BSD-3-Clause
#include "profile/record.h"

#include "base/clock.h"
#include "base/text.h"

const char *span_name(enum span span)
{
	return span == SPAN_INTERVAL ? "interval" : "total";
}

double amount_rate(const struct amount *amount)
{
	return (double)amount->value * (double)NS_PER_S / (double)amount->enabled;
}

double amount_share(const struct amount *amount)
{
	return amount->enabled ? (double)amount->running / (double)amount->enabled : 0;
}

const struct amount *record_amount(const struct record *record, int socket)
{
	if (record && socket == ZEN_ALL)
		return &record->all;
	return record && record->socket ? &record->socket[socket] : NULL;
}

const char *record_unit(const struct record *record)
{
	return record->source ? zen_unit_name(record->unit) : NULL;
}

const char *record_unconfirmed(const struct record *record, char buf[RECORD_TEXT])
{
	*buf = '\0';
	for (const char *const *why = record->unconfirmed; *why; why++)
		zen_append(buf, RECORD_TEXT, "%sUnconfirmed: %s", *buf ? " " : "", *why);
	return *buf ? buf : NULL;
}

unsigned causes_to_tell(unsigned causes)
{
	return causes & ZEN_WARNINGS & ~zen_causes_implied(causes);
}

const char *cause_names(unsigned causes, char buf[RECORD_TEXT])
{
	*buf = '\0';
	zen_for_each_cause(cause, causes)
		zen_append(buf, RECORD_TEXT, "%s%s", *buf ? " " : "", zen_cause_name(cause));
	return buf;
}

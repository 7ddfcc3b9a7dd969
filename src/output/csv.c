// SPDX-License-Identifier: BSD-3-Clause
#include "output/csv.h"

#include <inttypes.h>
#include <string.h>

void csv_text(FILE *stream, const char *text)
{
	if (!text)
		return;
	if (!strpbrk(text, ",\"\r\n")) {
		fputs(text, stream);
		return;
	}
	fputc('"', stream);
	for (; *text; text++) {
		if (*text == '"')
			fputc('"', stream);
		fputc(*text, stream);
	}
	fputc('"', stream);
}

void csv_print_heading(FILE *stream)
{
	fputs("span,start_ns,elapsed_ns,event,socket,value,unit,enabled_ns,running_ns,source,"
	      "unconfirmed,missing,doubts\n",
	      stream);
}

static void next_text(FILE *stream, const char *text)
{
	fputc(',', stream);
	csv_text(stream, text);
}

static void print_line(FILE *stream, const struct records *records, const struct record *record,
		       int socket)
{
	const struct amount *amount = record_amount(record, socket);
	char text[RECORD_TEXT];

	fprintf(stream, "%s,%" PRIu64 ",%" PRIu64, span_name(records->span), records->start_ns,
		records->elapsed_ns);
	next_text(stream, record->name);
	if (socket == ZEN_ALL)
		fputs(",all,", stream);
	else
		fprintf(stream, ",%d,", socket);
	if (!amount->missing)
		fprintf(stream, "%lld", amount->value);
	next_text(stream, record_unit(record));
	fprintf(stream, ",%lld,%lld", amount->enabled, amount->running);
	next_text(stream, record->source);
	next_text(stream, record_unconfirmed(record, text));
	next_text(stream, amount->missing);
	next_text(stream, cause_names(amount->causes, text));
	fputc('\n', stream);
}

void csv_print_records(FILE *stream, const struct records *records)
{
	for (const struct record *r = records->record; r < records->record + records->count; r++) {
		for (int socket = 0; r->socket && socket < records->sockets; socket++)
			print_line(stream, records, r, socket);
		print_line(stream, records, r, ZEN_ALL);
	}
}

// SPDX-License-Identifier: BSD-3-Clause
#include "cli/verdicts.h"

#include <string.h>
#include <sys/param.h>

#include "cli/cli.h"
#include "cli/findings.h"

#define BEAT_BYTES 64	/* what a channel's event stands for on the servers */
#define LEAST_PART 0.02 /* of the bytes; one channel of sixteen has three times as much */

static const struct {
	const char *word;
	enum colour colour;
} verdicts[] = {
	[VERDICT_PASS] = { .word = "ok", .colour = GREEN },
	[VERDICT_UNSURE] = { .word = "unsure", .colour = YELLOW },
	[VERDICT_UNTRIED] = { .word = "untried", .colour = YELLOW },
	[VERDICT_FAIL] = { .word = "WRONG", .colour = RED },
};

/* So that a little less than nothing is not shown as -0.00. */
static double tidy(double ratio)
{
	return ratio > -0.005 && ratio < 0 ? 0 : ratio;
}

static unsigned long long mebibytes(uint64_t size)
{
	return size >> 20;
}

static void print_place(const struct terminal *out, const struct dram_check *check, size_t count,
			const struct zen_place *place, int cpu)
{
	double reads = dram_checks_speed(check, count, TRAFFIC_READ);

	fprintf(out->stream, "\nNUMA node %d, from CPU %d", MAX(place->node, 0), cpu);
	if (reads > 0)
		fprintf(out->stream, ": read at %.2f GB/s, written at %.2f GB/s", reads,
			dram_checks_speed(check, count, TRAFFIC_WRITE));
	fputc('\n', out->stream);
}

static void print_share(const struct terminal *out, const struct dram_check *check)
{
	char text[SHARE_TEXT];

	fprintf(out->stream, "%10s  ", check->fault.status ? "-" : share_text(text, check->share));
}

static void end_with(const struct terminal *out, enum colour colour, const char *word)
{
	terminal_print(out, colour, "%s", word);
	fputc('\n', out->stream);
}

void verdicts_print_heading(const struct terminal *out, uint64_t size)
{
	fprintf(out->stream,
		"Bytes counted over bytes moved (and what that should be), in sweeps of %llu "
		"MiB:\n\n",
		mebibytes(size));
	terminal_print(out, BOLD, "%6s  %-8s %-16s%13s%13s%10s", "socket", "source", "event",
		       "read sweep", "write sweep", "measured");
	fputc('\n', out->stream);
}

void verdicts_print_node(const struct terminal *out, const struct dram_check *check, size_t count,
			 const struct zen_place *place, int cpu)
{
	print_place(out, check, count, place, cpu);
	for (const struct dram_check *c = check; c < check + count; c++) {
		enum verdict verdict = dram_check_verdict(c);

		fprintf(out->stream, "%6d  %-8s %-16s", place->socket, zen_kind_name(c->source),
			c->event.name);
		for (enum direction way = 0; way < TRAFFIC_DIRECTIONS; way++) {
			if (c->fault.status)
				fprintf(out->stream, "%13s", "n/a");
			else
				fprintf(out->stream, " %8.2f (%.0f)",
					tidy(dram_check_ratio(c, way)), c->expected[way]);
		}
		print_share(out, c);
		end_with(out, verdicts[verdict].colour, verdicts[verdict].word);
	}
}

/* What is found over all the channels. */
struct survey {
	int width; /* of their names */
	size_t carrying, unsure;
	double part[TRAFFIC_DIRECTIONS]; /* of the bytes, in those that carry them */
	struct findings untried;
};

static void print_channel(const struct terminal *out, const struct dram_check *c, struct survey *s)
{
	double part[TRAFFIC_DIRECTIONS] = { 0 };
	bool carries = false, may_carry = false;

	fprintf(out->stream, "%-*s", s->width, c->event.name);
	if (c->fault.status) {
		fprintf(out->stream, "%13s%13s", "n/a", "n/a");
		print_share(out, c);
		end_with(out, YELLOW, "untried");
		findings_add(&s->untried, "amd_df", c->fault.text);
		return;
	}
	for (enum direction way = 0; way < TRAFFIC_DIRECTIONS; way++) {
		double margin = BEAT_BYTES * c->sweep[way].margin / c->sweep[way].moved;

		part[way] = BEAT_BYTES * dram_check_ratio(c, way);
		carries = carries || part[way] - margin >= LEAST_PART;
		may_carry = may_carry || part[way] + margin >= LEAST_PART;
		fprintf(out->stream, "%13.2f", tidy(part[way]));
	}
	print_share(out, c);
	if (carries) {
		end_with(out, GREEN, "carries");
		s->carrying++;
		for (enum direction way = 0; way < TRAFFIC_DIRECTIONS; way++)
			s->part[way] += part[way];
	} else {
		end_with(out, may_carry ? YELLOW : PLAIN, may_carry ? "unsure" : "idle");
		s->unsure += may_carry;
	}
}

void verdicts_print_channels(const struct terminal *out, const struct dram_check *check,
			     size_t count, const struct zen_place *place, int cpu, uint64_t size)
{
	struct survey s = { 0 };

	for (size_t i = 0; i < count; i++)
		s.width = MAX(s.width, (int)strlen(check[i].event.name));
	fprintf(out->stream,
		"Each channel's count, times %d, over bytes moved, in sweeps of %llu MiB:\n\n",
		BEAT_BYTES, mebibytes(size));
	terminal_print(out, BOLD, "%-*s%13s%13s%10s", s.width, "event", "read sweep", "write sweep",
		       "measured");
	fputc('\n', out->stream);
	print_place(out, check, count, place, cpu);
	for (size_t i = 0; i < count; i++)
		print_channel(out, &check[i], &s);

	fputc('\n', out->stream);
	findings_flush(&s.untried, out, YELLOW, "Untried", VERDICTS_MARGIN);
	if (s.unsure)
		terminal_item(out, YELLOW, "Unsure", VERDICTS_MARGIN,
			      "Other traffic was too uneven to subtract; use an idle node.");
	terminal_item(
		out, BOLD, "Channels", VERDICTS_MARGIN,
		"%zu of these %zu events saw the traffic. Together they count %.2f of the bytes "
		"read and %.2f of those written. A sum of them is DRAM traffic only if it "
		"comes to 1 in both. Please report this output with the file from: " PROGRAM
		" capture FILE",
		s.carrying, count, tidy(s.part[TRAFFIC_READ]), tidy(s.part[TRAFFIC_WRITE]));
}

// SPDX-License-Identifier: BSD-3-Clause
/*
 * regions GAP_MS SHARE...: 1 ms bursts on Rome's modelled channels, each with its SHARE, among
 * lulls at a tenth of the rate. For those after 2 s it prints DRAM_BYTES's mean error, how many lay
 * within their bounds, and the bounds' mean half-width, in percent; and then the total's error.
 */
#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "counting/access.h"
#include "counting/set.h"

#define CHANNELS 8
#define REGIONS 40
#define BURST 1e8 /* lines a second, in a channel whose share is 1 */

static struct zen_set *start_dram_bytes(void)
{
	static struct zen_request request;
	struct zen_machine *machine;
	struct zen_error error;
	struct zen_set *set;

	if (zen_machine_open(&machine, NULL, &error))
		errx(1, "%s", error.text);
	zen_access_survey(machine);
	if (zen_request_parse(&request, machine, ZEN_AMD_DF, "DRAM_BYTES:socket=0", &error))
		errx(1, "%s", error.text);
	set = zen_set_new(machine, &(const struct zen_request *){ &request }, 1);
	if (!set || zen_set_start(set, -1, &error))
		errx(1, "%s", set ? error.text : "out of memory");
	return set;
}

static void flow(char **shares, double per_second)
{
	int fd = open("/sys/module/amd_uncore_model/parameters/flow", O_WRONLY);
	char text[CHANNELS * 48];
	size_t size = 0;

	for (unsigned long n = 0; n < CHANNELS; n++)
		size += (size_t)snprintf(text + size, sizeof(text) - size, "df 0 %lx %.0f ",
					 n / 4 << 32 | (0x3807 + n % 4 * 0x40),
					 per_second * strtod(shares[n], NULL));
	if (write(fd, text, size) != (ssize_t)size)
		err(1, "flow");
	close(fd);
}

/* Stops the traffic, so that the model's total and our read see the same. Returns that total. */
static double pause_and_read(struct zen_set *set, char **shares, struct zen_value *value)
{
	FILE *totals;
	double bytes = 0;
	char line[128];

	flow(shares, 0);
	zen_set_read_values(set, value);
	totals = fopen("/proc/amd_uncore_totals", "r");
	if (!totals)
		err(1, "totals");
	while (fgets(line, sizeof(line), totals))
		bytes += strncmp(line, "df ", 3) == 0 ? 64 * strtod(strrchr(line, ' '), NULL) : 0;
	fclose(totals);
	return bytes;
}

int main(int argc, char **argv)
{
	double error = 0, within = 0, width = 0, first, truth = 0;
	struct zen_value before, after;
	char **shares = argv + 2;
	struct zen_set *set;

	if (argc != 2 + CHANNELS)
		errx(2, "usage: regions GAP_MS SHARE...");
	set = start_dram_bytes();
	first = pause_and_read(set, shares, &before);
	for (int i = 0; i < REGIONS; i++) {
		double from, low, high, bytes;

		flow(shares, BURST / 10);
		sleep_for(i ? strtoul(argv[1], NULL, 10) * NS_PER_MS : 2 * NS_PER_S);
		sleep_for((uint64_t)i * 2472 % 8000 * 1000); /* to any point of the rotation */
		from = pause_and_read(set, shares, &before);
		flow(shares, BURST);
		sleep_for(NS_PER_MS);
		truth = pause_and_read(set, shares, &after);
		bytes = truth - from;
		low = (double)(after.low - before.low);
		high = (double)(after.high - before.high);
		error += fabs((double)(after.count - before.count) - bytes) / bytes;
		within += low <= bytes && bytes <= high;
		width += (high - low) / 2 / bytes;
	}
	printf("%.2f %.0f %.1f %.2f\n", 100 * error / REGIONS, 100 * within / REGIONS,
	       100 * width / REGIONS, 100 * fabs((double)after.count / (truth - first) - 1));
	return 0;
}

// SPDX-License-Identifier: BSD-3-Clause
/*
 * For the guest: each function has the model count known lines. With an argument they come as a
 * steady flow, for a processor whose counters are multiplexed.
 */
#include <stdlib.h>

#include "program.h"

#define MODEL "/sys/module/amd_uncore_model/parameters/"
#define CORE "/proc/amd_core_inject"
#define PAUSE_US 100000

#define INLINE static inline __attribute__((always_inline))

static int steady;

INLINE void tell(const char *path, const char *format, long first, long second)
{
	FILE *model = fopen(path, "w");

	if (!model || fprintf(model, format, first, second) < 0 || fclose(model))
		exit(EXIT_FAILURE);
}

/* A flow's lines depend on how long it ran, so it prints its bytes. */
INLINE void move(long reads, long writes)
{
	double began;

	if (!steady) {
		usleep(PAUSE_US);
		tell(CORE, "843 %1$ld 844 %1$ld 100000865 %1$ld", reads, 0);
		tell(MODEL "inject", "dram 0 read %ld dram 0 write %ld", reads, writes);
		usleep(PAUSE_US);
		return;
	}
	tell(MODEL "flow", "dram 0 read %ld dram 0 write %ld", reads, writes);
	began = seconds();
	sleep(1);
	began = seconds() - began;
	tell(MODEL "flow", "dram 0 read %ld dram 0 write %ld", 0, 0);
	printf("%.0f %.0f\n", began * (double)reads * 64, began * (double)writes * 64);
}

KEEP static void load(void)
{
	move(8000000, 0);
}

KEEP static void store(void)
{
	move(1000000, 3000000);
}

KEEP static void step(void)
{
	load();
	store();
}

KEEP static void team(void)
{
#pragma omp parallel num_threads(4)
	{
		tell(CORE, "103 %ld", 32000000, 0);
		move(1000000, 0);
	}
}

int main(int argc, char **argv)
{
	(void)argv;
	steady = argc > 1;
	step();
	if (!steady) {
		step();
		team();
	}
	return 0;
}

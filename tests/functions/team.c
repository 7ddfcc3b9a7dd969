// SPDX-License-Identifier: BSD-3-Clause
/* OpenMP, and functions too short to count. */
#include "program.h"

#define CALLS 100000

KEEP static double part(int i)
{
	usleep(1000);
	return i;
}

KEEP static double team(void)
{
	double sum = 0;

#pragma omp parallel for num_threads(4) reduction(+ : sum)
	for (int i = 0; i < 8; i++)
		sum += part(i);
	return sum;
}

static inline __attribute__((always_inline)) void inlined(void)
{
#pragma omp parallel num_threads(4)
	usleep(1000);
}

KEEP static unsigned tiny(unsigned x)
{
	return x * 5 + 1;
}

KEEP static unsigned busy(void)
{
	unsigned x = 0;

#pragma omp parallel for num_threads(4) reduction(+ : x)
	for (unsigned i = 0; i < CALLS; i++)
		x += tiny(i);
	return x;
}

int main(void)
{
	printf("%g\n", team() + team());
	inlined();
	printf("%u\n", busy());
	return 0;
}

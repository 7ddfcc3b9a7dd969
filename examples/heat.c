// SPDX-License-Identifier: BSD-3-Clause
/*
 * Heat and a reaction on a grid: a plain OpenMP program that knows nothing of counters, and has a
 * common fault. docs/tutorial.md finds and mends it.
 *
 *     cc -O2 -fopenmp -fno-inline heat.c -o heat
 */
#include <stdio.h>
#include <stdlib.h>

#ifndef N
#define N 16384 /* each grid takes 2 GiB */
#endif
#define STEPS 3
#define SWEEPS 20
#define REACTIONS 600

static double (*grid)[N], (*next)[N];

static void fill(void)
{
#ifdef MENDED
#pragma omp parallel for
#endif
	for (int i = 0; i < N; i++)
		for (int j = 0; j < N; j++)
			grid[i][j] = next[i][j] = (i + j) % 7 / 8.0;
}

static void diffuse(void)
{
	for (int sweep = 0; sweep < SWEEPS; sweep++) {
		double(*from)[N] = sweep % 2 ? next : grid, (*to)[N] = sweep % 2 ? grid : next;

#pragma omp parallel for
		for (int i = 1; i < N - 1; i++)
			for (int j = 1; j < N - 1; j++)
				to[i][j] = (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] +
					    from[i][j + 1]) /
					   4;
	}
}

static void react(void)
{
#pragma omp parallel for
	for (int i = 0; i < N; i++)
		for (int k = 0; k < REACTIONS; k++)
#pragma omp simd
			for (int j = 0; j < N; j++)
				grid[i][j] = 2.5 * grid[i][j] * (1 - grid[i][j]);
}

static void step(void)
{
	diffuse();
	react();
}

int main(void)
{
	grid = malloc(N * sizeof(*grid));
	next = malloc(N * sizeof(*next));
	if (!grid || !next) {
		perror("heat");
		return EXIT_FAILURE;
	}
	fill();
	for (int i = 0; i < STEPS; i++)
		step();
	printf("%.3f at the centre\n", grid[N / 2][N / 2]);
	return EXIT_SUCCESS;
}

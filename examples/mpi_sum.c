// SPDX-License-Identifier: BSD-3-Clause
/*
 * A job's total over all its ranks and nodes. Every rank on a node sees the same counters, so a
 * plain sum would count each node once per rank. With :once, one rank counts and the others get 0.
 *
 *     mpicc mpi_sum.c -o mpi_sum $(pkg-config --cflags --libs papi)
 *     mpirun ./mpi_sum [EVENT:once]
 */
#include <unistd.h>

#include <mpi.h>

#include "check.h"

/* MPI's default error handler ends the job, so its calls return only on success. */
int main(int argc, char **argv)
{
	int rank, ranks, set = PAPI_NULL;
	long long mine, total;
	const char *event;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	event = argc > 1 ? argv[1] : "amd_df:::DRAM_BYTES:once";

	init_papi("amd_df");
	check(PAPI_create_eventset(&set), "PAPI_create_eventset");
	check(PAPI_add_named_event(set, event), event);

	/* The barriers keep every rank's work inside the region of the rank that counts. */
	check(PAPI_start(set), "PAPI_start");
	MPI_Barrier(MPI_COMM_WORLD);
	sleep(1); /* your work goes here */
	MPI_Barrier(MPI_COMM_WORLD);
	check(PAPI_stop(set, &mine), "PAPI_stop");

	MPI_Reduce(&mine, &total, 1, MPI_LONG_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
	if (rank == 0)
		printf("%s over %d ranks: %lld\n", event, ranks, total);

	PAPI_shutdown();
	MPI_Finalize();
	return EXIT_SUCCESS;
}

# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # components.guest and helpers.sh set the variables
# examples/mpi_sum.c under real mpirun: with :once, the ranks' sum is the node's count.

if [ -x "$programs/mpi_sum" ]; then
	# These settings only spare the emulator Open MPI's search for networks and devices. Every rank
	# injects 1234 misses, in the four L3s, once all have started counting.
	run env HWLOC_PLUGINS_PATH=/nonexistent HWLOC_COMPONENTS=-x86,-linuxio PMIX_MCA_gds=hash \
		mpirun --allow-run-as-root --oversubscribe --bind-to none -n 12 --mca plm isolated \
		--mca pml ob1 --mca btl self,vader --mca osc sm --mca coll basic,libnbc --mca op ^avx \
		-x LD_PRELOAD="$programs/traffic.so" \
		-x MODEL_SCRIPT="MPI_Barrier inject l3 0 104 1000 l3 2 104 200 l3 4 104 30 l3 6 104 4" \
		"$programs/mpi_sum" amd_l3:::L3_MISSES:once
	is "12 ranks with :once sum to exactly the injected count" "$status $output" \
		"0 amd_l3:::L3_MISSES:once over 12 ranks: $((12 * 1234))"
fi

// SPDX-License-Identifier: BSD-3-Clause
// Kernels of each kind in a region, and a section that outlasts it.
#include <Kokkos_Core.hpp>

int main(int argc, char **argv)
{
	Kokkos::initialize(argc, argv);
	uint32_t section;
	int sum = 0;

	Kokkos::Profiling::createProfileSection("output", &section);
	Kokkos::Profiling::pushRegion("solve");
	for (int round = 0; round < 3; round++)
		Kokkos::parallel_for("axpy", 4, [](int) {});
	Kokkos::parallel_reduce("dot", 4, [](int i, int &part) { part += i; }, sum);
	Kokkos::Profiling::startSection(section);
	Kokkos::Profiling::popRegion();
	Kokkos::Profiling::stopSection(section);
	Kokkos::finalize();
	return sum != 6;
}

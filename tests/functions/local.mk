# SPDX-License-Identifier: BSD-3-Clause
# run --functions. The tests build their own programs, with several compilers.

functions_tests = %D%/choice.test %D%/flow.test %D%/signals.test

if BUILD_TOOL
if FUNCTIONS
TESTS += $(functions_tests)
release_tests += %D%/programs.test
benchmarks += $(addprefix $(top_srcdir)/,$(functions_benchmarks))
endif
endif

functions_benchmarks = bench/functions-calls bench/functions-lammps bench/functions-start

EXTRA_DIST += $(functions_tests) %D%/programs.test %D%/common.sh %D%/flow.c %D%/grid.f90 \
	%D%/plugin.c %D%/program.h %D%/shapes.s %D%/signals.c %D%/solver.cc %D%/storm.c %D%/team.c %D%/traffic.c \
	$(functions_benchmarks) bench/functions.sh bench/functions.cc

# SPDX-License-Identifier: BSD-3-Clause

service_host_sources = tests/service/host.c tests/service/host.h $(zen_server_sources)

check_PROGRAMS += %D%/serve
%C%_serve_SOURCES = %D%/serve.c $(service_host_sources)
%C%_serve_LDADD = libzen.a

if HAVE_CMOCKA
check_PROGRAMS += %D%/service
TESTS += %D%/service
endif
%C%_service_SOURCES = %D%/client.c %D%/common.c %D%/common.h %D%/groups.c %D%/limits.c \
	%D%/refusals.c $(service_host_sources)
%C%_service_CPPFLAGS = $(AM_CPPFLAGS) $(CMOCKA_CFLAGS)
%C%_service_CFLAGS = $(AM_CFLAGS) $(ASAN_FLAGS)
%C%_service_LDADD = libzen-asan.a $(FAKE_LIBS) $(CMOCKA_LIBS)
%C%_service_DEPENDENCIES = libzen-asan.a tests/fake/libfake.a

check_PROGRAMS += %D%/greet %D%/linger %D%/spoil
%C%_linger_LDADD = libzen.a
%C%_greet_LDADD = libzen.a
%C%_spoil_CPPFLAGS = $(AM_CPPFLAGS) $(PAPI_CPPFLAGS)
%C%_spoil_LDADD = $(PAPI_STATIC_LIBS)
%C%_spoil_DEPENDENCIES = $(PAPI_BUILT)
$(%C%_spoil_OBJECTS): $(PAPI_CONFIGURED)

service_tests = %D%/daemon.test %D%/prolog.test %D%/fuzz.test
TESTS += $(service_tests)
EXTRA_DIST += $(service_tests) %D%/checks %D%/common.sh %D%/fuzz.c %D%/run-checks %D%/site.test

.PHONY: check-site
check-site:
	@PAIRS=100 $(MAKE) $(AM_MAKEFLAGS) check \
		TESTS='%D%/site.test tests/run/pairs.test tests/run/slurm.test'

benchmarks += bench/service
EXTRA_PROGRAMS += bench/service
CLEANFILES += bench/service
bench_service_SOURCES = bench/bench.h bench/service.c bench/stand_in.c bench/stand_in.h \
	tests/fake/fixture.c $(service_host_sources)
bench_service_CPPFLAGS = $(AM_CPPFLAGS) $(PAPI_CPPFLAGS)
bench_service_LDADD = $(PAPI_STATIC_LIBS)
bench_service_DEPENDENCIES = $(PAPI_BUILT)
$(bench_service_OBJECTS): $(PAPI_CONFIGURED)

# SPDX-License-Identifier: BSD-3-Clause

unit_sources = tests/lib/check.h tests/unit/capture.c tests/unit/common.h tests/unit/encodings.c \
	tests/unit/kernels.c tests/unit/lookup.c tests/unit/machine.c tests/unit/main.c \
	tests/unit/manual.c tests/unit/names.c tests/unit/root.c tests/unit/scopes.c \
	tests/unit/text.c tests/unit/via.c $(aliases_sources) src/util/nearest.c
unit_cppflags = $(AM_CPPFLAGS) $(CMOCKA_CFLAGS) $(PFM_CPPFLAGS)
unit_libs = $(FAKE_LIBS) $(CMOCKA_LIBS) $(PFM_LIBS)

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/unit tests/unit/unit-asan
TESTS += tests/unit/unit tests/unit/unit-asan
endif

tests_unit_unit_SOURCES = $(unit_sources)
tests_unit_unit_CPPFLAGS = $(unit_cppflags)
tests_unit_unit_LDADD = libzen.a $(unit_libs)
tests_unit_unit_DEPENDENCIES = libzen.a tests/fake/libfake.a $(PAPI_BUILT)

tests_unit_unit_asan_SOURCES = $(unit_sources)
tests_unit_unit_asan_CPPFLAGS = $(unit_cppflags)
tests_unit_unit_asan_CFLAGS = $(AM_CFLAGS) $(ASAN_FLAGS)
tests_unit_unit_asan_LDADD = libzen-asan.a $(unit_libs)
tests_unit_unit_asan_DEPENDENCIES = libzen-asan.a tests/fake/libfake.a $(PAPI_BUILT)

$(tests_unit_unit_OBJECTS) $(tests_unit_unit_asan_OBJECTS): $(PAPI_CONFIGURED)

# SPDX-License-Identifier: BSD-3-Clause
# The same tests link three ways: to libpapi.a as shipped, and with our objects in it overridden by
# copies built with each sanitizer.

TSAN_FLAGS = $(SANITIZE) -fsanitize=thread

papi_test_common = tests/lib/check.h tests/lib/restartable.h tests/papi/common.c \
	tests/papi/common.h
papi_test_sources = $(papi_test_common) tests/papi/clients.c tests/papi/counting.c \
	tests/papi/estimates.c tests/papi/faults.c tests/papi/listing.c tests/papi/load.h \
	tests/papi/main.c tests/papi/multiplex.c tests/papi/processes.c tests/papi/safety.c \
	tests/papi/sampling.c tests/papi/served.c tests/papi/sharing.c tests/papi/threads.c \
	$(fake_traffic_sources) $(service_host_sources)
papi_test_cppflags = $(AM_CPPFLAGS) $(CMOCKA_CFLAGS) $(PAPI_CPPFLAGS)
papi_test_libs = $(PAPI_STATIC_LIBS) $(FAKE_LIBS) $(CMOCKA_LIBS) -lm
papi_test_needs = tests/fake/libfake.a $(PAPI_BUILT)
papi_test_programs = tests/papi/papi tests/papi/papi-asan tests/papi/papi-tsan tests/papi/watched

# The vectors are named, so that the linker takes them from our archive before it sees PAPI's.
our_vectors = -Wl,-u,_amd_l3_vector,-u,_amd_df_vector

if HAVE_CMOCKA
check_LIBRARIES += tests/papi/libadapter-asan.a tests/papi/libproduct-tsan.a
check_PROGRAMS += $(papi_test_programs)
TESTS += $(papi_test_programs)
papi_level_tests += tests/papi/papi tests/papi/papi-asan tests/papi/watched
endif
TESTS += tests/papi/utilities.test
papi_level_tests += tests/papi/utilities.test
EXTRA_DIST += tests/papi/ported.c tests/papi/reload.c tests/papi/utilities.test tests/papi/watch.syms

tests_papi_libadapter_asan_a_SOURCES = $(zen_papi_sources)
tests_papi_libadapter_asan_a_CPPFLAGS = $(papi_test_cppflags)
tests_papi_libadapter_asan_a_CFLAGS = $(AM_CFLAGS) $(ASAN_FLAGS)
tests_papi_libproduct_tsan_a_SOURCES = $(zen_papi_sources) $(zen_core_sources)
tests_papi_libproduct_tsan_a_CPPFLAGS = $(papi_test_cppflags)
tests_papi_libproduct_tsan_a_CFLAGS = $(AM_CFLAGS) $(TSAN_FLAGS)

product_asan = tests/papi/libadapter-asan.a libzen-asan.a
product_watched = tests/papi/libadapter-watched.a tests/papi/libzen-watched.a
CLEANFILES += $(product_watched)
tests/papi/libadapter-watched.a: tests/papi/libadapter-asan.a
tests/papi/libzen-watched.a: libzen-asan.a
$(product_watched): $(srcdir)/tests/papi/watch.syms
	$(AM_V_GEN)objcopy --redefine-syms=$(filter %.syms,$^) $(filter %.a,$^) $@

tests_papi_papi_SOURCES = $(papi_test_sources)
tests_papi_papi_CPPFLAGS = $(papi_test_cppflags)
tests_papi_papi_LDADD = $(papi_test_libs)
tests_papi_papi_DEPENDENCIES = $(papi_test_needs)

tests_papi_papi_asan_SOURCES = $(papi_test_sources)
tests_papi_papi_asan_CPPFLAGS = $(papi_test_cppflags)
tests_papi_papi_asan_CFLAGS = $(AM_CFLAGS) $(ASAN_FLAGS)
tests_papi_papi_asan_LDFLAGS = $(our_vectors)
tests_papi_papi_asan_LDADD = $(product_asan) $(papi_test_libs)
tests_papi_papi_asan_DEPENDENCIES = $(product_asan) $(papi_test_needs)

tests_papi_papi_tsan_SOURCES = $(papi_test_sources)
tests_papi_papi_tsan_CPPFLAGS = $(papi_test_cppflags)
tests_papi_papi_tsan_CFLAGS = $(AM_CFLAGS) $(TSAN_FLAGS)
tests_papi_papi_tsan_LDFLAGS = $(our_vectors)
tests_papi_papi_tsan_LDADD = tests/papi/libproduct-tsan.a $(papi_test_libs)
tests_papi_papi_tsan_DEPENDENCIES = tests/papi/libproduct-tsan.a $(papi_test_needs)

tests_papi_watched_SOURCES = $(papi_test_common) tests/papi/watch.c tests/papi/watch.h \
	tests/papi/watched.c
tests_papi_watched_CPPFLAGS = $(papi_test_cppflags)
tests_papi_watched_CFLAGS = $(AM_CFLAGS) $(ASAN_FLAGS)
tests_papi_watched_LDFLAGS = $(our_vectors)
tests_papi_watched_LDADD = $(product_watched) $(papi_test_libs)
tests_papi_watched_DEPENDENCIES = $(product_watched) $(papi_test_needs)

$(tests_papi_libadapter_asan_a_OBJECTS) $(tests_papi_libproduct_tsan_a_OBJECTS) \
$(tests_papi_papi_OBJECTS) $(tests_papi_papi_asan_OBJECTS) $(tests_papi_papi_tsan_OBJECTS) \
$(tests_papi_watched_OBJECTS): $(PAPI_CONFIGURED)

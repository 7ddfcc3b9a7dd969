# SPDX-License-Identifier: BSD-3-Clause
# The fake kernel, and copies of the product built with sanitizers. For other fragments:
#
#   FAKE_LIBS             links the fake kernel; list it after the product
#   tests/fake/fake.so    the same, for LD_PRELOAD
#   fake_traffic_sources  seeded DRAM traffic for it, and scores of estimates; needs the core and -lm
#   ASAN_FLAGS, libzen-asan.a   AddressSanitizer and UBSan: the flags, and the core built with them

SANITIZE = -O1 -g -fno-omit-frame-pointer -U_FORTIFY_SOURCE
ASAN_FLAGS = $(SANITIZE) -fsanitize=address,undefined -fno-sanitize-recover=all
FAKE_LIBS = tests/fake/libfake.a -ldl

fake_sources = tests/fake/fixture.c tests/fake/fixture.h tests/fake/hardware.c tests/fake/kernel.c \
	tests/fake/kernel.h tests/fake/libc.c tests/fake/state.h

fake_traffic_sources = tests/fake/score.c tests/fake/score.h tests/fake/traffic.c \
	tests/fake/traffic.h

check_LIBRARIES += tests/fake/libfake.a libzen-asan.a
tests_fake_libfake_a_SOURCES = $(fake_sources)
tests_fake_libfake_a_CFLAGS = $(AM_CFLAGS) -fPIC
libzen_asan_a_SOURCES = $(zen_core_sources)
libzen_asan_a_CFLAGS = $(AM_CFLAGS) $(ASAN_FLAGS)

check_DATA += tests/fake/fake.so
CLEANFILES += tests/fake/fake.so
tests/fake/fake.so: $(tests_fake_libfake_a_OBJECTS)
	$(AM_V_CCLD)$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $(tests_fake_libfake_a_OBJECTS) -ldl

EXTRA_DIST += tests/data tests/machines

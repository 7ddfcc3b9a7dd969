# SPDX-License-Identifier: BSD-3-Clause

tool_tests = tests/tool/capture.test tests/tool/doctor.test tests/tool/events.test \
	tests/tool/stat.test tests/tool/terminal.test tests/tool/troubleshooting.test \
	tests/tool/usage.test tests/tool/verify.test tests/tool/wrapper.test

if BUILD_TOOL
TESTS += $(tool_tests)
check_PROGRAMS += tests/tool/modelled tests/tool/injecting
if HAVE_CMOCKA
TESTS += tests/tool/traffic
check_PROGRAMS += tests/tool/traffic
endif
endif

# The tool with sanitizers, on the fake kernel.
tests_tool_modelled_SOURCES = $(tool_sources) tests/tool/scene.c
tests_tool_modelled_CPPFLAGS = $(tool_cppflags)
tests_tool_modelled_CFLAGS = $(AM_CFLAGS) $(ASAN_FLAGS)
tests_tool_modelled_LDFLAGS = \
	-Wl,--wrap=child_start,--wrap=traffic_open,--wrap=traffic_close,--wrap=traffic_pass
tests_tool_modelled_LDADD = libzen-asan.a $(FAKE_LIBS) $(tool_libs)
tests_tool_modelled_DEPENDENCIES = libzen-asan.a tests/fake/libfake.a

# The tool for the guest, whose model is told of each sweep.
tests_tool_injecting_SOURCES = tests/guest/model.c tests/guest/model.h tests/tool/inject.c
tests_tool_injecting_LDFLAGS = -Wl,--wrap=traffic_pass
tests_tool_injecting_LDADD = $(papi_amd_uncore_OBJECTS) libzen.a $(tool_libs)
tests_tool_injecting_DEPENDENCIES = $(papi_amd_uncore_OBJECTS) libzen.a

tests_tool_traffic_SOURCES = src/probe/traffic.c tests/lib/check.h tests/tool/traffic.c
tests_tool_traffic_CPPFLAGS = $(AM_CPPFLAGS) $(CMOCKA_CFLAGS)
tests_tool_traffic_LDADD = libzen.a $(CMOCKA_LIBS)

EXTRA_DIST += $(tool_tests) tests/tool/capture-version-1.txt tests/tool/common.sh \
	tests/tool/guest.sh

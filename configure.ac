# SPDX-License-Identifier: BSD-3-Clause
AC_PREREQ([2.69])
AC_INIT([papi-amd-uncore], [0.1.0])
AC_CONFIG_SRCDIR([scripts/add-to-papi])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
# PAPI needs GNU make, so our rules may use it too.
AM_INIT_AUTOMAKE([1.13 foreign nostdinc subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_CANONICAL_HOST

ZEN_PAPI_SOURCE
ZEN_PAPI_SETTINGS

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_AWK
PKG_PROG_PKG_CONFIG
ZEN_PREFIX_MAP

AC_ARG_ENABLE([werror],
	[AS_HELP_STRING([--enable-werror], [make compiler warnings errors (for developers)])])
WARNING_CFLAGS="-Wall -Wextra -Wconversion"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_ARG_ENABLE([power10-presets],
	[AS_HELP_STRING([--disable-power10-presets], [leave PAPI's presets for Power10 as they are])],
	[], [enable_power10_presets=yes])
AM_CONDITIONAL([POWER10_PRESETS], [test "$enable_power10_presets" != no])

AC_ARG_ENABLE([zen-presets],
	[AS_HELP_STRING([--disable-zen-presets], [do not add PAPI_L3_TCM, _TCA and _TCH for Zen])],
	[], [enable_zen_presets=yes])
AM_CONDITIONAL([ZEN_PRESETS], [test "$enable_zen_presets" != no])

AC_ARG_ENABLE([tool],
	[AS_HELP_STRING([--disable-tool],
		[do not build papi_amd_uncore (default: build it if Jansson is found)])],
	[], [enable_tool=auto])
tool="no (--disable-tool)"
AS_IF([test "$enable_tool" != no], [ZEN_CHECK_LIBRARY([JANSSON], [jansson], [json_object],
	[tool=yes],
	[tool="no: it needs Jansson (Debian: libjansson-dev, RHEL: jansson-devel)"
	AS_IF([test "$enable_tool" = yes], [AC_MSG_ERROR([can papi_amd_uncore be built? $tool])])])])
AM_CONDITIONAL([BUILD_TOOL], [test "$tool" = yes])

ZEN_FUNCTIONS

ZEN_CHECK_LIBRARY([CMOCKA], [cmocka], [_cmocka_run_group_tests],
	[cmocka=yes], [cmocka="no: they need cmocka (Debian: libcmocka-dev)"])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$cmocka" = yes])

AC_ARG_WITH([modulefiledir],
	[AS_HELP_STRING([--with-modulefiledir=DIR],
		[where the environment module goes @<:@DATAROOTDIR/modulefiles@:>@])],
	[modulefiledir=$withval], [modulefiledir='${datarootdir}/modulefiles'])
AC_SUBST([modulefiledir])

AC_CONFIG_FILES([Makefile])
# The copy keeps its date unless a setting changed, so that running configure again costs no rebuild.
AC_CONFIG_FILES([build-aux/papi.conf], [
	if test -f papi/settings && ! cmp -s build-aux/papi.conf papi/settings; then
		cp build-aux/papi.conf papi/settings
	fi])
AC_OUTPUT

AC_MSG_NOTICE([

  PAPI              $PAPI_VERSION, from $PAPI_SOURCE
  components        $PAPI_COMPONENTS
  Zen presets       $enable_zen_presets
  Power10 presets   $enable_power10_presets
  papi_amd_uncore   $tool
  run --functions   $functions
  C tests           $cmocka
  prefix            $prefix
])

# SPDX-License-Identifier: BSD-3-Clause
# What run --functions needs.

# ZEN_FUNCTIONS
# Sets functions to yes, or to no and the reason; SYMBOLS_CPPFLAGS and SYMBOLS_LIBS; and the
# conditional FUNCTIONS. Neither Zydis nor libiberty comes with a file for pkg-config.
AC_DEFUN([ZEN_FUNCTIONS], [
AC_ARG_ENABLE([functions],
	[AS_HELP_STRING([--disable-functions],
		[build without run --functions (default: with it, if libdw, Zydis and libiberty are found)])],
	[], [enable_functions=auto])
zen_why=
AS_IF([test "$enable_functions" = no], [zen_why="this build was configured with --disable-functions"],
	[test "$host_cpu" != x86_64], [zen_why="that needs an x86-64 processor"], [
	zen_lacks=
	ZEN_CHECK_LIBRARY([LIBDW], [libdw libelf], [dwfl_module_getsym_info], [],
		[zen_lacks="$zen_lacks, libdw (Debian: libdw-dev, RHEL: elfutils-devel)"])
	AC_CHECK_HEADER([Zydis/Zydis.h], [AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeInstruction], [:])])
	AS_IF([test "$ac_cv_lib_Zydis_ZydisDecoderDecodeInstruction" != yes],
		[zen_lacks="$zen_lacks, Zydis 4 (Debian: libzydis-dev, Fedora: zydis-devel)"])
	AC_CHECK_HEADERS([libiberty/demangle.h demangle.h],
		[AC_CHECK_LIB([iberty], [cplus_demangle], [:])
		break])
	AS_IF([test "$ac_cv_lib_iberty_cplus_demangle" != yes],
		[zen_lacks="$zen_lacks, libiberty (Debian: libiberty-dev, RHEL: binutils-devel)"])
	AS_IF([test -n "$zen_lacks"], [zen_why="this build lacks${zen_lacks@%:@,}"])
])
AS_IF([test -z "$zen_why"], [
	functions=yes
	SYMBOLS_CPPFLAGS=$LIBDW_CFLAGS
	SYMBOLS_LIBS="$LIBDW_LIBS -lZydis -liberty"
], [
	functions="no: $zen_why"
	AS_IF([test "$enable_functions" = yes], [AC_MSG_ERROR([can run count functions? $functions])])
	SYMBOLS_CPPFLAGS="-DWITHOUT_FUNCTIONS='\"$zen_why\"'"
])
AC_SUBST([SYMBOLS_CPPFLAGS])
AC_SUBST([SYMBOLS_LIBS])
AM_CONDITIONAL([FUNCTIONS], [test "$functions" = yes])
])

# SPDX-License-Identifier: BSD-3-Clause
# What the C compiler can do.

# ZEN_PREFIX_MAP
# Sets PREFIX_MAP_CFLAGS, which keep the source and build directories out of what is compiled.
AC_DEFUN([ZEN_PREFIX_MAP], [
AC_MSG_CHECKING([how to keep build paths out of binaries])
zen_cflags=$CFLAGS
zen_map=unknown
for zen_flag in -ffile-prefix-map -fdebug-prefix-map; do
	CFLAGS="$zen_cflags $zen_flag=/a=b"
	AC_COMPILE_IFELSE([AC_LANG_PROGRAM()], [zen_map=$zen_flag; break])
done
CFLAGS=$zen_cflags
AC_MSG_RESULT([$zen_map])
PREFIX_MAP_CFLAGS=
AS_IF([test $zen_map != unknown], [
	for zen_dir in "$(cd "$srcdir" && pwd)" "$(pwd)" "$(pwd -P)"; do
		PREFIX_MAP_CFLAGS="$PREFIX_MAP_CFLAGS $zen_map=$zen_dir=."
	done
])
AC_SUBST([PREFIX_MAP_CFLAGS])
])

# ZEN_CHECK_LIBRARY(PREFIX, MODULE, FUNCTION, IF-FOUND, IF-NOT)
# PKG_CHECK_MODULES, and then a link: in a cross build pkg-config may describe the wrong machine.
AC_DEFUN([ZEN_CHECK_LIBRARY], [
zen_found=no
PKG_CHECK_MODULES([$1], [$2], [
	zen_libs=$LIBS
	LIBS="$$1_LIBS $LIBS"
	AC_CHECK_FUNC([$3], [zen_found=yes])
	LIBS=$zen_libs
], [:])
AS_IF([test $zen_found = yes], [$4], [$5])
])

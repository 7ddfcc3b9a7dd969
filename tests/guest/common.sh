# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# What the tests that build programs for a guest share. They run under `make check`, which names the directories.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib/tap.sh"
# shellcheck source=tests/guest/rig/relay.sh
. "$top_srcdir/tests/guest/rig/relay.sh"
# shellcheck source=tests/guest/part.sh
. "$top_srcdir/tests/guest/part.sh"
: "${top_builddir:?run this test through make check}"

# The programs built here. The guest sees them at the same path.
export programs=$scratch

# build_example SOURCE COMPILER [FLAG]...: from the installed examples, the way their comments say.
build_example() {
	if ! command -v "$2" >/dev/null; then
		guest_unavailable "$1 builds through papi.pc" "there is no $2 (scripts/packages/examples.txt)"
		return
	fi
	# shellcheck disable=SC2046 # a list of words
	check "$1 builds through papi.pc" "${@:2}" -O2 -Wall -Wextra -Werror -o "$programs/${1%.*}" \
		"$PAPI_PREFIX/share/doc/papi-amd-uncore/examples/$1" \
		$(PKG_CONFIG_PATH=$PAPI_PREFIX/lib/pkgconfig pkg-config --cflags --libs papi) \
		-Wl,-rpath-link,"$PAPI_PREFIX/lib"
}

build_traffic() {
	$CC -D_GNU_SOURCE -shared -fPIC -o "$programs/traffic.so" "$top_srcdir"/tests/guest/{traffic,model}.c -ldl ||
		bail_out "traffic.c does not build"
}

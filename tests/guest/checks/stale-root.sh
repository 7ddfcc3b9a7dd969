# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # components.guest and helpers.sh set the variables
# PAPI_AMD_UNCORE_ROOT, left set on a node that has these PMUs.

misses=("add amd_l3:::L3_MISSES" start "inject l3 0 104 77" stop)
stale=$top_srcdir/tests/machines/milan.txt
tool=$top_builddir/papi_amd_uncore

PAPI_AMD_UNCORE_ROOT=$stale refuses "another node's capture counts nothing, and says why" \
	"PAPI_AMD_UNCORE_ROOT describes another machine" probe "${misses[@]}"
PAPI_AMD_UNCORE_ROOT=$stale refuses "nor does stat count with it" \
	"PAPI_AMD_UNCORE_ROOT describes another machine" "$tool" stat -- true
PAPI_AMD_UNCORE_ROOT=$stale check "explain still answers for it" "$tool" explain DRAM_BYTES
"$tool" capture own.txt
PAPI_AMD_UNCORE_ROOT=own.txt prints "the node's own capture counts" 77 "${misses[@]}"

# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2034 # the variables are for the tests that source this
# What every Power10 test starts with: TAP, where things are, and PAPI's source.

# shellcheck source=tests/lib/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib/tap.sh"

export LC_ALL=C
here=$top_srcdir/tests/power10
presets=$top_srcdir/components/power10_presets

# cannot_run REASON: ends a script that has made no check yet; a failure with CI=true, else a skip.
cannot_run() {
	[ "${CI:-}" != true ] || bail_out "$1"
	skip_all "$1"
}

# need VARIABLE WHAT COMMAND...: sets VARIABLE to COMMAND's output, without which the test cannot run.
need() {
	local value
	if ! value=$("${@:3}" 2>"$scratch/errors"); then
		diag "$(cat "$scratch/errors")"
		cannot_run "cannot get $2"
	fi
	printf -v "$1" %s "$value"
}

# from_papi TARBALL FILE: prints PAPI's src/FILE.
from_papi() {
	tar -xOf "$1" --wildcards --no-wildcards-match-slash "*/src/$2"
}

# preset_names BLOCK: the presets that BLOCK defines, sorted.
preset_names() {
	awk -F, '$1 == "PRESET" { print $2 }' "$1" | sort
}

# natives BLOCK: the native events as BLOCK spells them.
natives() {
	sed '/^PRESET/!d; s/,NOTE,.*//' "$1" | tr , '\n' | grep -E '^(PM_|perf)' | sort -u
}

# documented HEADING COLUMN: from the README's table under that first column heading, a line for each
# row with its preset, a tab and that column.
documented() {
	tr -d '`' <"$presets/README.md" | awk -F' *[|] *' -v heading="$1" -v column="$2" '
		!/^[|]/ { inside = 0 }
		inside && $2 ~ /^PAPI_/ { print $2 "\t" $(column + 1) }
		$2 == heading { inside = 1 }' | sort
}

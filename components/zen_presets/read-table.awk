# SPDX-License-Identifier: BSD-3-Clause
# awk -f read-table.awk <src/events/own_table.c
# Prints the rows that have OWN_ADDED_PRESET, as input for ../presets/block.awk.
#
# Every term is a raw code, so that a row loads whole or not at all, and means the same under every
# libpfm4. Some exchange L2_FILL_RESPONSE_SRC's code (until commit 7750d008) or masks (until
# 75d2e605) with L2_PREFETCH_MISS_L3's.

BEGIN {
	split("fam17h_zen1 fam17h_zen2 fam19h_zen3 fam19h_zen4 fam1ah_zen5 fam1ah_zen6", cpu, " ")
	preset["OWN_L3_MISSES"] = "L3_TCM"
	preset["OWN_L3_ACCESSES"] = "L3_TCA"
	preset["OWN_L3_HITS"] = "L3_TCH"
}

# Joins the string literals and earlier macros in a macro's body.
function expand(body,    part, parts, i, text) {
	parts = split(body, part, "\"")
	for (i = 1; i <= parts; i++) {
		if (i % 2)
			gsub(/[ \t]/, "", part[i])
		text = text (i % 2 ? macro[part[i]] : part[i])
	}
	return text
}

# The words of a row are its quantity, its generation, each event with its umask, and two texts.
function take_row(row,    word, words, i, sum, keys, code, term) {
	words = split(row, word, /[^A-Za-z0-9_]+/)
	for (i = 4; i <= words && word[i] != "preset"; i++) {
		if (!(word[i] in number))
			continue
		term = word[i] "/" word[i + 1]
		code = number[word[i]]
		if (length(code) == 3)
			code = substr(code, 1, 1) "0000" substr(word[i + 1], 3) substr(code, 2)
		else
			code = substr(word[i + 1], word[i + 1] ~ /^0x0/ ? 4 : 3) code
		print "event", term, "perf_raw::r" code
		sum = sum (sum == "" ? "" : " + ") term
	}
	split("READS_ONLY " word[i - 2] " " word[i - 1], keys, " ")
	for (i = 1; i <= 3; i++)
		print "note", keys[i], macro[keys[i]]
	i = substr(word[3], length("ZEN_") + 1)
	block[i] = block[i] "\npreset " preset[word[2]] " = " sum " : " keys[1] " " keys[2] " " keys[3]
}

{
	while (/\\$/ && (getline more) > 0)
		$0 = substr($0, 1, length($0) - 1) more
}

/^#define [A-Z0-9_]+ / {
	macro[$2] = expand(substr($0, index($0, "\"")))
}

/^#define [A-Z0-9_]+\(.*[{] 0x/ {
	match($0, /0x[0-9a-f]+/)
	number[substr($2, 1, index($2, "(") - 1)] = substr($0, RSTART + 2, RLENGTH - 2)
}

/^\t[{] OWN_/ {
	row = ""
}

{
	row = row $0
}

/\.preset = OWN_ADDED_PRESET/ {
	take_row(row)
}

# ../presets/merge finds the rows of an earlier merge by this comment.
END {
	for (i = 1; i in cpu; i++)
		if (i in block)
			print "cpu amd64_" cpu[i] "\ncomment Added by papi-amd-uncore (components/zen_presets),",
			      "which rewrites these rows." block[i]
}

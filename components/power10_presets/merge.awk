# SPDX-License-Identifier: BSD-3-Clause
# Merges the file $BLOCK into the file $TABLE. Run by ./merge.
#
# As in PAPI's loader (papi_preset.c), a block is a run of CPU lines and the rows after it, and
# neither letter case nor blanks around a field matter.

function fail(file, message) {
	print "merge: " file ": " message >"/dev/stderr"
	exit 1
}

# Reads a file into text[] and kind[], and returns its length. Carriage returns go, because PAPI
# takes them for part of a name when it reads PAPI_CSV_EVENT_FILE.
function load(file, text, kind,    count, line) {
	while ((getline line <file) > 0) {
		sub(/\r$/, "", line)
		text[++count] = line
		kind[count] = classify(line)
	}
	close(file)
	return count
}

function classify(line,    field) {
	line = tolower(line)
	gsub(/[ \t]/, "", line)
	sub(/^,+/, "", line)
	split(line, field, /,+/)
	if (field[1] == "cpu")
		return field[2] == "power10" ? "power10" : "cpu"
	if (field[1] == "preset" || field[1] == "event")
		return "row"
	# Such as "cuda,GH100", which opens a GPU's block in PAPI 7.2.
	if (line ~ /^[a-z0-9_]+,[a-z0-9_]+,*$/)
		return "component"
	return "ignored"
}

# Deals with the block on lines first to last. One that only Power10 uses is dropped whole, and the
# first such gives the new block its place; one that is shared loses only its Power10 CPU lines.
function take_block(first, last,    has, i) {
	for (i = first; i <= last; i++)
		has[kind[i]] = 1
	for (i = first; i <= last; i++)
		dropped[i] = kind[i] == "power10" || (has["power10"] && !has["cpu"])
	if (!replaced && has["row"] && (has["cpu"] || has["power10"])) {
		place = last
		replaced = dropped[last]
	}
}

BEGIN {
	block_lines = load(ENVIRON["BLOCK"], block, block_kind)
	for (i = 1; i <= block_lines; i++)
		in_block[block_kind[i]] = 1
	if (block_kind[1] != "power10" || block_kind[block_lines] != "row" || in_block["cpu"])
		fail(ENVIRON["BLOCK"], "not a Power10 block: it must start with CPU,power10, " \
		     "end with a PRESET row and name no other processor")

	lines = load(ENVIRON["TABLE"], table, kind)
	for (i = 1; i <= lines; i++) {
		if (kind[i] == "ignored")
			continue
		if (kind[i] != "row" && (kind[last] == "row" || kind[i] == "component")) {
			take_block(first, last)
			first = 0
		}
		if (!first)
			first = i
		last = i
	}
	take_block(first, last)
	if (!place)
		fail(ENVIRON["TABLE"], "not a papi_events.csv: no \"CPU,name\" line with \"PRESET,\" rows after it")

	for (i = 1; i <= lines; i++) {
		if (!dropped[i])
			print table[i]
		for (j = 1; i == place && j <= block_lines; j++)
			print block[j]
	}
}

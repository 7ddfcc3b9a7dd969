# SPDX-License-Identifier: BSD-3-Clause
# Merges the file $BLOCKS into the file $TABLE, in place of the processor $REPLACE's rows if that is
# set. If $REMOVE is set, it only undoes an earlier merge. Run by ./merge.
#
# As in PAPI's loader (papi_preset.c), a block is a run of CPU lines and the rows after it, a
# processor may have several, and neither letter case nor blanks around a field matter.
#
# Both files' lines are numbered in one series, $BLOCKS first, and so are their blocks:
#   text[], kind[], name[], dropped[]   of a line; name is its processor or preset, in lower case
#   first[], last[]                     a block's lines
#   after[]                             what to print after a line of the table

function fail(file, message) {
	print "merge: " ENVIRON[file] ": " message >"/dev/stderr"
	exit 1
}

function classify(i,    line, field) {
	line = tolower(text[i])
	gsub(/[ \t]/, "", line)
	sub(/^,+/, "", line)
	split(line, field, /,+/)
	name[i] = field[2]
	if (field[1] == "cpu")
		return "cpu"
	if (field[1] == "preset" || field[1] == "event")
		return "row"
	# Such as "cuda,GH100", which opens a GPU's block in PAPI 7.2.
	if (line ~ /^[a-z0-9_]+,[a-z0-9_]+,*$/)
		return "component"
	return "ignored"
}

# Carriage returns go, because PAPI takes them for part of a name when it reads PAPI_CSV_EVENT_FILE.
function load(file,    line, previous) {
	while ((getline line <ENVIRON[file]) > 0) {
		sub(/\r$/, "", line)
		text[++lines] = line
		kind[lines] = classify(lines)
		if (kind[lines] == "ignored")
			continue
		if (previous == "" || kind[lines] == "component" || (kind[lines] == "cpu" && previous == "row"))
			first[++blocks] = lines
		last[blocks] = lines
		previous = kind[lines]
	}
	close(ENVIRON[file])
}

# How many lines of a kind, and of a name if one is given, the block still has.
function count(block, wanted_kind, wanted_name,    i, found) {
	for (i = first[block]; i <= last[block]; i++)
		found += !dropped[i] && kind[i] == wanted_kind && (wanted_name == "" || name[i] == wanted_name)
	return found
}

function drop(block,    i) {
	for (i = first[block]; i <= last[block]; i++)
		dropped[i] = 1
}

function insert(block, place,    i) {
	for (i = first[block]; i <= last[block]; i++) {
		if (!dropped[i])
			after[place] = after[place] text[i] "\n"
	}
}

# The last line of the table's last block for any processor; 0 if there is none.
function end_of_processors(    block) {
	for (block = blocks; block > our_blocks; block--) {
		if (count(block, "cpu") && count(block, "row"))
			return last[block]
	}
	return 0
}

# A block that only this processor uses is dropped whole, and the first such gives the new block
# its place; one that is shared loses only this processor's CPU lines.
function replace(processor,    block, own, place, fallback, i) {
	fallback = end_of_processors()
	for (block = our_blocks + 1; block <= blocks; block++) {
		own = count(block, "cpu", processor)
		if (own && own == count(block, "cpu")) {
			if (!place && count(block, "row"))
				place = last[block]
			drop(block)
		}
		for (i = first[block]; i <= last[block]; i++) {
			if (kind[i] == "cpu" && name[i] == processor)
				dropped[i] = 1
		}
	}
	insert(1, place ? place : fallback)
}

# Undoes an earlier merge, whose blocks have our comment. Rows that a site put among ours stay.
function take_out_earlier(    ours, block, marked, i) {
	for (i = 1; i <= our_lines; i++) {
		if (kind[i] == "row")
			ours[name[i]] = 1
	}
	for (block = our_blocks + 1; block <= blocks; block++) {
		marked = 0
		for (i = first[block]; i <= last[block]; i++) {
			if (text[i] ~ /^# Added by papi-amd-uncore/)
				marked = dropped[i] = 1
			else if (marked && kind[i] == "row" && name[i] in ours)
				dropped[i] = 1
		}
		if (marked && !count(block, "row"))
			drop(block)
	}
}

# A second row for a preset would not do: PAPI would keep our note with the other row's events.
function add(ours,    processor, block, place, i) {
	processor = name[first[ours]]
	for (block = our_blocks + 1; block <= blocks; block++) {
		if (!count(block, "cpu", processor) || !count(block, "row"))
			continue
		if (!place)
			place = last[block]
		for (i = first[ours]; i <= last[ours]; i++) {
			if (kind[i] == "row" && !dropped[i] && count(block, "row", name[i])) {
				dropped[i] = 1
				print "merge: the table's own " toupper(name[i]) " stays for " processor >"/dev/stderr"
			}
		}
	}
	if (count(ours, "row"))
		insert(ours, place ? place : end_of_processors())
}

BEGIN {
	replaced = tolower(ENVIRON["REPLACE"])

	load("BLOCKS")
	our_lines = lines
	our_blocks = blocks
	whole = kind[1] == "cpu" && kind[lines] == "row"
	if (replaced != "" && !(whole && blocks == 1 && count(1, "cpu", replaced) == count(1, "cpu")))
		fail("BLOCKS", "not a " ENVIRON["REPLACE"] " block: it must start with CPU," replaced ", " \
		     "end with a PRESET row and name no other processor")
	for (block = 1; block <= blocks; block++)
		whole = whole && count(block, "cpu") == 1
	if (replaced == "" && !whole)
		fail("BLOCKS", "not blocks to add: each must be one CPU line with PRESET rows after it")

	load("TABLE")
	if (replaced == "")
		take_out_earlier()
	if (!end_of_processors())
		fail("TABLE", "not a papi_events.csv: no \"CPU,name\" line with \"PRESET,\" rows after it")

	if (replaced != "")
		replace(replaced)
	else if (ENVIRON["REMOVE"] == "")
		for (block = 1; block <= our_blocks; block++)
			add(block)

	for (i = our_lines + 1; i <= lines; i++) {
		if (!dropped[i])
			print text[i]
		printf "%s", after[i]
	}
}

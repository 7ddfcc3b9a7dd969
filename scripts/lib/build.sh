# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # common.sh sets top, and steps.sh work
# Builds the project under $work, leaving its own directory as it is. Source it after steps.sh.
# A second run redoes only what has changed.

# copy_source: brings $work/source up to date, with a configure script. Call it first.
copy_source() {
	local inside=()
	[[ $work != "$top"/* ]] || inside=(--exclude "${work#"$top"}/")
	mkdir -p "$work/source"
	# By content and with new dates, so that make also notices a file that went back in time.
	rsync -rlpc --delete --exclude=/.git "${inside[@]}" --exclude-from="$top/.gitignore" \
		"$top/" "$work/source/" &&
		(cd "$work/source" && autoreconf -i)
}

# configure_build NAME PAPI_VERSION [OPTION]...
# Configures $work/NAME, to install in $work/NAME/prefix. The version is as for fetch-papi.
configure_build() {
	local tarball
	tarball=$("$top/scripts/fetch-papi" "$2") && mkdir -p "$work/$1" && cd "$work/$1" &&
		../source/configure --prefix="$PWD/prefix" --with-papi-source="$tarball" "${@:3}"
}

# make_build NAME [ARGUMENT]...: make, on all processors.
make_build() {
	make --no-print-directory -C "$work/$1" -j"$(nproc)" "${@:2}"
}

# install_into_prefix: every step from the source to an installation, whose path it puts in $prefix.
install_into_prefix() {
	step "Preparing the source" source copy_source
	step "Fetching PAPI and configuring" default-configure configure_build default 7.2.0
	step "Building PAPI with amd_l3 and amd_df" default-make make_build default
	step "Installing" default-install make_build default install
	# shellcheck disable=SC2034 # for the caller
	prefix=$work/default/prefix
}

# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # common.sh sets top
# Installs what is listed in scripts/packages/. Source it after common.sh.

# install_packages [PART]...
# Names, then installs, the missing Debian packages of those parts (default: all of them).
install_packages() {
	local lists=("$top"/scripts/packages/*.txt) missing=() root=() part package
	[ $# -eq 0 ] || lists=()
	for part; do
		lists+=("$top/scripts/packages/$part.txt")
	done
	command -v apt-get >/dev/null ||
		die "this needs Debian. On other systems, build as docs/install.md describes."

	while read -r package; do
		[ "$(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -cx installed)" -gt 0 ] ||
			missing+=("$package")
	done < <(awk '$1 ~ /^[a-z0-9]/ { print $1 }' "${lists[@]}" | sort -u)

	if [ ${#missing[@]} -gt 0 ]; then
		echo "These Debian packages will be installed: ${missing[*]}" | fold -s
	elif apt-cache show libpapi-dev 2>/dev/null | grep '^Filename:' >/dev/null; then
		echo "All the Debian packages needed are installed."
		return
	else
		# Container images come without the lists, in which we look for PAPI and the kernels.
		echo "Nothing will be installed, but apt's package lists will be fetched."
	fi

	if [ "$(id -u)" -ne 0 ]; then
		root=(sudo)
		# sudo asks for its password here, where the prompt is not under a progress line.
		sudo true || die "run this as root, then try again:
  apt-get update && apt-get install --no-install-recommends ${missing[*]}"
	fi
	# One source that is out of reach fails the update; the next step fails if that mattered.
	step "Updating apt's lists" apt-update "${root[@]}" sh -c 'apt-get update || true'
	[ ${#missing[@]} -eq 0 ] ||
		step "Installing packages" apt-install "${root[@]}" env DEBIAN_FRONTEND=noninteractive \
			apt-get -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "${missing[@]}"
}

# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # run-checks and common.sh set the variables
# The installed units under systemd itself, as the first process of a PID namespace.

units=/run/systemd/system socket=/run/papi-amd-uncore/socket
# Alice's own group is perf_users.
echo "perf_users:x:$alice:" >>/etc/group
mkdir -p $units/papi-amd-uncore.{service,socket}.d
cp "$PAPI_PREFIX"/lib/systemd/system/* $units
# The unit hides /home and /tmp, where the build may be.
install -m 755 papi_amd_uncored /run/rig/bin
sed -i "s|$PAPI_PREFIX/sbin/|/run/rig/bin/|" $units/papi-amd-uncore.service
printf '[Unit]\nDefaultDependencies=no\n' | tee $units/{sysinit,basic}.target >/dev/null

unshare --pid --fork --kill-child --mount-proc env container=test \
	SYSTEMD_UNIT_PATH=$units /lib/systemd/systemd --system --unit=papi-amd-uncore.socket \
	--log-target=kmsg &
outer=$!
await test -S $socket || bail_out "systemd does not start: $(dmesg | tail -n 20)"
read -r init <"/proc/$outer/task/$outer/children"

systemctl() {
	nsenter --target "$init" --pid --mount systemctl "$@"
}

# counts NAME
counts() {
	run as "$alice" probe "$misses" start "inject l3 2 104 7" stop
	is "$1" "$output" 7
}

# confined NAME CAPABILITY
confined() {
	local bit
	printf -v bit %016x "0x$2"
	service=$(pgrep -x papi_amd_uncore)
	is "$1" "$(status_of "$service" CapPrm CapBnd CapAmb NoNewPrivs Seccomp)" \
		"CapPrm: $bit CapBnd: $bit CapAmb: $(printf %016x 0) NoNewPrivs: 1 Seccomp: 2"
}

is "the socket is open to perf_users alone" "$(stat -c '%a %U %G' $socket)" "660 root perf_users"
refuses "another user is told what to ask for" "open only to the group perf_users; ask the admin" \
	as "$bob" probe "$misses" start
is "and has not started the service" "$(systemctl is-active papi-amd-uncore.service)" inactive
counts "a member's first count starts the service"
confined "which is confined, with CAP_PERFMON" 4000000000
check "and is not root" test "$(stat -c %u "/proc/$service")" -ne 0

launch running "$alice" probe "$misses" start pause stop
until_paused running
inject_misses 1
echo 3 >"$paranoid"
cp "$PAPI_PREFIX/share/papi-amd-uncore/systemd/sys-admin.conf" $units/papi-amd-uncore.service.d
printf '[Service]\nEnvironment="OPTIONS=--group %s"\n' "$alice" \
	>$units/papi-amd-uncore.service.d/options.conf
systemctl daemon-reload
systemctl restart papi-amd-uncore.service
inject_misses 10
finish running
is "a set counts through systemctl restart" "$output" 44
counts "at paranoid 3, the drop-in lets it count"
confined "with CAP_SYS_ADMIN alone" 200000
chmod 666 $socket
refuses "OPTIONS reaches it" "serves only the group $alice" as "$bob" probe "$misses" start

cp "$PAPI_PREFIX/share/papi-amd-uncore/systemd/exclusive.conf" $units/papi-amd-uncore.socket.d
systemctl daemon-reload
systemctl restart papi-amd-uncore.socket
refuses "exclusive.conf closes the socket" "exclusive jobs only" as "$alice" probe "$misses" start

rm $units/papi-amd-uncore.service.d/options.conf
systemctl daemon-reload
systemctl restart papi-amd-uncore.service
chown "$bob" $socket
run as "$bob" probe "$misses" start "inject l3 2 104 7" stop
is "one who is given the socket, as by Slurm's prolog, counts" "$output" 7

systemctl stop papi-amd-uncore.{socket,service}
check "stopping the units removes the socket" test ! -e $socket
kill -s KILL $outer
wait $outer 2>/dev/null

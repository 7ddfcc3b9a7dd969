# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # components.guest and helpers.sh set the variables
# :once between processes.

once=("add amd_l3:::L3_MISSES:once" start)
count=("${once[@]}" "inject l3 0 104 70 l3 6 104 7" stop)

paused_probe "${once[@]}" pause stop
run probe "${once[@]}" stop
contains "a process that loses the lock, with no job named, is warned" "$output" "set PAPI_AMD_UNCORE_JOB"
resume_probe "$paused"

PAPI_AMD_UNCORE_JOB=one paused_probe "${once[@]}" pause stop
PAPI_AMD_UNCORE_JOB=one prints "beside the owner, a process of the same job adds 0 and shows no enabled time" "0 0" \
	"add amd_l3:::L3_MISSES:once:time=enabled" "${count[@]}"
PAPI_AMD_UNCORE_JOB=other prints "a second job counts at the same time" 77 "${count[@]}"
SLURM_JOB_ID=42 prints "so does a job that the scheduler names" 77 "${count[@]}"
resume_probe "$paused"
is "and the owner has counted all that happened meanwhile" "$output" $((3 * 77))

paused_probe "${once[@]}" pause stop
kill_probe "$paused"
prints "the locks of a killed owner are free again" 77 "${count[@]}"

# The guest's /dev/shm is its own. There, root stands for the other user and nobody is the victim.
echo 0 >/proc/sys/kernel/perf_event_paranoid
chmod o+w "$model/inject"
lock_file=/dev/shm/papi-amd-uncore-65534
install -m 666 /dev/null $lock_file
run as_nobody probe "${count[@]}"
is "a file that another user made first does not stop :once" "$output" 77
is "which takes a private file of its own" "$(stat -c '%u %a' $lock_file.*)" "65534 600"
rm $lock_file $lock_file.*

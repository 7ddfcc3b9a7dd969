# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # components.guest and helpers.sh set the variables
# :ccx=job and :ccx=local, in a thread that is bound to one CPU as OpenMP binds its first.

misses=("add amd_l3:::L3_MISSES:ccx=local" "add amd_l3:::L3_MISSES:ccx=job"
	"add amd_l3:::L3_MISSES:socket=job" start
	"inject l3 0 104 1 l3 2 104 20 l3 4 104 300 l3 6 104 4000" stop)
mkdir cgroups && mount -t cgroup2 none cgroups

run taskset -c 2 probe "${misses[@]}"
is "with no cpuset, local is the thread's L3, and job the node" "$output" "20 4321 4321"

echo +cpuset >cgroups/cgroup.subtree_control
mkdir -p cgroups/job/task
echo 2-5 >cgroups/job/cpuset.cpus
echo $BASHPID >cgroups/job/task/cgroup.procs
run taskset -c 2 probe "${misses[@]}"
is "in a cpuset, job is its domains, whole" "$output" "20 320 4321"
echo 2-3 >cgroups/job/cpuset.cpus
run taskset -c 2 probe "${misses[@]}"
is "and a socket outside it is left out" "$output" "20 20 21"

echo $BASHPID >cgroups/cgroup.procs
rmdir cgroups/job/task cgroups/job
umount cgroups

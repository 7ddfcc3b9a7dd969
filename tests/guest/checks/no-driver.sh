# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2154 # components.guest and helpers.sh set the variables
# Before the driver is loaded, PAPI starts and says why it cannot count.

disabled_reasons
contains "amd_l3 blames the hypervisor in a virtual machine" "$l3_reason" "virtual machine"
contains "amd_df blames the hypervisor in a virtual machine" "$df_reason" "virtual machine"

# Bare metal differs by this flag.
sed 's/ hypervisor//' /proc/cpuinfo >cpuinfo
mount --bind cpuinfo /proc/cpuinfo
disabled_reasons
contains "amd_l3 asks for the module on bare metal" "$l3_reason" "sudo modprobe amd-uncore"
contains "amd_df asks for the module on bare metal" "$df_reason" "sudo modprobe amd-uncore"
umount /proc/cpuinfo

refuses "an event of a disabled component is refused" "Event does not exist" \
	probe "add amd_df:::DRAM_BYTES"

# SPDX-License-Identifier: BSD-3-Clause

zen_core_sources += \
	src/machine/capture_file.c \
	src/machine/capture_file.h \
	src/machine/cgroup.c \
	src/machine/cgroup.h \
	src/machine/format.c \
	src/machine/format.h \
	src/machine/instances.c \
	src/machine/instances.h \
	src/machine/machine.c \
	src/machine/machine.h \
	src/machine/pmu.c \
	src/machine/pmu.h \
	src/machine/processor.c \
	src/machine/processor.h \
	src/machine/root.c \
	src/machine/root.h \
	src/machine/sysfs.c \
	src/machine/sysfs.h \
	src/machine/topology.c \
	src/machine/topology.h

# SPDX-License-Identifier: BSD-3-Clause

tool_sources += \
	src/cli/capture.c \
	src/cli/cli.c \
	src/cli/cli.h \
	src/cli/doctor.c \
	src/cli/doctor_own.c \
	src/cli/explain.c \
	src/cli/explain_own.c \
	src/cli/findings.c \
	src/cli/findings.h \
	src/cli/list.c \
	src/cli/main.c \
	src/cli/own.h \
	src/cli/peak.c \
	src/cli/report.c \
	src/cli/run.c \
	src/cli/stat.c \
	src/cli/verdicts.c \
	src/cli/verdicts.h \
	src/cli/verify.c \
	src/cli/verify_own.c

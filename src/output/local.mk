# SPDX-License-Identifier: BSD-3-Clause

tool_sources += \
	src/output/canvas.c \
	src/output/canvas.h \
	src/output/csv.c \
	src/output/csv.h \
	src/output/export.c \
	src/output/export.h \
	src/output/gnuplot.c \
	src/output/gnuplot.h \
	src/output/grid.c \
	src/output/grid.h \
	src/output/html.c \
	src/output/html.h \
	src/output/json.c \
	src/output/json.h \
	src/output/metric.c \
	src/output/metric.h \
	src/output/notes.c \
	src/output/notes.h \
	src/output/plain.c \
	src/output/plain.h \
	src/output/plot_regions.c \
	src/output/plot_roofline.c \
	src/output/plot_timeline.c \
	src/output/plots.c \
	src/output/plots.h \
	src/output/spool.c \
	src/output/spool.h \
	src/output/table.c \
	src/output/table.h

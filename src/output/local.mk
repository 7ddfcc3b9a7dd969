# SPDX-License-Identifier: BSD-3-Clause

tool_sources += \
	src/output/arena.c \
	src/output/arena.h \
	src/output/canvas.c \
	src/output/canvas.h \
	src/output/csv.c \
	src/output/csv.h \
	src/output/gnuplot.c \
	src/output/gnuplot.h \
	src/output/html.c \
	src/output/html.h \
	src/output/json.c \
	src/output/json.h \
	src/output/plot_flame.c \
	src/output/plot_regions.c \
	src/output/plot_roofline.c \
	src/output/plot_scaling.c \
	src/output/plot_timeline.c \
	src/output/plots.c \
	src/output/plots.h \
	src/output/spool.c \
	src/output/spool.h \
	src/output/table.c \
	src/output/table.h \
	src/output/text.c \
	src/output/text.h \
	src/output/view.c \
	src/output/view.h \
	src/output/view_run.c \
	src/output/view_runs.c \
	src/output/view_stat.c \
	src/output/view_stat.h

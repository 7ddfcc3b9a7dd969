// SPDX-License-Identifier: BSD-3-Clause
/* capture: writes the files that describe a machine, in the format of machine/capture_file.h. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/cli.h"
#include "machine/format.h"
#include "machine/processor.h"

#define TEXT_MAX 8192 /* the most that the core reads of any file */

struct writer {
	FILE *out;
	struct zen_sysfs fs;
};

/* Files whose paths differ only in a number, which follows @head. */
struct family {
	const char *head;
	const struct zen_bitmap *numbers; /* NULL for a single directory, with no number */
};

static void write_list(FILE *out, const struct zen_bitmap *numbers)
{
	int first = zen_bitmap_next(numbers, -1);

	if (zen_bitmap_next(numbers, first) < 0) {
		fprintf(out, "%d", first);
		return;
	}
	for (char separator = '{'; first >= 0; separator = ',') {
		int last = first;

		while (zen_bitmap_test(numbers, last + 1))
			last++;
		fprintf(out, "%c%d", separator, first);
		if (last > first)
			fprintf(out, "-%d", last);
		first = zen_bitmap_next(numbers, last);
	}
	fputc('}', out);
}

static void write_entry(FILE *out, const struct family *family, const char *tail, char *text)
{
	while (text) {
		const char *line = strsep(&text, "\n");

		fputs(family->head, out);
		if (family->numbers)
			write_list(out, family->numbers);
		fprintf(out, "%s =%s%s\n", tail, *line ? " " : "", line);
	}
}

/* Writes file @tail of each member that has it, with one entry for all that read the same. */
static void write_files(const struct writer *w, const struct family *family, const char *tail)
{
	struct zen_error ignored;
	char buf[TEXT_MAX], **text;

	if (!family->numbers) {
		if (!zen_sysfs_text(&w->fs, buf, sizeof(buf), &ignored, "%s%s", family->head, tail))
			write_entry(w->out, family, tail, buf);
		return;
	}

	text = or_die(calloc(ZEN_BITMAP_BITS, sizeof(*text)));
	zen_bitmap_for_each(n, family->numbers)
		if (!zen_sysfs_text(&w->fs, buf, sizeof(buf), &ignored, "%s%d%s", family->head, n,
				    tail))
			text[n] = or_die(strdup(buf));
	zen_bitmap_for_each(n, family->numbers) {
		struct zen_bitmap alike = { 0 };

		if (!text[n])
			continue;
		snprintf(buf, sizeof(buf), "%s", text[n]);
		zen_bitmap_for_each(other, family->numbers) {
			if (text[other] && strcmp(text[other], buf) == 0) {
				zen_bitmap_set(&alike, other);
				free(text[other]);
				text[other] = NULL;
			}
		}
		write_entry(w->out, &(struct family){ family->head, &alike }, tail, buf);
	}
	free(text);
}

static void write_file(const struct writer *w, const char *path)
{
	write_files(w, &(struct family){ .head = path }, "");
}

/* The numbers that follow @prefix in directory @dir; none if there is no such directory. */
static struct zen_bitmap numbers_in(const struct writer *w, const char *dir, const char *prefix)
{
	struct zen_bitmap numbers;
	struct zen_error ignored;

	zen_sysfs_numbered(&w->fs, prefix, &numbers, &ignored, "%s", dir);
	return numbers;
}

/* The flags go last, because the core looks for the rest in the first kilobyte. */
static void write_processor(const struct writer *w)
{
	static const char *const keys[] = { "processor",  "vendor_id", "cpu family", "model",
					    "model name", "cpu",       "flags" };
	static const uint32_t leaves[] = { ZEN_CPUID_SIZES, ZEN_CPUID_TOPOLOGY, ZEN_CPUID_PERFMON };
	char cpuinfo[TEXT_MAX], *rest = cpuinfo;
	const char *value[ZEN_COUNT(keys)] = { 0 };
	struct zen_error ignored;
	struct zen_cpuid regs;

	if (zen_sysfs_text(&w->fs, cpuinfo, sizeof(cpuinfo), &ignored, "proc/cpuinfo"))
		rest = NULL;
	while (rest) {
		char *line = strsep(&rest, "\n");
		const char *key = zen_trim(strsep(&line, ":"));

		for (size_t i = 0; line && i < ZEN_COUNT(keys); i++)
			if (!value[i] && strcmp(key, keys[i]) == 0)
				value[i] = zen_trim(line);
	}
	for (size_t i = 0; i < ZEN_COUNT(keys); i++)
		if (value[i])
			fprintf(w->out, "proc/cpuinfo = %s : %s\n", keys[i], value[i]);

	write_file(w, ZEN_PARANOID);
	for (size_t i = 0; i < ZEN_COUNT(leaves); i++)
		if (zen_cpuid(&w->fs, leaves[i], &regs))
			fprintf(w->out, "cpuid/0x%x = 0x%x 0x%x 0x%x 0x%x\n", leaves[i], regs.eax,
				regs.ebx, regs.ecx, regs.edx);
}

static void write_caches(const struct writer *w, const struct family *cpus)
{
	struct zen_bitmap caches = { 0 };
	char path[64];

	zen_bitmap_for_each(cpu, cpus->numbers) {
		struct zen_bitmap own;

		snprintf(path, sizeof(path), ZEN_CPU_DIR "/cpu%d/cache", cpu);
		own = numbers_in(w, path, "index");
		zen_bitmap_for_each(index, &own)
			zen_bitmap_set(&caches, index);
	}
	zen_bitmap_for_each(index, &caches) {
		struct zen_bitmap with_l3 = { 0 };
		struct zen_error ignored;
		uint32_t level;

		snprintf(path, sizeof(path), "/cache/index%d/level", index);
		write_files(w, cpus, path);
		zen_bitmap_for_each(cpu, cpus->numbers)
			if (!zen_sysfs_number(&w->fs, &level, &ignored, "%s%d%s", cpus->head, cpu,
					      path) &&
			    level == 3)
				zen_bitmap_set(&with_l3, cpu);
		snprintf(path, sizeof(path), "/cache/index%d/shared_cpu_list", index);
		write_files(w, &(struct family){ cpus->head, &with_l3 }, path);
	}
}

static void write_topology(const struct writer *w)
{
	struct zen_bitmap cpus = numbers_in(w, ZEN_CPU_DIR, "cpu");
	struct zen_bitmap nodes = numbers_in(w, ZEN_NODE_DIR, "node");
	const struct family each_cpu = { ZEN_CPU_DIR "/cpu", &cpus };

	fputc('\n', w->out);
	write_file(w, ZEN_CPU_DIR "/online");
	write_file(w, ZEN_CPU_DIR "/present");
	write_files(w, &each_cpu, "/online");
	write_files(w, &each_cpu, "/topology/physical_package_id");
	write_caches(w, &each_cpu);
	write_files(w, &(struct family){ ZEN_NODE_DIR "/node", &nodes }, "/cpulist");
	write_file(w, ZEN_NODE_DIR "/has_memory");
}

/* One more than the core takes, so that a PMU with too many replays as one. */
struct fields {
	char tail[ZEN_MAX_FIELDS + 1][sizeof("/format/") + NAME_MAX];
	size_t count;
};

static void add_field(const char *name, void *arg)
{
	struct fields *fields = arg;

	if (fields->count < ZEN_COUNT(fields->tail))
		snprintf(fields->tail[fields->count++], sizeof(fields->tail[0]), "/format/%s",
			 name);
}

static int by_text(const void *left, const void *right)
{
	return strcmp(left, right);
}

/* The core takes the format of a whole family from its @first member. */
static void write_pmus(const struct writer *w, const struct family *family, const char *first)
{
	struct fields fields = { 0 };
	struct zen_error ignored;

	if (zen_sysfs_exists(&w->fs, "%s", first))
		fputc('\n', w->out);
	write_files(w, family, "/type");
	write_files(w, family, "/cpumask");
	write_files(w, family, "/perf_event_mux_interval_ms");
	zen_sysfs_list(&w->fs, add_field, &fields, &ignored, "%s/format", first);
	qsort(fields.tail, fields.count, sizeof(fields.tail[0]), by_text);
	for (size_t i = 0; i < fields.count; i++)
		write_files(w, family, fields.tail[i]);
}

static void write_machine(const struct writer *w)
{
	/*
	 * The software PMU shows that the kernel has perf events; amd_l2 and amd_nb, that it is
	 * old.
	 */
	static const char *const pmus[] = { ZEN_PMU_DIR "/software", ZEN_PMU_DIR "/amd_l2",
					    ZEN_PMU_DIR "/amd_nb", ZEN_PMU_DIR "/amd_df",
					    ZEN_PMU_DIR "/amd_l3" };
	struct zen_bitmap controllers = numbers_in(w, ZEN_PMU_DIR, "amd_umc_");

	fprintf(w->out, ZEN_CAPTURE_MAGIC " %d\n# Written by " PROGRAM " " ZEN_VERSION ".\n\n",
		ZEN_CAPTURE_VERSION);
	write_processor(w);
	write_topology(w);
	for (size_t i = 0; i < ZEN_COUNT(pmus); i++)
		write_pmus(w, &(struct family){ .head = pmus[i] }, pmus[i]);
	write_pmus(w, &(struct family){ ZEN_PMU_DIR "/amd_umc_", &controllers },
		   ZEN_PMU_DIR "/amd_umc_0");
	fputs("\nend\n", w->out);
}

static int run(int argc, char **argv)
{
	static const struct option options[] = { { "help", no_argument, NULL, 'h' }, { 0 } };
	struct zen_error err;
	const char *file;
	struct writer w;
	bool written;

	cli_option(argc, argv, "h", options);
	file = cli_argument(argc, argv, 1);
	if (!file)
		cli_misuse("name the file to write, or - for standard output");

	/*
	 * The files are not interpreted, since a machine that the core refuses most needs a report.
	 */
	if (zen_sysfs_open(&w.fs, zen_sysfs_default_root(), &err)) {
		pr_err("%s", err.text);
		return EXIT_NO;
	}
	w.out = strcmp(file, "-") == 0 ? stdout : file_create(file);
	if (w.out)
		write_machine(&w);
	written = w.out && (w.out == stdout || file_close(w.out, file));
	zen_sysfs_close(&w.fs);
	return written ? EXIT_FINE : EXIT_NO;
}

const struct command capture_command = {
	.name = "capture",
	.arguments = "FILE",
	.summary = "Write this machine as a text file, for a bug report.",
	.help = "Writes the processor's model, its topology and its PMUs to FILE, or with - to\n"
		"standard output. The file holds no host or user name, and taking it needs no\n"
		"privilege. doctor, list and explain replay it with --machine FILE.\n\n",
	.run = run,
};

// SPDX-License-Identifier: BSD-3-Clause
/* peak: measures the two roofs of a roofline. docs/formats.md describes its file. */
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/cli.h"
#include "job/journal.h"
#include "job/host.h"
#include "machine/processor.h"
#include "probe/allowance.h"
#include "probe/crew.h"
#include "util/terminal.h"

#define PEAK_VERSION 1

#define TRIALS 5
#define TRIAL_NS (100 * NS_PER_MS) /* a whole period of a cgroup's CPU quota */

/* A cache that resists streams can serve its own size of each pass: 1/32 too much, at worst. */
#define CACHES 32
#define FEWEST_CACHES 10
#define SMALLEST_BYTES (UINT64_C(1) << 30) /* a hypervisor may hide the caches */

#define LEAST_CPU_SHARE 0.9
#define MOST_REMOTE_SHARE 0.02

struct peak {
	struct allowance allowance;
	struct zen_processor processor;
	const struct vectors *vectors;
	long node_cpus;
	uint64_t bytes; /* of memory, in all */
	double remote_share;
	size_t nr_kernels, best, best_flops;
	struct pace bandwidth[MAX_KERNELS], flops[FLOPS_KERNELS];
};

static enum zen_status survey(struct peak *peak, struct zen_error *err)
{
	const struct zen_sysfs here = { 0 };
	struct zen_bitmap allowed;

	if (sched_getaffinity(0, sizeof(allowed), (cpu_set_t *)&allowed))
		return zen_fail(err, ZEN_ESYSTEM, "cannot learn which CPUs are allowed: %s",
				strerror(errno));
	allowance_read(&peak->allowance, &here, &allowed);
	peak->node_cpus = sysconf(_SC_NPROCESSORS_ONLN);
	peak->vectors = vectors_widest();
	while (peak->nr_kernels < MAX_KERNELS && peak->vectors->kernel[peak->nr_kernels].name)
		peak->nr_kernels++;
	return zen_processor_read(&peak->processor, &here, err);
}

static void keep_better(struct pace *best, struct pace trial)
{
	if (trial.per_s > best->per_s)
		*best = trial;
}

static size_t fastest(const struct pace *paces, size_t nr_paces)
{
	size_t best = 0;

	for (size_t i = 1; i < nr_paces; i++)
		if (paces[i].per_s > paces[best].per_s)
			best = i;
	return best;
}

/* The kernels alternate, so that a passing disturbance costs each of them one trial. */
static enum zen_status measure(struct peak *peak, struct zen_error *err)
{
	const struct allowance *allowance = &peak->allowance;
	uint64_t wanted = MAX(CACHES * allowance->cache, SMALLEST_BYTES);
	uint64_t row = (uint64_t)allowance->cpus * CHUNK_BYTES;
	size_t chunks = MAX(MIN(wanted, allowance->memory / 2) / row, 1);
	struct crew *crew;

	if (crew_open(&crew, &allowance->allowed, chunks, err))
		return err->status;
	peak->bytes = chunks * row;
	peak->remote_share = crew_remote_share(crew);
	for (int trial = 0; trial < TRIALS; trial++) {
		for (size_t k = 0; k < peak->nr_kernels; k++)
			keep_better(&peak->bandwidth[k],
				    crew_move(crew, &peak->vectors->kernel[k], TRIAL_NS));
		for (size_t k = 0; k < FLOPS_KERNELS; k++)
			keep_better(&peak->flops[k],
				    crew_compute(crew, &peak->vectors->flops[k], TRIAL_NS));
	}
	crew_close(crew);
	peak->best = fastest(peak->bandwidth, peak->nr_kernels);
	peak->best_flops = fastest(peak->flops, FLOPS_KERNELS);
	return ZEN_OK;
}

static json_t *notes_of(const struct peak *peak)
{
	const struct allowance *allowance = &peak->allowance;
	double cpu_share =
		MIN(peak->bandwidth[peak->best].cpu_share, peak->flops[peak->best_flops].cpu_share);
	json_t *notes = or_die(json_array());

	if (allowance->cpus < peak->node_cpus)
		json_array_append_new(
			notes,
			json_sprintf("Only %d of the node's %ld CPUs were allowed. For the node's "
				     "peak, run one process that is bound to none.",
				     allowance->cpus, peak->node_cpus));
	if (cpu_share < LEAST_CPU_SHARE)
		json_array_append_new(
			notes,
			json_sprintf("The threads had their CPUs for only %.0f%% of the time, "
				     "so the bandwidth is low. Run it on an idle node.",
				     100 * cpu_share));
	if (peak->bytes < FEWEST_CACHES * allowance->cache)
		json_array_append_new(
			notes,
			json_sprintf("The memory allowed held only %.1f times the caches, so "
				     "the bandwidth may be high.",
				     (double)peak->bytes / (double)allowance->cache));
	if (peak->remote_share > MOST_REMOTE_SHARE)
		json_array_append_new(
			notes, json_sprintf("The kernel gave %.0f%% of the memory from other NUMA "
					    "nodes, so the bandwidth may be low.",
					    100 * peak->remote_share));
#ifndef __OPTIMIZE__
	json_array_append_new(
		notes,
		json_string("The tool was built without optimisation, so the figures are low."));
#endif
	return notes;
}

static json_t *file_of(const struct peak *peak)
{
	json_t *kernels = or_die(json_array());

	for (size_t k = 0; k < peak->nr_kernels; k++)
		json_array_append_new(
			kernels, json_pack("{ss sI}", "name", peak->vectors->kernel[k].name,
					   "bytes_per_s", (json_int_t)peak->bandwidth[k].per_s));
	/* clang-format off */
	return or_die(json_pack("{ss si ss so so sI si si si sI ss sI ss sI ss so so}",
		"format", PROGRAM " peak",
		"version", PEAK_VERSION,
		"release", ZEN_VERSION,
		"host", journal_text(host_name()),
		"processor", journal_text(peak->processor.name),
		"unix_ns", (json_int_t)host_unix_ns(),
		"cpus", peak->allowance.cpus,
		"cores", peak->allowance.cores,
		"node_cpus", (int)peak->node_cpus,
		"bytes_per_s", (json_int_t)peak->bandwidth[peak->best].per_s,
		"bandwidth_kernel", peak->vectors->kernel[peak->best].name,
		"flops_per_s", (json_int_t)peak->flops[peak->best_flops].per_s,
		"flops_kernel", peak->vectors->flops[peak->best_flops].name,
		"multiply_add_flops_per_s", (json_int_t)peak->flops[0].per_s,
		"vectors", peak->vectors->name,
		"kernels", kernels,
		"notes", notes_of(peak)));
	/* clang-format on */
}

static void print_table(const struct peak *peak, const json_t *notes)
{
	double bandwidth = peak->bandwidth[peak->best].per_s;
	double flops = peak->flops[peak->best_flops].per_s;

	printf("%s: %d CPU%s on %d core%s, %s, %.1f GB of memory\n\n", peak->processor.name,
	       peak->allowance.cpus, plural((size_t)peak->allowance.cpus), peak->allowance.cores,
	       plural((size_t)peak->allowance.cores), peak->vectors->name,
	       (double)peak->bytes / 1e9);
	for (size_t k = 0; k < peak->nr_kernels; k++)
		printf("  %-8s%-22s%9.1f GB/s\n", peak->vectors->kernel[k].name,
		       peak->vectors->kernel[k].formula, peak->bandwidth[k].per_s / 1e9);
	for (size_t k = 0; k < FLOPS_KERNELS; k++)
		printf("  %-30s%9.1f Gflop/s\n", peak->vectors->flops[k].name,
		       peak->flops[k].per_s / 1e9);
	printf("\n%-32s%9.1f GB/s\n", "Peak bandwidth", bandwidth / 1e9);
	printf("%-32s%9.1f Gflop/s\n", "Peak in double precision", flops / 1e9);
	printf("%-32s%9.1f flops a byte\n", "They meet at", flops / bandwidth);
	for (size_t i = 0; i < json_array_size(notes); i++)
		printf("%sNote: %s\n", i ? "" : "\n", json_string_value(json_array_get(notes, i)));
}

static void print_file(FILE *stream, const json_t *file)
{
	json_dumpf(file, stream, JSON_INDENT(2));
	fputc('\n', stream);
}

static bool save(const char *path, const json_t *file)
{
	FILE *stream = file_create(path);

	if (!stream)
		return false;
	print_file(stream, file);
	return file_close(stream, path);
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct peak peak = { 0 };
	const char *path = NULL;
	struct zen_error err;
	bool saved = true;
	json_t *file;

	while (cli_option(argc, argv, "o:h", options) != -1) {
		path = optarg;
		if (!*path)
			cli_misuse("-o needs the name of a file");
	}
	cli_argument(argc, argv, 0);
	if (survey(&peak, &err) || measure(&peak, &err)) {
		pr_err("%s", err.text);
		return EXIT_NO;
	}

	file = file_of(&peak);
	if (path && strcmp(path, "-") == 0) {
		print_file(stdout, file);
	} else {
		print_table(&peak, json_object_get(file, "notes"));
		saved = !path || save(path, file);
	}
	json_decref(file);
	return saved ? EXIT_FINE : EXIT_NO;
}

const struct command peak_command = {
	.name = "peak",
	.arguments = "[-o FILE]",
	.summary = "What bandwidth and flops can this node reach?",
	.help = "Measures memory bandwidth and double-precision flops on all the CPUs allowed, in\n"
		"about six seconds. Run one process, with no CPU binding, on an idle node. It needs\n"
		"no counters. Bytes are those that the memory moves. The peak in flops is that of the\n"
		"best mix of multiply-adds and adds.\n\n"
		"  -o, --output FILE    also save the figures, for report --peak; - prints only them\n",
	.run = run,
};

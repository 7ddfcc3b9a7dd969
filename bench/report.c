// SPDX-License-Identifier: BSD-3-Clause
/*
 * report on a large job, beside Jansson parsing the same files and doing nothing with them. Each
 * rank has run's default events, and its file is a hard link to the first's, to spare the disk.
 */
#include <fcntl.h>
#include <ftw.h>
#include <jansson.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define RANKS 4096
#define RANKS_PER_NODE 128
#define CALLS 200
#define NAMES 10

#define HL_FILE "job/ranks/%d/papi_hl_output/rank_%06d.json"

static const struct event {
	const char *name, *component, *quantity;
} events[] = {
	{ "amd_df:::DRAM_READ_BYTES", "amd_df", "dram_read_bytes" },
	{ "amd_df:::DRAM_READ_BYTES:time=enabled", "amd_df", NULL },
	{ "amd_df:::DRAM_READ_BYTES:time=running", "amd_df", NULL },
	{ "amd_df:::DRAM_WRITE_BYTES", "amd_df", "dram_write_bytes" },
	{ "amd_df:::DRAM_WRITE_BYTES:time=enabled", "amd_df", NULL },
	{ "amd_df:::DRAM_WRITE_BYTES:time=running", "amd_df", NULL },
	{ "amd_l3:::L3_ACCESSES", "amd_l3", "l3_accesses" },
	{ "amd_l3:::L3_ACCESSES:time=enabled", "amd_l3", NULL },
	{ "amd_l3:::L3_ACCESSES:time=running", "amd_l3", NULL },
	{ "amd_l3:::L3_MISSES", "amd_l3", "l3_misses" },
	{ "amd_l3:::L3_MISSES:time=enabled", "amd_l3", NULL },
	{ "amd_l3:::L3_MISSES:time=running", "amd_l3", NULL },
	{ "perf_raw::rff03", "perf_event", "flops" },
	{ "perf::TASK-CLOCK", "perf_event", "thread_ns" },
};

#define COUNT 1000000000LL /* of every event in every call */

/* The result lasts until the next call. */
static __attribute__((format(printf, 1, 2))) const char *path(const char *format, ...)
{
	static char text[PATH_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	return text;
}

static void need(int succeeded, const char *what)
{
	if (!succeeded)
		err(1, "%s", what);
}

static FILE *create(const char *name)
{
	FILE *stream = fopen(name, "w");

	need(stream != NULL, name);
	return stream;
}

/* With PAPI_hl's own indentation. */
static void write_calls(FILE *f)
{
	fputs("{\n  \"event_definitions\":{", f);
	for (size_t i = 0; i < LENGTH(events); i++)
		fprintf(f,
			"%s\n    \"%s\":{\n      \"component\":\"%s\",\n      \"type\":\"delta\"\n    }",
			i ? "," : "", events[i].name, events[i].component);
	fputs("\n  },\n  \"threads\":{\n    \"0\":{\n      \"regions\":{", f);
	for (int call = 0; call < CALLS; call++) {
		fprintf(f,
			"%s\n        \"%d\":{\n          \"name\":\"phase%d\",\n"
			"          \"parent_region_id\":\"-1\",\n          \"cycles\":\"%lld\",\n"
			"          \"real_time_nsec\":\"%lld\"",
			call ? "," : "", call, call % NAMES, COUNT, COUNT);
		for (size_t i = 0; i < LENGTH(events); i++)
			fprintf(f, ",\n          \"%s\":\"%lld\"", events[i].name, COUNT);
		fputs("\n        }", f);
	}
	fputs("\n      }\n    }\n  }\n}\n", f);
	need(fclose(f) == 0, "the calls");
}

static void write_rank(int rank)
{
	FILE *f;

	need(mkdir(path("job/ranks/%d", rank), 0700) == 0, "a rank");
	need(mkdir(path("job/ranks/%d/papi_hl_output", rank), 0700) == 0, "a rank");
	need(link("calls", path(HL_FILE, rank, rank)) == 0, "a rank");
	f = create(path("job/ranks/%d/rank.jsonl", rank));
	fprintf(f, "{\"type\":\"start\",\"unix_ns\":0,\"host\":\"n%d\",\"events\":[",
		rank / RANKS_PER_NODE);
	for (size_t i = 0; i < LENGTH(events); i++)
		if (events[i].quantity)
			fprintf(f, "%s{\"name\":\"%s\",\"quantity\":\"%s\",\"weight\":1}",
				i ? "," : "", events[i].name, events[i].quantity);
	fprintf(f, "]}\n{\"type\":\"end\",\"unix_ns\":%lld,\"status\":0,\"cpu_ns\":%lld}\n",
		CALLS * COUNT, CALLS * COUNT);
	need(fclose(f) == 0, "a rank");
}

static void parse_only(int ranks)
{
	struct stat status;
	char *text;

	need(stat("calls", &status) == 0 && (text = malloc((size_t)status.st_size)), "the calls");
	for (int rank = 0; rank < ranks; rank++) {
		int fd = open(path(HL_FILE, rank, rank), O_RDONLY);
		json_t *document;

		need(read(fd, text, (size_t)status.st_size) == status.st_size, "a rank");
		document = json_loadb(text, (size_t)status.st_size, 0, NULL);
		need(document != NULL, "a rank's JSON");
		json_decref(document);
		close(fd);
	}
	free(text);
}

static void run_report(int ranks)
{
	const char *tool = path("%s/papi_amd_uncore", getenv("top_builddir"));

	(void)ranks;
	need(freopen("report.json", "w", stdout) != NULL, "report.json");
	execl(tool, tool, "report", "job", "--json", (char *)NULL);
	err(1, "%s", tool);
}

struct cost {
	double seconds, megabytes; /* of CPU time, and resident at most */
};

/* Runs @work in a child. */
static struct cost measure(void (*work)(int ranks), int ranks)
{
	struct rusage usage;
	double seconds;
	int status;
	pid_t pid;

	fflush(stdout);
	pid = fork();
	if (pid == 0) {
		work(ranks);
		_exit(0);
	}
	if (pid < 0 || wait4(pid, &status, 0, &usage) < 0 || status)
		errx(1, "a run on %d ranks failed", ranks);
	seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
		  (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
	return (struct cost){ seconds, (double)usage.ru_maxrss * 1024 / 1e6 };
}

/* Returns report's cost, and its @baseline's, once the job has grown from @before ranks. */
static struct cost compare(int before, int ranks, struct cost *baseline)
{
	long long nodes = (ranks + RANKS_PER_NODE - 1) / RANKS_PER_NODE;
	struct cost cost;
	json_t *result, *region;

	for (int rank = before; rank < ranks; rank++)
		write_rank(rank);
	*baseline = measure(parse_only, ranks);
	cost = measure(run_report, ranks);
	result = json_load_file("report.json", 0, NULL);
	region = json_array_get(json_object_get(result, "regions"), 0);
	if (json_integer_value(json_object_get(region, "dram_read_bytes")) !=
	    nodes * (CALLS / NAMES) * COUNT)
		errx(1, "the report on %d ranks is wrong", ranks);
	json_decref(result);
	printf("report on %d ranks: %.2f s of CPU time, and %.2f s to parse\n", ranks, cost.seconds,
	       baseline->seconds);
	return cost;
}

static int remove_one(const char *name, const struct stat *status, int type, struct FTW *place)
{
	(void)status, (void)type, (void)place;
	return remove(name);
}

int main(void)
{
	const int tenth = RANKS / 10;
	char directory[] = "/tmp/bench-report-XXXXXX";
	struct cost small, large, small_parsing, parsing;
	FILE *launch;

	if (!getenv("top_builddir"))
		errx(1, "run this through make bench");
	need(mkdtemp(directory) && chdir(directory) == 0, directory);
	need(mkdir("job", 0700) == 0 && mkdir("job/ranks", 0700) == 0, "job");
	launch = create("job/run.json");
	fputs("{\"format\":\"papi_amd_uncore run\",\"version\":1}\n", launch);
	need(fclose(launch) == 0, "run.json");
	write_calls(create("calls"));

	small = compare(0, tenth, &small_parsing);
	large = compare(tenth, RANKS, &parsing);
	report("report: 4096 ranks of 200 calls, over parsing", large.seconds / parsing.seconds,
	       1.5, "x");
	report("report: its memory", large.megabytes, 200, "MB");

	/* Parsing is linear, and slows as much as report does if the machine's speed drifts. */
	report("report: that ratio, over the same for a tenth",
	       large.seconds / parsing.seconds / (small.seconds / small_parsing.seconds), 1.2, "x");
	return nftw(directory, remove_one, 8, FTW_DEPTH | FTW_PHYS) != 0;
}

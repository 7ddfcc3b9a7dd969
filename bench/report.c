// SPDX-License-Identifier: BSD-3-Clause
/* report on a large job, and on jobs with a tenth of its ranks and of its functions. */
#include <ftw.h>
#include <jansson.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define RANKS 4096
#define RANKS_PER_NODE 128
#define FUNCTIONS 1000
#define SAMPLES 100
#define TRIALS 3

#define COUNT 1000000000LL /* of each event in each function's own code, and its nanoseconds */

/* As on a node where run counts all of its groups. */
static const char events[] =
	"\"events\":[{\"quantity\":\"dram_read_bytes\",\"weight\":1},"
	"{\"quantity\":\"dram_write_bytes\",\"weight\":1},"
	"{\"quantity\":\"l3_accesses\",\"weight\":1},{\"quantity\":\"l3_misses\",\"weight\":1}";
static const char thread_events[] =
	",{\"quantity\":\"own_read_bytes\",\"weight\":1},"
	"{\"quantity\":\"own_l3_misses\",\"weight\":1},{\"quantity\":\"flops\",\"weight\":1}";
#define NODE_EVENTS 4
#define ALL_EVENTS 7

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

/* Leaves the record open. */
static FILE *start_file(const char *name, int node, const char *more_events)
{
	FILE *f = create(name);

	fprintf(f, "{\"type\":\"start\",\"launch\":\"x\",\"host\":\"n%d\",\"monotonic_ns\":0,%s%s]",
		node, events, more_events);
	return f;
}

/* Ends a record. */
static void write_values(FILE *f, int count, long long value, long long self)
{
	for (int i = 0; i < count; i++)
		fprintf(f,
			"%s{\"value\":%lld,\"low\":%lld,\"high\":%lld,\"self\":%lld,\"exact\":%lld,"
			"\"enabled_ns\":%lld,\"running_ns\":%lld}",
			i ? "," : ",\"values\":[", value, value / 2, value * 2, self, value / 2,
			value, value);
	fputs("]}\n", f);
}

static void write_rank(int rank, long long ns)
{
	FILE *f;

	need(mkdir(path("ranks/%d", rank), 0700) == 0, "a rank");
	f = start_file(path("ranks/%d/rank.jsonl", rank), rank / RANKS_PER_NODE, thread_events);
	fprintf(f, "}\n{\"type\":\"end\",\"elapsed_ns\":%lld,\"status\":0}\n", ns);
	need(fclose(f) == 0, "a rank");
}

static void write_timeline(int node, long long ns)
{
	FILE *f = start_file(path("nodes/n%d.0.jsonl", node), node, "");

	fputs("}\n", f);
	for (int i = 1; i <= SAMPLES; i++) {
		fprintf(f, "{\"type\":\"sample\",\"elapsed_ns\":%lld", ns / SAMPLES * i);
		write_values(f, NODE_EVENTS, ns / SAMPLES, 0);
	}
	fprintf(f, "{\"type\":\"end\",\"elapsed_ns\":%lld", ns);
	write_values(f, NODE_EVENTS, ns, 0);
	need(fclose(f) == 0, "a timeline");
}

/* Every rank enters every function. One in ten is outermost, and calls the next nine. */
static void write_regions(int node, int ranks, int functions)
{
	FILE *f = start_file(path("nodes/n%d.0.regions", node), node, thread_events);

	fprintf(f, ",\"regions\":%d}\n{\"type\":\"total\",\"ns\":%lld,\"self_ns\":0", functions,
		functions * COUNT);
	write_values(f, ALL_EVENTS, functions * COUNT, 0);
	for (int i = 0; i < functions; i++) {
		long long value = i % 10 ? COUNT : 10 * COUNT;

		fprintf(f,
			"{\"type\":\"region\",\"id\":%d,\"parent\":%d,\"name\":\"solver::step%d\","
			"\"ns\":%lld,\"self_ns\":%lld,\"ranks\":[",
			i + 1, i % 10 ? i - i % 10 + 1 : 0, i, value, COUNT);
		for (int rank = node * RANKS_PER_NODE;
		     rank < ranks && rank / RANKS_PER_NODE == node; rank++)
			fprintf(f, "%s%d,100,%lld", rank % RANKS_PER_NODE ? "," : "", rank,
				value - rank);
		fputc(']', f);
		write_values(f, ALL_EVENTS, value, COUNT);
	}
	need(fclose(f) == 0, "the regions");
}

static void write_job(int ranks, int functions)
{
	FILE *f = create("run.json");

	fprintf(f,
		"{\"format\":\"papi_amd_uncore run\",\"version\":2,\"launch\":\"x\",\"ranks\":%d}\n",
		ranks);
	need(fclose(f) == 0 && mkdir("ranks", 0700) == 0 && mkdir("nodes", 0700) == 0, "the job");
	for (int rank = 0; rank < ranks; rank++)
		write_rank(rank, functions * COUNT);
	for (int node = 0; node * RANKS_PER_NODE < ranks; node++) {
		write_timeline(node, functions * COUNT);
		write_regions(node, ranks, functions);
	}
}

struct cost {
	double seconds, megabytes; /* of CPU time, and resident at most */
};

static struct cost run_report(void)
{
	const char *tool = path("%s/papi_amd_uncore", getenv("top_builddir"));
	struct rusage usage;
	int status;
	pid_t pid;

	fflush(stdout);
	pid = fork();
	if (pid == 0) {
		need(freopen("report.json", "w", stdout) != NULL, "report.json");
		execl(tool, tool, "report", ".", "--json", (char *)NULL);
		err(1, "%s", tool);
	}
	if (pid < 0 || wait4(pid, &status, 0, &usage) < 0 || status)
		errx(1, "report failed");
	return (struct cost){ (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
				      (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) /
					      1e6,
			      (double)usage.ru_maxrss * 1024 / 1e6 };
}

static void check_report(int ranks, int functions)
{
	json_t *result = json_load_file("report.json", 0, NULL);
	const json_t *regions = json_object_get(result, "regions");
	const json_t *last = json_array_get(regions, (size_t)functions - 1);
	long long nodes = (ranks + RANKS_PER_NODE - 1) / RANKS_PER_NODE;

	if (json_integer_value(json_object_get(last, "dram_read_bytes")) != nodes * COUNT ||
	    json_integer_value(json_object_get(last, "ranks")) != ranks)
		errx(1, "the report on %d ranks is wrong", ranks);
	json_decref(result);
}

/* Returns the least time, and the most memory. */
static struct cost measure(int ranks, int functions)
{
	const char *directory = path("%d-%d", ranks, functions);
	struct cost cost = { INFINITY, 0 };

	need(mkdir(directory, 0700) == 0 && chdir(directory) == 0, directory);
	write_job(ranks, functions);
	for (int i = 0; i < TRIALS; i++) {
		struct cost trial = run_report();

		cost.seconds = fmin(cost.seconds, trial.seconds);
		cost.megabytes = fmax(cost.megabytes, trial.megabytes);
	}
	check_report(ranks, functions);
	need(chdir("..") == 0, "..");
	printf("report on %d ranks with %d functions: %.2f s of CPU time, %.1f MB\n", ranks,
	       functions, cost.seconds, cost.megabytes);
	return cost;
}

static int remove_one(const char *name, const struct stat *status, int type, struct FTW *place)
{
	(void)status, (void)type, (void)place;
	return remove(name);
}

int main(void)
{
	char directory[] = "/tmp/bench-report-XXXXXX";
	struct cost large, few_ranks, few_functions;

	if (!getenv("top_builddir"))
		errx(1, "run this through make bench");
	need(mkdtemp(directory) && chdir(directory) == 0, directory);
	large = measure(RANKS, FUNCTIONS);
	few_ranks = measure((RANKS + 9) / 10, FUNCTIONS);
	few_functions = measure(RANKS, FUNCTIONS / 10);
	report("report: 4096 ranks with 1000 functions, memory", large.megabytes, 200, "MB");
	report("report: its time, over a tenth of the ranks", large.seconds / few_ranks.seconds, 10,
	       "x");
	report("report: its time, over a tenth of the functions",
	       large.seconds / few_functions.seconds, 10, "x");
	return nftw(directory, remove_one, 8, FTW_DEPTH | FTW_PHYS) != 0;
}

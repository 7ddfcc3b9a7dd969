// SPDX-License-Identifier: BSD-3-Clause
/*
 * The CPU time of all of papi_amd_uncore run's processes while its command sleeps, at the default
 * interval. The start and the end are left out. Two Genoa sockets have 24 controllers and 24 L3s,
 * with two counters each, so the stand-in has 48 controllers.
 */
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "bench.h"
#include "stand_in.h"

#define SECONDS 30 /* of the command's 33 */
#define GROUPS 48

/* The command names its parent, and later prints the timeline. */
static const char script[] =
	"out=$(mktemp -d) && \"$top_builddir/papi_amd_uncore\" run -g mem -o \"$out\" "
	"sh -c 'echo $PPID; exec sleep 33'; cat \"$out\"/nodes/*; rm -r \"$out\"";

static uint64_t cpu_time(pid_t pid)
{
	struct timespec time;
	clockid_t clock;

	if (clock_getcpuclockid(pid, &clock) || clock_gettime(clock, &time))
		errx(1, "process %d has ended", pid);
	return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}

static uint64_t cpu_time_with_children(pid_t pid)
{
	uint64_t total = cpu_time(pid);
	char path[64], word[16];
	FILE *children;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/children", pid, pid);
	children = fopen(path, "r");
	if (!children)
		err(1, "%s", path);
	while (fscanf(children, "%15s", word) == 1)
		total += cpu_time(atoi(word));
	fclose(children);
	return total;
}

int main(void)
{
	uint64_t used, samples = 0;
	char line[8192];
	FILE *output;
	pid_t run;

	stand_in_controllers(GROUPS, sysconf(_SC_NPROCESSORS_ONLN) > 1);
	output = popen(script, "r"); /* NOLINT(cert-env33-c) */
	if (!output || !fgets(line, sizeof(line), output))
		errx(1, "papi_amd_uncore run did not start");
	run = atoi(line);

	sleep_for(NS_PER_S);
	used = cpu_time_with_children(run);
	sleep_for(SECONDS * NS_PER_S);
	used = cpu_time_with_children(run) - used;

	while (fgets(line, sizeof(line), output))
		samples += strstr(line, "\"sample\"") && !strstr(line, "null");
	pclose(output);
	if (samples < SECONDS / 3)
		errx(1,
		     "run recorded no timeline; the stand-in needs perf_event_paranoid 0, or root");
	report("run's timeline, on two Genoa sockets' 48 groups",
	       100 * (double)used / SECONDS / NS_PER_S, 0.1, "% of a core");
	printf("  a sample every %.2f s\n", 33 / (double)samples);
	return 0;
}

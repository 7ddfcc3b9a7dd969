// SPDX-License-Identifier: BSD-3-Clause
/*
 * What the service costs when many processes start counting at once, and while they count. They use
 * real PAPI and real system calls, on the stand-in machine.
 */
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "backend/perf.h"
#include "../tests/service/host.h"
#include "bench.h"
#include "stand_in.h"

#define CONTROLLERS 24
#define FEW 100
#define MANY 1024
#define ROUNDS 3
#define READS 20

/* A point at which the clients wait for the parent. Pipes, so that one that dies holds none up. */
struct gate {
	int arrived[2], open[2];
};

enum {
	READY,
	STARTED,
	COUNTED,
	GATES
};

static struct gate gate[GATES];
static uint64_t *counter_id; /* each client's oldest, in shared memory */

struct cost {
	double wall_ms, cpu_ms, kib, counting_cpu_ms;
	int unserved;
};

static void await_close(int fd)
{
	char byte;

	if (read(fd, &byte, 1) != 0)
		err(1, "read");
}

static void pass(int point)
{
	close(gate[point].arrived[1]);
	await_close(gate[point].open[0]);
}

static void await_arrivals(int point)
{
	close(gate[point].arrived[1]);
	await_close(gate[point].arrived[0]);
	close(gate[point].arrived[0]);
}

static void open_gate(int point)
{
	close(gate[point].open[0]);
	close(gate[point].open[1]);
}

static uint64_t oldest_counter(void)
{
	uint64_t oldest = UINT64_MAX;

	for (int fd = 0; fd < FD_SETSIZE + 4 * CONTROLLERS; fd++) {
		uint64_t id = zen_perf_id(fd);

		oldest = id && id < oldest ? id : oldest;
	}
	return oldest;
}

static void be_client(int number)
{
	int set = PAPI_NULL;
	long long value[2];

	for (int point = 0; point < GATES; point++)
		close(gate[point].open[1]);
	must(PAPI_library_init(PAPI_VER_CURRENT));
	pass(READY);
	must(PAPI_create_eventset(&set));
	must(PAPI_add_named_event(set, "amd_df:::DRAM_READ_BYTES"));
	must(PAPI_add_named_event(set, "amd_df:::DRAM_WRITE_BYTES"));
	must(PAPI_start(set));
	pass(STARTED);
	for (int i = 0; i < READS; i++) {
		must(PAPI_read(set, value));
		must(PAPI_reset(set));
	}
	counter_id[number] = oldest_counter();
	pass(COUNTED);
	_exit(0);
}

static double clock_ms(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static double private_kib(pid_t process)
{
	char line[256];
	double kib = -1;
	FILE *file;

	snprintf(line, sizeof(line), "/proc/%d/smaps_rollup", process);
	file = fopen(line, "r");
	while (file && fgets(line, sizeof(line), file))
		if (strncmp(line, "Anonymous:", 10) == 0)
			kib = strtod(line + 10, NULL);
	if (kib < 0)
		errx(1, "cannot read the service's memory use");
	fclose(file);
	return kib;
}

/* A client that the service did not serve has failed, or has opened counters of its own. */
static int count_unserved(int clients)
{
	int served = 0;

	for (int i = 0; i < clients; i++)
		served += counter_id[i] && counter_id[i] == counter_id[0];
	return clients - served;
}

static struct cost measure(int clients)
{
	pid_t server = host_start_for_papi();
	struct cost cost;
	clockid_t cpu;

	memset(counter_id, 0, MANY * sizeof(*counter_id));
	for (int point = 0; point < GATES; point++)
		if (pipe(gate[point].arrived) || pipe(gate[point].open))
			err(1, "pipe");
	for (int i = 0; i < clients; i++)
		if (fork() == 0)
			be_client(i);
	clock_getcpuclockid(server, &cpu);

	await_arrivals(READY);
	cost.kib = -private_kib(server);
	cost.cpu_ms = -clock_ms(cpu);
	cost.wall_ms = -clock_ms(CLOCK_MONOTONIC);
	open_gate(READY);
	await_arrivals(STARTED);
	cost.wall_ms += clock_ms(CLOCK_MONOTONIC);
	sleep_for(100 * NS_PER_MS); /* for the service to get back to its poll() */
	cost.cpu_ms += clock_ms(cpu);
	cost.kib += private_kib(server);

	cost.counting_cpu_ms = -clock_ms(cpu);
	open_gate(STARTED);
	await_arrivals(COUNTED);
	cost.counting_cpu_ms += clock_ms(cpu);
	cost.unserved = count_unserved(clients);
	open_gate(COUNTED);
	host_stop(server);
	while (wait(NULL) > 0)
		;
	return cost;
}

static int by_wall_time(const void *a, const void *b)
{
	double difference = ((const struct cost *)a)->wall_ms - ((const struct cost *)b)->wall_ms;

	return (difference > 0) - (difference < 0);
}

/* The round with the median time; but what must be 0 is summed over all. */
static struct cost typical(int clients)
{
	struct cost round[ROUNDS], sum = { 0 }, *median = &round[ROUNDS / 2];

	for (int i = 0; i < ROUNDS; i++) {
		round[i] = measure(clients);
		sum.unserved += round[i].unserved;
		sum.counting_cpu_ms += round[i].counting_cpu_ms;
	}
	qsort(round, ROUNDS, sizeof(*round), by_wall_time);
	median->unserved = sum.unserved;
	median->counting_cpu_ms = sum.counting_cpu_ms;
	printf("%d clients start in %.0f ms; the service takes %.0f ms of CPU and %.0f KiB more\n",
	       clients, median->wall_ms, median->cpu_ms, median->kib);
	return *median;
}

int main(void)
{
	const double linear = (double)MANY / FEW;
	struct cost few, many;

	counter_id = mmap(NULL, MANY * sizeof(*counter_id), PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (counter_id == MAP_FAILED)
		err(1, "mmap");
	host_raise_file_limit();
	stand_in_controllers(CONTROLLERS, 0);
	putchar('\n');
	few = typical(FEW);
	many = typical(MANY);
	report("clients that the service did not serve", few.unserved + many.unserved, 0, "");
	report("time for 1,024 clients to start", many.wall_ms / few.wall_ms, linear, "x 100's");
	report("the service's CPU time for them", many.cpu_ms / few.cpu_ms, linear, "x 100's");
	report("the service's memory for them", many.kib / few.kib, linear, "x 100's");
	report("the service's CPU time while clients count",
	       few.counting_cpu_ms + many.counting_cpu_ms, 0, "ms");
	return 0;
}

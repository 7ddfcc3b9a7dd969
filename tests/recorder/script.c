// SPDX-License-Identifier: BSD-3-Clause
/*
 * Carries out its arguments, so that a test can give its program in a line. The table of verbs is
 * at the end. A block is "[ ... ]". It marks with PAPI_hl, or with -DLIKWID_PERFMON with LIKWID.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef LIKWID_PERFMON
#include <likwid.h>
#define begin_region likwid_markerStartRegion
#define end_region likwid_markerStopRegion
#else
#include <papi.h>
#define begin_region PAPI_hl_region_begin
#define end_region PAPI_hl_region_end
#endif

#define MOST_THREADS 64
#define NODE_MODEL "/sys/module/amd_uncore_model/parameters/inject"
#define CORE_MODEL "/proc/amd_core_inject"

/* The word after a verb; and for one that has a block, the first word in that. */
struct step {
	const char *word;
	long number;
	char **block;
};

static void *perform(void *words);

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* A call that fails, or changes errno, says so. */
static void mark(int (*call)(const char *), const char *name)
{
	int result;

	errno = ENOTTY;
	result = call(name);
	if (result || errno != ENOTTY)
		printf("%s: %d%s\n", name, result, errno == ENOTTY ? "" : ", errno");
}

static void do_begin(const struct step *step)
{
	mark(begin_region, step->word);
}

static void do_end(const struct step *step)
{
	mark(end_region, step->word);
}

static void do_in(const struct step *step)
{
	do_begin(step);
	perform(step->block);
	do_end(step);
}

/* Prints the least and the most seconds that the region can have. */
static void do_timed(const struct step *step)
{
	long long before = now_ns(), inside;

	do_begin(step);
	inside = now_ns();
	perform(step->block);
	inside = now_ns() - inside;
	do_end(step);
	printf("%.9f %.9f\n", (double)inside / 1e9, (double)(now_ns() - before) / 1e9);
	fflush(stdout);
}

static void do_names(const struct step *step)
{
	for (long i = 0; i < step->number; i++) {
		char name[32];

		snprintf(name, sizeof(name), "n%ld", i);
		mark(begin_region, name);
		mark(end_region, name);
	}
}

static void do_nest(const struct step *step)
{
	char name[32];

	for (long i = 0; i < 2 * step->number; i++) {
		snprintf(name, sizeof(name), "d%ld",
			 i < step->number ? i : 2 * step->number - 1 - i);
		if (i == step->number)
			perform(step->block);
		mark(i < step->number ? begin_region : end_region, name);
	}
}

static void do_repeat(const struct step *step)
{
	for (long i = 0; i < step->number; i++)
		perform(step->block);
}

static pthread_t started[MOST_THREADS];
static int nr_started;

static void do_start(const struct step *step)
{
	for (long i = 0; i < step->number; i++)
		if (nr_started == MOST_THREADS ||
		    pthread_create(&started[nr_started++], NULL, perform, step->block))
			errx(EXIT_FAILURE, "no thread");
}

static void do_join(const struct step *step)
{
	(void)step;
	while (nr_started)
		pthread_join(started[--nr_started], NULL);
}

static void do_cancel(const struct step *step)
{
	for (int i = 0; i < nr_started; i++)
		pthread_cancel(started[i]);
	do_join(step);
}

static void do_parallel(const struct step *step)
{
#pragma omp parallel num_threads(step->number)
	perform(step->block);
}

static void do_master(const struct step *step)
{
#pragma omp barrier
#pragma omp master
	perform(step->block);
#pragma omp barrier
}

static void do_fork(const struct step *step)
{
	fflush(stdout);
	if (!fork()) {
		perform(step->block);
		exit(EXIT_SUCCESS);
	}
	wait(NULL);
}

/* As _Fork() does, with no pthread_atfork() handler. */
static void do_clone(const struct step *step)
{
	if (!syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)) {
		perform(step->block);
		_exit(EXIT_SUCCESS);
	}
	wait(NULL);
}

static void do_exec(const struct step *step)
{
	execl("/bin/sh", "sh", "-c", step->word, NULL);
}

static void do_shell(const struct step *step)
{
	fflush(stdout);
	if (system(step->word)) /* NOLINT(cert-env33-c) */
		errx(EXIT_FAILURE, "%s failed", step->word);
}

static void do_raise(const struct step *step)
{
	raise((int)step->number);
}

static void do_sleep(const struct step *step)
{
	usleep((useconds_t)step->number * 1000);
}

/* It goes by CPU time, so a busy machine changes nothing. */
static void do_spin(const struct step *step)
{
	struct timespec from, now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &from);
	do
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	while ((now.tv_sec - from.tv_sec) * 1000000000 + now.tv_nsec - from.tv_nsec <
	       step->number * 1000000);
}

static void do_faults(const struct step *step)
{
	size_t page = (size_t)getpagesize(), size = (size_t)step->number * page;
	volatile char *memory =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise((void *)memory, size, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size; at += page)
		memory[at] = 1;
	munmap((void *)memory, size);
}

static void do_touch(const struct step *step)
{
	close(creat(step->word, 0666));
}

static void do_await(const struct step *step)
{
	while (access(step->word, F_OK))
		usleep(2000);
}

/* Puts a file in the place of every descriptor above the standard three. */
static void do_take_descriptors(const struct step *step)
{
	int fd = open(step->word, O_RDONLY);

	for (int other = 3; other < 4096; other++)
		if (other != fd && fcntl(other, F_GETFD) >= 0)
			dup2(fd, other);
	perform(step->block);
	printf("read %ld bytes\n", (long)lseek(fd, 0, SEEK_CUR));
}

static sigjmp_buf escape;

static void jump_out(int number)
{
	siglongjmp(escape, number);
}

/* Repeats the block until a timer's handler has jumped out of it so many times. */
static void do_jumps(const struct step *step)
{
	static volatile long jumps;

	signal(SIGALRM, jump_out);
	sigsetjmp(escape, 1);
	if (jumps++ == step->number)
		return;
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 300 }, NULL);
	for (;;)
		perform(step->block);
}

/* The rest are for the guest. */
static void tell_model(const char *path, const char *format, long count)
{
	int fd = open(path, O_WRONLY);

	if (fd < 0 || dprintf(fd, format, count) < 0 || close(fd))
		err(EXIT_FAILURE, "%s", path);
}

static void do_read(const struct step *step)
{
	tell_model(CORE_MODEL, "843 %1$ld 844 %1$ld", step->number);
	tell_model(NODE_MODEL, "dram 0 read %ld", step->number);
}

static void do_write(const struct step *step)
{
	tell_model(NODE_MODEL, "dram 0 write %ld", step->number);
}

static void do_flops(const struct step *step)
{
	tell_model(CORE_MODEL, "103 %ld", step->number);
}

static void do_step_clock(const struct step *step)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	now.tv_sec += step->number;
	if (clock_settime(CLOCK_REALTIME, &now))
		err(EXIT_FAILURE, "the clock");
}

#ifdef LIKWID_PERFMON
static void do_reset(const struct step *step)
{
	mark(likwid_markerResetRegion, step->word);
}

static void do_get(const struct step *step)
{
	int nr_events = 4, calls = -1;
	double events[4], seconds = -1;

	likwid_markerGetRegion(step->word, &nr_events, events, &seconds, &calls);
	printf("%d events, %d calls, %s\n", nr_events, calls, seconds > 0 ? "a time" : "no time");
}
#else
/* Counts the block with an event set of the program's own, for the events in a list. */
static void do_count(const struct step *step)
{
	char *list = strdup(step->word), *rest = list;
	int set = PAPI_NULL, failure = PAPI_hl_stop() || PAPI_create_eventset(&set);
	long long values[8];

	while (rest)
		failure |= PAPI_add_named_event(set, strsep(&rest, ","));
	free(list);
	failure |= PAPI_start(set);
	perform(step->block);
	if (failure || PAPI_stop(set, values))
		errx(EXIT_FAILURE, "the event set failed");
	printf("%lld\n", values[0]);
}
#endif

static const struct verb {
	const char *name;
	void (*act)(const struct step *step);
	int words;
} verbs[] = {
	{ "read", do_read, 1 },
	{ "write", do_write, 1 },
	{ "flops", do_flops, 1 },
	{ "in", do_in, 1 },
	{ "begin", do_begin, 1 },
	{ "end", do_end, 1 },
	{ "timed", do_timed, 1 },
	{ "names", do_names, 1 },
	{ "nest", do_nest, 1 },
	{ "repeat", do_repeat, 1 },
	{ "start", do_start, 1 },
	{ "join", do_join, 0 },
	{ "cancel", do_cancel, 0 },
	{ "parallel", do_parallel, 1 },
	{ "master", do_master, 0 },
	{ "fork", do_fork, 0 },
	{ "clone", do_clone, 0 },
	{ "exec", do_exec, 1 },
	{ "shell", do_shell, 1 },
	{ "raise", do_raise, 1 },
	{ "sleep", do_sleep, 1 },
	{ "spin", do_spin, 1 },
	{ "faults", do_faults, 1 },
	{ "touch", do_touch, 1 },
	{ "await", do_await, 1 },
	{ "take-descriptors", do_take_descriptors, 1 },
	{ "jumps", do_jumps, 1 },
	{ "step-clock", do_step_clock, 1 },
#ifdef LIKWID_PERFMON
	{ "reset", do_reset, 1 },
	{ "get", do_get, 1 },
#else
	{ "count", do_count, 1 },
#endif
	{ 0 },
};

static void *perform(void *words)
{
	for (char **word = words; *word && **word != ']';) {
		const struct verb *verb = verbs;
		struct step step = { 0 };

		while (verb->name && strcmp(verb->name, *word) != 0)
			verb++;
		if (!verb->name || (verb->words && !word[1]))
			errx(EXIT_FAILURE, "%s is no whole step", *word);
		step.word = word[verb->words];
		step.number = strtol(step.word, NULL, 10);
		word += 1 + verb->words;
		if (*word && **word == '[') {
			step.block = ++word;
			for (int depth = 1; depth && *word; word++)
				depth += (**word == '[') - (**word == ']');
		}
		verb->act(&step);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	(void)argc;
#ifdef LIKWID_PERFMON
	likwid_markerInit();
	perform(argv + 1);
	likwid_markerClose();
#else
	perform(argv + 1);
#endif
	return EXIT_SUCCESS;
}

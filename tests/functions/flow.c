// SPDX-License-Identifier: BSD-3-Clause
/* The ways in which C enters and leaves a function. Those that start with f_ are counted. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "program.h"

#define TINY_STACK 1024 /* too small for a signal's frame */

static volatile int sink;

KEEP static void f_leaf(void)
{
	sink++;
}

KEEP static void f_middle(void)
{
	sink++;
	f_leaf();
}

KEEP static void f_tail_calls(void)
{
	sink++;
	f_middle();
}

KEEP static int f_ends_in_libc(void)
{
	return usleep(NAP_US);
}

KEEP static int f_ends_by_pointer(int (*nap)(useconds_t))
{
	return nap(NAP_US);
}

KEEP static int f_odd(int n);

KEEP static int f_even(int n) /* NOLINT(misc-no-recursion) */
{
	return n ? f_odd(n - 1) : 1;
}

KEEP static int f_odd(int n) /* NOLINT(misc-no-recursion) */
{
	return n ? f_even(n - 1) : 0;
}

KEEP static int f_recurses(int n) /* NOLINT(misc-no-recursion) */
{
	int below = n ? f_recurses(n - 1) : 0;

	STAY();
	return below + 1;
}

KEEP static int f_switches(int n)
{
	switch (n) {
	case 0:
		return puts("none");
	case 1:
		return sink + 3;
	case 2:
		return usleep(NAP_US) + 7;
	case 3:
		return sink * 5;
	case 4:
		return sink ^ 9;
	default:
		return -1;
	}
}

KEEP __attribute__((cold)) static void complain(void)
{
	usleep(NAP_US);
}

KEEP static int f_goes_cold(int n)
{
	if (n == 1) {
		complain();
		complain();
		return sink;
	}
	return sink + n;
}

static jmp_buf back;

KEEP static void f_jumps(void)
{
	usleep(NAP_US);
	longjmp(back, 1);
}

KEEP static int f_keeps_errno(void)
{
	return errno;
}

KEEP static void *f_thread(void *arg)
{
	f_leaf();
	return strchr(arg, 'b');
}

KEEP static void *f_thread_exits(void *arg)
{
	usleep(NAP_US);
	pthread_exit(arg);
}

KEEP static int f_in_child(int n)
{
	return n + sink * 0;
}

KEEP static int f_in_vfork(void)
{
	return 5 + sink * 0;
}

KEEP static int f_after_exec(void)
{
	return 3 + sink * 0;
}

static int f_chosen(void)
{
	return 11;
}

static int (*choose(void))(void)
{
	return f_chosen;
}

int f_ifunc(void) __attribute__((ifunc("choose")));

static ucontext_t scheduler, coroutine;

KEEP static void f_on_tiny_stack(void)
{
	sink++;
}

KEEP static void f_yields(void)
{
	f_on_tiny_stack();
	swapcontext(&coroutine, &scheduler);
	f_on_tiny_stack();
	STAY();
}

KEEP static void f_resumes(void)
{
	swapcontext(&scheduler, &coroutine);
	STAY();
}

static void run_coroutine(void)
{
	size_t page = (size_t)getpagesize();
	char *guard = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	mprotect(guard + page, page, PROT_READ | PROT_WRITE);
	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t){ .ss_sp = guard + page, .ss_size = TINY_STACK };
	coroutine.uc_link = &scheduler;
	sigfillset(&coroutine.uc_sigmask);
	makecontext(&coroutine, f_yields, 0);
	f_resumes();
	f_resumes();
}

static int status_of(pid_t child)
{
	int status = 0;

	waitpid(child, &status, 0);
	return status;
}

static void run_children(char *program)
{
	pid_t child = fork();

	if (!child)
		_exit(f_in_child(7));
	printf("fork %x\n", status_of(child));
	child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
	if (!child)
		_exit(f_in_vfork()); /* NOLINT(clang-analyzer-unix.Vfork) */
	printf("vfork %x\n", status_of(child));
	child = fork();
	if (!child)
		_exit(execl(program, program, "again", NULL));
	printf("exec %x\n", status_of(child));
}

static void run_thread(void *(*routine)(void *))
{
	pthread_t thread;
	void *result;

	pthread_create(&thread, NULL, routine, "abc");
	pthread_join(thread, &result);
	printf("thread %s\n", (char *)result);
}

/* It is found by this program's RUNPATH, so only if dlopen() sees this program as its caller. */
static void run_plugin(void)
{
	void *plugin = dlopen("libplugin.so", RTLD_NOW);
	int (*function)(int) = plugin ? dlsym(plugin, "f_plugin") : NULL;

	if (!function)
		exit(1);
	printf("plugin %d\n", function(4));
	dlclose(plugin);
}

KEEP static void f_exits(void)
{
	exit(42);
}

int main(int argc, char **argv)
{
	if (argc > 1)
		return f_after_exec();
	f_tail_calls();
	TIMED("f_ends_in_libc", f_ends_in_libc());
	TIMED("f_ends_by_pointer", f_ends_by_pointer(usleep));
	TIMED("f_switches", printf("%d\n", f_switches(2)));
	TIMED("f_goes_cold", printf("%d\n", f_goes_cold(1)));
	TIMED("f_jumps", if (!setjmp(back)) f_jumps());
	printf("%d %d %d\n", f_even(20000), f_recurses(4), f_ifunc());
	errno = EDOM;
	printf("errno %d\n", f_keeps_errno());
	run_thread(f_thread);
	TIMED("f_thread_exits", run_thread(f_thread_exits));
	run_coroutine();
	fflush(stdout);
	run_children(argv[0]);
	for (int i = 0; i < 3; i++)
		run_plugin();
	printf("%d, and the first free descriptor is %d\n", sink, dup(0));
	f_exits();
}

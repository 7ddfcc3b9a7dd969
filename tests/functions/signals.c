// SPDX-License-Identifier: BSD-3-Clause
/*
 * With no argument, uses signals in the ways that a trap could disturb, and prints what it sees.
 * With one, does that thing after which traps are not safe.
 */
#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "program.h"

static volatile sig_atomic_t handled;
static sigset_t all, none;

#define COUNTED(name)               \
	KEEP static void name(void) \
	{                           \
		handled++;          \
	}

COUNTED(f_masked)
COUNTED(f_in_handler)
COUNTED(f_on_signal_stack)
COUNTED(f_at_risk)

static void show_mask(const char *when)
{
	sigset_t mask;

	sigprocmask(SIG_BLOCK, NULL, &mask);
	printf("%s: SIGTRAP blocked %d, handled %d\n", when, sigismember(&mask, SIGTRAP), handled);
}

static void on_signal(int number)
{
	(void)number;
	f_in_handler();
	STAY();
}

static void on_stack(int number)
{
	stack_t now;

	(void)number;
	sigaltstack(NULL, &now);
	handled += now.ss_flags == SS_ONSTACK ? 100 : 0;
	f_on_signal_stack();
	STAY();
}

static void set_action(int number, void (*handler)(int), int flags)
{
	struct sigaction action = { .sa_handler = handler, .sa_mask = all, .sa_flags = flags }, old;

	sigaction(number, &action, NULL);
	sigaction(number, NULL, &old);
	printf("action %d: %d %d\n", number, old.sa_handler == handler,
	       sigismember(&old.sa_mask, SIGTRAP));
}

static void *inherits_mask(void *arg)
{
	f_masked();
	show_mask("in a thread");
	return arg;
}

static void use_masks(void)
{
	static sigjmp_buf back;
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	if (!sigsetjmp(back, 1)) {
		pthread_sigmask(SIG_BLOCK, &all, NULL);
		f_masked();
		show_mask("with all blocked");
		pthread_create(&thread, &attributes, inherits_mask, NULL);
		pthread_join(thread, NULL);
		siglongjmp(back, 1);
	}
	show_mask("after siglongjmp");
	syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, NULL, 8);
	f_masked();
	sigprocmask(SIG_SETMASK, &none, NULL);
}

static void use_handlers(void)
{
	sigset_t but_one = all;

	printf("at first %d\n", signal(SIGTRAP, SIG_IGN) == SIG_DFL);
	raise(SIGTRAP);
	printf("then %d\n", signal(SIGTRAP, on_signal) == SIG_IGN);
	raise(SIGTRAP);
	set_action(SIGTRAP, on_signal, 0);
	__asm__ volatile("int3");
	set_action(SIGUSR1, on_signal, 0);
	raise(SIGUSR1);
	printf("and %d\n", signal(SIGUSR1, on_signal) == on_signal);

	sigdelset(&but_one, SIGUSR1);
	sigprocmask(SIG_SETMASK, &all, NULL);
	raise(SIGUSR1);
	sigsuspend(&but_one);
	raise(SIGUSR1);
	ppoll(NULL, 0, NULL, &but_one);
	sigprocmask(SIG_SETMASK, &none, NULL);
	show_mask("after the handlers");
}

KEEP static void f_interrupted(void)
{
	raise(SIGUSR2);
	STAY();
}

/* The signal stack is above the interrupted function's frame. */
KEEP static void use_signal_stack(size_t size)
{
	char memory[1 << 17];
	stack_t stack = { .ss_sp = memory, .ss_size = size }, old;

	sigaltstack(&stack, &old);
	printf("no signal stack %d\n", old.ss_flags == SS_DISABLE);
	set_action(SIGUSR2, on_stack, SA_ONSTACK);
	f_interrupted();
	sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, &old);
	printf("its own signal stack %d\n", old.ss_sp == memory && old.ss_size == size);
}

static sigjmp_buf after_crash;

static void on_crash(int number)
{
	on_stack(number);
	siglongjmp(after_crash, 1);
}

static void survive_crash(void)
{
	static char memory[16384];
	stack_t stack = { .ss_sp = memory, .ss_size = sizeof(memory) };

	sigaltstack(&stack, NULL);
	set_action(SIGSEGV, on_crash, SA_ONSTACK);
	if (!sigsetjmp(after_crash, 1))
		raise(SIGSEGV);
	sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, &stack);
	printf("its small signal stack %d\n", stack.ss_sp == memory);
}

static void on_timer(union sigval done)
{
	f_at_risk();
	sem_post(done.sival_ptr);
}

static void use_timer(void)
{
	static sem_t done;
	struct sigevent event = { .sigev_notify = SIGEV_THREAD,
				  .sigev_notify_function = on_timer,
				  .sigev_value.sival_ptr = &done };
	timer_t timer;

	sem_init(&done, 0, 0);
	timer_create(CLOCK_MONOTONIC, &event, &timer);
	timer_settime(timer, 0, &(struct itimerspec){ .it_value.tv_nsec = 1 }, NULL);
	sem_wait(&done);
}

static void forbid_return_from_signals(void)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigreturn, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, filter });
}

static void take_risk(const char *risk)
{
	const long default_action[4] = { 0 };
	int number;

	f_at_risk();
	if (strcmp(risk, "timer") == 0) {
		use_timer();
	} else if (strcmp(risk, "small-stack") == 0) {
		use_signal_stack(16384);
	} else if (strcmp(risk, "crash") == 0) {
		survive_crash();
	} else if (strcmp(risk, "syscall") == 0) {
		syscall(SYS_rt_sigaction, SIGTRAP, default_action, NULL, 8);
	} else if (strcmp(risk, "seccomp") == 0) {
		forbid_return_from_signals();
	} else if (strcmp(risk, "sigwait") == 0) {
		sigprocmask(SIG_SETMASK, &all, NULL);
		kill(getpid(), SIGTRAP);
		sigwait(&all, &number);
		printf("waited for %d\n", number);
	} else if (strcmp(risk, "int3") == 0) {
		__asm__ volatile("int3");
	} else if (strcmp(risk, "deepbind") == 0) {
		printf("opened %d\n", !!dlopen("./libplugin.so", RTLD_NOW | RTLD_DEEPBIND));
	} else {
		printf("opened %d\n", !!dlopen(risk, RTLD_NOW));
	}
	f_at_risk();
}

int main(int argc, char **argv)
{
	sigfillset(&all);
	sigemptyset(&none);
	if (argc > 1) {
		take_risk(argv[1]);
	} else {
		show_mask("at the start");
		f_masked();
		sigprocmask(SIG_SETMASK, &none, NULL);
		use_masks();
		use_handlers();
		use_signal_stack(1 << 17);
	}
	printf("handled %d\n", handled);
	return 0;
}

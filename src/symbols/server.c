// SPDX-License-Identifier: BSD-3-Clause
#include "symbols/server.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "util/util.h"
#include "util/nearest.h"
#include "recorder/functions/message.h"
#include "symbols/planner.h"

struct object {
	struct stat identity;
	struct planner planner;
};

struct server {
	const struct selection *selection;
	struct object *objects;
	uint32_t nr_objects;
	struct warnings warnings;
	size_t nr_handed_out; /* warnings */
	bool matched[MAX_PATTERNS], told_unmatched[MAX_PATTERNS];
	bool warned;	  /* by a process */
	uint32_t program; /* the first that started, or PLAN_NONE */
	int first_rank;	  /* its connection, while we have its standard error; or -1 */
};

static const char *nearest_name(const struct server *s, const char *pattern)
{
	char *typed = or_die(strdup(pattern)), *end = typed;
	struct nearest own = { 0 }, runtime = { 0 };

	for (; *pattern && (*pattern != '(' || end == typed); pattern++)
		if (*pattern != '*')
			*end++ = *pattern;
	*end = '\0';

	/* The program's own names come first, and win a tie. */
	for (uint32_t i = 0; i < s->nr_objects; i++) {
		const struct elf_file *file =
			&s->objects[(s->program + i) % s->nr_objects].planner.file;
		struct nearest *nearest = file->runtime ? &runtime : &own;

		for (size_t n = 0; n < file->nr_symbols; n++) {
			const char *name = symbol_name(file, &file->symbols[n]);
			const char *last = strrchr(name, ':');

			nearest_offer(nearest, typed, name, name);
			if (last)
				nearest_offer(nearest, typed, last + 1, name);
		}
	}
	free(typed);

	/* Among so many short names, one is always fairly near. */
	return runtime.answer && runtime.edits <= 1 && (!own.answer || own.edits > 1)
		       ? runtime.answer
		       : own.answer;
}

static void tell_unmatched(struct server *s, unsigned uses)
{
	const struct elf_file *program = &s->objects[s->program].planner.file;

	for (size_t i = 0; i < s->selection->nr_patterns; i++) {
		const char *pattern = s->selection->patterns[i], *nearest;

		if (s->matched[i])
			continue;
		s->told_unmatched[i] = true;
		nearest = nearest_name(s, pattern);
		warnings_add(
			&s->warnings, uses,
			"-f %.200s matches no function of %.100s or its libraries%s%.300s%s %s",
			pattern, program->name, nearest ? "; did you mean " : ".",
			nearest ? nearest : "", nearest ? "?" : "",
			program->stripped
				? "The program is stripped: install its debug symbols, or build it again without -s"
				: "A function that the compiler inlined has no code of its own: mark it noinline, or name its caller");
	}
}

static void note_start(struct server *s, uint32_t program)
{
	if (program >= s->nr_objects || s->program != PLAN_NONE)
		return;
	s->program = program;
	tell_unmatched(s, WARN_NOW);
	if (s->selection->all && s->objects[program].planner.file.stripped)
		warnings_add(
			&s->warnings, WARN_REPORT,
			"%s is stripped, so of its own functions only those that it exports are counted",
			s->objects[program].planner.file.name);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       !memcmp(&a->st_mtim, &b->st_mtim, sizeof(a->st_mtim));
}

static void read_object(struct server *s, struct object *object, int fd, bool own)
{
	const struct elf_file *file = &object->planner.file;
	char link[32], path[PATH_MAX] = "";

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	if (readlink(link, path, sizeof(path) - 1) < 0)
		*path = '\0';
	elf_file_read(&object->planner.file, dup(fd), path);
	if (own) {
		object->planner.file.nr_symbols = 0;
		object->planner.file.kind = ELF_ORDINARY;
		object->planner.file.why = NULL;
	}
	plan_make(&object->planner, s->selection, s->matched, &s->warnings);
	if (s->selection->all && file->kind == ELF_UNSAFE && !file->runtime)
		warnings_add(&s->warnings, WARN_NOW | WARN_REPORT,
			     "%s %s, so its functions are not counted", file->name, file->why);
	for (size_t i = 0; i < s->selection->nr_patterns; i++) {
		if (s->told_unmatched[i] && s->matched[i])
			pr_err("-f %.200s does match in %s", s->selection->patterns[i], file->name);
		s->told_unmatched[i] &= !s->matched[i];
	}
}

/* Returns the plan's descriptor. */
static int find_plan(struct server *s, int fd, bool own, struct reply *reply)
{
	struct object *object;
	struct stat identity;

	if (fstat(fd, &identity))
		return -1;
	while (reply->object < s->nr_objects &&
	       !is_same_file(&s->objects[reply->object].identity, &identity))
		reply->object++;
	if (reply->object == s->nr_objects) {
		s->objects = or_die(reallocarray(s->objects, ++s->nr_objects, sizeof(*s->objects)));
		s->objects[reply->object] = (struct object){ .identity = identity };
		read_object(s, &s->objects[reply->object], fd, own);
	}
	object = &s->objects[reply->object];
	if (object->planner.file.kind == ELF_STOPS_PROCESS)
		snprintf(reply->text, sizeof(reply->text), "%.100s %s", object->planner.file.name,
			 object->planner.file.why);
	return object->planner.fd;
}

static struct insn find_insn(const struct text *text, const struct request *request)
{
	if (request->kind == REQUEST_RETURN_INSN && !decode_follows_call(text, request->offset))
		return (struct insn){ 0 };
	return decode_insn(text, request->offset);
}

/* Another rank's program may have started already. */
static void welcome_first_rank(struct server *s, int client)
{
	s->first_rank = client;
	for (size_t i = 0; i < s->warnings.count; i++)
		pr_err("%s", s->warnings.texts[i]);
	if (s->program != PLAN_NONE)
		tell_unmatched(s, WARN_NOW);
}

static void hand_out_warnings(struct server *s, int client)
{
	struct reply reply = { 0 };

	if (client == s->first_rank && s->program != PLAN_NONE)
		tell_unmatched(s, WARN_REPORT);
	else if (client == s->first_rank && !s->warnings.count)
		warnings_add(&s->warnings, WARN_REPORT,
			     "no function was counted: the program did not load our library, as "
			     "happens if it is static or set-id, or runs in a container");
	for (uint32_t i = 0; i < s->nr_objects && !s->warned; i++)
		if (s->objects[i].planner.plan && s->objects[i].planner.plan->abandoned)
			warnings_add(
				&s->warnings, WARN_NOW | WARN_REPORT,
				"%s's functions are not counted: it could not reach the process that reads symbols",
				s->objects[i].planner.file.name);
	while (s->nr_handed_out < s->warnings.count) {
		snprintf(reply.text, sizeof(reply.text), "%s",
			 s->warnings.texts[s->nr_handed_out++]);
		message_send(client, &reply, sizeof(reply), -1);
	}
}

/* Returns false once the client has gone. */
static bool answer(struct server *s, int client)
{
	struct reply reply = { 0 };
	struct request request;
	int fd, plan = -1;

	if (!message_receive(client, &request, sizeof(request), &fd))
		return false;
	switch (request.kind) {
	case REQUEST_PLAN:
	case REQUEST_OWN_PLAN:
		plan = find_plan(s, fd, request.kind == REQUEST_OWN_PLAN, &reply);
		break;
	case REQUEST_BODY:
		if (request.object < s->nr_objects)
			plan_add_body(&s->objects[request.object].planner, request.offset);
		break;
	case REQUEST_INSN:
	case REQUEST_RETURN_INSN:
		if (request.object < s->nr_objects)
			reply.insn =
				find_insn(&s->objects[request.object].planner.file.text, &request);
		break;
	case REQUEST_STARTED:
		note_start(s, request.object);
		break;
	case REQUEST_WARN:
		s->warned = true;
		warnings_add(&s->warnings, WARN_NOW | WARN_REPORT, "%.*s", PLAN_TEXT_MAX,
			     request.text);
		break;
	case REQUEST_JOIN:
		if (dup2(fd, STDERR_FILENO) >= 0)
			welcome_first_rank(s, client);
		break;
	case REQUEST_LEAVE:
		hand_out_warnings(s, client);
		break;
	}
	close(fd);
	return message_send(client, &reply, sizeof(reply), plan);
}

static void watch(int poller, int fd)
{
	epoll_ctl(poller, EPOLL_CTL_ADD, fd, &(struct epoll_event){ EPOLLIN, { .fd = fd } });
}

void symbols_serve(int listener, const struct selection *selection)
{
	struct server s = { .selection = selection, .program = PLAN_NONE, .first_rank = -1 };
	int poller = epoll_create1(0), null = dup(STDERR_FILENO);

	/* Or libdw would fetch debug files over the network, while the job waits. */
	unsetenv("DEBUGINFOD_URLS");
	watch(poller, listener);
	for (;;) {
		struct epoll_event event;
		int fd;

		if (epoll_wait(poller, &event, 1, -1) != 1)
			continue;
		fd = event.data.fd;
		if (fd == listener) {
			fd = accept(listener, NULL, NULL);
			if (fd < 0) /* out of descriptors, the listener stays readable */
				sleep_for(NS_PER_MS);
			if (message_trusts(fd)) {
				watch(poller, fd);
				continue;
			}
		} else if (answer(&s, fd)) {
			continue;
		}

		/* A launcher waits until nobody has the rank's standard error. */
		if (fd == s.first_rank) {
			dup2(null, STDERR_FILENO);
			s.first_rank = -1;
		}
		close(fd);
	}
}

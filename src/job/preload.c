// SPDX-License-Identifier: BSD-3-Clause
#include "job/preload.h"

#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/launcher.h"
#include "base/text.h"
#include "util/util.h"
#include "recorder/hl_hook.h"
#include "recorder/perf_group.h"

#define MOST_BYTES_SEARCHED ((size_t)64 << 20)
#define NATIVE_CLASS (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32)

/* The path from bindir is kept, so that an installation can be moved. */
bool preload_find(char path[PATH_MAX], const char *file)
{
	static const char *const places[] = { LIBDIR_FROM_BINDIR, "../lib", "." };
	char *program = realpath("/proc/self/exe", NULL);
	bool found = false;

	if (program)
		*strrchr(program, '/') = '\0';
	for (size_t i = 0; program && !found && i < ZEN_COUNT(places); i++) {
		char *candidate = text_new("%s/%s/%s", program, places[i], file);

		found = realpath(candidate, path);
		free(candidate);
	}
	free(program);
	return found;
}

static bool has_interpreter(int fd, const ElfW(Ehdr) * header)
{
	ElfW(Phdr) segment;

	for (unsigned i = 0; i < header->e_phnum; i++) {
		if (pread(fd, &segment, sizeof(segment),
			  (off_t)(header->e_phoff + i * sizeof(segment))) != sizeof(segment) ||
		    segment.p_type == PT_INTERP)
			return true;
	}
	return false;
}

/* PAPI_hl reads that variable. A program that has it has a copy of PAPI_hl of its own. */
static bool has_foreign_papi_hl(const char *program)
{
	static const char variable[] = "PAPI_HL_VERBOSE";
	int fd = open(program, O_RDONLY | O_CLOEXEC);
	size_t size = fd < 0 ? 0 : MIN((size_t)lseek(fd, 0, SEEK_END), MOST_BYTES_SEARCHED);
	void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	bool foreign;

	if (fd >= 0)
		close(fd);
	if (bytes == MAP_FAILED)
		return false;
	foreign = memmem(bytes, size, variable, sizeof(variable)) &&
		  !memmem(bytes, size, HL_HOOK_SYMBOL, sizeof(HL_HOOK_SYMBOL));
	munmap(bytes, size);
	return foreign;
}

/* Why @program cannot load the library, or NULL. The loader itself may be the program. */
static const char *obstacle_in(const char *program)
{
	int fd = open(program, O_RDONLY | O_CLOEXEC);
	const char *obstacle = NULL;
	ElfW(Ehdr) header;
	struct stat st;

	if (fd < 0)
		return NULL;
	if (read(fd, &header, sizeof(header)) != sizeof(header) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || fstat(fd, &st))
		obstacle = NULL;
	else if (header.e_ident[EI_CLASS] != NATIVE_CLASS)
		obstacle = "the program is built for another word size";
	else if (!has_interpreter(fd, &header) && !strstr(program, "/ld-"))
		obstacle =
			"the program is static, so it cannot load the recorder; link it without -static";
	else if ((st.st_mode & S_ISUID && st.st_uid != getuid()) ||
		 (st.st_mode & S_ISGID && st.st_gid != getgid()))
		obstacle =
			"the program is set-user-ID or set-group-ID, so it cannot load the recorder";
	close(fd);
	return obstacle;
}

static void insert(const char *variable, size_t at, const char *item)
{
	const char *list = zen_variable(variable);
	char *longer = text_new("%.*s%s%s%s%s", (int)at, list, at && !list[at] ? ":" : "", item,
				list[at] ? ":" : "", list + at);

	setenv(variable, longer, 1);
	free(longer);
}

/* The user's own wrappers come first, but not the libraries whose calls the recorder takes. */
static size_t place_in(const char *list)
{
	static const char *const replaced[] = { "libpapi", "liblikwid.", "libgomp", "libc.",
						"libpthread" };
	size_t at = 0;

	for (; list[at += strspn(list + at, ": ")]; at += strcspn(list + at, ": "))
		for (size_t i = 0; i < ZEN_COUNT(replaced); i++)
			if (memmem(list + at, strcspn(list + at, ": "), replaced[i],
				   strlen(replaced[i])))
				return at;
	return at;
}

/* LD_PRELOAD has no way to quote a space. */
static void set_variables(char *library, struct choice *choice)
{
	char *slash = strrchr(library, '/');
	const char *kokkos_tool = getenv("KOKKOS_TOOLS_LIBS");

	if (getenv("KOKKOS_PROFILE_LIBRARY") ||
	    (kokkos_tool && !strstr(kokkos_tool, RECORDER_STEM)))
		choice_leave_out(choice, "Kokkos's kernels",
				 "it takes one tool, and the environment names another");
	else
		setenv("KOKKOS_TOOLS_LIBS", library, 1);

	if (*zen_variable("PAPI_EVENTS"))
		choice_leave_out(choice, "PAPI_EVENTS",
				 "run takes PAPI_hl's place; give its events to -e");

	/* AddressSanitizer stops a program in which its own library is not the first. */
	insert("ASAN_OPTIONS", 0, "verify_asan_link_order=0");

	if (strchr(library, ' ')) {
		*slash = '\0';
		insert("LD_LIBRARY_PATH", 0, library);
		library = slash + 1;
	}
	insert("LD_PRELOAD", place_in(zen_variable("LD_PRELOAD")), library);
}

void preload_prepare(struct preload *preload, const char *file, const char *address, int rank,
		     const char *program, struct choice *choice)
{
	const char *obstacle = obstacle_in(program);
	char library[PATH_MAX];

	*preload = (struct preload){ 0 };
	unsetenv(TABLE_VARIABLE);
	if (!*address)
		return;
	snprintf(preload->variable, sizeof(preload->variable), "%s:%d", address, rank);
	if (!preload_find(library, file) || strchr(library, ':')) {
		choice_leave_out(choice, "regions",
				 "the recorder's library is not installed with " PROGRAM
				 ", or has a colon in its path");
		return;
	}
	if (obstacle)
		choice_leave_out(choice,
				 strcmp(file, RECORDER_LIBRARY) ? "functions and regions"
								: "regions",
				 obstacle);
	else if (!rank && has_foreign_papi_hl(program))
		choice_leave_out(
			choice, "PAPI_hl's regions",
			"the program has another PAPI's libpapi.a in it; link it with ours, or "
			"with any libpapi.so");
	preload->loads = !obstacle;
	setenv(TABLE_VARIABLE, preload->variable, 1);
	set_variables(library, choice);
}

static void pass_group(struct table *table, struct thread_id id, const struct thread_event *events,
		       unsigned nr_events, pid_t child)
{
	int fds[MAX_THREAD_EVENTS];

	if (!perf_group_open(fds, events, nr_events, child))
		return;
	perf_group_send(table, id, fds, nr_events);
	perf_group_close(fds, nr_events);
}

/* The table stays attached, since the slot's mutex must outlive the command. */
void preload_watch(const struct preload *preload, pid_t child)
{
	uint32_t rank;
	struct table *table = *preload->variable ? table_attach(preload->variable, &rank) : NULL;
	struct slot *slot = table && !preload->loads ? slot_claim(table) : NULL;

	if (table && table->nr_events)
		pass_group(table, (struct thread_id){ 0 }, &dummy_event, 1, child);
	if (!slot)
		return;
	slot->rank = rank;
	slot->pid = slot->tid = child;
	slot->whole_rank = true;
	if (table->nr_events)
		pass_group(table,
			   (struct thread_id){ (uint32_t)(slot - table->slots), slot->serial },
			   table->events, table->nr_events, child);
	slot_publish(table, slot);
}

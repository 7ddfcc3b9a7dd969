// SPDX-License-Identifier: BSD-3-Clause
/* Kokkos Tools: kernels and regions, which nest, and sections, which need not. */
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "recorder/stack.h"

#define VARIABLE "KOKKOS_TOOLS_LIBS"
#define OLD_VARIABLE "KOKKOS_PROFILE_LIBRARY"

static bool holds_in(const struct dl_phdr_info *object, unsigned flags, const char *text, bool *any)
{
	for (const ElfW(Phdr) *h = object->dlpi_phdr; h < object->dlpi_phdr + object->dlpi_phnum;
	     h++) {
		if (h->p_type != PT_LOAD || h->p_flags != flags)
			continue;
		*any = true;
		// NOLINTNEXTLINE(performance-no-int-to-ptr)
		if (memmem((void *)(object->dlpi_addr + h->p_vaddr), h->p_filesz, text,
			   strlen(text)))
			return true;
	}
	return false;
}

/* The code is read only where an old linker has put the constants with it. */
static bool holds(const struct dl_phdr_info *object, const char *text)
{
	bool any = false;

	return holds_in(object, PF_R, text, &any) ||
	       (!any && holds_in(object, PF_R | PF_X, text, &any));
}

static int find_cxx(struct dl_phdr_info *object, size_t size, void *unused)
{
	(void)size;
	(void)unused;
	return strstr(object->dlpi_name, "/libstdc++.so") ||
	       strstr(object->dlpi_name, "/libc++.so");
}

static int find_old_kokkos(struct dl_phdr_info *object, size_t size, void *unused)
{
	(void)size;
	(void)unused;
	return (!*object->dlpi_name || strcasestr(object->dlpi_name, "kokkos")) &&
	       holds(object, OLD_VARIABLE) && !holds(object, VARIABLE);
}

/* Kokkos before 3.7 knows only the old variable, and later ones print a warning if it is set. */
static __attribute__((constructor)) void serve_old_kokkos(void)
{
	const char *library = getenv(VARIABLE);

	if (library && strstr(library, RECORDER_STEM) && recorder_active() &&
	    dl_iterate_phdr(find_cxx, NULL) && dl_iterate_phdr(find_old_kokkos, NULL))
		setenv(OLD_VARIABLE, library, 0);
}

static uint32_t name_of(const char *text, unsigned flags)
{
	uint32_t name = NAME_NONE;

	if (text && recorder_claim()) {
		name = recorder_name(text, flags);
		recorder_release();
	}
	return name;
}

static void begin_named(uint64_t name)
{
	if (name == NAME_NONE || name >= MAX_NAMES || !recorder_claim())
		return;
	recorder_enter((uint32_t)name, 0);
	recorder_release();
}

static void end_named(uint64_t name)
{
	int index;

	if (name == NAME_NONE || name >= MAX_NAMES || !recorder_claim())
		return;
	index = stack_find_mark((uint32_t)name);
	if (!stack_end_lost_mark() && index != NO_FRAME)
		recorder_leave((unsigned)index);
	recorder_release();
}

/* Kokkos fences before each of these, so a device's work stays in the kernel that began it. */
#define KERNEL(kind)                                                                       \
	EXPORT void kokkosp_begin_##kind(const char *text, uint32_t device, uint64_t *id); \
	void kokkosp_begin_##kind(const char *text, uint32_t device, uint64_t *id)         \
	{                                                                                  \
		(void)device;                                                              \
		*id = name_of(text, 0);                                                    \
		begin_named(*id);                                                          \
	}                                                                                  \
	EXPORT void kokkosp_end_##kind(uint64_t id);                                       \
	void kokkosp_end_##kind(uint64_t id)                                               \
	{                                                                                  \
		end_named(id);                                                             \
	}

KERNEL(parallel_for)
KERNEL(parallel_reduce)
KERNEL(parallel_scan)

EXPORT void kokkosp_push_profile_region(const char *text)
{
	begin_named(name_of(text, 0));
}

/* A section that began inside the region may outlast it. */
EXPORT void kokkosp_pop_profile_region(void)
{
	const struct frame *frames;
	unsigned index;

	if (!recorder_claim())
		return;
	for (index = stack_end_lost_mark() ? 0 : recorder_frames(&frames); index--;) {
		if (frames[index].kind == FRAME_MARK &&
		    !(name_flags(self->account.table, frames[index].name) & NAME_SECTION)) {
			recorder_leave(index);
			break;
		}
	}
	recorder_release();
}

EXPORT void kokkosp_create_profile_section(const char *text, uint32_t *id)
{
	*id = name_of(text, NAME_SECTION);
}

EXPORT void kokkosp_start_profile_section(uint32_t id)
{
	begin_named(id);
}

EXPORT void kokkosp_stop_profile_section(uint32_t id)
{
	end_named(id);
}

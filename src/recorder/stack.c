// SPDX-License-Identifier: BSD-3-Clause
#include "recorder/stack.h"

#include <string.h>
#include <sys/param.h>

/* The end of a shorter call is read only if its begin was. */
#define LONG_NS NS_PER_MS

/* What a path's first call is taken to last. A program has many more functions than marks. */
#define NEW_MARK_NS NS_PER_S
#define NEW_FUNCTION_NS (12 * NS_PER_MS)

static struct table *table(void)
{
	return self->account.table;
}

uint32_t recorder_name(const char *text, unsigned flags)
{
	return table_name(table(), text, flags);
}

const char *recorder_text(uint32_t name)
{
	return table_text(table(), name);
}

unsigned recorder_frames(const struct frame **frames)
{
	*frames = self->frames;
	return self->nr_frames;
}

/*
 * A thread's own regions are inside those that its maker has had open since it made it. Those
 * that the maker began later run beside them, and may well be the same.
 */
static uint32_t path_below(unsigned index)
{
	const struct origin *origin = &self->origin;

	if (index)
		return self->frames[index - 1].path;
	if (origin->path == PATH_ROOT)
		return PATH_ROOT;
	return path_common(table(), origin->path,
			   thread_whereabouts(slot_of(table(), origin->leader)));
}

uint32_t stack_path(void)
{
	return path_below(self->nr_frames);
}

uint32_t recorder_current_function(void)
{
	uint32_t path = stack_path();

	while (path && !(name_flags(table(), path_name(table(), path)) & NAME_FUNCTION))
		path = path_parent(table(), path);
	return path_name(table(), path);
}

static uint64_t step_to_top(bool call, uint64_t ns)
{
	struct step step = { .path = PATH_FOLLOW, .call = call, .ns = ns };

	if (self->nr_frames) {
		step.path = self->frames[self->nr_frames - 1].path;
		step.inherited = self->frames[self->nr_frames - 1].kind == FRAME_SECTION;
	}
	return account_step(&self->account, &step);
}

/* All that is past a limit counts as short. */
static uint64_t expected_ns(uint32_t path)
{
	uint64_t ns = path < MAX_PATHS ? zen_peek(table()->paths[path].typical_ns) : 1;

	if (ns)
		return ns;
	return name_flags(table(), path_name(table(), path)) & NAME_FUNCTION ? NEW_FUNCTION_NS
									     : NEW_MARK_NS;
}

/* Every thread of the node reads this, so it is seldom written. It falls slowly. */
static void learn_length(uint32_t path, uint64_t ns)
{
	uint64_t typical = path < MAX_PATHS ? zen_peek(table()->paths[path].typical_ns) : 0;

	if (path >= MAX_PATHS)
		return;
	if (!typical || (ns > 2 * typical && ns > LONG_NS))
		zen_poke(table()->paths[path].typical_ns, ns | 1);
	else if (typical > 2 * ns && typical > LONG_NS)
		zen_poke(table()->paths[path].typical_ns, typical / 2);
}

static void count_marks(int change)
{
	struct slot *slot = self->account.slot;

	zen_poke(slot->open_marks, zen_peek(slot->open_marks) + (unsigned)change);
	zen_poke(slot->marks, true);
}

/* libpapi is not safe in a signal handler, so it is read only where a mark begins or ends. */
static void count_through_libpapi(void)
{
	int index;

	if (!table()->nr_papi_events)
		return;
	index = stack_find_mark(NAME_NONE);
	libpapi_count(&self->papi, &self->account,
		      index == NO_FRAME ? PATH_ROOT : self->frames[index].path);
}

void recorder_enter(uint32_t name, uintptr_t sp)
{
	struct account *account = &self->account;
	uint32_t outer = zen_peek(account->slot->path);
	struct frame *frame = &self->frames[self->nr_frames];
	uint64_t ns;

	if (self->nr_frames > MAX_DEPTH) {
		self->nr_lost_marks += !sp;
		return;
	}
	if (!sp)
		count_through_libpapi();
	frame->kind = sp ? FRAME_FUNCTION : FRAME_MARK;
	frame->name = name;
	frame->path =
		table_path(table(), stack_path(), self->nr_frames < MAX_DEPTH ? name : NAME_FOLDED);
	frame->sp = sp;
	self->nr_frames++;
	if (!sp)
		count_marks(1);

	ns = expected_ns(frame->path);
	frame->began = step_to_top(true, ns);
	frame->read = account_may_read_node(account, frame->path, ns, frame->began);
	if (frame->read)
		frame->began = account_read_node(account, outer);
}

static void remove_frame(unsigned index)
{
	if (self->frames[index].kind == FRAME_MARK) {
		count_through_libpapi();
		count_marks(-1);
	}
	self->nr_frames--;
	for (unsigned i = index; i < self->nr_frames; i++) {
		struct frame *frame = &self->frames[i];

		*frame = frame[1];
		if (frame->kind != FRAME_SECTION)
			frame->path = table_path(table(), path_below(i), frame->name);
	}
	self->nr_lost_marks = 0;
}

/* It decides on a read while it is still in the region, so that the first to leave sees all there.
 */
uint64_t recorder_leave(unsigned index)
{
	struct account *account = &self->account;
	const struct frame frame = self->frames[index];
	uint64_t expected = expected_ns(frame.path), now;
	bool read = frame.read ? table_can_serve(table())
			       : expected > LONG_NS && account_may_read_node(account, frame.path,
									     expected, table_now());

	remove_frame(index);
	now = step_to_top(false, expected);
	learn_length(frame.path, now - frame.began);
	if (read || (now - frame.began > MAX(expected, LONG_NS) &&
		     account_may_read_node(account, frame.path, now - frame.began, now)))
		account_read_node(account, zen_peek(account->slot->path));
	return now - frame.began;
}

uint64_t recorder_unwind(uintptr_t sp)
{
	uint64_t ns = 0;

	for (unsigned i = self->nr_frames; i--;) {
		const struct frame *frame = &self->frames[i];

		if (frame->kind == FRAME_MARK)
			continue;
		if (frame->kind == FRAME_SECTION || frame->sp >= sp)
			break;
		ns = recorder_leave(i);
	}
	return ns;
}

/* A section nearly always lies in a region that its first thread has, so it reads no node. */
void stack_join_section(uint32_t path)
{
	if (self->nr_frames > MAX_DEPTH)
		return;
	self->frames[self->nr_frames++] = (struct frame){ .kind = FRAME_SECTION, .path = path };
	step_to_top(false, path == PATH_ROOT ? 1 : expected_ns(path));
}

/* What the section left open is no longer inside anything of this thread's. */
void stack_leave_section(void)
{
	recorder_unwind(UINTPTR_MAX);
	for (unsigned i = self->nr_frames; i--;) {
		if (self->frames[i].kind == FRAME_SECTION) {
			remove_frame(i);
			step_to_top(false, 1);
			return;
		}
	}
}

int stack_find_mark(uint32_t name)
{
	int index = (int)self->nr_frames - 1;

	while (index >= 0 && (self->frames[index].kind != FRAME_MARK ||
			      (name != NAME_NONE && self->frames[index].name != name)))
		index--;
	return index;
}

bool stack_end_lost_mark(void)
{
	if (!self->nr_lost_marks)
		return false;
	self->nr_lost_marks--;
	return true;
}

bool stack_report_stray_end(uint32_t name)
{
	for (uint32_t path = self->origin.path; path; path = path_parent(table(), path))
		if (path_name(table(), path) == name)
			return false;
	table()->names[name].state |= NAME_WRONG_END;
	return true;
}

void mark_begin(const char *text)
{
	if (!recorder_claim())
		return;
	recorder_enter(recorder_name(text, 0), 0);
	recorder_release();
}

static void end_mismatched(int index)
{
	uint32_t path = self->frames[index].path;

	if (path < MAX_PATHS)
		table()->paths[path].mismatched = true;
	recorder_leave((unsigned)index);
}

/*
 * An outer mark's end shows that the ends of those inside it were left out. A name that was never
 * begun is taken for a slip in typing the innermost's, and any other for one end too many.
 */
static bool end_other_than(int innermost, uint32_t name)
{
	int index = stack_find_mark(name);

	if (index != NO_FRAME) {
		for (int inner = innermost; inner > index; inner = stack_find_mark(NAME_NONE))
			end_mismatched(inner);
		recorder_leave((unsigned)index);
		return innermost == index;
	}
	if (!stack_report_stray_end(name))
		return true;
	if (innermost != NO_FRAME && !(table()->names[name].state & NAME_BEGUN))
		end_mismatched(innermost);
	return false;
}

static bool end_mark(const char *text)
{
	int index = stack_find_mark(NAME_NONE);

	if (stack_end_lost_mark() || (!text && index == NO_FRAME))
		return true;
	if (text && (index == NO_FRAME ||
		     strncmp(text, recorder_text(self->frames[index].name), MAX_NAME_LENGTH) != 0))
		return end_other_than(index, recorder_name(text, 0));
	recorder_leave((unsigned)index);
	return true;
}

bool mark_end(const char *text)
{
	bool matched;

	if (!recorder_claim())
		return true;
	matched = end_mark(text);
	recorder_release();
	return matched;
}

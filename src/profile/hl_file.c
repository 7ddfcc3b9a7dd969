// SPDX-License-Identifier: BSD-3-Clause
#include "profile/hl_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "util/util.h"

/*
 * What papi_hl.c prints is not always JSON. We mend it only where it has PAPI's own layout, with no
 * space after a colon; a file that went through a formatter was JSON already.
 */
#define MEMBER "\n          \""
#define NAME_START MEMBER "name\":\""
#define NAME_END MEMBER "parent_region_id\":\""

struct mender {
	const char *copied; /* the input before this is in @stream */
	FILE *stream;	    /* NULL until there is something to mend */
	char *text;
	size_t size;
};

static void replace(struct mender *m, const char *start, const char *end, const char *with)
{
	if (!m->stream)
		m->stream = or_die(open_memstream(&m->text, &m->size));
	fwrite(m->copied, 1, (size_t)(start - m->copied), m->stream);
	fputs(with, m->stream);
	m->copied = end;
}

/* _internal_hl_json_regions() prints a name with %s. @end is its closing quote. */
static void mend_name(struct mender *m, const char *name, const char *end)
{
	const char *c = name;
	char *raw, *escaped;
	json_t *string;

	while (c < end && *c >= ' ' && *c <= '~' && *c != '"' && *c != '\\')
		c++;
	if (c == end)
		return;
	raw = text_as_utf8(or_die(strndup(name, (size_t)(end - name))));
	string = json_string(raw);
	escaped = or_die(json_dumps(string, JSON_ENCODE_ANY));
	replace(m, name - 1, end + 1, escaped);
	free(escaped);
	json_decref(string);
	free(raw);
}

/*
 * _internal_hl_json_threads() puts a comma after each thread but PAPI's last, even if that one
 * marked no region and is not printed.
 */
static void mend_comma(struct mender *m, const char *start, const char *end)
{
	for (const char *c = start; (c = memmem(c, (size_t)(end - c), "\n    },", 7)); c += 7) {
		const char *next = c + 7 + strspn(c + 7, " \r\n");

		if (*next == '}')
			replace(m, c + 6, c + 7, "");
	}
}

static void mend(struct input *input)
{
	struct mender m = { .copied = input->text };
	const char *rest = input->text, *name, *end;

	while ((name = strstr(rest, NAME_START)) && (end = strstr(name + 1, MEMBER))) {
		const char *quote = end - (end[-1] == '\r' ? 3 : 2);

		mend_comma(&m, rest, name);
		name += strlen(NAME_START);
		if (quote >= name && *quote == '"' && strncmp(end, NAME_END, strlen(NAME_END)) == 0)
			mend_name(&m, name, quote);
		rest = end;
	}
	mend_comma(&m, rest, input->end);
	if (!m.stream)
		return;
	replace(&m, input->end, input->end, "");
	free(input->buffer);
	input->text = input->buffer = or_die(fclose(m.stream) ? NULL : m.text);
	input->end = m.text + m.size;
}

static bool parse_integer(const char *text, int64_t *value)
{
	char *end;

	if (!text)
		return false;
	errno = 0;
	*value = strtoll(text, &end, 10);
	return !errno && end != text && !*end;
}

/* Numbers are strings; and objects, in a region that called PAPI_hl_read(). */
static bool read_number(const json_t *region, const char *key, int64_t *value)
{
	const json_t *member = json_object_get(region, key);

	if (json_is_object(member))
		member = json_object_get(member, "region_value");
	if (!json_is_integer(member))
		return parse_integer(json_string_value(member), value);
	*value = json_integer_value(member);
	return true;
}

/* Each of these returns NULL, or what is wrong. */

static const char *read_call(struct hl_thread *thread, const struct hl_process *process,
			     const char *key, const json_t *region)
{
	struct hl_call *call;
	int64_t id, parent, *count;

	if (!parse_integer(key, &id) || (uint64_t)id >= thread->nr_calls || thread->calls[id].name)
		return "its regions are not numbered from 0 without a gap";
	call = &thread->calls[id];
	call->name = member_text(region, "name");
	if (!call->name)
		return "a region has no name";
	if (!read_number(region, "parent_region_id", &parent) || parent < -1 || parent >= id)
		return "a region's parent_region_id is not that of an earlier one";
	call->depth = parent >= 0;
	call->parent = (size_t)parent;
	if (!read_number(region, "real_time_nsec", &call->ns) || call->ns < 0)
		return "a region's real_time_nsec is not a whole number of 0 or more";

	call->counts = count = thread->counts + (size_t)id * process->nr_events;
	for (size_t i = 0; i < process->nr_events; i++)
		if (!read_number(region, process->events[i].name, &count[i]))
			return "a region lacks a whole number for one of the events";
	return NULL;
}

static const char *read_thread(struct hl_thread *thread, const struct hl_process *process,
			       json_t *regions)
{
	const char *key, *wrong;
	json_t *region;

	if (!json_is_object(regions))
		return "a thread has no regions";
	thread->nr_calls = json_object_size(regions);
	thread->calls = or_die(calloc(thread->nr_calls + 1, sizeof(*thread->calls)));
	thread->counts =
		or_die(calloc(thread->nr_calls + 1, (process->nr_events + 1) * sizeof(int64_t)));
	json_object_foreach(regions, key, region)
	{
		wrong = read_call(thread, process, key, region);
		if (wrong)
			return wrong;
	}
	for (struct hl_call *call = thread->calls; call < thread->calls + thread->nr_calls;
	     call++) {
		if (call->depth)
			call->depth += thread->calls[call->parent].depth;
		thread->depth = MAX(thread->depth, call->depth);
	}
	return thread->depth < HL_MAX_DEPTH ? NULL : "its regions nest deeper than PAPI_hl's can";
}

static const char *read_process(struct hl_process *process, const json_t *document)
{
	json_t *events = json_object_get(document, "event_definitions");
	json_t *threads = json_object_get(document, "threads"), *member;
	const char *key, *wrong;

	if (json_is_array(threads))
		return "it is from a PAPI before 7.0";
	if (!json_is_object(events) || !json_object_size(threads))
		return "it lacks PAPI_hl's event_definitions or threads";
	if (json_object_size(events) > HL_MAX_EVENTS)
		return "it has over 256 events";

	process->processor = member_text(document, "cpu_info");
	json_object_foreach(events, key, member)
	{
		const char *component = member_text(member, "component");

		process->events[process->nr_events++] =
			(struct hl_event){ key, component ? component : "",
					   member_is(member, "type", "delta") };
	}
	process->threads = or_die(calloc(json_object_size(threads), sizeof(*process->threads)));
	json_object_foreach(threads, key, member)
	{
		wrong = read_thread(&process->threads[process->nr_threads++], process,
				    json_object_get(member, "regions"));
		if (wrong)
			return wrong;
	}
	return NULL;
}

static void process_free(struct hl_process *process)
{
	for (size_t i = 0; i < process->nr_threads; i++) {
		free(process->threads[i].calls);
		free(process->threads[i].counts);
	}
	free(process->threads);
}

bool hl_file_read(const char *path,
		  bool (*take)(const struct hl_process *process, void *context,
			       struct zen_error *why),
		  void *context, struct zen_error *err)
{
	struct input input;
	const char *rest;
	bool fine;

	if (!input_read(&input, path, HL_MAX_BYTES, err))
		return false;
	mend(&input);

	/* PAPI_hl opens its file with O_APPEND. */
	rest = input.text;
	do {
		struct hl_process process = { 0 };
		struct zen_error refusal;
		json_error_t why;
		json_t *document =
			json_loadb(rest, (size_t)(input.end - rest),
				   JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &why);
		const char *wrong = document ? read_process(&process, document) : NULL;

		fine = document && !wrong && take(&process, context, &refusal);
		if (fine) {
			rest += why.position;
			rest += strspn(rest, " \t\r\n");
		} else if (wrong) {
			zen_error_set(err, ZEN_ESYSTEM, "%s is malformed: %s", path, wrong);
		} else if (document) {
			zen_error_set(err, ZEN_ESYSTEM, "%s %s", path, refusal.text);
		} else {
			input_fail(path, &why, err);
		}
		process_free(&process);
		json_decref(document);
	} while (fine && rest < input.end);
	free(input.buffer);
	return fine;
}

// SPDX-License-Identifier: BSD-3-Clause
#include "job/region_visits.h"

#include <math.h>
#include <stdlib.h>

#include "util/util.h"

#define MEMORY 0.98

/* With fewer, the part of a visit that lies in the next interval is too much of the whole. */
#define FEWEST_VISITS_TO_GO_BY 8

struct lesson {
	double visits, ns;
	struct {
		double sum;
		double error_by_visits, error_by_ns;
	} terms[];
};

struct visit *visits_add(struct visits *visits, const struct visit *visit)
{
	if (visits->count == visits->room) {
		visits->room = 2 * visits->room + 16;
		visits->visit = or_die(reallocarray(visits->visit, visits->room, sizeof(*visit)));
	}
	visits->visit[visits->count] = *visit;
	return &visits->visit[visits->count++];
}

static void learn(struct lessons *lessons, const struct visit *visit)
{
	unsigned nr_terms = perf_terms(lessons->table);
	struct lesson *lesson = lessons->paths[visit->path];

	if (!lesson)
		lesson = lessons->paths[visit->path] =
			or_die(calloc(1, sizeof(*lesson) + nr_terms * sizeof(*lesson->terms)));
	for (unsigned t = 0; t < nr_terms; t++) {
		typeof(*lesson->terms) *term = &lesson->terms[t];
		double count = visit->terms[t];

		if (lesson->visits) {
			term->error_by_visits +=
				fabs(count - term->sum * visit->counted / lesson->visits);
			term->error_by_ns +=
				fabs(count - term->sum * visit->counted_ns / lesson->ns);
		}
		term->sum = MEMORY * term->sum + count;
	}
	lesson->visits = MEMORY * lesson->visits + visit->counted;
	lesson->ns = MEMORY * lesson->ns + visit->counted_ns;
}

/* A kernel of a fixed size does the same in each call, however long it is held up. */
static double expected(const struct lessons *lessons, const struct visit *visit, unsigned t,
		       double mean_rate)
{
	const struct lesson *lesson = lessons->paths[visit->path];

	if (t == TERM_RUNNING_NS)
		t = TERM_CPU_NS;
	if (!lesson)
		return mean_rate * visit->uncounted_ns;
	if (visit->uncounted >= FEWEST_VISITS_TO_GO_BY &&
	    lesson->terms[t].error_by_visits < lesson->terms[t].error_by_ns)
		return lesson->terms[t].sum * visit->uncounted / lesson->visits;
	return lesson->terms[t].sum * visit->uncounted_ns / lesson->ns;
}

bool visits_divide(struct visits *visits, size_t first, struct lessons *lessons, const double *rest)
{
	struct visit *begin = visits->visit + first, *end = visits->visit + visits->count;
	uint32_t common = PATH_ROOT;
	double ns = 0;

	for (struct visit *visit = begin; visit < end; visit++) {
		if (visit->counted && visit->counted_ns)
			learn(lessons, visit);
		if (visit->uncounted_ns)
			common =
				ns ? path_common(lessons->table, common, visit->path) : visit->path;
		ns += visit->uncounted_ns;
	}
	for (unsigned t = 0; ns && t < perf_terms(lessons->table); t++) {
		double rate = rest[t == TERM_RUNNING_NS ? TERM_CPU_NS : t] / ns, sum = 0;

		for (struct visit *visit = begin; visit < end; visit++)
			sum += expected(lessons, visit, t, rate);
		for (struct visit *visit = begin; visit < end; visit++) {
			visit->guessed[t] =
				rest[t] * (sum > 0 ? expected(lessons, visit, t, rate) / sum
						   : visit->uncounted_ns / ns);
			visit->terms[t] += visit->guessed[t];
			visit->common = visit->uncounted_ns ? common : visit->path;
		}
	}
	return ns;
}

void lessons_free(struct lessons *lessons)
{
	for (uint32_t path = 0; path < NR_PATH_IDS; path++)
		free(lessons->paths[path]);
}

/* A worker in @section follows its leader into marked regions, but calls its own functions. */
static uint32_t followed_path(const struct table *table, uint32_t section, uint32_t path)
{
	if (section == PATH_FOLLOW)
		return path;
	if (path_common(table, section, path) != section)
		return PATH_FOLLOW;
	while (path != section && name_flags(table, path_name(table, path)) & NAME_FUNCTION)
		path = path_parent(table, path);
	return path;
}

void visits_follow(struct visits *visits, size_t index, size_t first, size_t end,
		   const struct table *table)
{
	const struct visit whole = visits->visit[index];
	uint32_t common = whole.path == PATH_FOLLOW ? PATH_ROOT : whole.path, widest;
	bool moved = false, placed = false;
	double ns = 0;

	for (size_t i = first; i < end; i++) {
		uint32_t path = followed_path(table, whole.path, visits->visit[i].path);

		if (path == PATH_FOLLOW || !visits->visit[i].ns)
			continue;
		common = ns ? path_common(table, common, path) : path;
		ns += visits->visit[i].ns;
		moved |= path != whole.path;
	}
	widest = whole.common == whole.path ? common : path_common(table, common, whole.common);
	if (!moved) {
		visits->visit[index].path = common;
		visits->visit[index].common = widest;
		return;
	}
	for (size_t i = first; i < end; i++) {
		double share = visits->visit[i].ns / ns;
		struct visit part = whole;

		part.path = followed_path(table, whole.path, visits->visit[i].path);
		if (part.path == PATH_FOLLOW || !share)
			continue;
		part.calls = part.waited_ns = 0;
		part.ns *= share;
		part.sole &= share == 1;
		part.common = widest;
		for (unsigned t = 0; t < perf_terms(table); t++) {
			part.terms[t] *= share;
			part.guessed[t] = share < 1 ? part.terms[t] : part.guessed[t];
		}
		if (placed)
			visits_add(visits, &part);
		else
			visits->visit[index] = part;
		placed = true;
	}
}

// SPDX-License-Identifier: BSD-3-Clause
#include "symbols/planner.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "util/util.h"

#define CATCH_SYMBOL "__cxa_begin_catch"

/* The one symbol that stands for an address. */
struct candidate {
	const struct symbol *symbol;
	bool named, overlaps;
};

struct planner {
	const struct elf_file *file;
	const struct selection *selection;
	bool *matched;
	struct warnings *warnings;
	struct exits exits;

	struct plan plan;
	struct site *sites;
	size_t room_for_sites;
	struct plan_function *functions;
	FILE *names;
};

static bool is_named(const struct planner *p, const struct symbol *symbol)
{
	bool named = false;

	for (size_t i = 0; i < p->selection->nr_patterns && symbol->name; i++) {
		const char *pattern = p->selection->patterns[i];

		if ((!p->file->runtime || (symbol->global && pattern_is_specific(pattern))) &&
		    pattern_matches(pattern, symbol->name, symbol->raw))
			named = p->matched[i] = true;
	}
	return named;
}

/* Of two aliases, the one that a user would know. */
static bool is_better(const struct candidate *a, const struct candidate *b)
{
	const struct symbol *x = a->symbol, *y = b->symbol;

	if (a->named != b->named)
		return a->named;
	if (x->ifunc != y->ifunc)
		return x->ifunc;
	if (!x->name || !y->name)
		return x->name;
	if (x->global != y->global)
		return x->global;
	return strlen(x->name) < strlen(y->name);
}

static size_t find_candidates(const struct planner *p, struct candidate *candidates)
{
	struct candidate *furthest = NULL;
	size_t count = 0;

	for (size_t i = 0; i < p->file->nr_symbols; i++) {
		const struct symbol *symbol = &p->file->symbols[i];
		struct candidate this = { symbol, is_named(p, symbol), false };

		if (!count || candidates[count - 1].symbol->offset != symbol->offset)
			candidates[count++] = this;
		else if (is_better(&this, &candidates[count - 1]))
			candidates[count - 1] = this;
	}
	for (size_t i = 0, end = 0; i < count; i++) {
		const struct symbol *symbol = candidates[i].symbol;

		if (furthest && symbol->offset < end)
			furthest->overlaps = candidates[i].overlaps = true;
		if (symbol->offset + symbol->size > end)
			furthest = &candidates[i];
		end = MAX(end, symbol->offset + symbol->size);
	}
	return count;
}

static bool is_catch(const struct symbol *symbol)
{
	return symbol->name && !strcmp(symbol->name, CATCH_SYMBOL);
}

static bool is_wanted(const struct planner *p, const struct candidate *c)
{
	return c->named || (c->symbol->name && p->file->kind == ELF_ORDINARY && !p->file->runtime &&
			    (p->selection->all || is_catch(c->symbol)));
}

static bool add_site(struct planner *p, uint32_t offset, unsigned roles)
{
	struct site *site;

	if (p->plan.nr_sites == p->room_for_sites) {
		p->room_for_sites = 2 * p->room_for_sites + 64;
		p->sites = or_die(reallocarray(p->sites, p->room_for_sites, sizeof(*p->sites)));
	}
	site = &p->sites[p->plan.nr_sites++];
	*site = (struct site){ .offset = offset,
			       .function = p->plan.nr_functions,
			       .roles = (uint8_t)roles,
			       .insn = decode_insn(&p->file->text, offset) };
	return site->insn.length;
}

/* Returns NULL, or why the symbol cannot be trapped. */
static const char *add_symbol(struct planner *p, const struct candidate *c)
{
	const struct symbol *symbol = c->symbol;
	unsigned roles = SITE_ENTRY | symbol->roles;
	const char *fault;

	if (symbol->ifunc)
		return "it is an IFUNC, whose symbol only chooses among other functions";
	if (c->overlaps)
		return "it shares its code with another function";
	if (p->file->kind == ELF_LIBC && elf_file_refers_to(p->file, symbol))
		return "libc uses it too, and may do so with every signal blocked";
	if (is_catch(symbol))
		return add_site(p, symbol->offset, SITE_CATCH) ? NULL : "it cannot be decoded";
	fault = decode_function(&p->file->text, symbol->offset, symbol->size, &p->exits);
	if (fault)
		return fault;
	if (p->exits.jumps_out)
		roles |= SITE_JUMPS_OUT;
	if (!strcmp(symbol->raw, "main"))
		roles |= SITE_MAIN;
	if (p->exits.nr_returns && p->exits.returns[0] == symbol->offset) {
		roles |= SITE_RETURN;
		p->exits.nr_returns = 0;
	}
	if (!add_site(p, symbol->offset, roles))
		return "its first instruction cannot be moved";
	for (size_t i = 0; i < p->exits.nr_returns; i++)
		add_site(p, p->exits.returns[i], SITE_RETURN);
	return NULL;
}

/* All of the @count candidates of one name or none, so that a row has all of its calls. */
static void add_function(struct planner *p, const struct candidate *candidates, size_t count)
{
	const char *name = candidates->symbol->name, *fault = NULL;
	uint32_t first_site = p->plan.nr_sites;
	bool named = false;

	for (size_t i = 0; i < count; i++)
		named |= candidates[i].named;
	if (p->file->why) {
		warnings_add(p->warnings, WARN_NOW | WARN_REPORT, "%.300s is not counted: %s %s",
			     name, p->file->name, p->file->why);
		return;
	}
	for (size_t i = 0; i < count && !fault; i++)
		fault = add_symbol(p, &candidates[i]);
	if (fault) {
		p->plan.nr_sites = first_site;
		if (named)
			warnings_add(p->warnings, WARN_NOW | WARN_REPORT,
				     "%.300s is not counted in %s: %s", name, p->file->name, fault);
		return;
	}
	p->functions[p->plan.nr_functions++] = (struct plan_function){
		.name = (uint32_t)ftell(p->names), .first_site = PLAN_NONE, .named = named
	};
	fwrite(name, 1, strlen(name) + 1, p->names);
}

static int by_name(const void *a, const void *b)
{
	const struct candidate *x = a, *y = b;

	return strcmp(x->symbol->name, y->symbol->name);
}

static void add_functions(struct planner *p)
{
	struct candidate *candidates = or_die(calloc(p->file->nr_symbols + 1, sizeof(*candidates)));
	size_t found = find_candidates(p, candidates), count = 0;

	for (size_t i = 0; i < found; i++)
		if (is_wanted(p, &candidates[i]))
			candidates[count++] = candidates[i];
	qsort(candidates, count, sizeof(*candidates), by_name);
	p->functions = or_die(calloc(count + 1, sizeof(*p->functions)));
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && !by_name(&candidates[first], &candidates[end]))
			end++;
		add_function(p, &candidates[first], end - first);
	}
	free(candidates);
}

static int by_offset(const void *a, const void *b)
{
	const struct site *x = a, *y = b;

	return (x->offset > y->offset) - (x->offset < y->offset);
}

static void link_sites(struct planner *p)
{
	if (p->sites)
		qsort(p->sites, p->plan.nr_sites, sizeof(*p->sites), by_offset);
	for (uint32_t i = p->plan.nr_sites; p->sites && i--;) {
		struct plan_function *function = &p->functions[p->sites[i].function];

		p->sites[i].next = function->first_site;
		function->first_site = i;
	}
}

static bool put(int fd, const void *bytes, size_t size)
{
	return !size || write(fd, bytes, size) == (ssize_t)size;
}

int plan_make(const struct elf_file *file, const struct selection *selection, bool *matched,
	      struct warnings *warnings)
{
	struct planner p = {
		.file = file,
		.selection = selection,
		.matched = matched,
		.warnings = warnings,
		.plan = { .text_address = file->text_address,
			  .text_size = file->text.size,
			  .lowest_address = file->lowest_address,
			  .takes_return_traps = file->kind == ELF_ORDINARY },
	};
	int fd = memfd_create("papi-amd-uncore-plan", MFD_CLOEXEC);
	size_t names_size;
	char *names;

	p.names = or_die(open_memstream(&names, &names_size));
	add_functions(&p);
	link_sites(&p);
	if (fclose(p.names) || !put(fd, &p.plan, offsetof(struct plan, shared_insns)) ||
	    ftruncate(fd, sizeof(p.plan)) || lseek(fd, 0, SEEK_END) < 0 ||
	    !put(fd, p.sites, p.plan.nr_sites * sizeof(*p.sites)) ||
	    !put(fd, p.functions, p.plan.nr_functions * sizeof(*p.functions)) ||
	    !put(fd, names, names_size)) {
		close(fd);
		fd = -1;
	}
	free(names);
	free(p.functions);
	free(p.sites);
	free(p.exits.returns);
	return fd;
}

// SPDX-License-Identifier: BSD-3-Clause
#include "symbols/planner.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "util/util.h"

/* Only what is written takes memory. */
#define ROOM_FOR_ANY_BODY (1 << 16)
#define ROOM_PER_BODY 256

/* The one symbol that stands for an address. */
struct candidate {
	struct symbol *symbol;
	bool named, overlaps;
};

static bool is_named(const struct elf_file *file, struct symbol *symbol,
		     const struct selection *selection, bool *matched)
{
	bool named = false;

	for (size_t i = 0; i < selection->nr_patterns; i++) {
		const char *pattern = selection->patterns[i];

		if ((!file->runtime || (symbol->global && pattern_is_specific(pattern))) &&
		    pattern_matches(pattern, symbol_name(file, symbol), symbol->raw))
			named = matched[i] = true;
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
	if (x->global != y->global)
		return x->global;
	return strlen(x->raw) < strlen(y->raw);
}

static void find_overlaps(struct candidate *candidates, size_t count)
{
	struct candidate *furthest = NULL;

	for (size_t i = 0, end = 0; i < count; i++) {
		const struct symbol *symbol = candidates[i].symbol;

		if (furthest && symbol->offset < end)
			furthest->overlaps = candidates[i].overlaps = true;
		if (symbol->offset + symbol->size > end)
			furthest = &candidates[i];
		end = MAX(end, symbol->offset + symbol->size);
	}
}

static bool is_catch(const struct symbol *symbol)
{
	return strcmp(symbol->raw, "__cxa_begin_catch") == 0;
}

/* Returns NULL, or why it cannot even have a trap at its entry. */
static const char *add_function(struct planner *p, const struct candidate *c)
{
	struct plan_function *function = &p->plan->functions[p->nr_symbols];
	struct symbol *symbol = c->symbol;

	if (p->file.why)
		return p->file.why;
	if (symbol->ifunc)
		return "it is an IFUNC, whose symbol only chooses among other functions";
	if (c->overlaps)
		return "it shares its code with another function";
	if (p->file.kind == ELF_LIBC && elf_file_refers_to(&p->file, symbol))
		return "libc uses it too, and may do so with every signal blocked";
	function->entry =
		(struct site){ symbol->offset, decode_insn(&p->file.text, symbol->offset) };
	if (!function->entry.insn.length)
		return "its first instruction cannot be moved";
	function->named = c->named;
	function->is_catch = is_catch(symbol);
	p->symbols[p->nr_symbols++] = symbol;
	p->plan->nr_functions = p->nr_symbols;
	return c->named ? plan_add_body(p, p->nr_symbols - 1) : NULL;
}

static bool map_plan(struct planner *p, size_t most_functions)
{
	const struct elf_file *file = &p->file;
	void *memory = MAP_FAILED;

	p->used = sizeof(*p->plan) + most_functions * sizeof(*p->plan->functions);
	p->size = p->used;
	if (most_functions)
		p->size += ROOM_FOR_ANY_BODY + most_functions * ROOM_PER_BODY + file->text.size / 2;
	p->fd = memfd_create("papi-amd-uncore-plan", MFD_CLOEXEC);
	if (!ftruncate(p->fd, (off_t)p->size))
		memory = mmap(NULL, p->size, PROT_READ | PROT_WRITE, MAP_SHARED, p->fd, 0);
	if (memory == MAP_FAILED) {
		close(p->fd);
		p->fd = -1;
		return false;
	}
	p->plan = memory;
	p->plan->text_address = file->text_address;
	p->plan->text_size = file->text.size;
	p->plan->lowest_address = file->lowest_address;
	p->plan->takes_return_traps = file->kind == ELF_ORDINARY;
	p->symbols = or_die(calloc(most_functions + 1, sizeof(struct symbol *)));
	return true;
}

void plan_make(struct planner *p, const struct selection *selection, bool *matched,
	       struct warnings *warnings)
{
	struct elf_file *file = &p->file;
	struct candidate *all = or_die(calloc(file->nr_symbols + 1, sizeof(*all)));
	bool ordinary = file->kind == ELF_ORDINARY && !file->runtime;
	size_t count = 0, wanted = 0;

	for (struct symbol *s = file->symbols; s < file->symbols + file->nr_symbols; s++) {
		struct candidate this = { s, is_named(file, s, selection, matched), false };

		if (!count || all[count - 1].symbol->offset != s->offset)
			all[count++] = this;
		else if (is_better(&this, &all[count - 1]))
			all[count - 1] = this;
	}
	find_overlaps(all, count);
	for (size_t i = 0; i < count; i++)
		if (all[i].named || (ordinary && (selection->all || is_catch(all[i].symbol))))
			all[wanted++] = all[i];
	if (!map_plan(p, wanted))
		wanted = 0;
	for (size_t i = 0; i < wanted; i++) {
		const char *fault = add_function(p, &all[i]);

		if (fault && all[i].named)
			warnings_add(warnings, WARN_NOW | WARN_REPORT,
				     "%.300s is not counted in %s: %s%s",
				     symbol_name(file, all[i].symbol), file->name,
				     fault == file->why ? "that file " : "", fault);
	}
	free(all);
}

static struct site *put_sites(struct site *site, const struct text *text, const uint32_t *offsets,
			      size_t count)
{
	for (size_t i = 0; i < count; i++)
		*site++ = (struct site){ offsets[i], decode_insn(text, offsets[i]) };
	return site;
}

static void put_body(struct planner *p, uint32_t index, const struct flow *flow, unsigned roles)
{
	const char *name = symbol_name(&p->file, p->symbols[index]);
	struct body *body = (struct body *)((char *)p->plan + p->used);
	size_t name_length = strnlen(name, PLAN_TEXT_MAX), nr_calls = flow->nr_after_calls;
	size_t size = sizeof(*body) + flow->nr_returns * sizeof(struct site) + name_length + 1;
	struct site *end;

	/* The calls only save requests, so they leave room for every function's name and returns.
	 */
	if (p->used + size + nr_calls * sizeof(struct site) >
	    p->size - p->nr_symbols * (size_t)ROOM_PER_BODY)
		nr_calls = 0;
	if (p->used + size > p->size)
		return;
	*body = (struct body){ roles, (uint32_t)flow->nr_returns, (uint32_t)nr_calls };
	end = put_sites(body->sites, &p->file.text, flow->returns, flow->nr_returns);
	end = put_sites(end, &p->file.text, flow->after_calls, nr_calls);
	memcpy(end, name, name_length);
	p->plan->functions[index].body = (uint32_t)p->used;
	p->used += roundup(size + nr_calls * sizeof(struct site), _Alignof(struct body));
}

const char *plan_add_body(struct planner *p, uint32_t index)
{
	const struct symbol *symbol;
	const char *fault;
	struct flow flow;
	unsigned roles;

	if (index >= p->nr_symbols || p->plan->functions[index].body)
		return NULL;
	symbol = p->symbols[index];
	fault = decode_flow(&p->file.text, symbol->offset, symbol->size, &flow);
	roles = symbol->roles;
	if (fault) {
		roles |= SITE_UNSAFE;
		flow.nr_returns = flow.nr_after_calls = 0;
	}
	if (flow.jumps_out)
		roles |= SITE_JUMPS_OUT;
	if (strcmp(symbol->raw, "main") == 0)
		roles |= SITE_MAIN;
	else if (flow.jumps_out) /* the trap where it returns to sees every end */
		flow.nr_returns = 0;
	if (flow.nr_returns && flow.returns[0] == symbol->offset) {
		roles |= SITE_RETURN;
		flow.nr_returns = 0;
	}
	put_body(p, index, &flow, roles);
	flow_free(&flow);
	return fault;
}

// SPDX-License-Identifier: BSD-3-Clause
/*
 * generate events|pmus|list
 * Prints our event tables and model map in libpfm4's terms, for scripts/add-to-libpfm4: the header
 * of events, the source that defines the PMUs, or a line "NAME DESCRIPTION" for each PMU.
 */
#include <ctype.h>
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "events/catalog.h"

#define MAX_NAMES 512
#define MAX_UMCS 64 /* AMD64_UNC_MAX_UMCS */
#define FIRST_WITH_UMCS 4

static const struct {
	const char *name, *upper, *words, *raw_example;
} kinds[ZEN_KINDS] = {
	[ZEN_L3] = { "l3", "L3", "L3 cache", "event=0x4:umask=0x1" },
	[ZEN_DF] = { "df", "DF", "data fabric", "event=0x7:umask=0x38" },
	[ZEN_UMC] = { "umc", "UMC", "memory controller", "event=0xa:rdwrmask=1" },
};

/* One of perf's names. libpfm4 takes what follows a dot for a unit mask. */
struct name {
	char event[64], umask[64], text[256];
	unsigned code, ucode;
};

struct table {
	struct name name[MAX_NAMES];
	unsigned count;
};

struct pmu {
	char name[32], description[64], perf_name[32], table[32];
	enum zen_kind kind;
	unsigned first, last; /* generations */
};

static void upper_case(char *text)
{
	for (; *text; text++)
		*text = (char)toupper((unsigned char)*text);
}

/*
 * libpfm4 gives one counter for a name, so our sums and weighted events have no place in it. Two
 * portable names are perf's too. On Zen 1 perf gives them other codes, and there a name would mean
 * one thing to perf and another to PAPI.
 */
static bool has_perf_name(const struct zen_event *event, unsigned zen)
{
	if (event->quantity == ZEN_NOT_PORTABLE)
		return !event->raw;
	return zen > 1 && (event->quantity == ZEN_L3_ACCESSES || event->quantity == ZEN_L3_MISSES);
}

static void add_name(struct table *table, const struct zen_event *event)
{
	struct name *name = &table->name[table->count++];
	char *cut;

	if (table->count > MAX_NAMES)
		errx(1, "a PMU has more than %d names", MAX_NAMES);
	name->code = event->sources[0].run[0].event;
	name->ucode = event->sources[0].run[0].mask;

	snprintf(name->event, sizeof(name->event), "%s", event->name);
	upper_case(name->event);
	cut = strchr(name->event, '.');
	if (cut) {
		snprintf(name->umask, sizeof(name->umask), "%s", cut + 1);
		*cut = '\0';
	}

	/* Our events add up the instances. libpfm4's leave that to the caller. */
	zen_expand(name->text, sizeof(name->text), event->text, event->nth);
	cut = strstr(name->text, ", added up");
	if (cut)
		memcpy(cut, ".", sizeof("."));
	if (strpbrk(name->text, "\"\\"))
		errx(1, "%s's text cannot be put in a C string as it is", event->name);
}

static void read_table(struct table *table, unsigned zen, enum zen_kind kind)
{
	enum zen_component component = kind == ZEN_L3 ? ZEN_AMD_L3 : ZEN_AMD_DF;
	struct zen_event event;

	memset(table, 0, sizeof(*table));
	for (unsigned i = 0; zen_catalog_get(zen_model_server(zen), component, i, &event); i++)
		if (event.sources[0].kind == kind && has_perf_name(&event, zen))
			add_name(table, &event);
}

static bool same_event(const struct name *a, const struct name *b)
{
	return strcmp(a->event, b->event) == 0;
}

static bool is_first_of_event(const struct table *table, const struct name *name)
{
	const struct name *first = table->name;

	while (!same_event(first, name))
		first++;
	return first == name;
}

static void print_umasks(const struct pmu *pmu, const struct table *table, const struct name *first)
{
	printf("static const amd64_unc_umask_t %s_%s[] = {\n", pmu->table, first->event);
	for (const struct name *name = first; name < table->name + table->count; name++) {
		if (!same_event(name, first))
			continue;
		if (name->code != first->code || !name->umask[0])
			errx(1, "the names that begin with %s are not one event", first->event);
		printf("\t{ .uname = \"%s\",\n\t  .udesc = \"%s\",\n\t  .ucode = 0x%x,\n\t},\n",
		       name->umask, name->text, name->ucode);
	}
	printf("};\n\n");
}

static void print_entry(const struct pmu *pmu, const struct name *name)
{
	printf("\t{ .name = \"%s\",\n\t  .desc = \"%s\",\n\t  .code = 0x%x,\n", name->event,
	       name->umask[0] ? "See its unit masks, of which one can be given." : name->text,
	       name->code);
	if (name->umask[0])
		printf("\t  .numasks = LIBPFM_ARRAY_SIZE(%s_%s),\n\t  .umasks = %s_%s,\n\t},\n",
		       pmu->table, name->event, pmu->table, name->event);
	else
		printf("\t  .ucode = 0x%x,\n\t},\n", name->ucode);
}

static void print_table(const struct pmu *pmu)
{
	static struct table table, later;
	const char *kind = kinds[pmu->kind].upper;
	const struct name *end;

	read_table(&table, pmu->first, pmu->kind);
	for (unsigned zen = pmu->first + 1; zen <= pmu->last; zen++) {
		read_table(&later, zen, pmu->kind);
		if (memcmp(&table, &later, sizeof(table)) != 0)
			errx(1, "Zen %u's events differ from the rest of %s's", zen, pmu->name);
	}
	end = table.name + table.count;

	printf("\n");
	for (const struct name *name = table.name; name < end; name++)
		if (name->umask[0] && is_first_of_event(&table, name))
			print_umasks(pmu, &table, name);
	printf("static const amd64_unc_entry_t %s_pe[] = {\n", pmu->table);
	printf("\t{ .name = \"%s_RAW\",\n\t  .desc = \"Any event, by its codes: %s_RAW:%s.\",\n\t},\n",
	       kind, kind, kinds[pmu->kind].raw_example);
	for (const struct name *name = table.name; name < end; name++)
		if (is_first_of_event(&table, name))
			print_entry(pmu, name);
	printf("};\n");
}

/* Gets PMU number @index: each generation's L3 and fabric, then the controllers. */
static bool get_pmu(unsigned index, struct pmu *pmu)
{
	unsigned zen = index / 2 + 1, umc = index - 2 * ZEN_GENERATIONS;

	if (zen > ZEN_GENERATIONS) {
		*pmu = (struct pmu){ .table = "amd64_unc_umc",
				     .kind = ZEN_UMC,
				     .first = FIRST_WITH_UMCS,
				     .last = ZEN_GENERATIONS };
		snprintf(pmu->name, sizeof(pmu->name), "amd64_unc_umc%u", umc);
		snprintf(pmu->perf_name, sizeof(pmu->perf_name), "amd_umc_%u", umc);
		snprintf(pmu->description, sizeof(pmu->description), "AMD64 Zen%u to Zen%u %s %u",
			 pmu->first, pmu->last, kinds[ZEN_UMC].words, umc);
		return umc < MAX_UMCS;
	}
	*pmu = (struct pmu){ .kind = index % 2 ? ZEN_DF : ZEN_L3, .first = zen, .last = zen };
	snprintf(pmu->name, sizeof(pmu->name), "amd64_zen%u_unc_%s", zen, kinds[pmu->kind].name);
	memcpy(pmu->table, pmu->name, sizeof(pmu->table));
	snprintf(pmu->perf_name, sizeof(pmu->perf_name), "%s", zen_kind_name(pmu->kind));
	snprintf(pmu->description, sizeof(pmu->description), "AMD64 Zen%u %s", zen,
		 kinds[pmu->kind].words);
	return true;
}

static void print_banner(const char *subject)
{
	printf("/* SPDX-License-Identifier: MIT OR BSD-3-Clause */\n/*\n * AMD Zen uncore PMUs: %s.\n"
	       " * Generated by papi-amd-uncore's add-to-libpfm4.\n */\n",
	       subject);
}

static void print_events(void)
{
	struct pmu pmu, last = { 0 };

	print_banner("events, with the names and codes that Linux perf gives them");
	for (unsigned i = 0; get_pmu(i, &pmu); i++, last = pmu)
		if (strcmp(pmu.table, last.table) != 0)
			print_table(&pmu);
}

static void print_pmu(const struct pmu *pmu)
{
	/* From Zen 4 on, a server's fabric has 16, and some desktops' 4. */
	unsigned counters = pmu->kind == ZEN_L3			     ? 6
			    : pmu->kind == ZEN_DF && pmu->first >= 4 ? 16
								     : 4;
	char id[sizeof(pmu->name)];

	memcpy(id, pmu->name, sizeof(id));
	upper_case(id);
	printf("\npfmlib_pmu_t %s_support = {\n\t.name = \"%s\",\n\t.desc = \"%s\",\n", pmu->name,
	       pmu->name, pmu->description);
	printf("\t.perf_name = \"%s\",\n\t.pmu = PFM_PMU_%s,\n\t.pmu_rev =", pmu->perf_name, id);
	for (unsigned zen = pmu->first; zen <= pmu->last; zen++)
		printf(" AMD64_UNC_ZEN(%u)%s", zen, zen < pmu->last ? " |" : ",\n");
	printf("\t.num_cntrs = %u,\n\tAMD64_UNC_PMU(AMD64_UNC_FL_%s, %s_pe),\n};\n", counters,
	       kinds[pmu->kind].upper, pmu->table);
}

static void print_pmus(void)
{
	const struct zen_model *model;
	struct pmu pmu;

	print_banner("the processors, and their PMUs");
	printf("#include \"pfmlib_amd64_unc_priv.h\"\n#include \"events/amd64_unc_events.h\"\n\n");
	printf("const amd64_unc_model_t amd64_unc_models[] = {\n");
	for (unsigned i = 0; (model = zen_model_get(i)); i++) {
		printf("\t{ .family = 0x%02x, .first_model = 0x%02x, .last_model = 0x%02x, .zen = %u",
		       model->family, model->first, model->last, zen_model_number(model));
		if (model->server)
			printf(", .df_events = 1 }, /* %s */\n", model->server);
		else
			printf(" },\n");
	}
	printf("\t{ .family = 0 },\n};\n");
	for (unsigned i = 0; get_pmu(i, &pmu); i++)
		print_pmu(&pmu);
}

static void print_list(void)
{
	struct pmu pmu;

	for (unsigned i = 0; get_pmu(i, &pmu); i++)
		printf("%s %s\n", pmu.name, pmu.description);
}

int main(int argc, char **argv)
{
	const char *part = argc == 2 ? argv[1] : "";

	if (strcmp(part, "events") == 0)
		print_events();
	else if (strcmp(part, "pmus") == 0)
		print_pmus();
	else if (strcmp(part, "list") == 0)
		print_list();
	else
		errx(2, "usage: generate events|pmus|list");
	if (fclose(stdout))
		err(1, "standard output");
	return 0;
}

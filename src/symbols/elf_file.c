// SPDX-License-Identifier: BSD-3-Clause
#include "symbols/elf_file.h"

#include <elfutils/libdwfl.h>
#include <fnmatch.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "util/util.h"
#include "symbols/plain_name.h"

static const char libc_names[] = "lib@(c|pthread|rt|dl|anl)[.-]*";
static const char loader_names[] = "ld-@(linux|[0-9])*";
static const char runtime_names[] =
	"@(mca_*|lib@(m|mvec|gcc_s|gomp|omp|iomp5|nvomp|papi|pfm|likwid|uc[mpst]|hwloc)[.-]*|"
	"lib@(mpi|open-pal|open-rte|mca_|pmi|fabric|psm|event_|unwind)*)";

/* A symbol that shows what an object is. */
static const struct {
	const char *symbol;
	enum elf_kind kind;
	const char *why;
} markers[] = {
	/* glibc's helper threads call malloc(), and any thread that ends calls free(). */
	{ "malloc", ELF_UNSAFE, "has a malloc, which libc calls with every signal blocked" },
	{ "__sanitizer_print_stack_trace", ELF_STOPS_PROCESS,
	  "has a sanitizer, which handles signals" },
};

static bool name_matches(const struct elf_file *file, const char *pattern)
{
	return !fnmatch(pattern, file->name, FNM_EXTMATCH);
}

static void mark(struct elf_file *file, enum elf_kind kind, const char *why)
{
	if (kind > file->kind) {
		file->kind = kind;
		file->why = why;
	}
}

/* Takes the largest executable segment. Linkers make only one. */
static void find_text(struct elf_file *file)
{
	size_t size = 0;
	const char *image = elf_rawfile(file->elf, &size);
	GElf_Phdr segment;

	file->lowest_address = UINT64_MAX;
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		file->lowest_address = MIN(file->lowest_address, segment.p_vaddr);
		if (!(segment.p_flags & PF_X) || segment.p_filesz <= file->text.size ||
		    segment.p_filesz > MIN(size, INT32_MAX) ||
		    segment.p_offset > size - segment.p_filesz)
			continue;
		file->text = (struct text){ (const uint8_t *)image + segment.p_offset,
					    segment.p_filesz };
		file->text_address = segment.p_vaddr;
		if (segment.p_flags != (PF_R | PF_X))
			mark(file, ELF_UNSAFE, "has code that is writable, or cannot be read");
	}
}

static void look_at_sections(struct elf_file *file)
{
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(file->elf, &names);
	for (Elf_Scn *s = NULL; (s = elf_nextscn(file->elf, s)) && gelf_getshdr(s, &header);) {
		const char *name = elf_strptr(file->elf, names, header.sh_name);
		GElf_Dyn entry;

		if (name && (!strcmp(name, ".go.buildinfo") || strstr(name, ".gopclntab")))
			mark(file, ELF_STOPS_PROCESS,
			     "has Go's runtime, with its own stacks and signals");
		file->stripped &= header.sh_type != SHT_SYMTAB;
		if (header.sh_type != SHT_DYNAMIC)
			continue;
		for (int i = 0; gelf_getdyn(elf_getdata(s, NULL), i, &entry); i++)
			if (entry.d_tag == DT_TEXTREL)
				mark(file, ELF_UNSAFE, "has relocations in its code");
	}
}

static bool is_fortran_symbol(const char *name)
{
	static const char *const prefixes[] = { "_gfortran_", "_FortranA", "for_write_", "MAIN__" };

	for (size_t i = 0; i < ZEN_COUNT(prefixes); i++)
		if (*name == *prefixes[i] && !strncmp(name, prefixes[i], strlen(prefixes[i])))
			return true;
	return false;
}

static int by_offset(const void *a, const void *b)
{
	const struct symbol *x = a, *y = b;

	return x->offset != y->offset ? (x->offset > y->offset) - (x->offset < y->offset)
				      : strcmp(x->raw, y->raw);
}

static void read_symbols(struct elf_file *file, Dwfl_Module *module, uint64_t bias, uint64_t entry)
{
	int count = MAX(dwfl_module_getsymtab(module), 0);

	file->symbols = or_die(calloc((size_t)count + 1, sizeof(*file->symbols)));
	for (int i = 1; i < count; i++) {
		GElf_Addr address;
		GElf_Word section;
		GElf_Sym sym;
		Elf *source;
		const char *raw =
			dwfl_module_getsym_info(module, i, &sym, &address, &section, &source, NULL);
		uint64_t offset;
		unsigned roles;
		int type;

		if (!raw)
			continue;
		file->stripped &= source == file->elf; /* or it has a debug file */
		file->fortran |= is_fortran_symbol(raw);
		type = GELF_ST_TYPE(sym.st_info);
		offset = address - bias - file->text_address;

		/* Nothing calls the entry point, so it has no return address. */
		if ((type != STT_FUNC && type != STT_GNU_IFUNC) || section == SHN_UNDEF ||
		    !sym.st_size || offset >= file->text.size ||
		    sym.st_size > file->text.size - offset || address - bias == entry ||
		    !symbol_is_function(raw, &roles))
			continue;
		file->symbols[file->nr_symbols++] = (struct symbol){
			.raw = raw,
			.offset = (uint32_t)offset,
			.size = (uint32_t)sym.st_size,
			.roles = roles,
			.global = GELF_ST_BIND(sym.st_info) != STB_LOCAL,
			.ifunc = type == STT_GNU_IFUNC,
		};
	}
	qsort(file->symbols, file->nr_symbols, sizeof(*file->symbols), by_offset);
}

const char *symbol_name(const struct elf_file *file, struct symbol *symbol)
{
	if (!symbol->name)
		symbol->name = plain_name(symbol->raw, file->fortran);
	return symbol->name;
}

static void classify(struct elf_file *file)
{
	file->runtime = true;
	if (name_matches(file, loader_names)) {
		mark(file, ELF_UNSAFE, "is the loader");
		return;
	}
	if (name_matches(file, libc_names)) {
		mark(file, ELF_LIBC, NULL);
		return;
	}
	file->runtime = name_matches(file, runtime_names);
	for (size_t s = 0; s < file->nr_symbols; s++)
		for (size_t t = 0; t < ZEN_COUNT(markers) && file->symbols[s].global; t++)
			if (!strcmp(file->symbols[s].raw, markers[t].symbol))
				mark(file, markers[t].kind, markers[t].why);

	/* valgrind would go on running its translation of the code, traps and all. */
	if (name_matches(file, "vgpreload_*"))
		mark(file, ELF_STOPS_PROCESS, "is valgrind's");

	/* libunwind only restores a mask that was in force before. */
	if (!name_matches(file, "libunwind*") && decode_handles_signals(&file->text))
		mark(file, ELF_STOPS_PROCESS, "handles signals with system calls of its own");
}

void elf_file_read(struct elf_file *file, int fd, const char *path)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = dwfl_standard_find_debuginfo };
	Dwfl *session = or_die(dwfl_begin(&callbacks));
	Dwfl_Module *module = dwfl_report_elf(session, path, path, fd, 0, true);
	GElf_Addr bias = 0;
	GElf_Ehdr header;

	*file = (struct elf_file){ .name = or_die(strdup(basename(path))) };
	zen_defuse(file->name);
	dwfl_report_end(session, NULL, NULL);
	file->elf = module ? dwfl_module_getelf(module, &bias) : NULL;
	if (!gelf_getehdr(file->elf, &header) || header.e_machine != EM_X86_64) {
		mark(file, ELF_UNSAFE, "cannot be read as a file of x86-64 code");
		return;
	}
	find_text(file);
	file->stripped = true;
	look_at_sections(file);
	read_symbols(file, module, bias, header.e_entry);
	classify(file);
}

/* Any bytes that look like a call, a jump or an operand relative to %rip may be one. */
static bool text_refers_to(const struct text *text, const struct symbol *symbol)
{
	for (size_t at = 1; at + sizeof(int32_t) <= text->size; at++) {
		uint8_t before = text->bytes[at - 1];
		bool is_short = before == 0xeb || before >> 4 == 7;
		bool is_long = before == 0xe8 || before == 0xe9 || (before & 0xc7) == 5 ||
			       (before >> 4 == 8 && at > 1 && text->bytes[at - 2] == 0x0f);
		int32_t distance;

		memcpy(&distance, text->bytes + at, sizeof(distance));
		if ((is_long && at + sizeof(distance) + (size_t)distance == symbol->offset) ||
		    (is_short && at + 1 + (size_t)(int8_t)distance == symbol->offset))
			return true;
	}
	return false;
}

/* A pointer is in the data or in a relocation: as an address, or as a symbol that has it. */
static bool section_refers_to(Elf *elf, Elf_Scn *section, const GElf_Shdr *header, uint64_t address)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Rela relocation;
	GElf_Sym sym;

	if (!data || !data->d_buf || !(header->sh_flags & SHF_ALLOC) ||
	    header->sh_type == SHT_DYNSYM)
		return false;
	for (int i = 0; header->sh_type == SHT_RELA && gelf_getrela(data, i, &relocation); i++)
		if (gelf_getsym(elf_getdata(elf_getscn(elf, header->sh_link), NULL),
				(int)GELF_R_SYM(relocation.r_info), &sym) &&
		    sym.st_value == address)
			return true;
	return memmem(data->d_buf, data->d_size, &address, sizeof(address));
}

bool elf_file_refers_to(const struct elf_file *file, const struct symbol *symbol)
{
	GElf_Shdr header;

	for (Elf_Scn *s = NULL; (s = elf_nextscn(file->elf, s)) && gelf_getshdr(s, &header);)
		if (section_refers_to(file->elf, s, &header, file->text_address + symbol->offset))
			return true;
	return text_refers_to(&file->text, symbol);
}

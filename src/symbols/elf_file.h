/* SPDX-License-Identifier: BSD-3-Clause */
/* An executable or shared library: its text, its functions, and what kind of code it is. */
#ifndef ZEN_SYMBOLS_ELF_FILE_H
#define ZEN_SYMBOLS_ELF_FILE_H

#include "symbols/decode.h"

enum elf_kind {
	ELF_ORDINARY,
	ELF_LIBC,	   /* runs some of its code with every signal blocked */
	ELF_UNSAFE,	   /* takes no trap */
	ELF_STOPS_PROCESS, /* no code of a process that has it takes a trap */
};

struct symbol {
	const char *raw;
	char *name;	       /* see symbol_name() */
	uint32_t offset, size; /* in the text */
	unsigned roles;	       /* those that qualify an entry */
	bool global, ifunc;
};

struct elf_file {
	char *name; /* without its directory */
	enum elf_kind kind;
	const char *why; /* for ELF_UNSAFE and ELF_STOPS_PROCESS; goes after the name */
	bool runtime;	 /* libc, MPI, OpenMP and the like, which only a pattern reaches */
	bool stripped, fortran;
	struct text text; /* empty if it cannot be read */
	uint64_t text_address, lowest_address;
	struct symbol *symbols; /* in order of offset */
	size_t nr_symbols;
	struct Elf *elf;
};

/*
 * Reads the file @fd, which it takes over, with the separate debug file of @path if one is
 * installed. A file that cannot be read is ELF_UNSAFE. It stays open until the process ends.
 */
void elf_file_read(struct elf_file *file, int fd, const char *path);

/* Its plain name, which is made when it is first asked for. */
const char *symbol_name(const struct elf_file *file, struct symbol *symbol);

/* Whether any of the file's own code or data may refer to @symbol. */
bool elf_file_refers_to(const struct elf_file *file, const struct symbol *symbol);

#endif

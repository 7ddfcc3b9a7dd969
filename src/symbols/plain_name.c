// SPDX-License-Identifier: BSD-3-Clause
#include "symbols/plain_name.h"

#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty.h declares it in its own way */
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#include "base/text.h"
#include "util/util.h"
#include "recorder/functions/plan.h"

#define THUNK " thunk to "

/* How compilers name a module's procedure. */
static const struct {
	const char *prefix, *separator, *suffix;
	bool distinctive; /* no other language has such names */
} module_styles[] = {
	{ "__", "_MOD_", "", true }, /* gfortran */
	{ "_QM", "P", "", true },    /* flang */
	{ "", "_mp_", "_", false },  /* Intel */
};

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static bool ends_with(const char *text, const char *suffix)
{
	return strlen(text) > strlen(suffix) &&
	       !strcmp(text + strlen(text) - strlen(suffix), suffix);
}

/* Removes each stretch from @from to the next @last. */
static void cut(char *name, const char *from, const char *last)
{
	for (char *end; (name = strstr(name, from)) && (end = strstr(name, last));) {
		end += strlen(last);
		memmove(name, end, strlen(end) + 1);
	}
}

/* libiberty leaves them on the function that a thunk leads to. */
static void cut_arguments(char *name)
{
	int depth = 0;

	for (char *at = strrchr(name, ')'); at && at > name; at--) {
		depth += (*at == ')') - (*at == '(');
		if (!depth) {
			*at = '\0';
			return;
		}
	}
}

static void tidy_demangled(char *name)
{
	const char *thunk;

	cut(name, "(anonymous namespace)", "::");
	cut(name, "[abi:", "]");
	thunk = strstr(name, THUNK);
	if (thunk) {
		memmove(name, thunk + strlen(THUNK), strlen(thunk + strlen(THUNK)) + 1);
		cut_arguments(name);
	}
}

/* No separator is shorter than "::" by more than its prefix, so this works in place. */
static void tidy_fortran(char *name, bool fortran)
{
	for (size_t i = 0; i < ZEN_COUNT(module_styles); i++) {
		const char *suffix = module_styles[i].suffix;
		char *module = name + strlen(module_styles[i].prefix), *procedure;
		size_t length;

		if (!(fortran || module_styles[i].distinctive) ||
		    !starts_with(name, module_styles[i].prefix) || !ends_with(name, suffix) ||
		    !(procedure = strstr(module, module_styles[i].separator)))
			continue;
		name[strlen(name) - strlen(suffix)] = '\0';
		length = (size_t)(procedure - module);
		procedure += strlen(module_styles[i].separator);
		memmove(name, module, length);
		memmove(name + length + 2, procedure, strlen(procedure) + 1);
		name[length] = name[length + 1] = ':';
		return;
	}
	if (fortran && *name != '_' && ends_with(name, "_") && !ends_with(name, "__"))
		name[strlen(name) - 1] = '\0';
}

bool symbol_is_function(const char *symbol, unsigned *roles)
{
	const char *suffix = strchrnul(symbol, '.');

	*roles = 0;
	if (strstr(suffix, "._omp_") || strstr(suffix, ".omp_") || strstr(suffix, "._loopfn"))
		*roles = SITE_PARALLEL;
	else if (strstr(suffix, ".part"))
		*roles = SITE_PART;
	return suffix != symbol && !strstr(suffix, ".cold") && !strstr(suffix, ".resolver");
}

char *plain_name(const char *symbol, bool fortran)
{
	char *name = or_die(strndup(symbol, strcspn(symbol, ".@")));
	char *demangled = starts_with(name, "_Z") ? cplus_demangle(name, DMGL_AUTO) : NULL;

	if (demangled) {
		free(name);
		name = demangled;
		tidy_demangled(name);
	} else {
		tidy_fortran(name, fortran);
	}
	zen_defuse(name);
	return name;
}

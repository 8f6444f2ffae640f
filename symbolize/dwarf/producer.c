#include "symbolize/dwarf/producer.h"

#include <glib.h>
#include <string.h>

// The first row whose mark occurs wins; the version is the next word that starts with a digit.
static const struct {
	const char *mark, *compiler;
} compilers[] = {
	{"GNU C++", "g++"},         {"GNU Fortran", "gfortran"},
	{"GNU GIMPLE", "gcc"},      {"GNU C", "gcc"},
	{"GNU AS", "as"},           {"Intel(R) oneAPI DPC++/C++", "icx"},
	{"rustc version", "rustc"}, {"flang version", "flang"},
	{"clang version", "clang"},
};

const char *producer_flags(const char *producer)
{
	const char *flags = strstr(producer, " -");
	return flags ? flags + 1 : NULL;
}

static const char *find_version(const char *text)
{
	for (const char *space = text; (space = strchr(space, ' ')); space++)
		if (g_ascii_isdigit(space[1]))
			return space + 1;
	return NULL;
}

char *producer_compiler(const char *producer)
{
	const char *flags = producer_flags(producer);
	g_autofree char *title =
		flags ? g_strndup(producer, flags - 1 - producer) : g_strdup(producer);
	for (size_t i = 0; i < G_N_ELEMENTS(compilers); i++) {
		const char *mark = strstr(title, compilers[i].mark);
		const char *version = mark ? find_version(mark) : NULL;
		if (version)
			return g_strdup_printf("%s %.*s", compilers[i].compiler,
					       (int)strspn(version, "0123456789."), version);
	}
	return g_steal_pointer(&title);
}

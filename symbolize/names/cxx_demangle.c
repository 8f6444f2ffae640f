#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

#include "symbolize/names/names.h"

enum {
	// The demangler's own limit of 1,024 refuses real templates; its stack grows with the name.
	MAX_MANGLED_LENGTH = 8192,
	// Back-references let a short name expand without end.
	MAX_DEMANGLED_LENGTH = 65536,
	// Longer names are those of templates, which need no proof of being classes.
	MAX_PROOF_LENGTH = 200,
};

struct output {
	GString *text;
	jmp_buf too_long;
};

static void append(const char *part, size_t length, void *data)
{
	struct output *output = data;
	g_string_append_len(output->text, part, length);
	if (output->text->len > MAX_DEMANGLED_LENGTH)
		longjmp(output->too_long, 1); // the demangler holds nothing but stack
}

static bool demangle_into(const char *mangled, bool as_rust, struct output *output)
{
	if (setjmp(output->too_long))
		return false;
	if (as_rust)
		return rust_demangle_callback(mangled, 0, append, output);
	return cplus_demangle_v3_callback(mangled, DMGL_ANSI | DMGL_VERBOSE | DMGL_NO_RECURSE_LIMIT,
					  append, output);
}

bool name_is_mangled(const char *name)
{
	return g_str_has_prefix(name, "_Z") || g_str_has_prefix(name, "_R");
}

static char *demangle(const char *mangled, bool as_rust)
{
	if (!name_is_mangled(mangled) || strlen(mangled) > MAX_MANGLED_LENGTH)
		return NULL;
	struct output output = {.text = g_string_new("")};
	bool done = demangle_into(mangled, as_rust, &output);
	return g_string_free(output.text, !done);
}

// Namespaces have no constructors, template arguments or const members.
static bool is_member(const char *mangled, const struct name *name)
{
	if (!name->qualifier)
		return false;
	if (g_str_has_prefix(mangled, "_ZNK") || g_str_has_prefix(mangled, "_ZZNK") ||
	    strchr(name->qualifier, '<') || strcmp(name->qualifier, "std::string") == 0)
		return true;
	const char *own = name->text + strlen(name->qualifier);
	return g_str_has_prefix(own, "::~") || strcmp(own, "::operator()") == 0 ||
	       strcmp(own, "::operator[]") == 0 || is_gnu_v3_mangled_ctor(mangled);
}

struct name name_from_mangled(const char *mangled)
{
	char *in_rust = demangle(mangled, true);
	if (in_rust)
		return (struct name){.text = in_rust};
	g_autofree char *spelling = demangle(mangled, false);
	if (!spelling)
		return (struct name){0};
	const char *thunk = strstr(spelling, " thunk to ");
	struct name name = name_from_cxx(thunk ? thunk + strlen(" thunk to ") : spelling);
	name.is_in_scope = name.qualifier && (thunk || is_member(mangled, &name));
	return name;
}

static bool may_be_member(const char *mangled)
{
	static const char *const marks[] = {"_ZNK", "C1E", "C2E", "D1E", "D2E"};
	for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
		if (strstr(mangled, marks[i]))
			return true;
	return false;
}

char *cxx_class_shown_by(const char *linker_name)
{
	bool is_table = g_str_has_prefix(linker_name, "_ZTV");
	if (!g_str_has_prefix(linker_name, "_Z") || strlen(linker_name) > MAX_PROOF_LENGTH ||
	    !(is_table || may_be_member(linker_name)))
		return NULL;
	struct name name = name_from_linker(linker_name, false);
	char *class = NULL;
	if (g_str_has_prefix(name.text, "vtable for "))
		class = g_strdup(name.text + strlen("vtable for "));
	else if (name.is_in_scope)
		class = g_steal_pointer(&name.qualifier);
	name_clear(&name);
	return class;
}

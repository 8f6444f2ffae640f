#include "symbolize/names/names.h"

#include <string.h>

void name_clear(struct name *name)
{
	g_clear_pointer(&name->text, g_free);
	g_clear_pointer(&name->qualifier, g_free);
}

// Intel's classic compilers: "L_routine_42__par_region0_2_0", where 42 is the line.
#define INTEL_BODY "^L_(.+)_[0-9]+__par_(region|loop|section|task)"

static bool is_intel_body(const char *name)
{
	return g_str_has_prefix(name, "L_") &&
	       g_regex_match_simple(INTEL_BODY, name, G_REGEX_RAW, 0);
}

bool name_is_outlined(const char *name)
{
	return name && (g_str_has_prefix(name, ".omp") || strstr(name, "._omp_") ||
			strstr(name, ".omp_outlined") || strstr(name, "._loopfn") ||
			strstr(name, "..omp_par") || strstr(name, ".DIR.OMP.") ||
			strstr(name, "$ck_L") || strstr(name, "__cray$") || is_intel_body(name));
}

// gfortran compiles a routine that has ENTRY statements as "master.0.routine".
static const char *skip_entry_prefix(const char *name)
{
	if (strncmp(name, "master.", strlen("master.")) != 0)
		return name;
	const char *number = name + strlen("master.");
	const char *end = number + strspn(number, "0123456789");
	return end > number && end[0] == '.' && g_ascii_isalpha(end[1]) ? end + 1 : name;
}

char *linker_name_base(const char *linker_name)
{
	const char *name = skip_entry_prefix(linker_name);
	if (g_str_has_prefix(name, "__GI_") && name[strlen("__GI_")]) // glibc's internal aliases
		name += strlen("__GI_");
	if (*name == '.' || *name == '@')
		return g_strdup(name);
	if (is_intel_body(name)) {
		g_auto(GStrv) parts = g_regex_split_simple(INTEL_BODY, name, G_REGEX_RAW, 0);
		return g_strdup(parts[1]);
	}
	// Cray's OpenMP bodies: "routine_$ck_L42_1" and "routine__cray$mt$p0001".
	const char *body = strstr(name, "$ck_L");
	if ((body = body ? body : strstr(name, "__cray$")) && body > name)
		return g_strndup(name, body - name);
	// Rust's older mangling has dots, up to its hash: "17h", 16 digits, and "E".
	const size_t hash_length = 20;
	const char *hash = g_str_has_prefix(name, "_ZN") ? g_strrstr(name, "17h") : NULL;
	if (hash && strlen(hash) >= hash_length && hash[hash_length - 1] == 'E' &&
	    strspn(hash + 3, "0123456789abcdef") == hash_length - 4)
		return g_strndup(name, hash + hash_length - name);
	// The name of a submodule holds a dot that starts no suffix.
	const char *routine = strstr(name, "_MOD_");
	if (!routine)
		routine = strstr(name, "_mp_");
	if (!routine)
		routine = name;
	return g_strndup(name, routine - name + strcspn(routine, ".@"));
}

struct name name_from_fortran(const char *module, const char *routine, bool is_contained)
{
	struct name name = {.text = linker_name_base(routine)};
	if (!module)
		return name;
	name.qualifier = g_strndup(module, strcspn(module, "."));
	name.is_in_scope = true;
	// gfortran's symbol for a contained procedure names neither host nor module.
	if (!is_contained) {
		g_autofree char *alone = name.text;
		name.text = g_strconcat(name.qualifier, "::", alone, NULL);
	}
	return name;
}

static struct name split_at(const char *module, const char *marker, size_t marker_length)
{
	g_autofree char *copy = g_strndup(module, marker - module);
	return name_from_fortran(copy, marker + marker_length, false);
}

// "_QMmoduleSsubmoduleFhostProutine": capitals are the tags, as names are in lower case.
static struct name name_from_flang(const char *mangled)
{
	g_autofree char *module = NULL;
	bool is_contained = false;
	for (const char *tag = mangled + strlen("_Q"); *tag && strchr("MSFP", *tag);) {
		size_t length = strspn(tag + 1, "abcdefghijklmnopqrstuvwxyz0123456789_");
		if (*tag == 'P' && length)
			return name_from_fortran(module, tag + 1, is_contained);
		if (*tag == 'M' && !module)
			module = g_strndup(tag + 1, length);
		is_contained |= *tag == 'F';
		tag += 1 + length;
	}
	return (struct name){.text = g_strdup(mangled)};
}

// What has a Fortran compiler's trailing underscore, which is cut off here.
static struct name name_from_external(char *name)
{
	name[strlen(name) - 1] = '\0';
	const char *marker = strstr(name, "_IP_"); // Intel: host_IP_contained_
	if (marker && marker[4])
		return name_from_fortran(NULL, marker + 4, true);
	marker = strstr(name, "_mp_"); // Intel: module_mp_routine_
	if (marker && marker[4])
		return split_at(name, marker, 4);
	return (struct name){.text = g_strdup(name)};
}

static bool looks_external(const char *name)
{
	return g_ascii_islower(name[0]) && g_str_has_suffix(name, "_") &&
	       !g_str_has_suffix(name, "__");
}

struct name name_from_linker(const char *linker_name, bool maybe_fortran)
{
	g_autofree char *base = linker_name_base(linker_name);
	struct name name = name_from_mangled(base);
	if (name.text)
		return name;
	if (maybe_fortran) {
		const char *marker = strstr(base, "_MOD_");
		if (g_str_has_prefix(base, "__") && marker && marker > base + 2 && marker[5])
			return split_at(base + 2, marker, 5);
		if (strcmp(base, "MAIN__") == 0 || strcmp(base, "_QQmain") == 0)
			return (struct name){.text = g_strdup("MAIN")};
		if (g_str_has_prefix(base, "_Q"))
			return name_from_flang(base);
		if (looks_external(base))
			return name_from_external(base);
	}
	return (struct name){.text = g_steal_pointer(&base)};
}

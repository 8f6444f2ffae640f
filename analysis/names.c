#include "analysis/names.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

char *name_without_templates(const char *name, const char *replacement)
{
	GString *plain = g_string_new(NULL);
	int depth = 0;
	for (const char *at = name; *at; at++) {
		// Not so Python's "<module>" or Rust's "<Type as Trait>::method".
		bool follows_name = depth || (at > name && at[-1] != '.');
		if (*at == '<' && follows_name && !g_str_has_suffix(plain->str, "operator") &&
		    !g_str_has_suffix(plain->str, "operator<")) {
			g_string_append(plain, depth++ ? "" : replacement);
		} else if (*at == '>' && depth) {
			depth--;
		} else if (!depth) {
			g_string_append_c(plain, *at);
		}
	}
	return g_string_free(plain, FALSE);
}

static bool ends_in_part(const char *whole, const char *part, const char *separator)
{
	size_t length = strlen(whole), part_length = strlen(part), gap = strlen(separator);
	if (part_length > length || g_ascii_strcasecmp(whole + length - part_length, part) != 0)
		return false;
	size_t before = length - part_length;
	return !before || (before >= gap && !strncmp(whole + before - gap, separator, gap));
}

bool name_matches(const char *name, const char *typed)
{
	g_autofree char *plain = name_without_templates(name, "");
	g_autofree char *bare = g_strndup(typed, strlen(typed) - g_str_has_suffix(typed, "_"));
	return ends_in_part(name, typed, "::") || ends_in_part(plain, typed, "::") ||
	       ends_in_part(plain, bare, "::") || ends_in_part(name, typed, ".");
}

bool path_matches(const char *path, const char *typed)
{
	g_autofree char *real = realpath(typed, NULL);
	return ends_in_part(path, typed + (g_str_has_prefix(typed, "./") ? 2 : 0), "/") ||
	       !g_strcmp0(path, real);
}

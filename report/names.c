#include "report/names.h"

#include "report/text.h"

#include <stdlib.h>
#include <string.h>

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
	g_autofree char *plain = text_without_templates(name, "");
	g_autofree char *bare = g_strndup(typed, strlen(typed) - g_str_has_suffix(typed, "_"));
	return ends_in_part(name, typed, "::") || ends_in_part(plain, typed, "::") ||
	       ends_in_part(plain, bare, "::");
}

bool path_matches(const char *path, const char *typed)
{
	g_autofree char *real = realpath(typed, NULL);
	return ends_in_part(path, typed + (g_str_has_prefix(typed, "./") ? 2 : 0), "/") ||
	       !g_strcmp0(path, real);
}

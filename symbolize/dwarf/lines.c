#include "symbolize/dwarf/lines.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

void lines_init(struct lines *lines, struct units *units, GStringChunk *strings)
{
	*lines = (struct lines){units, strings, g_hash_table_new(NULL, NULL)};
}

void lines_deinit(struct lines *lines)
{
	g_hash_table_unref(lines->paths);
}

static char *without_dots(const char *path)
{
	g_auto(GStrv) parts = g_strsplit(path, "/", -1);
	g_autoptr(GPtrArray) kept = g_ptr_array_new();
	for (char **part = parts; *part; part++) {
		if (strcmp(*part, "..") == 0 && kept->len &&
		    strcmp(kept->pdata[kept->len - 1], "..") != 0)
			g_ptr_array_remove_index(kept, kept->len - 1);
		else if (**part && strcmp(*part, ".") != 0)
			g_ptr_array_add(kept, *part);
	}
	g_ptr_array_add(kept, NULL);
	g_autofree char *joined = g_strjoinv("/", (char **)kept->pdata);
	return g_strconcat(*path == '/' ? "/" : "", joined, NULL);
}

// -ffile-prefix-map leaves paths relative to the top of the sources, which may be the working
// directory or one above the binary. A file's name may start there, or in its unit's directory.
static char *find_relative(const struct lines *lines, const char *joined, const char *name)
{
	g_autofree char *top = g_get_current_dir();
	for (const char *next = lines->units->files->directory;; next = NULL) {
		for (const char **path =
			     (const char *[]){joined, strchr(name, '/') ? name : NULL, NULL};
		     *path; path++) {
			g_autofree char *whole = g_build_filename(top, *path, NULL);
			if (g_file_test(whole, G_FILE_TEST_IS_REGULAR))
				return without_dots(whole);
		}
		g_autofree char *below = top;
		top = next ? g_strdup(next) : g_path_get_dirname(below);
		if (!next && g_str_equal(top, below))
			return without_dots(joined);
	}
}

const char *lines_full_path(struct lines *lines, struct unit *unit, const char *name)
{
	const char *known = g_hash_table_lookup(lines->paths, name);
	if (known || !name)
		return known;
	Dwarf_Attribute attribute;
	const char *home = dwarf_formstring(dwarf_attr(&unit->head, DW_AT_comp_dir, &attribute));
	// libdw has already put the build directory, which may be relative, before some names.
	bool is_whole = !home || *name == '/' ||
			(g_str_has_prefix(name, home) && name[strlen(home)] == '/');
	g_autofree char *joined = is_whole ? g_strdup(name) : g_build_filename(home, name, NULL);
	g_autofree char *plain =
		*joined == '/' ? without_dots(joined) : find_relative(lines, joined, name);

	// After a symbolic link, ".." leads elsewhere than it seems to.
	char resolved[PATH_MAX];
	bool misled = *joined == '/' && strstr(joined, "/../") &&
		      !g_file_test(plain, G_FILE_TEST_EXISTS) && realpath(joined, resolved);
	char *path = g_string_chunk_insert_const(lines->strings, misled ? resolved : plain);
	g_hash_table_insert(lines->paths, (void *)name, path);
	return path;
}

struct line_row lines_find(struct lines *lines, struct unit *unit, uint64_t address)
{
	struct line_row row = {0};
	Dwarf_Line *line = unit ? dwarf_getsrc_die(&unit->head, address) : NULL;
	if (!line || dwarf_lineno(line, &row.line) || row.line <= 0)
		return (struct line_row){0};
	row.file = lines_full_path(lines, unit, dwarf_linesrc(line, NULL, NULL));
	dwarf_linecol(line, &row.column);
	dwarf_lineaddr(line, &row.start);
	return row.file ? row : (struct line_row){0};
}

// dwarf_decl_file takes file 0 to mean none, though from DWARF 5 on it is the unit's own.
const char *lines_file_of(struct lines *lines, Dwarf_Die *entry, unsigned attribute_name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;
	if (dwarf_formudata(dwarf_attr_integrate(entry, attribute_name, &attribute), &number))
		return NULL;
	struct unit *unit = units_holding(lines->units, attribute.cu);
	Dwarf_Files *files;
	size_t count;
	if (dwarf_getsrcfiles(&unit->head, &files, &count) || number >= count)
		return NULL;
	const char *name = dwarf_filesrc(files, number, NULL, NULL);
	return g_strcmp0(name, "???") == 0 ? NULL : lines_full_path(lines, unit, name);
}

#include "symbolize/source/check.h"

#include <dwarf.h>
#include <string.h>

// A compiler that is given preprocessed text has other columns after a macro.
static const double MOST_MISPLACED = 0.02;

struct text_line {
	const char *start;
	size_t length;
};

static GArray *split_lines(const char *text, size_t size)
{
	GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct text_line));
	for (const char *at = text, *end = text + size; at < end;) {
		const char *stop = at;
		while (stop < end && *stop != '\n' && *stop != '\r')
			stop++;
		g_array_append_vals(lines, &(struct text_line){at, stop - at}, 1);
		at = stop + 1 + (stop + 1 < end && stop[0] == '\r' && stop[1] == '\n');
	}
	return lines;
}

static bool is_fortran(struct unit *unit)
{
	int language = dwarf_srclang(&unit->root);
	return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
	       language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
	       language == DW_LANG_Fortran08;
}

static bool is_comment(const char *at, size_t length, bool in_fortran)
{
	if (in_fortran) // a directive starts like "!$omp" or "!GCC$"
		return at[0] == '!' && !memchr(at, '$', MIN(length, strlen("!GCC$")));
	return length >= 2 && at[0] == '/' && at[1] == '/';
}

// A column of C or C++ is where a token starts, or a directive ends. gfortran's are anywhere.
static bool can_hold_code(const GArray *text, int number, int column, bool in_fortran)
{
	if ((guint)number > text->len)
		return false;
	struct text_line line = g_array_index(text, struct text_line, number - 1);
	size_t indent = 0;
	while (indent < line.length && g_ascii_isspace(line.start[indent]))
		indent++;
	if (indent == line.length ||
	    is_comment(line.start + indent, line.length - indent, in_fortran))
		return false;
	return in_fortran || column <= 1 ||
	       ((size_t)column > indent && (size_t)column <= line.length + 1);
}

// A line directive may give generated code the lines of another file, and its own columns.
static bool has_own_columns(const char *path)
{
	return g_regex_match_simple("\\.(c|cc|cpp|cxx|C|h|hh|hpp|hxx)$", path, G_REGEX_RAW, 0);
}

struct verdict {
	size_t rows, misplaced;
};

static bool names_file(struct lines *lines, struct unit *unit, const char *path)
{
	Dwarf_Files *files;
	size_t count = 0;
	dwarf_getsrcfiles(&unit->head, &files, &count);
	for (size_t i = 0; i < count; i++)
		if (!g_strcmp0(lines_full_path(lines, unit, dwarf_filesrc(files, i, NULL, NULL)),
			       path))
			return true;
	return false;
}

static struct verdict check_unit(struct lines *lines, struct unit *unit, const char *path,
				 const GArray *text)
{
	struct verdict verdict = {0};
	bool in_fortran = is_fortran(unit), has_columns = has_own_columns(path);
	Dwarf_Lines *rows;
	size_t count = 0;
	dwarf_getsrclines(&unit->head, &rows, &count);
	const char *last_name = NULL;
	bool is_in_file = false;
	for (size_t i = 0; i < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		const char *name = dwarf_linesrc(row, NULL, NULL);
		if (name != last_name)
			is_in_file = !g_strcmp0(lines_full_path(lines, unit, name), path);
		last_name = name;
		int number = 0, column = 0;
		bool is_end = false;
		if (!is_in_file || dwarf_lineno(row, &number) || number <= 0 ||
		    dwarf_lineendsequence(row, &is_end) || is_end)
			continue;
		if (has_columns)
			dwarf_linecol(row, &column);
		verdict.rows++;
		verdict.misplaced += !can_hold_code(text, number, column, in_fortran);
	}
	return verdict;
}

bool source_fits_lines(struct lines *lines, const char *path, const char *text, size_t size)
{
	g_autoptr(GArray) text_lines = split_lines(text, size);
	for (guint i = 0; i < lines->units->all->len; i++) {
		struct unit *unit = lines->units->all->pdata[i];
		if (!unit->entries || !names_file(lines, unit, path))
			continue;
		struct verdict verdict = check_unit(lines, unit, path, text_lines);
		if (verdict.rows)
			return (double)verdict.misplaced <= MOST_MISPLACED * (double)verdict.rows;
	}
	return true;
}

#include "symbolize/source/check.h"

#include "base/files.h"
#include "symbolize/dwarf/routines.h"

#include <string.h>

// A compiler that is given preprocessed text has other columns after a macro.
static const double MOST_MISPLACED = 0.02;

// Only what is a comment in any source form: a wrong guess would discard the whole file.
static bool is_comment(const char *at, size_t length, bool in_fortran)
{
	if (in_fortran) // a directive starts like "!$omp" or "!GCC$"
		return at[0] == '!' && !memchr(at, '$', MIN(length, strlen("!GCC$")));
	return length >= 2 && at[0] == '/' && at[1] == '/';
}

// A column of C or C++ is where a token starts, or a directive ends. gfortran's are anywhere.
static bool can_hold_code(const char *line, int column, bool in_fortran)
{
	size_t length = strlen(line), indent = strspn(line, " \t\f\v");
	if (indent == length || is_comment(line + indent, length - indent, in_fortran))
		return false;
	return in_fortran || column <= 1 ||
	       ((size_t)column > indent && (size_t)column <= length + 1);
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
				 char **text)
{
	struct verdict verdict = {0};
	bool in_fortran = language_of_unit(&unit->root) == LANGUAGE_FORTRAN,
	     has_columns = has_own_columns(path);
	Dwarf_Lines *rows;
	size_t count = 0, line_count = g_strv_length(text);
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
		verdict.misplaced += (size_t)number > line_count ||
				     !can_hold_code(text[number - 1], column, in_fortran);
	}
	return verdict;
}

bool source_fits_lines(struct lines *lines, const char *path, GBytes *text)
{
	g_auto(GStrv) text_lines = source_split(text);
	for_each_pointer (struct unit, unit, lines->units->all) {
		if (!unit->entries || !names_file(lines, unit, path))
			continue;
		struct verdict verdict = check_unit(lines, unit, path, text_lines);
		if (verdict.rows)
			return (double)verdict.misplaced <= MOST_MISPLACED * (double)verdict.rows;
	}
	return true;
}

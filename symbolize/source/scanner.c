#include "symbolize/source/scanner.h"

#include "base/files.h"

#include <string.h>

#define BLANKS " \t\f"
#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz_" DIGITS

enum {
	TAB_WIDTH = 8,
	MARK_COLUMN = 5, // from 0: where fixed form marks a continuation line
};

struct scanner {
	struct source_text *text;
	char **line;   // the last that was read
	GString *code; // of the statement at hand
	bool is_fixed_form;
	bool in_comment; // of C
	char quote;      // that opened the string at hand, or 0
	int block, interface_depth;
};

const char *code_after(const char *code, const char *word)
{
	if (!code || g_ascii_strncasecmp(code, word, strlen(word)))
		return NULL;
	return code + strlen(word) + strspn(code + strlen(word), BLANKS);
}

bool code_starts_with(const char *code, const char *word)
{
	return code_after(code, word) && !strspn(code + strlen(word), NAME_CHARACTERS);
}

// Skips a C label, or the name of a Fortran construct.
static const char *after_name(const char *code)
{
	const char *rest = code_after(code_after(code + strspn(code, NAME_CHARACTERS), ""), ":");
	return rest && *rest != ':' ? rest : code;
}

static void read_c_line(struct scanner *scanner)
{
	scanner->quote = 0;
	for (const char *at = *scanner->line; *at; at++) {
		if (scanner->in_comment) {
			scanner->in_comment = at[0] != '*' || at[1] != '/';
			at += !scanner->in_comment;
		} else if (scanner->quote) {
			if (*at == scanner->quote)
				scanner->quote = 0;
			at += *at == '\\' && at[1];
		} else if (at[0] == '/' && at[1] == '/') {
			break;
		} else if (at[0] == '/' && at[1] == '*') {
			scanner->in_comment = true;
			at++;
		} else if (*at != '\\') {
			if (*at == '"' || *at == '\'')
				scanner->quote = *at;
			g_string_append_c(scanner->code, g_ascii_tolower(*at));
		}
	}
}

static enum line_kind c_kind(const char *code, enum line_kind previous)
{
	if (*code == '}')
		return code_starts_with(code + strspn(code, "}" BLANKS), "while") ? LINE_LOOP_TEST
										  : LINE_END;
	if (previous == LINE_END && code_starts_with(code, "while") &&
	    g_str_has_suffix(code, ");") && !strchr(code, ';')[1])
		return LINE_LOOP_TEST;
	const char *start = after_name(code);
	if (code_starts_with(start, "for") || code_starts_with(start, "while") ||
	    code_starts_with(start, "do") || code_starts_with(start, "forall"))
		return LINE_LOOP;
	return g_str_equal(code, "{") || g_str_has_suffix(code, ":") ? LINE_LABEL : LINE_CODE;
}

static void scan_c(struct scanner *scanner, struct source_line *line)
{
	read_c_line(scanner);
	while (code_after(code_after(scanner->code->str, ""), "#") &&
	       g_str_has_suffix(*scanner->line, "\\") && scanner->line[1]) {
		scanner->line++;
		read_c_line(scanner);
	}
	const char *code = g_strstrip(scanner->code->str);
	const char *directive = code_after(code_after(code_after(code, "#"), "pragma"), "omp");
	if (!directive && (!*code || *code == '#'))
		return;
	line->kind = directive ? LINE_DIRECTIVE : c_kind(code, line[-1].kind);
	line->code = g_string_chunk_insert(scanner->text->strings, directive ? directive : code);
}

// Returns whether the line ends in "&".
static bool read_fortran_line(struct scanner *scanner, const char *at, const char *dropped)
{
	char last = 0;
	for (; *at && (scanner->quote || *at != '!'); at++) {
		if (!g_ascii_isspace(*at))
			last = *at;
		if (*at == scanner->quote)
			scanner->quote = 0;
		else if (!scanner->quote && (*at == '"' || *at == '\''))
			scanner->quote = *at;
		else if (!scanner->quote && !strchr(dropped, *at))
			g_string_append_c(scanner->code, g_ascii_tolower(*at));
	}
	return last == '&';
}

// What follows "!$omp" or "C$OMP", or NULL.
static const char *after_sentinel(const char *line)
{
	if (line && *line && strchr("cC*", *line))
		return code_after(line + 1, "$omp");
	return code_after(code_after(line, ""), "!$omp");
}

// What follows the mark of a continuation line in fixed form, or NULL.
static const char *after_mark(const char *line)
{
	if (line[0] == '\t')
		return line[1] >= '1' && line[1] <= '9' ? line + 2 : NULL;
	bool is_marked = strspn(line, " ") == MARK_COLUMN && !strchr("0\t", line[MARK_COLUMN]);
	return is_marked ? line + MARK_COLUMN + 1 : NULL;
}

static bool is_fortran_comment(const struct scanner *scanner, const char *line)
{
	if (scanner->is_fixed_form && after_mark(line))
		return false;
	return strchr("!#", *code_after(line, "")) ||
	       (scanner->is_fixed_form && !strchr(BLANKS DIGITS, *line));
}

static void read_fortran_directive(struct scanner *scanner)
{
	for (;; scanner->line++) {
		bool continues = read_fortran_line(scanner, after_sentinel(*scanner->line), "&");
		const char *next = scanner->line[1];
		if (!after_sentinel(next) ||
		    !(continues || (next[1] == '$' && !strchr(BLANKS "0", next[MARK_COLUMN]))))
			return;
		g_string_append_c(scanner->code, ' ');
	}
}

static void read_fortran_statement(struct scanner *scanner)
{
	bool continues = read_fortran_line(scanner, *scanner->line, BLANKS "&");
	for (char **next = scanner->line + 1; *next; next++) {
		if (is_fortran_comment(scanner, *next))
			continue;
		const char *rest = scanner->is_fixed_form ? after_mark(*next) : *next;
		if (!rest || !(continues || scanner->is_fixed_form))
			return;
		continues = read_fortran_line(scanner, rest, BLANKS "&");
		scanner->line = next;
	}
}

static bool has_outside_brackets(const char *code, char wanted)
{
	for (int depth = 0; *code && (depth || *code != wanted); code++)
		depth += (*code == '(') - (*code == ')');
	return *code;
}

// Without its comma, `do 10 i = 1.5` would be an assignment.
static bool is_do_loop(const char *code)
{
	if (!code_after(code, "do"))
		return false;
	code += strlen("do") + strspn(code + strlen("do"), DIGITS ",");
	return !*code || code_after(code, "while(") || code_after(code, "concurrent(") ||
	       (code[strspn(code, NAME_CHARACTERS)] == '=' && has_outside_brackets(code, ','));
}

// `starts` ends in NULL.
static bool has_start(const char *code, const char *const *starts)
{
	while (*starts && !g_str_has_prefix(code, *starts))
		starts++;
	return *starts;
}
#define HAS_START(code, ...) has_start(code, (const char *const[]){__VA_ARGS__, NULL})

static void close_block(struct scanner *scanner, int last_line)
{
	if (scanner->block)
		scanner->text->lines[scanner->block].block_end = last_line;
	scanner->block = scanner->text->lines[scanner->block].block;
}

// The label of the statement that ends the innermost block, as in `do 10 i = 1, n`; else 0.
static guint64 end_label(const struct scanner *scanner)
{
	const char *rest = code_after(after_name(scanner->text->lines[scanner->block].code), "do");
	return rest ? g_ascii_strtoull(rest, NULL, 10) : 0;
}

// Sets the statement's kind, and opens and closes blocks.
static void follow_fortran(struct scanner *scanner, struct source_line *line, guint64 label)
{
	int number = (int)(line - scanner->text->lines);
	const char *code = after_name(line->code);
	const char *keyword = has_outside_brackets(code, '=') ? "" : code;
	line->kind = HAS_START(keyword, "end", "continue") ? LINE_END : LINE_CODE;
	line->block = scanner->block;
	scanner->interface_depth += HAS_START(keyword, "interface", "abstractinterface");
	if (scanner->interface_depth) {
		scanner->interface_depth -= HAS_START(keyword, "endinterface");
		return;
	}
	while (label && label == end_label(scanner) && !HAS_START(keyword, "enddo"))
		close_block(scanner, number);
	bool is_else = HAS_START(keyword, "else") && !HAS_START(keyword, "elsewhere");
	if (is_else || HAS_START(keyword, "enddo", "endif", "endselect"))
		close_block(scanner, is_else ? number - 1 : number);
	if (g_str_equal(keyword, "end") || HAS_START(keyword, "contains", "endsubroutine",
						     "endfunction", "endprogram", "endprocedure"))
		line->kind = LINE_ROUTINE_END;
	else if (is_do_loop(code) || HAS_START(code, "forall("))
		line->kind = LINE_LOOP;
	else if (HAS_START(keyword, "selectcase(", "selecttype(", "selectrank("))
		line->kind = LINE_SELECT;
	// The branches of an #ifdef may each have opened the same block.
	while (line->kind == LINE_ROUTINE_END && scanner->block)
		close_block(scanner, number);
	if (is_else || line->kind == LINE_SELECT || is_do_loop(code) ||
	    (HAS_START(keyword, "if(") && g_str_has_suffix(keyword, ")then"))) {
		line->block = scanner->block;
		scanner->block = number;
	}
}

static void scan_fortran(struct scanner *scanner, struct source_line *line)
{
	scanner->quote = 0;
	if (after_sentinel(*scanner->line)) {
		read_fortran_directive(scanner);
		line->kind = LINE_DIRECTIVE;
		line->code = g_string_chunk_insert(scanner->text->strings,
						   g_strstrip(scanner->code->str));
	} else if (!is_fortran_comment(scanner, *scanner->line)) {
		read_fortran_statement(scanner);
		const char *code = scanner->code->str;
		line->code =
			g_string_chunk_insert(scanner->text->strings, code + strspn(code, DIGITS));
		follow_fortran(scanner, line, g_ascii_strtoull(code, NULL, 10));
	}
}

static bool matches(const char *pattern, const char *subject)
{
	return g_regex_match_simple(pattern, subject,
				    G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_MULTILINE, 0);
}

// The text decides for included files, which have any suffix, and for free form in a ".F" file.
static void find_language(struct scanner *scanner, const char *path)
{
	if (matches("\\.(c|cc|cpp|cxx|hh|hpp|hxx)$", path))
		return;
	g_autofree char *all = g_strjoinv("\n", scanner->line);
	scanner->text->is_fortran =
		matches("\\.(f|for|ftn|f\\d\\d|fpp)$", path) || matches("^[ \t]*end ?do\\b", all);
	scanner->is_fixed_form =
		matches("\\.(f|for|ftn|f77)$", path) && !matches("^[ \t][^!\n]{5,70}&[ \t]*$", all);
}

static int indent_of(const char *line)
{
	int indent = 0;
	for (; *line && strchr(BLANKS DIGITS, *line); line++)
		indent += *line == '\t' ? TAB_WIDTH - indent % TAB_WIDTH : 1;
	return indent;
}

struct source_text *source_text_scan(const char *path, GBytes *bytes)
{
	g_auto(GStrv) lines = source_split(bytes);
	g_autoptr(GString) code = g_string_new(NULL);
	struct source_text *text = g_new0(struct source_text, 1);
	text->line_count = (int)g_strv_length(lines);
	text->lines = g_new(struct source_line, text->line_count + 1);
	text->strings = g_string_chunk_new(4096);
	for (int number = 0; number <= text->line_count; number++)
		text->lines[number] = (struct source_line){LINE_CONTINUATION, .code = ""};
	struct scanner scanner = {text, lines, .code = code};
	for (find_language(&scanner, path); *scanner.line; scanner.line++) {
		struct source_line *line = &text->lines[scanner.line - lines + 1];
		*line = (struct source_line){LINE_EMPTY, indent_of(*scanner.line), .code = ""};
		g_string_truncate(code, 0);
		if (text->is_fortran)
			scan_fortran(&scanner, line);
		else
			scan_c(&scanner, line);
		line->last_line = (int)(scanner.line - lines) + 1;
	}
	while (scanner.block)
		close_block(&scanner, text->line_count);
	return text;
}

void source_text_destroy(struct source_text *text)
{
	g_string_chunk_free(text->strings);
	g_free(text->lines);
	g_free(text);
}

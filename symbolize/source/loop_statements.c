// This is no parser: it goes by each line's first word and indentation, in C, C++ and Fortran.
#include "symbolize/source/loop_statements.h"

#include "symbolize/source/check.h"

#include <string.h>
#include <sys/stat.h>

enum {
	MAX_FILE_SIZE = 64 << 20,
	TAB_WIDTH = 8,
	CONTINUATION_COLUMN = 5, // of fixed-form Fortran, from 0
};

enum line_kind {
	LINE_IGNORED, // its indentation says nothing: blank, comment, label, lone brace
	LINE_CODE,
	LINE_LOOP,
	LINE_CLOSER,    // "}", "end do", "10 continue"
	LINE_WHILE,     // the test that ends a do-while loop
	LINE_DIRECTIVE, // of OpenMP
	LINE_PARALLEL,  // the loops around a parallel region are in another function
};

struct source_line {
	enum line_kind kind;
	int indent;
};

static void release_lines(void *lines)
{
	g_array_unref(lines);
}

void source_text_init(struct source_text *text, struct lines *lines, uint64_t built_ns)
{
	*text = (struct source_text){lines, built_ns,
				     g_hash_table_new_full(NULL, NULL, NULL, release_lines)};
}

void source_text_deinit(struct source_text *text)
{
	g_hash_table_unref(text->files);
}

static size_t word_length(const char *at)
{
	size_t length = 0;
	while (g_ascii_isalnum(at[length]) || at[length] == '_')
		length++;
	return length;
}

static bool starts_with_word(const char *at, const char *word)
{
	size_t length = strlen(word);
	return !g_ascii_strncasecmp(at, word, length) && !word_length(at + length);
}

static bool starts_loop(const char *at)
{
	const char *rest = at + word_length(at);
	rest += strspn(rest, " \t");
	if (rest[0] == ':' && rest[1] != ':') // after a label or a construct's name
		at = rest + 1 + strspn(rest + 1, " \t");
	return starts_with_word(at, "for") || starts_with_word(at, "while") ||
	       starts_with_word(at, "do") || starts_with_word(at, "forall");
}

static bool closes_block(const char *at)
{
	return *at == '}' || starts_with_word(at, "enddo") || starts_with_word(at, "endif") ||
	       ((starts_with_word(at, "end") || starts_with_word(at, "continue")) &&
		!strchr(at, ';'));
}

static bool is_final_test(const char *at, enum line_kind previous)
{
	if (*at == '}')
		return starts_with_word(at + strspn(at, "} \t"), "while");
	return previous == LINE_CLOSER && starts_with_word(at, "while") &&
	       g_str_has_suffix(at, ");") && strchr(at, ';')[1] == '\0';
}

static enum line_kind remark_kind(const char *line)
{
	const char *omp = strcasestr(line, "$omp");
	if (!omp && strstr(line, "pragma"))
		omp = strstr(line, "omp");
	if (!omp || strcasestr(omp, "end "))
		return LINE_IGNORED;
	return strcasestr(omp, "parallel") ? LINE_PARALLEL : LINE_DIRECTIVE;
}

static bool is_remark(const struct source_line *line)
{
	return line->kind == LINE_IGNORED || line->kind == LINE_DIRECTIVE ||
	       line->kind == LINE_PARALLEL;
}

// `line` has no trailing white space.
static struct source_line classify(const char *line, bool is_fixed_form, enum line_kind previous)
{
	struct source_line result = {LINE_IGNORED, 0};
	const char *at = line;
	for (; *at == ' ' || *at == '\t' || g_ascii_isdigit(*at); at++) // with a Fortran label
		result.indent += *at == '\t' ? TAB_WIDTH - result.indent % TAB_WIDTH : 1;
	bool is_no_code = !*at || strchr("!#", *at) || g_str_has_prefix(at, "//") ||
			  g_str_has_prefix(at, "/*") ||
			  (is_fixed_form && result.indent <= CONTINUATION_COLUMN);
	if (is_no_code)
		result.kind = remark_kind(at);
	else if (is_final_test(at, previous))
		result.kind = LINE_WHILE;
	else if (closes_block(at))
		result.kind = LINE_CLOSER;
	else if (starts_loop(at))
		result.kind = LINE_LOOP;
	else if (strcmp(at, "{") != 0 && !g_str_has_suffix(at, ":"))
		result.kind = LINE_CODE;
	return result;
}

static GArray *read_lines(const struct source_text *text, const char *path)
{
	GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct source_line));
	struct stat status;
	g_autofree char *contents = NULL;
	size_t size;
	// Files under /proc claim to be empty, and may block or never end.
	if (stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size ||
	    status.st_size > MAX_FILE_SIZE ||
	    status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec >
		    text->built_ns ||
	    !g_file_get_contents(path, &contents, &size, NULL) ||
	    !source_fits_lines(text->lines, path, contents, size))
		return lines;
	const char *suffix = strrchr(path, '.');
	bool is_fixed_form = suffix && (!g_ascii_strcasecmp(suffix, ".f") ||
					!g_ascii_strcasecmp(suffix, ".for") ||
					!g_ascii_strcasecmp(suffix, ".f77"));
	struct source_line line = {LINE_IGNORED, 0};
	bool is_in_comment = false;
	for (char *rest = contents; rest;) {
		const char *words = g_strchomp(strsep(&rest, "\n"));
		line = classify(is_in_comment ? "" : words, is_fixed_form, line.kind);
		if (is_in_comment || g_str_has_prefix(words + strspn(words, " \t"), "/*"))
			is_in_comment = !strstr(words, "*/");
		g_array_append_val(lines, line);
	}
	return lines;
}

// NULL if the file has no such line. Earlier lines lie before the one returned.
static const struct source_line *find_line(struct source_text *text, const char *path, int line)
{
	GArray *lines = g_hash_table_lookup(text->files, path);
	if (!lines) {
		lines = read_lines(text, path);
		g_hash_table_insert(text->files, (void *)path, lines);
	}
	return line >= 1 && (unsigned)line <= lines->len
		       ? &g_array_index(lines, struct source_line, line - 1)
		       : NULL;
}

int source_text_loop_around(struct source_text *text, const char *path, int line, int limit)
{
	const struct source_line *at = find_line(text, path, line);
	if (!at || at->kind == LINE_PARALLEL)
		return 0;
	int indent = is_remark(at) ? INT_MAX : at->indent;
	indent += at->kind == LINE_CLOSER || at->kind == LINE_WHILE; // part of what it closes
	bool is_adjacent = at->kind == LINE_CODE ||
			   at->kind == LINE_LOOP; // old Fortran often does not indent a loop's body
	for (at--, line--; line >= MAX(limit, 1); at--, line--) {
		if (at->kind == LINE_PARALLEL && at->indent < indent)
			return 0;
		if (is_remark(at))
			continue;
		if (at->kind == LINE_LOOP && at->indent < indent + is_adjacent)
			return line;
		indent = MIN(indent, at->indent);
		is_adjacent = false;
	}
	return 0;
}

int source_text_loop_at(struct source_text *text, const char *path, int line, int limit)
{
	const struct source_line *at = find_line(text, path, line);
	int own = line;
	if (at && (at->kind == LINE_DIRECTIVE || at->kind == LINE_PARALLEL))
		while (at && is_remark(at))
			at = find_line(text, path, ++own);
	if (at && at->kind == LINE_LOOP)
		return own >= limit ? own : 0;
	return source_text_loop_around(text, path, line, limit);
}

bool source_text_loop_body(struct source_text *text, const char *path, int statement,
			   struct loop_body *body)
{
	int indent = find_line(text, path, statement)->indent;
	*body = (struct loop_body){statement, statement + 1};
	for (const struct source_line *at; (at = find_line(text, path, body->limit));
	     body->limit++) {
		if (is_remark(at))
			continue;
		bool closes = at->kind == LINE_CLOSER || at->kind == LINE_WHILE;
		if (at->kind != LINE_CLOSER)
			body->last = body->limit;
		if (at->indent <= indent)
			return closes && at->indent == indent;
	}
	return false;
}

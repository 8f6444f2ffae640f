// Goes by indentation, which also tells the extent of a C loop without braces.
#include "symbolize/source/loop_statements.h"

#include "base/files.h"
#include "symbolize/source/check.h"
#include "symbolize/source/scanner.h"

#include <string.h>
#include <sys/stat.h>

enum {
	MAX_FILE_SIZE = 64 << 20
};

void source_files_init(struct source_files *files, struct lines *lines, uint64_t built_ns)
{
	*files = (struct source_files){
		lines, built_ns,
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)source_text_destroy)};
}

void source_files_deinit(struct source_files *files)
{
	g_hash_table_unref(files->texts);
}

// A file that cannot be read, or is not the one that was compiled, has no lines.
static const struct source_text *text_of(struct source_files *files, const char *path)
{
	struct source_text *text = g_hash_table_lookup(files->texts, path);
	if (text)
		return text;
	struct stat status;
	// Files under /proc claim to be empty, and may block or never end.
	bool is_old = !stat(path, &status) && status.st_size &&
		      status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec <=
			      files->built_ns;
	g_autoptr(GBytes) bytes = is_old ? file_read(path, MAX_FILE_SIZE, NULL) : NULL,
			  none = g_bytes_new(NULL, 0);
	text = source_text_scan(path, bytes && source_fits_lines(files->lines, path, bytes) ? bytes
											    : none);
	g_hash_table_insert(files->texts, (void *)path, text);
	return text;
}

// The first line of the statement on that line, or 0 if the file has no such line.
static int start_of(const struct source_text *text, int line)
{
	if (line < 1 || line > text->line_count)
		return 0;
	while (text->lines[line].kind == LINE_CONTINUATION)
		line--;
	return line;
}

static bool has_indent(const struct source_line *line)
{
	return line->kind >= LINE_CODE;
}

static bool closes(const struct source_line *line)
{
	return line->kind >= LINE_END;
}

static bool opens_construct(const struct source_line *line)
{
	return line->kind == LINE_DIRECTIVE && !code_after(line->code, "end");
}

// The loops around a parallel region are in another function.
static bool opens_region(const struct source_line *line)
{
	return opens_construct(line) && strstr(line->code, "parallel");
}

int loop_statement_around(struct source_files *files, const char *path, int line, int limit)
{
	const struct source_text *text = text_of(files, path);
	line = start_of(text, line);
	const struct source_line *at = &text->lines[line];
	if (opens_region(at))
		return 0;
	int indent = has_indent(at) ? at->indent + closes(at) : INT_MAX;
	// Old Fortran often does not indent a loop's body.
	bool is_adjacent = has_indent(at) && !closes(at);
	while (--line >= MAX(limit, 1)) {
		at = &text->lines[line];
		if (opens_region(at) && at->indent < indent)
			return 0;
		if (!has_indent(at))
			continue;
		if (at->kind == LINE_LOOP && at->indent < indent + is_adjacent)
			return line;
		indent = MIN(indent, at->indent);
		is_adjacent = false;
	}
	return 0;
}

int loop_statement_at(struct source_files *files, const char *path, int line, int limit)
{
	const struct source_text *text = text_of(files, path);
	int own = start_of(text, line);
	if (opens_construct(&text->lines[own]))
		while (own < text->line_count && !has_indent(&text->lines[own]))
			own++;
	if (text->lines[own].kind == LINE_LOOP)
		return own >= limit ? own : 0;
	return loop_statement_around(files, path, line, limit);
}

bool loop_statement_has_chunks(struct source_files *files, const char *path, int statement)
{
	const struct source_text *text = text_of(files, path);
	int above = statement - 1;
	while (above > 0 && text->lines[above].kind <= LINE_CONTINUATION)
		above--;
	const struct source_line *line = &text->lines[above];
	return opens_construct(line) && strstr(line->code, "schedule") &&
	       !strstr(line->code, "(static)");
}

bool loop_statement_body(struct source_files *files, const char *path, int statement,
			 struct loop_body *body)
{
	const struct source_text *text = text_of(files, path);
	const struct source_line *loop = &text->lines[statement];
	*body = (struct loop_body){loop->last_line, statement + 1};
	for (; body->limit <= text->line_count; body->limit++) {
		const struct source_line *at = &text->lines[body->limit];
		if (!has_indent(at))
			continue;
		if (!closes(at) || at->kind == LINE_LOOP_TEST)
			body->last = at->last_line;
		if (at->indent <= loop->indent)
			return closes(at) && at->indent == loop->indent;
	}
	return false;
}

#include "symbolize/source/fortran_calls.h"

#include <string.h>

enum {
	LABEL_COLUMNS = 5
};

struct block {
	int line;
	guint64 label; // of the statement that ends it, for an old-style loop
	bool is_select;
};

// The line without its comment and the contents of its strings, in lower case.
static char *code_of(const char *line, bool fixed_form)
{
	GString *code = g_string_new(NULL);
	bool is_comment = line[0] == '#' || (fixed_form && strchr("cC*", line[0]));
	for (char quote = 0; !is_comment && *line && (quote || *line != '!'); line++)
		if (quote || *line == '"' || *line == '\'')
			quote = (char)(quote == *line ? 0 : quote ? quote : *line);
		else
			g_string_append_c(code, g_ascii_tolower(*line));
	return g_strchomp(g_string_free(code, FALSE));
}

// Joins the statement that starts at *at, without blanks, and leaves *at on its last line.
static char *read_statement(char *const *lines, bool fixed_form, int *at)
{
	GString *statement = g_string_new(NULL);
	bool continues = true;
	for (int next = *at; lines[next] && (continues || statement->len); next++) {
		g_autofree char *code = code_of(lines[next], fixed_form);
		bool marked = fixed_form && strspn(code, " ") == LABEL_COLUMNS &&
			      code[LABEL_COLUMNS] != '0';
		if (!*code && statement->len)
			continue;
		if (!continues && !marked)
			break;
		for (const char *c = code + (marked ? LABEL_COLUMNS + 1 : 0); *c; c++)
			if (!strchr(" \t&", *c))
				g_string_append_c(statement, *c);
		continues = !fixed_form && g_str_has_suffix(code, "&");
		*at = next;
	}
	return g_string_free(statement, FALSE);
}

// Each pattern is compiled once.
#define is(statement, pattern)                                                                     \
	({                                                                                         \
		static GRegex *regex;                                                              \
		regex = regex ? regex                                                              \
			      : g_regex_new(pattern, G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);     \
		g_regex_match(regex, statement, 0, NULL);                                          \
	})

static struct block *innermost(GArray *blocks)
{
	return &g_array_index(blocks, struct block, blocks->len - 1);
}

static void close_block(GArray *blocks, GArray *calls, int line)
{
	for (guint i = 0; i < calls->len; i++)
		if (g_array_index(calls, struct fortran_call, i).block_line ==
		    innermost(blocks)->line)
			g_array_index(calls, struct fortran_call, i).block_end = line;
	g_array_set_size(blocks, blocks->len - 1);
}

static void follow_blocks(GArray *blocks, GArray *calls, const char *statement, guint64 label,
			  int line)
{
	while (label && innermost(blocks)->label == label && !is(statement, "enddo"))
		close_block(blocks, calls, line);
	bool is_else = is(statement, "else(if\\(.*\\)then)?\\w*$") && !is(statement, "elsewhere");
	if (blocks->len > 1 && (is_else || is(statement, "end(do|if|select)\\w*$")))
		close_block(blocks, calls, is_else ? line - 1 : line);
	bool is_select = is(statement, "(\\w+:)?select(case|type|rank)\\(");
	// Without its comma, `do 10 i = 1.5` would be an assignment.
	bool is_loop = is(statement, "(\\w+:)?do(\\d*,?(\\w+=(?:[^(),]|(\\((?:[^()]|(?4))*\\)))*,|"
				     "while\\(|concurrent\\()|$)");
	if (is_else || is_select || is_loop || is(statement, "(\\w+:)?if\\(.*\\)then$")) {
		guint64 end_label =
			is(statement, "do\\d") ? g_ascii_strtoull(statement + 2, NULL, 10) : 0;
		g_array_append_vals(blocks, &(struct block){line, end_label, is_select}, 1);
	}
}

GArray *fortran_calls_find(char *const *lines, bool fixed_form, int first, const char *subroutine)
{
	GArray *calls = g_array_new(FALSE, FALSE, sizeof(struct fortran_call));
	g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(struct block));
	g_array_append_vals(blocks, &(struct block){.line = first}, 1);
	g_autofree char *name = g_ascii_strdown(subroutine, -1),
			*call = g_strconcat("call", name, "(", NULL);
	int at = first, count = (int)g_strv_length((char **)lines), interfaces = 0;
	for (; at < count; at++) {
		int line = at + 1;
		g_autofree char *labelled = read_statement(lines, fixed_form, &at);
		const char *statement = labelled + strspn(labelled, "0123456789");
		interfaces +=
			is(statement, "(abstract)?interface[^=]*$") - is(statement, "endinterface");
		if (interfaces > 0)
			continue;
		if (is(statement, "(contains|end|end(subroutine|function|program|procedure)\\w*)$"))
			break;
		if (strstr(statement, call))
			g_array_append_vals(calls,
					    &(struct fortran_call){line, at + 1,
								   innermost(blocks)->line, 0,
								   innermost(blocks)->is_select},
					    1);
		follow_blocks(blocks, calls, statement, g_ascii_strtoull(labelled, NULL, 10), line);
	}
	while (blocks->len)
		close_block(blocks, calls, at + 1);
	return calls;
}

#include "symbolize/source/directives.h"

#include <string.h>

static const char *skip_blanks(const char *at)
{
	return at + strspn(at, " \t");
}

// Returns what follows the word and its blanks, or NULL.
static const char *after(const char *at, const char *word)
{
	return at && !g_ascii_strncasecmp(at, word, strlen(word)) ? skip_blanks(at + strlen(word))
								  : NULL;
}

static const char *after_sentinel(const char *line, bool is_fortran)
{
	const char *at = skip_blanks(line);
	if (!is_fortran)
		return after(after(after(at, "#"), "pragma"), "omp");
	return *at && strchr(at == line ? "!cC*" : "!", *at) ? after(at + 1, "$omp") : NULL;
}

// Fixed form marks the line that continues, in column 6, and free form the one before.
static bool is_continued(char **lines, int index, bool is_fortran)
{
	const char *next = lines[index + 1];
	if (!next || !is_fortran)
		return next && g_str_has_suffix(lines[index], "\\");
	if (!after_sentinel(next, true))
		return false;
	const char *own = after_sentinel(lines[index], true), *mark = strchr(own, '&');
	return (mark && mark > own && mark < strchrnul(own, '!')) ||
	       (next[1] == '$' && next[5] && !strchr(" \t0", next[5]));
}

// Its words in lower case, without comments. Moves *index to its last line.
static char *read_directive(char **lines, int *index, bool is_fortran)
{
	GString *words = g_string_new(NULL);
	for (const char *at = after_sentinel(lines[*index], is_fortran);;) {
		const char *comment = is_fortran ? strchr(at, '!') : strstr(at, "//");
		g_string_append_len(words, at, comment ? comment - at : -1);
		if (!is_continued(lines, *index, is_fortran))
			return g_string_free(g_string_ascii_down(words), FALSE);
		++*index;
		at = is_fortran ? after_sentinel(lines[*index], true) : lines[*index];
	}
}

// To the first semicolon or closing brace outside all brackets.
static int end_of_c_statement(char **lines, int index)
{
	int depth = 0;
	bool in_comment = false;
	for (; lines[index]; index++) {
		char quote = 0;
		for (const char *at = *skip_blanks(lines[index]) == '#' ? "" : lines[index]; *at;
		     at++) {
			if (in_comment) {
				in_comment = !g_str_has_prefix(at, "*/");
				at += !in_comment;
			} else if (quote) {
				quote = *at == quote ? 0 : quote;
				at += *at == '\\' && at[1];
			} else if (g_str_has_prefix(at, "//")) {
				break;
			} else if (g_str_has_prefix(at, "/*")) {
				in_comment = true;
				at++;
			} else if (strchr("\"'", *at)) {
				quote = *at;
			} else {
				depth += (strchr("({", *at) != NULL) - (strchr(")}", *at) != NULL);
				if (depth <= 0 && strchr(";}", *at))
					return index;
			}
		}
	}
	return index - 1;
}

static bool matches(const char *pattern, const char *line)
{
	return g_regex_match_simple(pattern, line, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static int end_of_fortran_loop(char **lines, int index)
{
	gint64 label = 0; // of the outermost loop, which then ends there
	for (int depth = 0; lines[index]; index++) {
		const char *line = lines[index], *word = strcasestr(line, "do");
		if (label && g_ascii_strtoll(line, NULL, 10) == label)
			return index;
		if (label || !word)
			continue;
		if (matches("^[\\s\\d]+(\\w+\\s*:\\s*)?do\\b(?!\\s*[=(])|^(\\w+\\s*:\\s*)?do\\s",
			    line)) {
			gint64 own = g_ascii_strtoll(word + 2, NULL, 10);
			label = depth ? 0 : own;
			depth += own == 0;
		} else if (matches("^\\s*end\\s*do\\b", line) && --depth <= 0) {
			return index;
		}
	}
	return index - 1;
}

// Whether the words begin with this one, and not with a longer name of the same start.
static bool starts_with(const char *words, const char *word)
{
	return after(words, word) && !g_ascii_isalpha(words[strlen(word)]);
}

static int end_of_fortran_block(char **lines, int index, const char *word)
{
	int depth = 1;
	for (int at = index; lines[at]; at++) {
		const char *words = after_sentinel(lines[at], true);
		bool is_end = starts_with(after(words, "end"), word);
		// The end of a combined loop is optional, so it nests nothing.
		if (!after(after(is_end ? after(words, "end") : words, word), "do"))
			depth += starts_with(words, word) - is_end;
		if (!depth)
			return at;
	}
	return index;
}

#define KIND(name) (1U << RAW_OMP_##name)
static const struct form {
	const char *word;
	unsigned kinds;
	bool is_loop;
} forms[] = {
	{"parallel", KIND(PARALLEL), false},
	{"for", KIND(BARRIER), true},
	{"do", KIND(BARRIER), true},
	{"sections", KIND(BARRIER), false},
	{"workshare", KIND(BARRIER), false},
	{"single", KIND(BARRIER) | KIND(SINGLE), false},
	{"critical", KIND(CRITICAL), false},
	{"atomic", KIND(ATOMIC), false},
	{"ordered", KIND(ORDERED), false},
	{"task", KIND(TASK), false},
	{"taskgroup", KIND(TASKGROUP), false},
	{"taskloop", KIND(TASK) | KIND(TASKGROUP) | KIND(TASKLOOP), true},
};

// `next` is the index of the line after the directive. Returns that of the last.
static int end_of_fortran(char **lines, int next, const struct form *form, const char *words)
{
	if (!form->is_loop && !after(after(words, form->word), "do"))
		return end_of_fortran_block(lines, next, form->word);
	int last = end_of_fortran_loop(lines, next), end = last + 1;
	while (lines[end] && !*skip_blanks(lines[end]))
		end++;
	return lines[end] && after(after(after_sentinel(lines[end], true), "end"), form->word)
		       ? end
		       : last;
}

// A doacross loop waits at its sink. The code from there to the source is what it waited to run.
static void end_sink(GArray *directives, int last_line)
{
	struct directive *last =
		directives->len ? &g_array_index(directives, struct directive, directives->len - 1)
				: NULL;
	if (last && last->kinds == KIND(ORDERED))
		last->last_line = MAX(last->last_line, last_line);
}

static void add(GArray *directives, char **lines, int first, int next, const char *words,
		bool is_fortran)
{
	struct directive directive = {first + 1, next, .is_barrier = starts_with(words, "barrier")};
	const struct form *form = forms;
	while (form < forms + G_N_ELEMENTS(forms) && !starts_with(words, form->word))
		form++;
	if (directive.is_barrier) {
		directive.kinds = KIND(BARRIER);
	} else if (starts_with(words, "ordered") && matches("\\(\\s*source\\b", words)) {
		end_sink(directives, next);
	} else if (form < forms + G_N_ELEMENTS(forms) && lines[next]) {
		int last = is_fortran ? end_of_fortran(lines, next, form, words)
				      : end_of_c_statement(lines, next);
		const char *end = is_fortran ? after_sentinel(lines[last], true) : NULL;
		bool has_no_barrier = strstr(words, "nowait") || (end && strcasestr(end, "nowait"));
		directive.last_line = last + 1;
		directive.kinds = form->kinds & ~(has_no_barrier ? KIND(BARRIER) : 0);
	}
	if (directive.kinds)
		g_array_append_val(directives, directive);
}

GArray *directives_find(char **lines, bool is_fortran)
{
	GArray *directives = g_array_new(FALSE, FALSE, sizeof(struct directive));
	for (int index = 0; lines[index]; index++) {
		if (!after_sentinel(lines[index], is_fortran))
			continue;
		int first = index;
		g_autofree char *words = read_directive(lines, &index, is_fortran);
		add(directives, lines, first, index + 1, words, is_fortran);
	}
	return directives;
}

const struct directive *directive_around(const GArray *directives, enum raw_construct_kind kind,
					 int line)
{
	for (guint i = directives->len; i--;) {
		const struct directive *directive = &g_array_index(directives, struct directive, i);
		if (directive->kinds >> kind & 1 && directive->line <= line &&
		    line <= directive->last_line)
			return directive;
	}
	return NULL;
}

#include "symbolize/source/directives.h"

#include <string.h>

// The line of the first semicolon or closing brace outside all brackets, from `line` on.
static int end_of_c_statement(const struct source_text *text, int line)
{
	for (int depth = 0; line < text->line_count; line++)
		for (const char *at = text->lines[line].code;
		     *at && text->lines[line].kind != LINE_DIRECTIVE; at++) {
			depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
			if (depth <= 0 && (*at == ';' || *at == '}'))
				return line;
		}
	return line;
}

static const char *directive_on(const struct source_text *text, int line)
{
	return text->lines[line].kind == LINE_DIRECTIVE ? text->lines[line].code : NULL;
}

// With the directive that ends the loop, which is optional.
static int end_of_fortran_loop(const struct source_text *text, int line, const char *word)
{
	while (line < text->line_count && text->lines[line].kind != LINE_LOOP)
		line++;
	int last = MAX(text->lines[line].block_end, line);
	for (int end = last + 1; end <= text->line_count && text->lines[end].kind < LINE_CODE;
	     end++)
		if (directive_on(text, end))
			return code_after(code_after(directive_on(text, end), "end"), word) ? end
											    : last;
	return last;
}

static int end_of_fortran_block(const struct source_text *text, int first, const char *word)
{
	for (int line = first, depth = 1; line <= text->line_count; line++) {
		const char *words = directive_on(text, line), *ended = code_after(words, "end");
		// The end of a combined loop is optional, so such a loop nests nothing.
		if (!code_after(code_after(ended ? ended : words, word), "do"))
			depth += code_starts_with(words, word) - code_starts_with(ended, word);
		if (!depth)
			return line;
	}
	return first;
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

// The last line that the directive on `line` applies to.
static int end_of_construct(const struct source_text *text, int line, const struct form *form)
{
	int next = text->lines[line].last_line + 1;
	if (!text->is_fortran)
		return end_of_c_statement(text, next);
	if (form->is_loop || code_after(code_after(text->lines[line].code, form->word), "do"))
		return end_of_fortran_loop(text, next, form->word);
	return end_of_fortran_block(text, next, form->word);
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

static void add(GArray *directives, const struct source_text *text, int line)
{
	const char *words = text->lines[line].code;
	struct directive directive = {line, text->lines[line].last_line,
				      .is_barrier = code_starts_with(words, "barrier")};
	const struct form *form = forms;
	while (form < forms + G_N_ELEMENTS(forms) && !code_starts_with(words, form->word))
		form++;
	if (directive.is_barrier) {
		directive.kinds = KIND(BARRIER);
	} else if (code_starts_with(words, "ordered") &&
		   code_starts_with(code_after(strchr(words, '('), "("), "source")) {
		end_sink(directives, directive.last_line);
	} else if (form < forms + G_N_ELEMENTS(forms) && directive.last_line < text->line_count) {
		directive.last_line = end_of_construct(text, line, form);
		directive.kinds = form->kinds;
		const char *end = directive_on(text, directive.last_line);
		if (strstr(words, "nowait") || (end && strstr(end, "nowait")))
			directive.kinds &= ~KIND(BARRIER);
	}
	if (directive.kinds)
		g_array_append_val(directives, directive);
}

GArray *directives_find(const struct source_text *text)
{
	GArray *directives = g_array_new(FALSE, FALSE, sizeof(struct directive));
	for (int line = 1; line <= text->line_count; line++)
		if (directive_on(text, line))
			add(directives, text, line);
	return directives;
}

const struct directive *directive_around(const GArray *directives, enum raw_construct_kind kind,
					 int line)
{
	const struct directive *innermost = NULL;
	for_each (const struct directive, directive, directives)
		if (directive->kinds >> kind & 1 && directive->line <= line &&
		    line <= directive->last_line)
			innermost = directive;
	return innermost;
}

#include "report/text.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
	NARROWEST = 40,
	PIPED_PARAGRAPH = 100
};

static FILE *draft_file, *drafted_for;

struct screen screen_of(FILE *out)
{
	int descriptor = fileno(out == draft_file ? drafted_for : out);
	struct winsize size = {0};
	ioctl(descriptor, TIOCGWINSZ, &size);
	const char *columns = g_getenv("COLUMNS"), *no_color = g_getenv("NO_COLOR");
	gint64 width = size.ws_col;
	if (columns)
		g_ascii_string_to_signed(columns, 10, 1, UNLIMITED, &width, NULL);
	// mpirun gives its processes a terminal wherever its own output goes, but no control of it.
	bool is_users_terminal = tcgetpgrp(descriptor) >= 0;
	return (struct screen){width ? MAX((int)width, NARROWEST) : UNLIMITED,
			       size.ws_row ? size.ws_row : UNLIMITED,
			       is_users_terminal && !(no_color && *no_color) &&
				       g_strcmp0(g_getenv("TERM"), "dumb") != 0};
}

void draft_begin(struct draft *draft, FILE *out)
{
	draft_file = draft->file = open_memstream(&draft->text, &draft->size);
	drafted_for = out;
}

char *draft_end(struct draft *draft)
{
	draft_file = NULL;
	fclose(draft->file);
	return draft->text;
}

int text_count_lines(const char *text)
{
	int count = 0;
	for (; *text; text++)
		count += *text == '\n';
	return count;
}

char *text_printable(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	GString *safe = g_string_new(NULL);
	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		GUnicodeType type = g_unichar_type(g_utf8_get_char(at));
		bool acts = type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
			    type == G_UNICODE_LINE_SEPARATOR ||
			    type == G_UNICODE_PARAGRAPH_SEPARATOR;
		g_string_append_unichar(safe, acts ? '?' : g_utf8_get_char(at));
	}
	return g_string_free(safe, FALSE);
}

static int width_of(const char *character)
{
	gunichar code = g_utf8_get_char(character);
	return g_unichar_iszerowidth(code) ? 0 : g_unichar_iswide(code) ? 2 : 1;
}

int text_width(const char *printable)
{
	int width = 0;
	for (; *printable; printable = g_utf8_next_char(printable))
		width += width_of(printable);
	return width;
}

const char *text_skip(const char *printable, int width)
{
	while (*printable && (width -= width_of(printable)) >= 0)
		printable = g_utf8_next_char(printable);
	return printable;
}

// The end of the words that fit the width, or else of the first.
static const char *end_of_words(const char *printable, int width)
{
	const char *full = text_skip(printable, width), *end = full,
		   *first_word = printable + strspn(printable, " ");
	while (*full && end > first_word && *end != ' ')
		end--;
	if (!*full || end > first_word)
		return end;
	return strchrnul(MAX(full, first_word), ' ');
}

// A long name or path stays in one piece, to be copied, and starts further left if it must.
static void print_wrapped(FILE *out, const char *prefix, const char *printable, int width)
{
	int indent = text_width(prefix);
	for (const char *line = printable, *end; *line; line = end + strspn(end, " ")) {
		end = end_of_words(line, width - indent);
		g_autofree char *words = g_strchomp(g_strndup(line, end - line));
		int start = CLAMP(width - text_width(words), 0, indent);
		if (line == printable && start == indent) {
			fprintf(out, "%s%s\n", prefix, words);
			continue;
		}
		g_autofree char *alone = g_strchomp(g_strdup(prefix));
		if (line == printable && *alone)
			fprintf(out, "%s\n", alone);
		fprintf(out, "%*s%s\n", start, "", words);
	}
}

int paragraph_width(FILE *out)
{
	int width = screen_of(out).width;
	return width == UNLIMITED ? PIPED_PARAGRAPH : width;
}

void text_paragraph(FILE *out, const char *prefix, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *formatted = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_autofree char *text = text_printable(formatted);
	print_wrapped(out, prefix, text, paragraph_width(out));
}

void text_row(FILE *out, const char *prefix, const char *printable)
{
	g_autofree char *alone = g_strchomp(g_strdup(prefix));
	if (*printable)
		print_wrapped(out, prefix, printable, screen_of(out).width);
	else
		fprintf(out, "%s\n", alone);
}

void text_heading(FILE *out, const char *printable)
{
	bool is_bold = screen_of(out).has_bold;
	fputs(is_bold ? "\033[1m" : "", out);
	text_row(out, "", printable);
	fputs(is_bold ? "\033[0m" : "", out);
}

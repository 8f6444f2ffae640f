#include "report/text.h"

#include "analysis/names.h"

#include <string.h>
#include <unistd.h>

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

// Where the text has filled the width.
static const char *skip_width(const char *printable, int width)
{
	while (*printable && (width -= width_of(printable)) >= 0)
		printable = g_utf8_next_char(printable);
	return printable;
}

char *text_cut(const char *printable, int width)
{
	if (text_width(printable) <= width)
		return g_strdup(printable);
	return g_strdup_printf("%.*s...", (int)(skip_width(printable, width - 3) - printable),
			       printable);
}

char *text_shorten_name(const char *printable, int width)
{
	if (text_width(printable) <= width)
		return g_strdup(printable);
	g_autofree char *plain = name_without_templates(printable, "<...>");
	int excess = text_width(plain) - width;
	return excess > 0 ? g_strconcat("...", skip_width(plain, excess + 4), NULL)
			  : g_steal_pointer(&plain);
}

void text_paragraph(FILE *out, const char *prefix, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *formatted = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_autofree char *text = text_printable(formatted);
	int indent = text_width(prefix);
	for (const char *line = text, *end; *line; line = end + (*end == ' ')) {
		const char *full = end = skip_width(line, PAGE_WIDTH - indent);
		while (*full && end > line && *end != ' ')
			end--;
		if (end == line) // a long path stays in one piece, to be copied
			end = strchrnul(full, ' ');
		fprintf(out, "%*s%.*s\n", line == text ? 0 : indent, line == text ? prefix : "",
			(int)(end - line), line);
	}
}

void text_heading(FILE *out, const char *printable)
{
	const char *no_color = g_getenv("NO_COLOR");
	bool bold = isatty(fileno(out)) && !(no_color && *no_color) &&
		    g_strcmp0(g_getenv("TERM"), "dumb") != 0;
	fprintf(out, bold ? "\033[1m%s\033[0m\n" : "%s\n", printable);
}

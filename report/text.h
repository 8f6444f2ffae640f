// Makes text fit for a terminal: safe, measured, and wrapped to its width. Nothing is ever cut off,
// and nothing here depends on the locale. Results are the caller's to free.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

enum {
	UNLIMITED = 1 << 24
};

// $COLUMNS, or else the terminal's size. A pipe or a file is UNLIMITED both ways.
struct screen {
	int width, height;
	bool has_bold;
};

struct screen screen_of(FILE *out);

// Text that is laid out for `out`, to be measured before it is printed there. One at a time.
struct draft {
	FILE *file;
	char *text;
	size_t size;
};

void draft_begin(struct draft *draft, FILE *out);
char *draft_end(struct draft *draft);
int text_count_lines(const char *text);

// Valid UTF-8, in which control and direction-changing characters are replaced.
char *text_printable(const char *text);
int text_width(const char *printable);
// Where the text has filled the width.
const char *text_skip(const char *printable, int width);

// Where paragraphs wrap: also in a pipe, whose reader may be a batch job's log.
int paragraph_width(FILE *out);
// Prints a paragraph of any text, with later lines indented as far as the prefix is wide.
void text_paragraph(FILE *out, const char *prefix, const char *format, ...) G_GNUC_PRINTF(3, 4);
// The same for a row of a table, which stays one line in a pipe.
void text_row(FILE *out, const char *prefix, const char *printable);
// Prints a printable row, in bold on a terminal.
void text_heading(FILE *out, const char *printable);

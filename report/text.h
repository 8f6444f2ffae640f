// Makes text fit for a terminal: safe, measured, and no wider than the page. Nothing here depends
// on the locale. Results are the caller's to free.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

enum {
	PAGE_WIDTH = 100
};

// Valid UTF-8, in which control and direction-changing characters are replaced.
char *text_printable(const char *text);
int text_width(const char *printable);
// Cuts the end off.
char *text_cut(const char *printable, int width);
// Drops template arguments first, then the front: the last part of a name tells the most.
char *text_shorten_name(const char *printable, int width);

// Prints a paragraph of any text, with later lines indented as far as the prefix is wide.
void text_paragraph(FILE *out, const char *prefix, const char *format, ...) G_GNUC_PRINTF(3, 4);
// Prints a printable line, in bold on a terminal.
void text_heading(FILE *out, const char *printable);

// Finds loop statements in source files. gcc gives the test of a vectorised Fortran loop or of an
// OpenMP loop no line of its own, and `do {` or `for (;;)` has no code, so only the text can tell.
#pragma once

#include "symbolize/dwarf/lines.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct source_text {
	struct lines *lines;
	uint64_t built_ns; // files changed after this are not believed
	GHashTable *files; // an interned path to what is known of its lines
};

void source_text_init(struct source_text *text, struct lines *lines, uint64_t built_ns);
void source_text_deinit(struct source_text *text);

// The loop statement on `line` or under an OpenMP directive there, or else the innermost one around
// it, no earlier than line `limit`. 0 if there is none or the file cannot be read.
int source_text_loop_at(struct source_text *text, const char *path, int line, int limit);
// The same, for a statement strictly around `line`.
int source_text_loop_around(struct source_text *text, const char *path, int line, int limit);

struct loop_body {
	int last;  // the line on which its last statement starts
	int limit; // the line of the `}` or `end do` that closes it
};

// For a loop statement that was found. False unless the indentation leaves no doubt.
bool source_text_loop_body(struct source_text *text, const char *path, int statement,
			   struct loop_body *body);

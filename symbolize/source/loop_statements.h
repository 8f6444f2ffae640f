// Finds loop statements in source files. gcc gives the test of a vectorised Fortran loop or of an
// OpenMP loop no line of its own, and `do {` or `for (;;)` has no code, so only the text can tell.
#pragma once

#include "symbolize/dwarf/lines.h"

struct source_files {
	struct lines *lines;
	uint64_t built_ns; // files changed after this are not believed
	GHashTable *texts; // from an interned path to its struct source_text
};

void source_files_init(struct source_files *files, struct lines *lines, uint64_t built_ns);
void source_files_deinit(struct source_files *files);

// The loop statement on `line` or under an OpenMP directive there, or else the innermost one around
// it, no earlier than line `limit`. 0 if there is none or the file cannot be read.
int loop_statement_at(struct source_files *files, const char *path, int line, int limit);
// The same, for a statement strictly around `line`.
int loop_statement_around(struct source_files *files, const char *path, int line, int limit);

// Whether the directive above a loop statement that was found deals its trips out in chunks.
bool loop_statement_has_chunks(struct source_files *files, const char *path, int statement);

struct loop_body {
	int last;  // the last line of its last statement
	int limit; // the line of the `}` or `end do` that closes it
};

// For a loop statement that was found. False unless the indentation leaves no doubt.
bool loop_statement_body(struct source_files *files, const char *path, int statement,
			 struct loop_body *body);

// Cuts C, C++ and Fortran source into statements and OpenMP directives. No other file knows about
// source forms, comments, strings or continuation lines. This is no parser: a statement is known by
// its first word, and in C each line counts as one statement.
#pragma once

#include "base/arrays.h"

#include <stdbool.h>

enum line_kind {
	LINE_EMPTY,        // blank, a comment, or for the preprocessor
	LINE_CONTINUATION, // of a statement or directive
	LINE_DIRECTIVE,    // of OpenMP
	LINE_LABEL,        // of C, or a lone "{": its indentation says nothing
	LINE_CODE,
	LINE_LOOP,
	LINE_SELECT,      // of Fortran
	LINE_END,         // "}", "end do", "10 continue"
	LINE_LOOP_TEST,   // the "} while" of C
	LINE_ROUTINE_END, // of Fortran, also "contains"
};

struct source_line {
	enum line_kind kind;
	int indent; // in columns, with a Fortran label
	// The whole statement that starts here, in lower case, without comments and the contents of
	// strings; in Fortran also without its label and blanks. A directive's words after "omp".
	const char *code;
	int last_line; // of the statement
	// In Fortran, else 0. A block is a do loop, a branch of an if, or a select.
	int block;     // the line that opens the innermost block around the statement
	int block_end; // the last line of the block that the statement opens
};

typedef struct source_text {
	bool is_fortran;
	int line_count;
	struct source_line *lines; // by number, from 1
	GStringChunk *strings;
} SourceText;

// The suffix, or else the text, tells the language. Any bytes will do as the text.
struct source_text *source_text_scan(const char *path, GBytes *bytes);
void source_text_destroy(struct source_text *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceText, source_text_destroy)

// What follows `word` and its blanks, if the code starts so; else NULL, also for NULL.
const char *code_after(const char *code, const char *word);
// Whether the code starts with that word, and not with a longer name.
bool code_starts_with(const char *code, const char *word);

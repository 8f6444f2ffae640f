// Finds OpenMP directives, and the lines that each applies to, in C, C++ and Fortran source.
#pragma once

#include "format/raw.h"
#include "symbolize/source/scanner.h"

struct directive {
	int line, last_line;
	unsigned kinds;  // a bit for each raw_construct_kind whose calls it may make
	bool is_barrier; // an explicit one
};

// An array of struct directive in order, which the caller unrefs.
GArray *directives_find(const struct source_text *text);

// The innermost directive of that kind that applies to the line, or NULL.
const struct directive *directive_around(const GArray *directives, enum raw_construct_kind kind,
					 int line);

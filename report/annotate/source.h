// A source file's statements with their costs.
#pragma once

#include "report/annotate/listing.h"
#include "symbolize/source/scanner.h"

// NULL if the file's text is missing, or may not be that of the build.
struct source_text *source_scan(const struct source_file *file);
// The first and the last line of a continued Fortran statement; else the line itself, also without
// a text.
int statement_first(const struct source_text *text, int line);
int statement_last(const struct source_text *text, int line);

// The costs of one routine's lines in one file, or of a whole file's.
struct block {
	int function, file;
	int first, last;
	double self_s;
	struct source_text *text; // or NULL
	GHashTable *costs;        // by each statement's first line
};

// Prints lines first to last. Long stretches without cost are left out unless `whole`.
void block_print(FILE *out, const struct report *report, const struct block *block, int first,
		 int last, bool whole);

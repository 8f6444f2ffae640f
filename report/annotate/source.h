// A source file's statements with their costs.
#pragma once

#include "analysis/statements.h"
#include "report/annotate/listing.h"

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

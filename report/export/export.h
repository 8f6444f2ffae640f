// A profile in the formats of other programs (docs/exports.md).
#pragma once

#include "aggregate/trace/spans.h"
#include "report/records.h"

// The profile's values must be loaded.
struct export
{
	const struct report *report;
	struct tracer *tracer;
	bool (*is_interrupted)(void); // asked now and then; the output is then left unfinished
};

void folded_write(FILE *out, const struct export *export);
void callgrind_write(FILE *out, const struct export *export);
void perfetto_write(FILE *out, const struct export *export);
void gnu_write(FILE *out, const struct export *export);

// Writes NAME.otf2, NAME.def and NAME/ into a directory that has none of them.
// Fails in a build without the OTF2 library.
bool otf2_write(const char *directory, const char *name, const struct export *export,
		GError **error);

// A profile in the formats of other programs (docs/internals/exports.md).
#pragma once

#include "aggregate/trace/spans.h"
#include "report/records.h"

// The profile's values must be loaded.
struct export
{
	const struct report *report;
	struct tracer *tracer;
};

// For output_file, with a struct export as the subject.
void folded_write(FILE *out, const void *subject);
void callgrind_write(FILE *out, const void *subject);
void perfetto_write(FILE *out, const void *subject);
void gnu_write(FILE *out, const void *subject);

// Writes NAME.otf2, NAME.def and NAME/ into a directory that has none of them.
// Fails in a build without the OTF2 library.
bool otf2_write(const char *directory, const char *name, const struct export *export,
		GError **error);

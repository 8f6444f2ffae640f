// Puts an export in its place whole or not at all, and never in that of a profile's own files.
#pragma once

#include "report/export/export.h"

// Replaces a file that is there. "-" is standard output.
bool output_file(const char *path, struct readers readers, void (*write)(FILE *, const void *),
		 const void *subject, GError **error);
// The same for an export, which is told when to stop early.
bool output_stream(const char *path, void (*write)(FILE *, const struct export *),
		   struct export *export, GError **error);

// `path` is a directory, or an anchor NAME.otf2 if NAME is free too. Replaces nothing. Returns the
// anchor's path, which the caller frees, or NULL.
char *output_otf2(const char *path, struct export *export, GError **error);

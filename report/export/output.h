// Puts an export in its place whole or not at all, and never in that of a profile's own files.
#pragma once

#include "report/export/export.h"

// Replaces a file that is there. "-" is standard output.
bool output_file(const char *path, struct readers readers, void (*write)(FILE *, const void *),
		 const void *subject, GError **error);
// For a long write to ask now and then. The output is then dropped, and may be left unfinished.
bool output_is_interrupted(void);

// `path` is a directory, or an anchor NAME.otf2 if NAME is free too. Replaces nothing. Returns the
// anchor's path, which the caller frees, or NULL.
char *output_otf2(const char *path, const struct export *export, GError **error);

// The statements of a profile's source files.
#pragma once

#include "profile/profile.h"
#include "symbolize/source/scanner.h"

// NULL if the file's text is missing, or may not be that of the build.
struct source_text *source_scan(const struct source_file *file);
// The first and the last line of a continued Fortran statement; else the line itself, also without
// a text.
int statement_first(const struct source_text *text, int line);
int statement_last(const struct source_text *text, int line);

// Whether what the user typed means a function or a file.
#pragma once

#include <stdbool.h>

// With each outermost <...> replaced. The caller frees it.
char *name_without_templates(const char *name, const char *replacement);
// In any letter case, whole or by the last parts, with or without template arguments or Fortran's
// trailing underscore.
bool name_matches(const char *name, const char *typed);
// Whole or by the last components.
bool path_matches(const char *path, const char *typed);

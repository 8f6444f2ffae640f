// What is a library's, and so not the user's own: by module, and by routine for code that is
// compiled into the user's modules.
#pragma once

#include <stdbool.h>

bool module_is_library(const char *path);
// `file` may be NULL.
bool routine_is_library(const char *name, const char *file);
// Whether the system's package manager has put it there.
bool path_is_packaged(const char *path);
bool module_is_interpreter(const char *name);
// For a Python source file that is no script of the user's: "numpy", or "python" for the standard
// library. Otherwise NULL. The caller frees it.
char *python_package_of(const char *file);

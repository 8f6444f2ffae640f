// Finds a program or library by its build ID, when it is no longer where it ran.
#pragma once

// The path of a file with that ID and its code: one of `places`, which may be NULL, or one below
// them, or one among the debug files. NULL if there is none. The caller frees it.
char *search_build(const char *build_id, char *const *places);

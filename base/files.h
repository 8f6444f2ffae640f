// Reading and removing files, whose names may come from a profile, and so could be anything.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Refuses what is no regular file, such as a FIFO that would block, or is larger than the limit.
// The message does not repeat the path.
GBytes *file_read(const char *path, size_t largest, GError **error);
// A file of /proc or /sys without the blanks around it, or "". The caller frees it.
char *file_text(const char *directory, const char *name);

// A text's lines as a compiler counts them, in valid UTF-8.
char **source_split(GBytes *text);

// Removes a file, or a directory with all that it holds. Follows no link.
void file_remove_tree(const char *path);

bool directory_holds(const char *directory, const char *name);
// Removes the files whose names match a regular expression.
void directory_remove_matching(const char *directory, const char *pattern);
// Waits for others who lock it, where the file system can. Closing the result, or -1, unlocks it.
int directory_lock(const char *directory);

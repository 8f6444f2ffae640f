// Reading and removing files, whose names may come from a profile, and so could be anything.
#pragma once

#include <glib.h>

// Refuses what is no regular file, such as a FIFO that would block, or is larger than the limit.
// The message does not repeat the path.
GBytes *file_read(const char *path, size_t largest, GError **error);

// A text's lines as a compiler counts them, in valid UTF-8.
char **source_split(GBytes *text);

// Removes a file, or a directory with all that it holds. Follows no link.
void file_remove_tree(const char *path);

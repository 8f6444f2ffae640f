// Reads a file that a host's processes share (format/host_file.h). Each process in it has a path
// like that of a raw file, FILE/OFFSET+SIZE/NAME, which only these functions can open.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Adds the paths of its processes. For a file that cannot be read, or is damaged, it adds the
// file's own path too, so that reading that tells why.
void host_file_list(const char *file, GPtrArray *paths);

// The file that holds a raw file's bytes, which for most is that file itself. The caller frees it.
char *raw_file_holder(const char *path);
// Either kind of path. The message does not repeat it.
GBytes *raw_file_read(const char *path, GError **error);

// Which raw files a directory has, and whether they have changed.
#pragma once

#include <glib.h>
#include <stdbool.h>

// The paths of the raw files, in order.
GPtrArray *list_raw_files(const char *directory, GError **error);

// Changes whenever the raw files do, or can no longer be read; NULL if there is no such directory.
char *raw_stamp(const char *raw_directory);
// Whether the files hold more than when they had this stamp, which may be NULL.
bool raw_has_news(const char *raw_directory, const char *stamp);

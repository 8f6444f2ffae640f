// Which raw files a directory has, and whether they have changed.
#pragma once

#include "aggregate/raw/job.h"

// The paths of a plain or a counted run's raw files, in order.
GPtrArray *list_raw_files(const char *directory, GError **error);
// Reads the job too, and gives it the key of the first readable file if there is no job file.
GPtrArray *list_run_files(const char *directory, struct job *job, GError **error);

// Changes whenever the raw files do, or can no longer be read; NULL if there is no such directory.
char *raw_stamp(const char *raw_directory);
// Whether the files hold more than when they had this stamp, which may be NULL.
bool raw_has_news(const char *raw_directory, const char *stamp);

// The page of one profile (docs/page.md). Its size is bounded, whatever the job's.
#pragma once

#include "report/report.h"

// The profile's values must be loaded.
bool page_write(const char *path, const struct report *report, GError **error);

// Writes the page that a profile's directory keeps, or leaves none.
bool page_leave(const char *directory, struct profile *profile, GError **error);

// The page of a comparison (docs/page.md).
#pragma once

#include "analysis/diff/verdict.h"
#include "report/report.h"

// `record` is the comparison's, from report/diff/records.h.
bool diff_page_write(const char *path, const struct comparison *comparison, json_t *record,
		     const struct verdict *verdict, GError **error);

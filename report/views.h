// Finds a view by its name, and sorts its records.
#pragma once

#include "report/views/view.h"

extern const struct table_view *const table_views[]; // NULL ends the list
const struct table_view *view_named(const char *name);

// By a key or a column's heading: numbers descending, text ascending. A failure lists the choices.
bool view_sort(const struct table_view *view, json_t *records, const char *column, GError **error);

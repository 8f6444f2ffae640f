// One HTML file that holds the page's script, its style and its data, and asks for nothing else.
#pragma once

#include "report/report.h"

// The data's text stays text: nothing else of the user's is written.
bool document_write(const char *path, const json_t *data, GError **error);

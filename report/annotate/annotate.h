// Source or machine code with costs in the margin.
#pragma once

#include "report/report.h"

struct annotation {
	const char *subject; // a function or a source file; NULL for the hottest functions
	bool machine_code;
	int top; // how many of the hottest, or of the matches; 0 for all
	char **source_directories;
};

bool annotate(FILE *out, const struct report *report, const struct annotation *annotation,
	      GError **error);

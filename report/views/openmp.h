// OpenMP's constructs, those that lose most time first.
#pragma once

#include "report/report.h"

// The few that lose most, and an empty line; nothing if none loses much.
void openmp_print_leading(FILE *out, const struct report *report);

// The parallel efficiency and its factors.
#pragma once

#include "report/report.h"

// One line, or nothing for a program that is not parallel.
void efficiency_print_line(FILE *out, const struct report *report);

// A function's machine code with costs in the margin.
#pragma once

#include "report/report.h"

// Long stretches without cost are left out unless `whole`.
void disassembly_print(FILE *out, const struct report *report, int function, bool whole);

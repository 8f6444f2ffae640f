// Says which processes did not end in order, how, and where they were: why a job hung or died.
#pragma once

#include "report/report.h"

#include <stdio.h>

// Prints nothing if all went well.
void endings_print(FILE *out, const struct report *report);

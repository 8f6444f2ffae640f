// Gives each loop the user's routine that it is written in. A loop in a library's template moves to
// the user's code that it runs, such as a lambda, or else to the line that called the template.
#pragma once

#include "symbolize/loops/evidence.h"

// After loop_lines_assign.
void loop_owners_assign(const struct loop_forest *forest, const struct code_source *source);

// Gives each loop of the machine code the lines of the source loop that it came from.
#pragma once

#include "symbolize/loops/loops.h"
#include "symbolize/loops/nest.h"

void loop_lines_assign(const struct loop_forest *forest, const struct code_source *source);

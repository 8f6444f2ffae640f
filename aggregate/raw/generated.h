// Names the frames in generated code from the process's perf map.
#pragma once

#include "aggregate/raw/reader.h"

// Gives each of those frames the address of a struct raw_named_line, or makes it unknown code.
void generated_name_frames(struct raw_process *process);
// Takes in some lines of the map: "START SIZE NAME", with the numbers in hexadecimal.
void generated_read_map(struct raw_process *process, const char *lines);

// Reads what format/settings.h describes into `process`. Needs no malloc in a process that
// is profiled.
#pragma once

#include <stdbool.h>

// False if this process is not to be profiled.
bool settings_read(void);
// If the executable, which has this build ID, is a launcher's copy of the program on the command
// line, makes that one process.program. The copy may be gone by the merge.
void settings_find_original(const char *build_id);

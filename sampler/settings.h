// Reads what format/settings.h describes into `process`. Needs no malloc.
#pragma once

#include <stdbool.h>

// False if this process is not to be profiled.
bool settings_read(void);

// Where this process's files go: raw/, or what stands in for it if the job has renamed or removed
// it. Signal-safe; one caller at a time.
#pragma once

#include <stdbool.h>

// `spare` is as in ENV_SPARE, or "".
void raw_directory_init(const char *spare);
// In a forked child.
void raw_directory_forget(void);

// The one that was found last.
const char *raw_directory(void);
// In the helper thread: lets a later search follow that directory if it is renamed.
void raw_directory_hold(void);
// Looks for another if that one is gone.
void raw_directory_find(bool is_in_helper, bool is_last_write);

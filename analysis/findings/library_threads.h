// The threads that a BLAS starts for itself.
#pragma once

#include "profile/profile.h"

// The module of the one that started a context's thread, or NONE.
int library_of_thread(const struct profile *profile, int context);
// The environment variable that sets their number; NULL if the module is no such library.
const char *library_threads_variable(const struct profile *profile, int module);

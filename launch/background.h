// Finds the processes that a command has left running on this host.
#pragma once

#include "aggregate/raw/job.h"

// Waits a moment for them, as a launcher may exit before the ranks that it has killed are gone.
bool background_remains(const struct job *job);

// In which regions a thread spent the time that has no known place.
#pragma once

#include "aggregate/import/nodes.h"

struct region_pauses {
	double ns[STATES];
};

// By the profile's region + 1, to be freed; or NULL for a thread that named no region itself. Needs
// the values of the thread's samples, timed calls and placed states. Each state adds up to its
// reconciled time.
struct region_pauses *region_pauses_of(const struct thread_import *import);

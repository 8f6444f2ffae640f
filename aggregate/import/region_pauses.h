// In which regions a thread spent the time that has no samples. The next sample is no guide to
// that, as it often falls in the next region.
#pragma once

#include "aggregate/import/reconcile.h"
#include "aggregate/import/thread.h"

enum pause {
	PAUSE_KERNEL,
	PAUSE_UNSAMPLED,
	PAUSE_WAITING,
	PAUSE_BLOCKED,
	PAUSES
};

struct region_pauses {
	double ns[PAUSES];
};

// By the profile's region + 1, to be freed; or NULL for a thread that named no region itself.
// `values` has the thread's samples and timed calls. Each kind adds up to the budget's.
struct region_pauses *region_pauses_of(const struct profile *profile,
				       const struct imported_process *process,
				       const struct raw_thread *raw,
				       const struct reconciled_times *reconciled,
				       const GByteArray *values);

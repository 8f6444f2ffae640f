// Measures the clock, the flop rates and the bandwidths of a host's cores.
#pragma once

#include "analysis/models/machine.h"
#include "machine/trials.h"

// Every member of the crew calls it. A crew of one sets the clock and the rates `alone`, and a
// larger one `cores` and the rates `together`. It fails for all members or none.
bool cores_measure(struct machine *machine, const struct crew *crew, double seconds,
		   GError **error);

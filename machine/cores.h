// Measures the clock, the flop rates and the bandwidths of a host's cores.
#pragma once

#include "analysis/models/machine.h"
#include "machine/trials.h"

// Every worker calls it. A single worker sets the clock and the rates `alone`; several set `cores`
// and the rates `together`. It fails for all workers or for none.
bool cores_measure(struct machine *machine, const struct workers *workers, double seconds,
		   GError **error);

// Measures all the CPUs that this process may use at once, with a thread on each.
#pragma once

#include "analysis/models/machine.h"

// Does nothing with just one CPU.
bool threads_measure(struct machine *machine, double seconds, GError **error);

// Measures MPI: messages between two ranks, and collectives of all.
#pragma once

#include "analysis/models/machine.h"
#include "machine/ranks.h"

// Every rank calls it, and rank 0 gets all the results. Each size is `step` times the last.
void network_measure(struct machine *machine, const struct ranks *ranks, double seconds, int step);

// Each call site's histograms of message sizes and durations, and the traffic between ranks.
#pragma once

#include "aggregate/raw/reader.h"

// For a thread that made calls. The values are as in profile/mpi_values.h.
void message_sizes_append(GByteArray *values, const struct raw_process *process,
			  const struct raw_thread *raw, const int *site_contexts);

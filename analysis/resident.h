// A process's resident memory over time.
#pragma once

#include "profile/profile.h"

enum {
	QUARTERS = 4
};

struct growth {
	double at_bytes[QUARTERS]; // the most so far, at the end of each quarter of the process's
				   // life
	// It has grown in each quarter after the first, as it does if it keeps something of each
	// step.
	bool is_steady;
	double bytes_per_s; // over those quarters
};

// All 0 if it was not measured.
struct growth resident_growth(const struct process *process);

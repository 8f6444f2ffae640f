// Where the time went: by kind and state, at which line of a call, and under which function.
#pragma once

#include "analysis/overview.h"

struct time_share {
	char name[32]; // "MPI", "blocked"
	enum function_kind kind;
	int state; // or NONE
	double seconds;
};

// Computing, and each other kind of time and each state that is worth naming. The caller unrefs it.
GArray *time_shares(const struct profile *profile, const struct overview *overview);

// The place that holds most of the own time of a timed call or a state, or NULL if none does.
const struct row *main_site_of(const struct profile *profile, const struct row *function_row);

// By function: its own time, with that of the system libraries that it calls. The caller frees it.
double *heat_of_functions(const struct profile *profile);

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

// The time in calls on files, in the kernel and asleep that a line has caused.
double time_caused_at(const struct profile *profile, struct frame line);
// By function: its own time, with that of the system libraries, I/O and states that it causes. The
// caller frees it.
double *heat_of_functions(const struct profile *profile);

// How each process ended and where, and which of them likely made a job hang or die.
#pragma once

#include "analysis/overview.h"

struct process_end {
	const struct process *process;
	bool is_orderly;
	char *how;   // "died of SIGSEGV"
	char *place; // where it was last seen: "MPI_Recv (halo.f90:49 <- step.f90:70)", or NULL
	// How long it had been in a call there, or blocked somewhere after it; or 0.
	double in_call_s, unseen_s;
};

// Processes that ended out of order, in the same way and place.
struct ending_group {
	const struct process_end *first;
	GArray *ranks;
	double shortest_call_s, shortest_unseen_s;
};

bool process_is_orderly(const struct process *process);
// As in struct process_end. The caller frees it.
char *last_place_in_words(const struct profile *profile, int context);

// The caller unrefs these arrays. The groups point into `ends`, and the likely cause is the first.
GArray *process_ends(const struct profile *profile, const struct overview *overview);
GArray *ending_groups(const GArray *ends);

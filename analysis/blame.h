// Narrows a cost down to the deepest function, loop or line that still holds most of it.
#pragma once

#include "analysis/findings/findings.h"

// What does not apply is NONE, or 0 for lines.
struct hot_location {
	int function, file, line, end_line, context;
	double share; // of the cost
};

// A part of a cost, and the loop or the context that it is in, which may be NONE.
struct cost {
	int id;
	double seconds;
};

// Within one function, from an array of struct cost.
struct hot_location hot_location_among_loops(const struct profile *profile, int function,
					     const GArray *costs);
// Anywhere on the call paths, in the user's code. The function is NONE if nothing holds most.
struct hot_location hot_location_among_contexts(const struct profile *profile, const GArray *costs);

// "flux::assemble (flux.f90:120-151)". The caller frees it.
char *hot_location_in_words(const struct profile *profile, const struct hot_location *hot_location);
void finding_set_hot_location(struct finding *finding, const struct hot_location *hot_location);

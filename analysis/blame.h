// The rule that picks the code to blame for a cost, for waits and findings alike: go down to the
// deepest code that still holds most of the cost, then up to a function that can take the blame.
#pragma once

#include "profile/profile.h"

// Ranks or threads with equal work differ by less than this factor, as cores differ in speed.
static const double LEAST_IMBALANCE = 1.2;

static inline bool blame_is_most(double part, double whole)
{
	return part > whole / 2;
}

// Whether a function can take the blame, or passes it to its caller. An inlined call says less than
// the routine around it, and so does a helper, which also runs where there is no such cost.
bool blame_stops_at(const struct profile *profile, int function, bool is_inlined, bool is_helper);
// The function's innermost frame from *context up, where it leaves *context. NONE if there is none.
int blame_find_frame(const struct profile *profile, int *context, int function);

// How many times as long the late rank is in the cause's function as the others are on average. NAN
// unless that stands clear of sampling error and of what equal work differs by.
double blame_ratio(const struct profile *profile, const struct cause *cause);
// Whether the late rank clearly spends longer there than the others.
bool blame_is_uneven(const struct profile *profile, const struct cause *cause);

// A part of a cost, and the loop or the context that it is in, which may be NONE.
struct cost {
	int id;
	double seconds;
};

// What does not apply is NONE, or 0 for lines.
struct hot_location {
	int function, file, line, end_line, context;
	double share; // of the cost
};

// The loop of one function that holds most of an array of struct cost, or else the function.
struct hot_location blame_among_loops(const struct profile *profile, int function,
				      const GArray *costs);
// The line, loop or function that does so on any call path. Its function is NONE if there is none.
struct hot_location blame_among_contexts(const struct profile *profile, const GArray *costs);

// What each thread was doing over time, as its `timeline` in thread_values: pairs of LEB128
// numbers, a context + 1 (0: not known) and for how many slots. The thread has the first slot's
// start, and the slots' length. A slot stands for one moment, anywhere in it.
#pragma once

#include "base/cursor.h"
#include "profile/profile.h"

// From when to when a thread was in one context, in seconds since the run's first process began.
struct stretch_of_time {
	double start_s, end_s;
	int context; // or NONE
};

struct timeline_reader {
	struct cursor cursor;
	double now_s, slot_s;
};

// The profile's values must be loaded.
struct timeline_reader timeline_begin(const struct profile *profile, int thread);
bool timeline_next(struct timeline_reader *reader, struct stretch_of_time *stretch);

// From a context or NONE for each slot, and `more` slots in the context `last`. NULL for a count of
// 0.
GBytes *timeline_pack(const int *contexts, size_t count, int last, uint32_t more);
// With each context replaced by its entry in `contexts`; NULL if it is empty.
GBytes *timeline_renumber(struct cursor packed, const int *contexts);
bool timeline_is_valid(const struct profile *profile, GBytes *packed);

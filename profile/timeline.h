// What each thread was doing over time, as its `timeline` in thread_values. The thread has the
// first slot's start, and the slots' length. A slot stands for one moment, anywhere in it.
#pragma once

#include "profile/blob.h"

struct timeline_run {
	int context; // or NONE
	uint32_t slots;
};

extern const struct blob_format timeline_format;

// From when to when a thread was in one context, in seconds since the run's first thread began.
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

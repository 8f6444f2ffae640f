// What --from and --to choose. Only the timeline knows when time was spent, so each context keeps
// the share of its time that its slots there have inside the span.
#pragma once

#include "base/subtotals.h"
#include "profile/profile.h"

struct time_span {
	const struct profile *profile;
	double from_s, to_s;
	int *parents;
	struct subtotals inside, all; // seconds of the thread's timeline, by context
	double whole_share;           // of the thread's life
};

void time_span_init(struct time_span *span, const struct profile *profile, double from_s,
		    double to_s);
void time_span_deinit(struct time_span *span);
void time_span_take_thread(struct time_span *span, int thread);
// Of that thread's time in the context. One without a slot goes by its nearest caller with some.
double time_span_share(const struct time_span *span, int context);

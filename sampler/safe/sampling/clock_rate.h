// The rate at which a thread's CPU really runs, which turns time into cycles where nothing counts
// them. What the system says of it can be a quarter out. Signal-safe.
#pragma once

#include <stdint.h>

struct clock_rate {
	uint32_t samples, measurements;
	uint64_t sum_khz;
};

// Measures now and then, for about 10 us.
void clock_rate_sample(struct clock_rate *rate);
// The mean; 0 if there is none. Any thread may ask.
uint64_t clock_rate_khz(const struct clock_rate *rate);

#include "sampler/safe/sampling/clock_rate.h"

#include "sampler/safe/system/ticks.h"

enum {
	SAMPLES_BETWEEN = 64,
	TRIES = 3,
	SHORT_ROUNDS = 4,
	LONG_ROUNDS = 44
};

// Anything that goes wrong makes a chain take longer, so the fastest holds.
static uint64_t least_ticks(uint32_t rounds)
{
	uint64_t least = UINT64_MAX;
	for (int i = 0; i < TRIES * ARCH_CHAINS; i++) {
		uint64_t start = ticks_now();
		arch_run_chain(i % 2, rounds);
		uint64_t ticks = ticks_between(start, ticks_now());
		least = MIN(ticks, least);
	}
	return least;
}

void clock_rate_sample(struct clock_rate *rate)
{
	if (rate->samples++ % SAMPLES_BETWEEN)
		return;
	// The difference leaves out the reading of the clock.
	uint64_t ticks = ticks_between(least_ticks(SHORT_ROUNDS), least_ticks(LONG_ROUNDS));
	uint64_t ps = ticks_to_ns(1000 * ticks);
	if (!ps)
		return;
	uint64_t cycles = (uint64_t)(LONG_ROUNDS - SHORT_ROUNDS) * ARCH_ROUND_CYCLES;
	STORE(rate->sum_khz, rate->sum_khz + cycles * NS_PER_S / ps);
	STORE(rate->measurements, rate->measurements + 1);
}

uint64_t clock_rate_khz(const struct clock_rate *rate)
{
	uint32_t measurements = LOAD(rate->measurements);
	return measurements ? LOAD(rate->sum_khz) / measurements : 0;
}

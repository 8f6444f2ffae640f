#include "sampler/safe/system/ticks.h"

bool ticks_from_cpu;
uint64_t ticks_length = 1ULL << 32;
int (*ticks_clock_gettime)(clockid_t, struct timespec *);

struct reading {
	uint64_t ticks, ns;
};
static struct reading first;

// The tightest of a few tries, as the thread may lose its CPU between the two clocks.
static struct reading read_both(void)
{
	struct reading best = {0};
	uint64_t best_width = UINT64_MAX;
	for (int i = 0; i < 3; i++) {
		uint64_t before = arch_ticks(), ns = sys_clock_ns(CLOCK_MONOTONIC);
		uint64_t width = arch_ticks() - before;
		if (width < best_width) {
			best_width = width;
			best = (struct reading){before + width / 2, ns};
		}
	}
	return best;
}

void ticks_init(void)
{
	ticks_from_cpu = arch_ticks_are_steady();
	if (ticks_from_cpu)
		first = read_both();
}

void ticks_calibrate(void)
{
	if (!ticks_from_cpu)
		return;
	struct reading now = read_both();
	if (now.ticks > first.ticks && now.ns > first.ns)
		ticks_length = scaled(now.ns - first.ns, 1ULL << 32, now.ticks - first.ticks);
}

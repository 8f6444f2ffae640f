#include "sampler/safe/states/gap.h"

static uint64_t clamp(int64_t value, uint64_t most)
{
	return value < 0 ? 0 : (uint64_t)value < most ? (uint64_t)value : most;
}

struct gap gap_divide(const struct gap_clocks *before, const struct gap_clocks *now,
		      uint64_t gap_ns, uint64_t tick_ns)
{
#define PASSED(clock) ((int64_t)(now->clock - before->clock))
	struct gap gap = {0};
	uint64_t clock_stood = clamp(PASSED(wall) - PASSED(cpu), gap_ns);
	gap.stolen = clamp(PASSED(scheduled) - PASSED(cpu), clock_stood);
	// Only a thread that gave up its CPU can have been blocked.
	gap.off_cpu = PASSED(sleeps) > 0 ? gap.stolen : clock_stood;
	gap.blocked = clock_stood - gap.off_cpu;

	// Each turn on a CPU may begin just after a tick and end just before one.
	int64_t turns = 1 + PASSED(sleeps) + PASSED(preemptions);
	int64_t between_ticks = (turns + 1) * (int64_t)tick_ns;
	uint64_t unsampled = clamp(PASSED(cpu) - PASSED(sampled), gap_ns - clock_stood);
	if (PASSED(cpu) - PASSED(ticks) > between_ticks)
		gap.stalled = clamp(PASSED(cpu) - PASSED(ticks), unsampled);
	return gap;
}

// Each step has the same work in `update`. That in `search` grows with the steps, unless -DCURED.
#include "clocks.h"

enum {
	STEPS = 100
};

#define WORK(seconds)                                                                              \
	for (double until = cpu_s() + (seconds); cpu_s() < until;)                                 \
		for (int i = 0; i < 200000; i++)                                                   \
	__asm__ volatile("")

__attribute__((noinline)) void update(void)
{
	WORK(0.006);
}

__attribute__((noinline)) void search(int step)
{
#ifdef CURED
	step = STEPS / 2;
#endif
	WORK(0.024 * step * step / STEPS / STEPS);
}

int main(void)
{
	for (int step = 1; step <= STEPS; step++) {
		update();
		search(step);
	}
	return 0;
}

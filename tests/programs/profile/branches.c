// Nearly every sample has a call path of its own, so a short run makes a large profile.
#include "spin.h"

static volatile unsigned long state = 1;
static void left(int depth), right(int depth);

__attribute__((always_inline)) static inline void descend(int depth)
{
	state = state * 6364136223846793005UL + 1442695040888963407UL;
	if (depth)
		(state >> 63 ? left : right)(depth - 1);
	state++;
}

__attribute__((noipa)) static void left(int depth)
{
	descend(depth);
}

__attribute__((noipa)) static void right(int depth)
{
	descend(depth);
}

int main(void)
{
	while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < 0.25)
		for (int i = 0; i < 1000; i++)
			left(600);
	return 3;
}

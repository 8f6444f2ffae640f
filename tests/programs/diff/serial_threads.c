// The threads share one routine's work, and the first alone does the other's.
#include "../profile/spin.h"

#include <omp.h>

SPINNER(advance)
SPINNER(write_restart)

int main(void)
{
	for (int step = 0; step < 10; step++) {
#pragma omp parallel
		advance(0.04 / omp_get_num_threads());
		write_restart(0.05);
	}
	return 0;
}

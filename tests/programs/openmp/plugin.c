// A library with a region. Its sum is right only if one runtime serves all its calls.
#include <omp.h>

int team_sum(void)
{
	int sum = 0;
#pragma omp parallel num_threads(3) // the plug-in's region
	{
#pragma omp critical
		sum += 100 + omp_get_thread_num();
#pragma omp barrier
	}
	return sum;
}

#ifdef AT_LOAD
__attribute__((constructor)) static void at_load(void)
{
	team_sum();
}
#endif

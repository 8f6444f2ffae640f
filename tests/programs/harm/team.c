// Threads that work, for builds with OpenMP, gprof or a sanitizer.
#include "cases.h"

static double used_s[2];

static __attribute__((noinline)) void *team_work(void *result)
{
	void *volatile block = malloc(100);
	*(double *)result = spin(0.08);
	free(block);
	return NULL;
}

int main(void)
{
#ifdef _OPENMP
#pragma omp parallel for num_threads(2)
	for (int i = 0; i < 2; i++)
		team_work(&used_s[i]);
#else
	pthread_t thread = start_thread(team_work, &used_s[1]);
	team_work(&used_s[0]);
	pthread_join(thread, NULL);
#endif
	fprintf(stderr, "team_work took %f\n", used_s[0] + used_s[1]);
	puts("done");
	return 0;
}

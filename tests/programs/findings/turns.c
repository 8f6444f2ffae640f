// Usage: turns helper|relay|phases|churn
// Threads of which only some work at a time.
#include "clocks.h"

#include <pthread.h>
#include <string.h>

static const double UNIT = 0.05;

static void *briefly(void *unused)
{
	spin(0.001);
	return unused;
}

static void *compute(void *unused)
{
	spin(UNIT);
	return unused;
}

static pthread_barrier_t start_line;

static void *compute_together(void *unused)
{
	pthread_barrier_wait(&start_line);
	spin(2 * UNIT);
	return unused;
}

static void run_threads(void *(*run)(void *), int count)
{
	pthread_t threads[3];
	pthread_barrier_init(&start_line, NULL, count);
	for (int i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, run, NULL);
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	pthread_barrier_destroy(&start_line);
}

static void *nothing(void *unused)
{
	return unused;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	pthread_t helper;
	if (!strcmp(mode, "helper") && !pthread_create(&helper, NULL, briefly, NULL))
		compute(NULL);
	for (int i = 0; i < 4 && !strcmp(mode, "relay"); i++)
		run_threads(compute, 1);
	for (int i = 0; i < 2 && !strcmp(mode, "phases"); i++) {
		compute(NULL);
		run_threads(compute_together, 3);
	}
	for (int i = 0; i < 400 && !strcmp(mode, "churn"); i++)
		run_threads(nothing, 1);
}

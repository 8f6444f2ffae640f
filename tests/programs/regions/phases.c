// Names its phases through the header, and prints how long each took by its own clock.
#include "../profile/spin.h"

#include <pthread.h>
#include <sample_run.h>
#include <stdio.h>
#include <unistd.h>

SPINNER(read_mesh)
SPINNER(sweep)
SPINNER(assist)
SPINNER(both)

static void *helper(void *unused)
{
	assist(0.2);
	return unused;
}

int main(void)
{
	char swapped[5] = "";
	swab("badc", swapped, 4);
	sample_run_begin("start-up");
	double start_up = read_mesh(0.3) + both(0.1);
	sample_run_end("start-up");
	sample_run_end("never begun");

	double start = seconds_on(CLOCK_MONOTONIC), swept = 0;
	sample_run_begin("solve");
	for (int step = 0; step < 5; step++) {
		sample_run_begin("</b>\033[31m=sweep");
		swept += sweep(0.06);
		sample_run_end("</b>\033[31m=sweep");
	}
	double shared = both(0.2);
	pthread_t thread;
	pthread_create(&thread, NULL, helper, NULL);
	pthread_join(thread, NULL);
	sample_run_begin("left open");
	sample_run_end("solve");
	printf("%s start-up %f swept %f both %f wall %f\n", swapped, start_up, swept, shared,
	       seconds_on(CLOCK_MONOTONIC) - start);
	return 0;
}

#include "machine/trials.h"

#include <math.h>

// Well within a time slice, yet a thousand times as long as reading the clock.
static const double TRIAL_S = 0.001;

enum {
	TRIALS_A_TURN = 3, // the first warms the caches, and lets the clock rate settle
	FEWEST_TURNS = 2,
	MOST_GROWTH = 16
};

double seconds_on(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

bool workers_any(const struct workers *workers, bool value)
{
	double most = value;
	if (workers->most)
		workers->most(workers, &most, 1);
	return most > 0;
}

// False if it was too short to count.
static bool run_trial(const struct workers *workers, struct probe *probe)
{
	probe->repeats = MAX(probe->repeats, 1);
	workers_any(workers, false); // so that all start together
	double start = seconds_on(CLOCK_MONOTONIC);
	probe->run(probe, probe->repeats);
	double end = seconds_on(CLOCK_MONOTONIC),
	       most[MOST_WORKER_VALUES] = {end - start, end, -start, probe->part_s};
	if (workers->most)
		workers->most(workers, most, MOST_WORKER_VALUES);
	// From the first start to the last end, or members that took turns would seem to share
	// nothing.
	double seconds = workers->shares_clock ? most[1] + most[2] : most[0];
	if (most[0] < TRIAL_S / 2) {
		probe->repeats =
			lround((double)probe->repeats * fmin(TRIAL_S / most[0], MOST_GROWTH));
		return false;
	}
	double each_s = (most[3] > 0 ? most[3] : seconds) / (double)probe->repeats;
	probe->best_s = probe->best_s > 0 ? fmin(probe->best_s, each_s) : each_s;
	return true;
}

void trials_run(const struct workers *workers, const GPtrArray *probes, double seconds)
{
	double deadline = seconds_on(CLOCK_MONOTONIC) + seconds;
	for (guint turn = 0; turn < FEWEST_TURNS * probes->len ||
			     !workers_any(workers, seconds_on(CLOCK_MONOTONIC) > deadline);
	     turn++)
		for (int trials = 0; trials < TRIALS_A_TURN;)
			trials += run_trial(workers, probes->pdata[turn % probes->len]);
}

// Times operations by the best of many short trials, taken in turns: whatever disturbs a trial
// only slows it, and seldom lasts through all.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <time.h>

// Threads or ranks that do the same at the same time. Each makes the same calls.
struct workers {
	int size;
	bool shares_clock;
	// Replaces each value by the largest that any worker has; NULL for a single worker.
	void (*most)(const struct workers *workers, double values[], int count);
	void *data; // `data` and `group` are for `most`
	int group;
};
enum {
	MOST_WORKER_VALUES = 4
};

// Whether it is true for any worker.
bool workers_any(const struct workers *workers, bool value);

// The first member of a struct that holds what `run` needs.
struct probe {
	void (*run)(struct probe *probe, long repeats);
	double part_s; // `run` sets it if only that much of its time counts
	long repeats;  // that fill a trial
	double best_s; // for one repeat
};

// Takes turns until the time is up, and at least two each.
void trials_run(const struct workers *workers, const GPtrArray *probes, double seconds);

double seconds_on(clockid_t clock);

// Why the partner of some waiting calls was late, as far as that partner alone can tell.
#pragma once

#include "aggregate/waits/evidence.h"

// A logged call, and how many calls it stands for.
struct weighted_call {
	const struct matched_call *call;
	int thread; // that made it
	double weight;
};

struct delay {
	int thread;                            // that was late for most of the waiting, or NONE
	double parts[DELAY_ACTIVITIES];        // add up to 1, or all are 0
	struct cause causes[DELAY_ACTIVITIES]; // WAITED has the late thread's call
	// The cause of the WAITED part if the two threads take turns at being late.
	struct cause in_turn;
	bool needs_whole_run; // the samples before the waits were too few to be sure
};

// Waiting between the same two threads whose cause is already known.
struct explained {
	enum side waiter;
	struct cause cause;
	double ns;
};

struct delay_analysis {
	const struct job_logs *logs;
	struct evidence evidence;
	double variance; // of the evidence's difference in the time that code ran
	// Of two threads' whole runs. A side stays for as long as the same thread is asked for.
	struct evidence whole_runs;
	int whole_threads[SIDES];
	struct sums lateness;           // by thread
	GHashTable **waiting_fractions; // by thread: from a call's context to its share of waiting
	int *activities;                // by context: what its time is, or NONE
};

void delay_analysis_init(struct delay_analysis *analysis, const struct job_logs *logs);
void delay_analysis_deinit(struct delay_analysis *analysis);

// The weighted calls are of one thread. Without `in_depth`, only the late thread is found.
struct delay delay_find_cause(struct delay_analysis *analysis, const GArray *weighted_calls,
			      bool is_sporadic, bool in_depth);
// For a delay that needs it, compares the threads' whole runs, less what is `explained`.
// Leaves the result unchanged if the runs do not differ.
void delay_find_cause_in_whole_run(struct delay_analysis *analysis, const GArray *weighted_calls,
				   const GArray *explained, struct delay *result);

// Why the partner of some waiting calls was late, as far as that partner alone can tell.
#pragma once

#include "aggregate/waits/evidence.h"

// A logged call, and how many like it it stands for.
struct weighted_call {
	const struct matched_call *matched_call;
	double weight;
};

struct delay {
	int thread;                            // that was late for most of the waiting, or NONE
	double parts[DELAY_ACTIVITIES];        // add up to 1, or all are 0
	struct cause causes[DELAY_ACTIVITIES]; // for WAITED, the context is that of the late
					       // thread's call
	// The cause of the WAITED part if the two wait for each other in turn, and so work as long.
	struct cause in_turn;
	bool needs_whole_run; // the samples before the waits were too few to be sure
};

// Other waiting of one of two threads for the other, whose cause is known.
struct explained {
	enum side waiter;
	struct cause cause;
	double ns;
};

struct delay_analysis {
	const struct job_logs *job_logs;
	struct evidence evidence;
	double variance; // of its difference in the time that code ran
	// Of two threads' whole runs. A side stays for as long as the same thread is asked for.
	struct evidence whole_runs;
	int whole_threads[SIDES];
	struct sums lateness;           // by thread
	GHashTable **waiting_fractions; // by thread: from a call's context to its share of waiting
	int *activities;                // by context: what its time is, or NONE
};

void delay_analysis_init(struct delay_analysis *delay_analysis, const struct job_logs *job_logs);
void delay_analysis_deinit(struct delay_analysis *delay_analysis);

// The weighted calls are of one thread. Without `in_depth`, only the late thread is found.
struct delay delay_find_cause(struct delay_analysis *delay_analysis, const GArray *weighted_calls,
			      bool is_sporadic, bool in_depth);
// For a blame that needs it, compares the threads' whole runs, less what is `explained`.
// Leaves it as it is if they do not differ.
void delay_find_cause_in_whole_run(struct delay_analysis *delay_analysis,
				   const GArray *weighted_calls, const GArray *explained,
				   struct delay *result);

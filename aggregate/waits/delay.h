// Why the partner of some waiting calls was late, as far as that partner alone can tell.
#pragma once

#include "aggregate/waits/evidence.h"

// A logged call, and how many like it it stands for.
struct witness {
	const struct instance *instance;
	double weight;
};

struct blame {
	int thread;                  // that was late for most of the waiting, or NONE
	double parts[DOINGS];        // add up to 1, or all are 0
	struct cause causes[DOINGS]; // for WAITED, the context is that of the late thread's call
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

struct inquest {
	const struct ledger *ledger;
	struct evidence evidence;
	double variance; // of its difference in the time that code ran
	// Of two threads' whole runs. A side stays for as long as the same thread is asked for.
	struct evidence whole_runs;
	int whole_threads[SIDES];
	struct sums lateness;           // by thread
	GHashTable **waiting_fractions; // by thread: from a call's context to its share of waiting
	int *doings;                    // by context: what its time is, or NONE
};

void inquest_init(struct inquest *inquest, const struct ledger *ledger);
void inquest_deinit(struct inquest *inquest);

// The witnesses are of one thread. Without `in_depth`, only the late thread is found.
struct blame inquest_blame(struct inquest *inquest, const GArray *witnesses, bool is_sporadic,
			   bool in_depth);
// For a blame that needs it, compares the threads' whole runs, less what is `explained`.
// Leaves it as it is if they do not differ.
void inquest_blame_whole_run(struct inquest *inquest, const GArray *witnesses,
			     const GArray *explained, struct blame *result);

// Who waits for whom in a job that is stuck, or was when it was killed.
#pragma once

#include "analysis/overview.h"

struct hang {
	// Ids of threads, each of which waits for the next and the last for the first; or none.
	GArray *cycle;
	bool is_cycle_sure; // or a call on it has other partners, which may be the ones that it
			    // needs
	// Without a cycle: a thread of the rank that most others wait for, or NONE, and those
	// ranks.
	int straggler;
	GArray *waiting_ranks;
};
typedef struct hang Hang;

void hang_find(struct hang *hang, const struct profile *profile, const struct overview *overview);
void hang_clear(struct hang *hang);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Hang, hang_clear)

// The thread's partners, which follow each other in their table. Returns how many it has.
int thread_partners(const struct profile *profile, int thread, const struct partner **first);
// What it waits for, as "sending 80 kB to rank 1, tag 7, on MPI_COMM_WORLD" or "for a mutex that
// thread 1 holds"; NULL if that is not known. The caller frees it.
char *thread_wait_in_words(const struct profile *profile, int thread);

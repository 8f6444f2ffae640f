// Settles what no single raw file can tell: each process's rank, which one is the rank's program,
// which threads work, who is missing, and whether the run is whole.
#pragma once

#include "aggregate/raw/job.h"
#include "aggregate/raw/reader.h"
#include "base/interner.h"
#include "profile/profile.h"

#define NO_PROFILE_UNDER_VALGRIND                                                                  \
	"A program under Valgrind has no profile: it runs on a simulated CPU, which is not "       \
	"sampled."

struct process_table {
	struct profile *profile;
	GArray *entries;           // by process
	GArray *children;          // struct raw_child, of all processes
	struct interner child_ids; // by host and process ID
};

void process_table_init(struct process_table *process_table, struct profile *profile);
void process_table_deinit(struct process_table *process_table);

// Returns the id of the process's row.
int process_table_add(struct process_table *process_table, const struct raw_process *raw,
		      const struct job *job);

// Once all processes and their threads are in the profile.
void process_table_finish(struct process_table *process_table, const struct job *job);

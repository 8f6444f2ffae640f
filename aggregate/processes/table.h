// Gathers the processes of a run, with what is needed to settle what no single raw file can tell
// (aggregate/processes/run.h).
#pragma once

#include "aggregate/raw/job.h"
#include "aggregate/raw/reader.h"
#include "base/interner.h"
#include "profile/profile.h"

// What is known of a process beside its row.
struct process_entry {
	const char *program, *executed;
	int parent_pid, launched;
	uint64_t launch, start_ns, end_ns, next_write_ns;
	bool has_sampled_parent;
	bool has_successor; // a later file has the same process ID, as after an exec
	double cpu_s;       // of its threads
};

struct process_table {
	struct profile *profile;
	const struct job *job;
	GArray *entries;           // by process
	GArray *children;          // struct raw_child, of all processes
	struct interner child_ids; // by host and process ID
	uint64_t first_start_ns;   // UINT64_MAX without a process
};

void process_table_init(struct process_table *table, struct profile *profile,
			const struct job *job);
void process_table_deinit(struct process_table *table);

// Returns the id of the process's row.
int process_table_add(struct process_table *table, const struct raw_process *raw);

static inline struct process_entry *process_entry_at(const struct process_table *table, int process)
{
	return &g_array_index(table->entries, struct process_entry, process);
}

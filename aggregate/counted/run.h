// A first look at the files of a counted run: who ran, how they ended and what they loaded.
#pragma once

#include "aggregate/raw/job.h"
#include "aggregate/raw/reader.h"
#include "profile/profile.h"

struct mpi_totals {
	double calls, bytes;
};

struct counted_run {
	struct profile *process_table; // its run, processes and threads alone
	const char *directory;
	struct job job;
	GPtrArray *paths;       // by process
	GArray *modules;        // struct binary_identity: each that holds counted code, once
	GArray *blocks;         // struct raw_code_block: those of these modules, over all threads
	GHashTable *traffic;    // an MPI call's name to its struct mpi_totals
	const char *fault;      // of the first file that cannot be read, or NULL
	const char *reason;     // why some process was not counted, or NULL
	int counted, uncounted; // processes
	double departures;      // from the counted copies

	bool has_unreadable_file;
	bool has_launcher;
	double cpu_s;             // of all its processes that left a file
	const char *newest_input; // of the files from before this run that it read
	int64_t newest_input_ns;
};
typedef struct counted_run CountedRun;

void counted_run_init(struct counted_run *run, const char *directory);
void counted_run_deinit(struct counted_run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CountedRun, counted_run_deinit)

// Adds to a table like `traffic`.
GHashTable *traffic_create(void);
void traffic_add(GHashTable *traffic, const char *call, double calls, double bytes);

// A short script's busiest process may be another each time. Lets the process lead each rank that
// has the command of the plain run's leader.
void counted_run_follow(struct counted_run *run, const struct profile *plain);
// For each of its processes, the plain run's that stands for it, or NONE. The caller frees it.
int *counted_run_match(const struct counted_run *run, const struct profile *plain);

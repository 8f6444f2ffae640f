// A first look at the files of a counted run: who ran, how they ended and what they loaded.
#pragma once

#include "aggregate/raw/job.h"
#include "aggregate/raw/reader.h"
#include "profile/profile.h"

// Of one timed function, in the two runs.
struct call_pair {
	const char *name;
	struct call_totals {
		double calls, bytes;
	} plain, counted;
};

struct counted_run {
	struct profile *profile; // its run, processes and threads alone
	const char *directory;
	char *const *binaries; // as in struct merge_options
	struct job job;
	GPtrArray *paths;       // by process
	GArray *modules;        // struct binary_identity: each that holds counted code, once
	GArray *blocks;         // struct raw_code_block: those of these modules, over all threads
	GHashTable *calls;      // a name to its struct call_pair, with the counted run's totals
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

// Adds the pair if it is new.
struct call_pair *counted_run_call(const struct counted_run *run, const char *name);

// A short script's busiest process may be another each time. Makes that process each rank's
// program which has the command of the plain run's.
void counted_run_follow(struct counted_run *run, const struct profile *plain);
// For each of its processes, the plain run's that stands for it, or NONE. The caller frees it.
int *counted_run_match(const struct counted_run *run, const struct profile *plain);

// Working threads of the job that outnumber the CPUs which they may run on.
#pragma once

#include "analysis/overview.h"

struct cpu_set {
	GArray *threads;  // ids, of selected threads and others alike
	const char *mask; // as thread.cpus
	int cpus, host_cpus, host_ranks;
	double size;   // how many of the threads live at a time, on average
	double demand; // and how many want a CPU
	// The CPUs that it could have, with its part of those that the job leaves unused.
	double room;
	double no_cpu_s;
	double crowded_s; // the part of that which they would also wait on a host of their own
};

// An array of struct cpu_set, which the caller unrefs. No thread is in two.
GArray *cpu_sets_find(const struct profile *profile, const struct overview *overview);

// As opposed to there being no CPU left on its host.
static inline bool cpu_set_is_confined(const struct cpu_set *cpu_set)
{
	return cpu_set->room > cpu_set->cpus;
}

// "CPU 3", "CPUs 0-3,8". The caller frees it.
char *mask_in_words(const char *mask);
int mask_count(const char *mask);

// Says what a profile lacks, and why: the notes, and the reason for the sample source.
#pragma once

#include "aggregate/places/places.h"
#include "aggregate/raw/job.h"
#include "aggregate/raw/reader.h"

struct warnings {
	double lost[RAW_LOSSES];
	double cpu_s, unseen_threads_s;
	double processes_s;     // the CPU time that the sampled processes can have had in all
	double short_threads_s; // of the time without samples
	double cpu_by_source[RAW_NO_SOURCE + 1];
	const char *reasons[RAW_TIMER + 1]; // why a process had nothing better than each source
};

void warnings_add_process(struct warnings *warnings, struct profile *profile,
			  const struct raw_process *raw);
// The profile's rows must have been computed.
void warnings_finish(const struct warnings *warnings, struct places *places, const struct job *job);

// Says what a profile lacks, and why: the notes, and the reason for the sample source.
#pragma once

#include "aggregate/places/places.h"
#include "aggregate/raw/job.h"
#include "aggregate/raw/reader.h"

struct caveats {
	double lost[RAW_LOSSES];
	double cpu_s, unseen_threads_s;
	double processes_s;     // the CPU time that the sampled processes can have had in all
	double short_threads_s; // of the time without samples
	double cpu_by_source[RAW_NO_SOURCE + 1];
	const char *reasons[RAW_TIMER + 1]; // why a process had nothing better than each source
};

void caveats_add_process(struct caveats *caveats, struct profile *profile,
			 const struct raw_process *raw);
// The profile's rows must have been computed.
void caveats_finish(const struct caveats *caveats, struct places *places, const struct job *job);

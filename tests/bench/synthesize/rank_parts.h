// What the files that write a rank share.
#pragma once

#include "sampler/safe/output/raw_writer.h"
#include "tests/bench/synthesize/rank.h"

#define N RAW_NUMBER
#define S RAW_STRING

enum {
	RATE_HZ = 250,
	PERIOD_NS = 1000000000 / RATE_HZ
};

struct rank {
	const struct invention *job;
	int number;
	uint64_t origin; // the job's start in its host's ticks, which last a ns
	struct raw_writer *writer;
	struct step steps[STEPS];
	uint32_t nodes, *place_nodes, call_nodes[PHASES][CALLS];
	GArray *samples; // the node of each, outside MPI and remeshing
};

// The logs of communication events and lead-ups, and the timeline, as large as the sampler's in
// such a job.
void rank_write_logs(const struct rank *rank);

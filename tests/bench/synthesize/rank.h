// Writes one invented rank's raw file, through the sampler's own writer.
#pragma once

#include "tests/bench/synthesize/program.h"
#include "tests/bench/synthesize/steps.h"

#define JOB_KEY "synthetic"

struct invention {
	const char *raw_directory;
	struct program program;
	struct course course;
	int contexts; // of each rank
};

bool rank_write(const struct invention *job, int number, GError **error);

// Programs that generate code may name it in /tmp/perf-PID.map, which only this host can read.
// Signal-safe.
#pragma once

#include "sampler/safe/output/raw_writer.h"

// Copies its new lines, once a sample has been in generated code.
void perf_map_write(struct raw_writer *writer, bool whole);

// Turns the blocks and samples of a counted run into the work of the plain run's threads.
#pragma once

#include "aggregate/counted/differences.h"
#include "aggregate/places/places.h"

// Replaces what the threads had, and the run's coverage.
struct counted_totals counted_import(struct places *places, const struct counted_run *run);

// Short loops with known numbers of flops, one for each kind of arithmetic that this CPU has.
#pragma once

#include <stddef.h>

struct flop_loop {
	const char *name;
	double flops; // of one run
	// Returns the sum of its lanes, each of which has gained 1 for every flop done in it.
	double (*run)(void);
	unsigned vector_bits; // 0 for scalar
};

enum {
	MOST_FLOP_LOOPS = 9,
	FLOP_LOOP_STEPS = 20000 // of each loop; a step needs the results of the one before
};
// Returns how many it filled in.
size_t flop_loops_find(struct flop_loop loops[MOST_FLOP_LOOPS]);

// The length of this CPU's scalable vectors; 0 without SVE.
unsigned scalable_vector_bits(void);
// "intel", "amd", "arm", or "".
const char *cpu_vendor(void);

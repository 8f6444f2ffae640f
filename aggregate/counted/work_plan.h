// Decides from the whole job's counts how each thread's are stored: which functions are kept
// instruction by instruction, and which edges give calls and loop trips.
#pragma once

#include "aggregate/counted/executed.h"

struct work_plan {
	struct executed *executed;
	int instructions; // that it knows of
	int *functions;   // by instruction
	GArray *terms;    // struct work_term
};

// `executed` must hold the sum of all threads, and the profile's rows their time.
void work_plan_init(struct work_plan *plan, struct executed *executed);
void work_plan_deinit(struct work_plan *plan);

// Appends what `executed` holds now.
void work_plan_apply(const struct work_plan *plan, struct work_list *list);

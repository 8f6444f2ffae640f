// Calls and loop trips as sums of the counts of instructions.
#pragma once

#include "aggregate/counted/executed.h"

struct work_term {
	int location; // with the kind, what the term is a part of; those of one sum are together
	enum work_kind kind;
	int instruction;
	enum edge_way way; // always, taken or not taken
	int sign;
};

// `executed` must hold the sum of all threads, and `functions` has each instruction's. Loops are
// those of instructions with a location.
GArray *work_terms_find(struct executed *executed, const int *functions);
void work_terms_apply(const GArray *terms, const struct executed *executed, struct work_list *list);

// Follows values from one trip of a loop to the next.
#pragma once

#include "aggregate/loops/streams.h"

static inline bool operation_divides(const struct operation *operation)
{
	return operation->kind == OPERATION_DIVIDE || operation->kind == OPERATION_INTEGER_DIVIDE;
}

// Sets `carried` and what the body says of its chain.
void chains_find(const struct loop_streams *loop, struct body *body);

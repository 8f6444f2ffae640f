// System calls run in the copy, but for a few we must act first. Signal-safe.
#pragma once

#include "sampler/count/gate.h"

// By the low 16 bits of the number: not 0 for those that come to the gate.
extern uint8_t system_calls_watched[1 << 16];

void system_calls_init(void);

enum system_call_way {
	SYSTEM_CALL_PLAIN,
	SYSTEM_CALL_FORKING, // the child, which has no counters yet, goes on in the original
	SYSTEM_CALL_DONE,
	SYSTEM_CALL_LEAVE,
};

enum system_call_way system_call_intercept(struct gate_frame *frame);

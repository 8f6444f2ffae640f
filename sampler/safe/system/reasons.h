// Why a thread was in the kernel or asleep. Signal-safe.
#pragma once

#include "format/raw.h"

enum {
	REASON_UNKNOWN, // and so is the place
	REASON_PAGE_FAULT,
	REASON_SYSTEM_CALL, // which one is not known
	FIRST_NUMBERED_REASON,
	MOST_SYSTEM_CALLS = 1024,
	REASON_SHIFT = 8 // in a cell's key, the reason lies above the metric
};

static inline uint32_t reason_of_system_call(long number)
{
	return number >= 0 && number < MOST_SYSTEM_CALLS ? FIRST_NUMBERED_REASON + (uint32_t)number
							 : REASON_SYSTEM_CALL;
}

static inline uint32_t metric_with_reason(enum raw_metric metric, uint32_t reason)
{
	return reason << REASON_SHIFT | metric;
}

// As the raw file has it.
const char *reason_name(uint32_t reason);

// What a thread's code did with memory, and a process's resident memory over time.
#pragma once

#include "profile/blob.h"

// A context may have several, which add up.
struct memory_value {
	int context;
	uint64_t allocations; // as in RAW_ALLOCATIONS
	uint64_t allocated_bytes, peak_bytes, live_bytes;
	uint64_t growth_kib, refault_ns, fault_ns;
};

// In the order of time, from the start of the process.
struct resident_value {
	int64_t ms, kib;
};

extern const struct blob_format memory_value_format, resident_value_format;

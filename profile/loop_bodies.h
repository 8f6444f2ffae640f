// What a hot loop's machine code and its replays show (docs/internals/loops.md). A part of
// profile.h.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
	CACHE_LINE = 64 // bytes
};

enum cache_level {
	IN_L1,
	IN_L2,
	IN_L3,
	IN_MEMORY,
	CACHE_LEVELS,
};
static const char *const level_names[CACHE_LEVELS] = {"L1", "L2", "L3", "memory"};

// What a trip takes over from the one before, beside its counters.
enum carried {
	CARRIES_NOTHING,
	CARRIES_SUM, // or a minimum or maximum
	CARRIES_RECURRENCE,
};

// One trip of the costliest machine loop that was made of a source loop.
struct body {
	int loop;
	int instructions, flop_instructions, memory_instructions; // that every trip runs
	int divide_instructions, divide_bits; // roots included; of the widest, or 0 for scalars
	int carried;
	double chain_cycles;      // of the longest chain of dependencies from trip to trip
	int chain_is_of_divides;  // mostly
	int branch_instructions;  // that only some trips run
	int has_branches;         // some trips do flops or calls that others do not
	int sets_errno;           // it calls sqrt for a negative number
	const char *call, *check; // a function that it calls, and one that reports a failed check
	int replays;
	double trips;     // of a long run of it; 0 if not known
	int source_trips; // that one trip does; 0 if not known
};

enum access_pattern {
	ACCESS_STRIDED,
	ACCESS_CONTIGUOUS, // in elements of unknown size
	ACCESS_INDIRECT,
	ACCESS_IRREGULAR,
	ACCESS_UNKNOWN,
	ACCESS_PATTERNS,
};

// What one line does with one array. Those of a body are together.
struct array_access {
	int body, file, line;
	const char *array;   // NULL if it has no name
	int64_t array_bytes; // 0 if not known
	int loads, stores;   // whether it does
	int pattern;
	int64_t stride_bytes;    // from one trip of the source loop to the next
	int64_t footprint_bytes; // of one thread; 0 if not known
	// Where its data comes from at best and at worst, as enum cache_level.
	int level, farthest_level;
	// In a trip: of the cache lines that are read or written back, and what is used of them. 0
	// if another access has them.
	double moved_bytes, used_bytes;
	int has_conflicts; // the level is that far only because its lines compete for a few sets
	int is_falsely_shared;
};

static inline bool access_has_many_arrays(const struct array_access *access)
{
	return access->array_bytes && access->footprint_bytes > 3 * access->array_bytes;
}

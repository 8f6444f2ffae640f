// Writes raw files from text, through the sampler's own writer, so that merges can be tested with
// numbers that no busy machine disturbs.
#pragma once

#include "format/raw.h"

// In a thread's stacks, #N is its Nth construct: a parallel region among the frames, or at the end
// the place of its waiting, where MS is only a weight.
struct synthetic_construct {
	const char *site; // a frame, or "" for an idle thread of thread 0; NULL ends the list
	enum raw_construct_kind kind;
	int totals[RAW_TOTALS], lost[RAW_OVERHEADS]; // times in ms
	const char *holder;
};

struct synthetic_thread {
	// Lines of "main;solve;kernel MS", each a stack with that many samples of 1 ms; a last name
	// that starts with MPI_ is one call of that length. The frame NAME is reported as "[NAME]".
	// After MS may come each event's true count there, which gets MS samples too.
	const char *stacks;
	int blocked_ms;
	// In a counted run, lines of "FILE@FROM TO COUNT [falls|repeats]", each a block between two
	// symbols. In `stacks`, the frame FILE@SYMBOL is real code too, and the stack "copies" is
	// the counted code.
	const char *blocks;
	struct synthetic_construct constructs[6];
	int without_cpu_ms;
};

struct synthetic_event {
	const char *name;
	enum raw_event_role role;
	unsigned flops;
	int running_pct; // of the time; its samples see that share of its counts
	int error;
};

struct synthetic_process {
	int rank, size; // a size of 0 means no rank
	enum raw_ending ending;
	int code;
	const char *job;                    // "job" if NULL
	struct synthetic_thread threads[4]; // up to the first without stacks
	struct synthetic_event events[8];   // if there are any, the first is the cycle counter
	unsigned max_rate_hz, clock_khz;
	const char *not_counted; // in a counted run, why not, or ""
	unsigned departures;
	const char *program; // "/absent/app" if NULL
	uint64_t cpu_code;
	int hardware_error;
	bool is_version_1;
};

// Makes the directories on the way.
void synthetic_write(const char *path, const struct synthetic_process *process);

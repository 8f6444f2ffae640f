// Finds where threads sleep. The helper thread looks at each thread that has been off its CPU: the
// kernel tells its system call, and its stack stands still and can be walked. Signal-safe.
#pragma once

#include "sampler/safe/stacks/tree.h"

// The calls of wrap/sleeps.c, which time themselves. In ticks.
struct sleeps {
	uint64_t since; // 0 unless the thread is in one
	uint64_t ended;
	uint64_t placed_ns;
	uint32_t reason; // until the call's wrapper has let our signal in again
};

// Of one thread. Only the helper writes these, but for `dying_pc` and `is_saving`.
struct looks {
	struct tree *tree; // from its first sleep on
	uint64_t placed_ns;
	struct look_clocks {
		int tid;
		uint64_t ticks, cpu_ns, run_queue_ns, call_ticks, sleep_ticks;
	} clocks;
	uint64_t unread_ns;  // off the CPU since run_queue_ns was read
	uint64_t carried_ns; // of sleeps that no look has seen

	// The sleep that the last look found; its node is NULL if there was none.
	struct sighting {
		struct node *node;
		bool is_timed; // by a wrapper of ours, so that looks must not count it too
		uint64_t pc, since_ticks;
		uint32_t looks;
		uint64_t futex[3]; // the first arguments of that system call, or 0
	} now;
	// The latest that was not timed, for the thread's own timeline.
	struct node *latest;
	uint64_t latest_ticks;

	bool is_saving;    // the thread waits for the helper
	uint64_t dying_pc; // where a fatal signal has interrupted it
};

// Looks at all threads. Returns the ns until the next round is due.
uint64_t looks_take_round(void);
// Any thread reports time in sleeps that were not timed, which buys frequent looks for a while.
// Returns whether that has made the next round due at once.
bool looks_hurry(uint64_t asleep_ns);

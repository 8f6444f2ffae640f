// Says where a thread's time went when more has passed than a sample stands for. Signal-safe.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The clocks are in ns.
struct gap_clocks {
	uint64_t wall;
	uint64_t sampled;
	// The thread's CPU clock, which leaves out time that a hypervisor reports as stolen.
	uint64_t cpu;
	// The time of its perf event, which has stolen time in it; 0 without an event.
	uint64_t scheduled;
	// The kernel's ticks that found it running. A virtual CPU that stands still has no ticks.
	uint64_t ticks;
	uint64_t sleeps, preemptions;
};

// Parts of one gap, in ns.
struct gap {
	uint64_t blocked;
	uint64_t stalled; // without a CPU, while the CPU clock ran on
	uint64_t off_cpu; // without a CPU, while that clock stood still
	uint64_t stolen;  // the part of off_cpu that is known not to be in the kernel's run queue
};

// The gap of `gap_ns` lies between the two readings, and the rest of their interval had none.
struct gap gap_divide(const struct gap_clocks *before, const struct gap_clocks *now,
		      uint64_t gap_ns, uint64_t tick_ns);

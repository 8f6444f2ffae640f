// Where a thread's wall time went, by the kernel's account. Signal-safe.
#pragma once

#include "sampler/safe/sys.h"

struct thread_clocks {
	uint64_t wall, cpu;
	uint64_t user, kernel; // counted in ticks of the kernel's: good for their ratio only
	uint64_t waiting;      // runnable, but without a CPU
};

struct times {
	uint32_t sequence; // odd while the thread starts or ends
	int tid;           // 0 once it has ended
	uint32_t threads;
	struct thread_clocks at_start, of_earlier_threads;

	// These belong to the raw writer.
	struct thread_clocks total;
	uint64_t explained_ns, openmp_ns;
	uint64_t outside_kernel, outside_waiting, outside_blocked;
	char cpus[1024 / 4 + 1]; // as in RAW_TIMES
};

// Called by the thread itself. Reading its time without a CPU takes a descriptor for a moment.
void times_start(struct times *times, bool may_open_files);
void times_stop(struct times *times, bool may_open_files);

// The calling thread's time outside the kernel, in steps of a tick.
uint64_t times_own_user_ns(void);

// Brings `total` and the outside shares up to date, from any thread. `explained_ns` is the time
// that samples outside calls and the calls' own timers have accounted for so far, and `openmp_ns`
// OpenMP's part of it.
void times_refresh(struct times *times, uint64_t explained_ns, uint64_t openmp_ns,
		   bool kernel_is_sampled);

// Where a thread's wall time went, by the kernel's account. Signal-safe.
#pragma once

#include "sampler/safe/states/gap.h"
#include "sampler/safe/system/sys.h"

struct thread_clocks {
	uint64_t wall, cpu;
	uint64_t user, kernel; // counted in ticks of the kernel's: good for their ratio only
	uint64_t waiting;      // runnable, but without a CPU
};

// What other measurements have accounted for so far, in ns.
struct explained {
	uint64_t all;    // samples outside calls, timed calls, and sleeps whose place is known
	uint64_t asleep; // the part that is mostly sleep: OpenMP's waits, files, and those sleeps
	uint64_t kernel; // kernel time inside timed calls
};

struct times {
	uint32_t sequence; // odd while the thread starts or ends
	int tid;           // 0 once it has ended
	uint32_t threads;
	uint64_t created_ticks; // set by the thread's creator
	struct thread_clocks at_start, of_earlier_threads;

	// These belong to the thread's handler.
	struct gap_clocks at_reading;
	uint64_t sampled_ns;
	uint32_t samples_since_reading;
	struct gap gaps;          // all together
	uint64_t lost_outside_ns; // of their time without a CPU, what fell outside calls

	// These belong to the raw writer. `by_kernel` lacks what only the gaps show.
	struct {
		struct thread_clocks total;
		uint64_t outside_waiting, outside_blocked;
	} by_kernel;
	struct thread_clocks total;
	struct explained explained;
	uint64_t outside_kernel, outside_waiting, outside_blocked;
	char cpus[1024 / 4 + 1]; // as in RAW_TIMES
};

// Called by the thread itself. Reading its time without a CPU takes a descriptor for a moment.
void times_start(struct times *times, bool may_open_files);
// The same without reading a clock: the record begins when the thread was asked for.
void times_start_from_creation(struct times *times);
// Returns the CPU time that the thread used.
uint64_t times_stop(struct times *times, bool may_open_files);

// The calling thread's time outside the kernel, and inside it, in steps of a tick.
uint64_t times_own_user_ns(void);
void times_own_ticks(uint64_t *user_ns, uint64_t *kernel_ns);
// Of any thread of the process. Both are 0 once it has gone.
uint64_t times_cpu_ns(int tid);
uint64_t times_run_queue_ns(int tid);
// Reads a file of /proc/self/task/TID/.
void times_read_task_file(int tid, const char *name, char *text, size_t size);

// Reads the calling thread's clocks, and divides a gap that lies since the last reading.
// `wall_ns` has passed from that reading's sample to this one's, and `scheduled_ns` is as in
// struct gap_clocks.
struct gap times_divide_gap(struct times *times, uint64_t gap_ns, uint64_t wall_ns,
			    uint64_t scheduled_ns);

// Brings `total` and the outside shares up to date, from any thread.
void times_refresh(struct times *times, struct explained explained, bool kernel_is_sampled);

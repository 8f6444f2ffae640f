// What the sampler knows about the process that it lives in. Signal-safe.
#pragma once

#include "format/raw.h"
#include "sampler/safe/system/sys.h"

#include <limits.h>
#include <signal.h>

// Debuggers pass this signal on without stopping, and it kills no process that has lost our
// handler. It is not queued: of two overflows at once, one goes without a signal.
enum {
	SAMPLE_SIGNAL = SIGURG
};
#define SAMPLE_SIGNAL_BIT (1ULL << (SAMPLE_SIGNAL - 1))

struct event_spec {
	char name[96];
	uint32_t type;
	uint64_t config, config1, config2;
	uint64_t period;
	uint32_t hz; // 0 if the period is fixed
	uint32_t role, flops;
	int error;
	bool is_foreign; // encoded for another CPU
};

struct process {
	int pid; // 0 while nothing is recorded
	bool forked;
	bool has_go_runtime;
	bool is_to_count; // this is the second run of --count
	enum raw_allocator allocator;
	uint64_t start_ns, start_since_1970_ns;
	uint64_t start_cpu_ns;   // CPU time from before the record began, and that of our helper
	uint64_t start_peak_kib; // getrusage's, which may be that of the program before an exec
	uint64_t stalled_ns;     // what its CPU clock has counted while a virtual CPU stood still

	uint64_t page_size;
	uint64_t kernel_tick_ns;
	bool follows_ticks; // each of the kernel's ticks may signal, as none can cut a call short
	unsigned rate_hz;
	char job[128];
	char directory[PATH_MAX];
	char program[PATH_MAX];
	char command[RAW_MAX_STRING]; // without its arguments, which may hold secrets

	enum raw_source source;
	int source_error[RAW_TIMER];
	struct event_spec events[RAW_MAX_EVENTS]; // the first is the cycle counter
	unsigned event_count;
	unsigned max_rate_hz;
	uint64_t cpu_code; // arch_cpu_model
	char node_notes[1024];

	int rank, size;  // -1 and 0 if unknown
	uint32_t launch; // as in RAW_RANK
	int launched;
	uint64_t before_mpi_ns;
	enum raw_mpi_state mpi_state;
	char mpi_library[256], mpi_untimed[512];

	uint64_t lost[RAW_LOSSES];
};
extern struct process process;

static inline void process_lose(enum raw_loss reason)
{
	__atomic_fetch_add(&process.lost[reason], 1, __ATOMIC_RELAXED);
}

// This rank's part of an amount that the ranks of a job share evenly, within limits.
static inline uint32_t process_share(uint32_t of_job, uint32_t fewest, uint32_t most)
{
	return MIN(MAX(of_job / MAX(process.size, 1), fewest), most);
}

// False also in a vfork child, which borrows this memory and must leave it alone.
static inline bool process_is_recording(void)
{
	return process.pid && process.pid == sys(SYS_getpid);
}

// A numeric field of /proc/self/stat, counted from 1 as in proc(5); the state comes as its letter.
uint64_t process_stat_field(int number);

// Starts the record of this process, or of a forked child.
void process_begin(bool forked);

// Finds where a thread spends its time in the kernel. The signal of a CPU timer comes when the
// thread returns to its own code: just after the system call, or at the instruction that faulted.
// Signal-safe; for the thread's own handler.
#pragma once

#include "sampler/safe/system/reasons.h"

#include <ucontext.h>

struct kernel_ticks {
	uint64_t user_ns, kernel_ns, faults; // at the timer's last signal
	uint64_t earlier_faults;             // from before the record began
	uint64_t in_calls_ns;                // of the kernel time, so far
};

// The kernel time since the timer's last signal.
struct kernel_time {
	uint64_t ns;
	uint64_t here_ns; // the part that is known to be of the interrupted code
	uint32_t reason;
	uint64_t growth_kib; // as RAW_GROWTH_KIB
	bool is_refault;     // as RAW_REFAULT_NS
};

// The counts of a process's first thread do not start at 0: they go on through an exec.
void kernel_ticks_begin_thread(struct kernel_ticks *ticks, bool is_first);
struct kernel_time kernel_ticks_read(struct kernel_ticks *ticks, const ucontext_t *context);

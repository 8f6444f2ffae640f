// Work of a known number of instructions.
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define MILLION UINT64_C(1000000)

static inline __attribute__((always_inline)) void execute(uint64_t instructions)
{
	uint64_t turns = instructions / 16;
#ifdef __aarch64__
	__asm__ volatile("1: .rept 14; nop; .endr; subs %0, %0, 1; b.ne 1b" : "+r"(turns)::"cc");
#else
	__asm__ volatile("1: .rept 14; nop; .endr; dec %0; jnz 1b" : "+r"(turns)::"cc");
#endif
}

// Its own copy of the loop, which no compiler merges with another's.
#define WORKER(name)                                                                               \
	__attribute__((noinline)) void name(uint64_t instructions)                                 \
	{                                                                                          \
		__asm__ volatile("" ::"r"(#name));                                                 \
		execute(instructions);                                                             \
	}

static inline double seconds_on(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

// QEMU notices that an instruction counter has overflowed only when the kernel is next entered.
// With ENTER_KERNEL set, a timer that tells nobody makes the calling thread enter it every 100 us.
static inline void enter_kernel_often(void)
{
	struct perf_event_attr timer = {.size = sizeof timer,
					.type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_CPU_CLOCK,
					.sample_period = 100000,
					.exclude_kernel = 1};
	const char *wanted = getenv("ENTER_KERNEL");
	if (wanted && *wanted && syscall(SYS_perf_event_open, &timer, 0, -1, -1, 0) < 0) {
		perror("perf_event_open");
		exit(1);
	}
}

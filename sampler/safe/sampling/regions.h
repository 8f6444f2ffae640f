// The named phases of the program. A thread is in the regions that it has begun itself, inside
// those of the main thread at that time; with none of its own it follows the main thread.
// Signal-safe; a thread changes only its own.
#pragma once

#include "sampler/safe/system/tables.h"

enum {
	REGION_NAME_SIZE = 256,
	MOST_REGION_DEPTH = 32
};

// One name inside one parent. Numbers count from 1, and 0 is outside all regions.
struct region {
	uint32_t parent;
	uint64_t entries;
	uint64_t written; // belongs to the raw writer
	char name[REGION_NAME_SIZE];
};

// A thread's ticks in one region.
struct region_times {
	uint64_t total;                  // of the entries that have ended
	uint64_t self, off_cpu, blocked; // up to the last mark, as in RAW_REGION_TIMES
	uint64_t written;                // belongs to the raw writer
};

struct thread_regions {
	uint32_t depth;
	struct open_region {
		uint32_t number;
		uint64_t since; // ticks
	} open[MOST_REGION_DEPTH];
	uint32_t skipped;             // begun past a limit, and not ended yet
	struct region_times *times;   // by number
	uint64_t last_mark;           // ticks; 0 before the thread's first
	uint64_t clock_ticks, cpu_ns; // at the last reading of the CPU clock
	long sleeps;                  // voluntary context switches, when last read
};

extern struct pool regions;
extern uint32_t regions_of_main_thread;

static inline struct region *region_at(uint32_t number)
{
	return pool_at(&regions, number - 1, sizeof(struct region));
}

static inline uint32_t regions_current(const struct thread_regions *own)
{
	uint32_t depth = LOAD(own->depth);
	return depth ? own->open[depth - 1].number : LOAD(regions_of_main_thread);
}

void regions_begin(struct thread_regions *own, bool is_main, const char *name);
// Also ends those inside it that were left open.
void regions_end(struct thread_regions *own, bool is_main, const char *name);
void regions_end_all(struct thread_regions *own);
// The time that a thread has been in one, which any thread may ask.
uint64_t regions_ticks(const struct thread_regions *own, uint32_t number, uint64_t now);
// The same without the regions inside, for a thread that has `times`.
uint64_t regions_self_ticks(const struct thread_regions *own, uint32_t number, uint64_t now);
void regions_after_fork(void);

// What libsample-count.so offers the sampler: it runs a thread from counted copies of its code
// (docs/internals/counting.md). Signal-safe. Any call from a copy to one of these leaves the
// copies.
#pragma once

#include "sampler/safe/output/raw_writer.h"

#include <link.h>
#include <stdbool.h>
#include <ucontext.h>

#define COUNT_LIBRARY "libsample-count.so"
#define COUNT_SYMBOL "sample_run_counting"

// One thread's counters. A later thread may take them over.
struct counters;

struct count_host {
	const char *program, *directory;
	const struct dl_phdr_info *executable;
	// The first library of the namespace that the sampler has loaded for itself, or NULL.
	const struct link_map *own_libraries;
	int (*find_object)(void *pc, void *result); // as in modules.h
	// Whether the calling thread is to run a signal handler from the copies.
	bool (*is_counting)(void);
	// The sampler's own handlers see a context as it is.
	bool (*is_own_handler)(const void *handler);
};

struct counting {
	// Returns why nothing can be counted, or NULL.
	const char *(*start)(const struct count_host *host);
	// Gives the calling thread these counters, or new ones for NULL. NULL without memory.
	struct counters *(*attach)(struct counters *counters);
	// False once the program has taken the register that leads to them.
	bool (*is_attached)(const struct counters *counters);
	// These return into the original code and into its copy. The second needs counters.
	void (*pause)(void);
	void (*resume)(void);
	// Whether the context is in a copy, or on its way to one.
	bool (*covers)(const ucontext_t *context);
	void (*enter)(ucontext_t *context);
	// Code that ran uncounted may have unloaded or patched other code, or set handlers.
	void (*forget_libraries)(void);
	void (*start_afresh)(void);
	// In a forked child, which needs new counters.
	void (*after_fork)(void);
	// The modules whose code has run, as in modules.h.
	uint32_t (*modules_count)(void);
	struct module *(*modules_at)(uint32_t index);
	// Writes RAW_COUNTING. Call it once before write_counters for each thread.
	void (*write_process)(struct raw_writer *writer);
	void (*write_counters)(struct raw_writer *writer, struct counters *counters);
};

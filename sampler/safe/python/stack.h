// A thread's Python frames, read without the interpreter's lock. Signal-safe.
#pragma once

#include "sampler/safe/python/lines.h"

#include "format/raw.h"

struct python_thread {
	uint64_t id;    // its pthread_t
	uint64_t state; // where its PyThreadState was last; any thread may change this
};

// The record of the calling thread, if that is the main one. Only that thread's frames cannot be
// freed by another, which ends the interpreter.
extern THREAD_LOCAL struct python_thread *python_own_main;

// Innermost first.
struct python_stack {
	uint32_t count;
	struct python_frame {
		const struct python_line *line;
		uint64_t anchor; // an address in the frame, on the C stack, that runs it
	} frames[RAW_MAX_DEPTH];
};

// Reads the innermost frames, up to `most`. With fewer than all, anchors may be missing.
void python_stack_read(struct python_stack *stack, struct python_thread *thread, bool is_direct,
		       uint32_t most);
// The frame that a call from here belongs to, or NULL. The import system's calls are the import's.
struct frame *python_stack_caller(struct python_stack *scratch, struct python_thread *thread);

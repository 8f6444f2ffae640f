// The registers and the stack frame at a sample. They hold the user's data, and never leave memory.
#pragma once

#include "sampler/safe/stacks/walker.h"

enum {
	FRAME_BYTES = 2048,
	ARGUMENTS = 4,
	ARGUMENT_BYTES = 128, // hold the descriptor of a Fortran array
	WINDOWS = 2 + ARGUMENTS,
};

struct capture {
	struct registers registers;
	uint64_t vectors[ARCH_SPILL_VECTORS]; // their lowest bytes
	const struct frame *frame;
	uint64_t ticks;
	uint64_t frame_top; // the caller's stack pointer; 0 if not known
	struct stack_extent stack;
	uint32_t thread;
	uint8_t rarity; // it stands for 2 to this power of samples
	// Both ends of the frame, and then what registers point to in the callers' frames.
	struct window {
		uint64_t start, size;
	} windows[WINDOWS];
	uint8_t bytes[FRAME_BYTES + ARGUMENTS * ARGUMENT_BYTES]; // of one window after the other
};

// NULL unless it has all of these bytes.
static inline const uint8_t *capture_find(const struct capture *capture, uint64_t address,
					  uint64_t size)
{
	const uint8_t *bytes = capture->bytes;
	for (const struct window *at = capture->windows; at < capture->windows + WINDOWS; at++) {
		if (size <= at->size && address - at->start <= at->size - size)
			return bytes + (address - at->start);
		bytes += at->size;
	}
	return NULL;
}

static inline bool capture_is_on_stack(const struct capture *capture, uint64_t address)
{
	return address >= capture->registers.value[ARCH_SP] - ARCH_RED_ZONE &&
	       address < capture->stack.high;
}

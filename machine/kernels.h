// The loops that reach a core's peak rates, for the vector widths that this CPU has.
#pragma once

#include "analysis/models/machine.h"

struct flop_kernel {
	void (*run)(long rounds); // NULL if the CPU cannot
	int flops_a_round;
};
struct flop_kernel flop_kernel(enum width width, enum precision precision,
			       enum arithmetic arithmetic);

enum access {
	ACCESS_READ,
	ACCESS_UPDATE, // of one half from the other: two loads a store, which can overlap
	ACCESSES
};
enum {
	BYTE_KERNEL_UNIT = 1024 // its buffers are multiples of this, and aligned to it
};

struct byte_kernel {
	void (*run)(char *buffer, size_t size, long passes);
	double moved_a_byte; // loaded and stored in a pass, for each of the buffer's
};
struct byte_kernel byte_kernel(enum access access);

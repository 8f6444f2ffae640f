// What is known of the CPython in this process, and checked reads of its memory. Signal-safe.
#pragma once

#include "sampler/safe/stacks/modules.h"

// Where a version keeps what we read, as offsets. 0 for a field that it lacks.
struct python_layout {
	uint16_t minor;
	uint16_t first_interpreter;                            // in _PyRuntime
	uint16_t next_interpreter, first_thread;               // in an interpreter
	uint16_t thread_id, thread_frame, thread_c_frame;      // in a thread's state
	uint16_t c_frame_frame, c_frame_caller;                // in what it keeps on the C stack
	uint16_t caller, code, instruction, owner;             // in a frame
	uint16_t first_line, file, name, line_table, bytecode; // in a code object
	uint16_t ascii_text, other_text;                       // in a string
};

extern struct interpreter {
	uint64_t runtime; // the address of _PyRuntime; 0 without a CPython
	uint32_t version; // its PY_VERSION_HEX; 1 before 3.10
	bool is_known;
	struct python_layout layout;
} interpreter;

void interpreter_found(uint64_t runtime, uint32_t version);

static inline bool interpreter_is_in(const struct module *module)
{
	return LOAD(interpreter.is_known) && module && interpreter.runtime >= module->start &&
	       interpreter.runtime < module->end;
}

// Another thread may free what is being read, so in general the kernel copies it.
struct python_reader {
	bool is_direct; // only this thread frees it: each page is checked once, and then read
	uint64_t pages[4];
};

bool python_read(struct python_reader *reader, void *to, uint64_t address, size_t size);
// 0 if it cannot be read.
uint64_t python_word(struct python_reader *reader, uint64_t address);

static inline uint64_t python_field(const void *copy, unsigned offset)
{
	uint64_t value;
	__builtin_memcpy(&value, (const char *)copy + offset, sizeof value);
	return value;
}

// Every Python line that a stack has held. Each is a frame of the module RAW_PYTHON_MODULE, whose
// address is a hash of its names and numbers, and so the same in all processes. Signal-safe.
#pragma once

#include "sampler/safe/output/raw_writer.h"
#include "sampler/safe/python/interpreter.h"
#include "sampler/safe/stacks/frames.h"

struct python_line {
	struct frame *frame; // NULL for the interpreter's own code objects
	const char *name, *file;
	uint32_t first_line, line;
	bool is_importing; // it is part of the import system
};

// `instruction` is as a frame holds it. NULL if `code` is no code object, or at a limit.
const struct python_line *python_line_at(struct python_reader *reader, uint64_t code,
					 uint64_t instruction);
// After the nodes and sites that name them.
void python_lines_write(struct raw_writer *writer, bool whole);

// AArch64 instructions as text, from LLVM's disassembler. Its library takes 50 MB, so it is loaded
// on first use, and it may be absent.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
	LLVM_TEXT_SIZE = 128
};

// What is lacking without the library, with the cure; NULL if it could be loaded.
const char *llvm_problem(void);
// As in "b.ne #-8", where a target is an offset. False without the library, or for no instruction.
bool llvm_disassemble(uint32_t word, char text[LLVM_TEXT_SIZE]);

// The mnemonic and the registers in the text of an AArch64 instruction.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum bank {
	BANK_GENERAL,
	BANK_SCALAR, // the low element of a vector register, as d0
	BANK_NEON,
	BANK_SVE,
	BANK_PREDICATE,
};

// A register, or a list of them in braces.
struct operand {
	enum bank bank;
	uint64_t registers; // as in struct operation; none for a predicate or the zero register
	int count;
	int bytes, element; // of one register, and of each number in it; 0 where the text has none
	bool is_lane;
};

struct operands {
	char mnemonic[16];
	struct operand items[6]; // those before any address
	int count;
	uint64_t base, address; // the first register of an address, and all of them
	bool writes_back;
};

// False for SME's tiles, and for what does not fit.
bool operands_parse(const char *text, int vector_bits, struct operands *operands);
// Whether the mnemonic is among the words of `list`, in which a final * stands for any ending.
bool operands_mnemonic_in(const struct operands *operands, const char *list);

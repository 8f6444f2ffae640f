// Functions whose instructions are known, and the way that a case says what it expects of them: a
// line "expect FUNCTION INSTRUCTIONS" on standard error. Several for one function add up.
#pragma once

#include <stdio.h>

#ifdef __cplusplus
#define C_LINKAGE extern "C"
#else
#define C_LINKAGE
#endif

#define ASSEMBLY(name, body)                                                                       \
	__asm__(".pushsection .text\n.globl " #name "\n.type " #name ", @function\n" #name         \
		":\n.cfi_startproc\n" body "\n.cfi_endproc\n.size " #name ", . - " #name           \
		"\n.popsection")

// Executes 2 * trips + 1 instructions.
#define KERNEL(name)                                                                               \
	C_LINKAGE void name(long trips);                                                           \
	ASSEMBLY(name, "1: dec %rdi\n jnz 1b\n ret")

static inline void expect(const char *function, long instructions)
{
	fprintf(stderr, "expect %s %ld\n", function, instructions);
}

// Far shorter than a sample period, so a thread that has left its copies is not back in time.
enum {
	TRIPS = 1000
};

#define EXPECT_CALLS(kernel, calls) expect(#kernel, (calls) * (2L * TRIPS + 1))
#define RUN(kernel) (kernel(TRIPS), EXPECT_CALLS(kernel, 1))

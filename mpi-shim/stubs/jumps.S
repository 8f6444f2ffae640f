// The exported symbols. Each leaves the arguments and the return address as they are and jumps
// on, so it needs no prototype and is no frame of any stack.
#if defined(__x86_64__)
#include "mpi-shim/stubs/x86_64.inc"
#elif defined(__aarch64__)
#include "mpi-shim/stubs/aarch64.inc"
#else
#error "the MPI stubs are written for x86-64 and AArch64"
#endif

.macro begin_function name
	.p2align 4
	.type \name, %function
\name:
	.cfi_startproc
.endm

.macro end_function name
	.cfi_endproc
	.size \name, . - \name
.endm

.macro stub name
	.globl \name
	begin_function \name
	jump_through_table .Lentries
	end_function \name
	.set .Lentries, .Lentries + 1
.endm

	.text
	.globl stubs_begin, stubs_end, stub_targets
	.hidden stubs_begin, stubs_end, stub_targets
	.set .Lentries, 0
stubs_begin:
#define ENTRY(symbol) stub symbol;
#include "mpi-shim/entries.def"
stubs_end:

	begin_function stub_first_call
	ask_then_jump stub_bind
	end_function stub_first_call

// The real dlsym reads its return address for RTLD_NEXT and RTLD_DEFAULT, so it too is jumped to.
	.globl dlsym
	begin_function dlsym
	ask_then_jump stub_route_dlsym
	end_function dlsym

	.data
	.p2align 3
stub_targets:
	.rept .Lentries
	.quad stub_first_call
	.endr

	.section .note.GNU-stack, "", %progbits

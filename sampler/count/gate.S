// The ways between copied code and C. The unwind tables lead to the original address, as a signal
// handler's would.
#include "sampler/count/layout.h"

#include <sys/syscall.h>

#define SET_MASK 2
#define BELOW_FLAGS (11 * 8)

.macro function name
	.globl \name
	.hidden \name
	.type \name, @function
\name:
.endm

// Marks a stage for gate_recover.
.macro stage name
	.globl \name
	.hidden \name
\name:
.endm

// As in struct gate_frame.
.macro each_register move
	.set offset, 8
	.irp register, %rbx, %r11, %rcx, %r9, %r8, %r10, %rdx, %rsi, %rdi, %rax
	\move \register
	.set offset, offset + 8
	.endr
.endm

.macro save register
	mov \register, offset(%rsp)
.endm

.macro restore register
	mov offset(%rsp), \register
.endm

.macro swap_signal_mask
	mov $SYS_rt_sigprocmask, %eax
	mov $SET_MASK, %edi
	mov %rsp, %rsi
	mov %rsp, %rdx
	mov $8, %r10d
	syscall
.endm

	.text
	.cfi_startproc
	.cfi_signal_frame
	.cfi_def_cfa_offset LANDING_DEPTH
function gate_return_miss
	mov RETURN_TARGET(%rsp), %rcx
	mov %rcx, JUMP_TARGET(%rsp)
	.cfi_offset %rip, JUMP_TARGET - LANDING_DEPTH
	movq $LANDING_RETURN, GATE_REQUEST(%rsp)
	jmp 1f
function gate_jump_miss
	movq $LANDING_JUMP, GATE_REQUEST(%rsp)
1:	mov SAVED_RCX(%rsp), %rcx
function gate
	pushfq
	.cfi_adjust_cfa_offset 8
stage gate_with_flags
	lea -BELOW_FLAGS(%rsp), %rsp
	.cfi_adjust_cfa_offset BELOW_FLAGS
stage gate_saving
	each_register save
	.cfi_rel_offset %rbx, 8
stage gate_saved
	// Only here can a handler be shown the program's registers, and not within the C code.
	movq $-1, (%rsp)
	swap_signal_mask
	mov %rsp, %rbx
	.cfi_def_cfa_register %rbx
	mov %rsp, %rdi
	and $-16, %rsp
	cld
	call gate_dispatch
	mov %rbx, %rsp
	.cfi_def_cfa_register %rsp
	mov %rax, BELOW_FLAGS + 8 + GATE_REQUEST(%rsp)
	swap_signal_mask
	each_register restore
	.cfi_restore %rbx
	lea BELOW_FLAGS(%rsp), %rsp
	.cfi_adjust_cfa_offset -BELOW_FLAGS
stage gate_restored
	popfq
	.cfi_adjust_cfa_offset -8
stage gate_leaving
	ret $LANDING_DEPTH - 8
	.cfi_endproc

function gate_pause
	.cfi_startproc
	endbr64
	ret
	.cfi_endproc

function gate_resume
	.cfi_startproc
	endbr64
	lea -RETURN_TARGET(%rsp), %rsp
	.cfi_adjust_cfa_offset RETURN_TARGET
	movzwl RETURN_TARGET(%rsp), %ecx
	push %gs:RETURN_TABLE(, %rcx, 8)
	.cfi_adjust_cfa_offset 8
	ret
	.cfi_endproc

function gate_call
	.cfi_startproc
	lea -LANDING_DEPTH(%rsp), %rsp
	.cfi_adjust_cfa_offset LANDING_DEPTH
	mov %rcx, JUMP_TARGET(%rsp)
	movzwl %cx, %ecx
	xor %eax, %eax
	jmp *%gs:JUMP_TABLE(, %rcx, 8)
	.cfi_endproc

	.balign THUNK_SIZE
function gate_thunks
	.cfi_startproc
	.set number, 0
	.rept THUNKS
	mov $number, %ecx
	mov %rsp, %r8
	jmp handlers_run
	.balign THUNK_SIZE
	.set number, number + 1
	.endr
	.cfi_endproc

	.section .note.GNU-stack, "", @progbits

// The ways between copied code and C. The unwind tables lead to the original address, as a signal
// handler's would.
#include "sampler/count/layout.h"

.macro function name
	.globl \name
	.hidden \name
	.type \name, @function
\name:
.endm

.macro save registers:vararg
	.irp register, \registers
	push \register
	.cfi_adjust_cfa_offset 8
	.endr
.endm

.macro restore registers:vararg
	.irp register, \registers
	pop \register
	.cfi_adjust_cfa_offset -8
	.endr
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
	// As in struct gate_frame.
	save %rax, %rdi, %rsi, %rdx, %r10, %r8, %r9, %rcx, %r11, %rbx
	.cfi_rel_offset %rbx, 0
	mov %rsp, %rbx
	.cfi_def_cfa_register %rbx
	mov %rsp, %rdi
	and $-16, %rsp
	cld
	call gate_dispatch
	mov %rbx, %rsp
	.cfi_def_cfa_register %rsp
	mov %rax, 11 * 8 + GATE_REQUEST(%rsp)
	restore %rbx
	.cfi_restore %rbx
	restore %r11, %rcx, %r9, %r8, %r10, %rdx, %rsi, %rdi, %rax
	popfq
	.cfi_adjust_cfa_offset -8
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

// Jumps to stub_targets[entry], with the entry's number in a register that carries no argument.
.macro jump_through_table entry
	endbr64
	mov $\entry, %r11d
	jmp *stub_targets + 8 * \entry(%rip)
.endm

// Calls chooser(first argument, second argument, entry, return address), and jumps to what it
// returns with the arguments restored. No MPI call that we time takes a floating-point one.
.macro ask_then_jump chooser
	endbr64
	.irp register, rdi, rsi, rdx, rcx, r8, r9, rax
	push %\register
	.cfi_adjust_cfa_offset 8
	.endr
	mov %r11d, %edx
	mov 56(%rsp), %rcx
	call \chooser
	mov %rax, %r11
	.irp register, rax, r9, r8, rcx, rdx, rsi, rdi
	pop %\register
	.cfi_adjust_cfa_offset -8
	.endr
	jmp *%r11
.endm

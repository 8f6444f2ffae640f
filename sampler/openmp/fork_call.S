// OMPT names a region by the address that opened it, which after a tail call is in another routine.
// So this notes the body that __kmpc_fork_call is given, and on x86-64 the caller's frame, which
// saves a walk. It jumps on, as the call is variadic.
	.text
	.globl hook___kmpc_fork_call
	.hidden hook___kmpc_fork_call
	.type hook___kmpc_fork_call, %function
	.p2align 4
hook___kmpc_fork_call:
	.cfi_startproc
#if defined(__x86_64__)
	endbr64
	mov ompt_fork_call@gottpoff(%rip), %r11
	mov %rdx, %fs:(%r11)
	mov (%rsp), %r10
	dec %r10
	mov %r10, %fs:8(%r11)
	lea 8(%rsp), %r10
	mov %r10, %fs:16(%r11)
	mov %rbp, %fs:24(%r11)
	mov %rbx, %fs:32(%r11)
	jmp *next___kmpc_fork_call(%rip)
#elif defined(__aarch64__)
	hint 34 // bti c
	mrs x16, tpidr_el0
	adrp x17, :gottprel:ompt_fork_call
	ldr x17, [x17, :gottprel_lo12:ompt_fork_call]
	str x2, [x16, x17]
	adrp x16, next___kmpc_fork_call
	ldr x17, [x16, :lo12:next___kmpc_fork_call]
	br x17
#endif
	.cfi_endproc
	.size hook___kmpc_fork_call, . - hook___kmpc_fork_call

	.section .note.GNU-stack, "", %progbits

// Jumps to stub_targets[entry], with the entry's number in a register that carries no argument.
// The load acquires, so that a wrapper sees all that was set up before it was published.
.macro jump_through_table entry
	hint 34 // bti c
	adrp x16, stub_targets + 8 * \entry
	add x16, x16, :lo12:stub_targets + 8 * \entry
	ldar x17, [x16]
	mov x9, \entry
	br x17
.endm

// Calls chooser(first argument, second argument, entry, return address), and jumps to what it
// returns with the arguments restored. No MPI call that we time takes a floating-point one.
.macro ask_then_jump chooser
	hint 34 // bti c
	stp x29, x30, [sp, -80]!
	.cfi_def_cfa_offset 80
	.cfi_offset x29, -80
	.cfi_offset x30, -72
	mov x29, sp
	stp x0, x1, [sp, 16]
	stp x2, x3, [sp, 32]
	stp x4, x5, [sp, 48]
	stp x6, x7, [sp, 64]
	mov x2, x9
	mov x3, x30
	bl \chooser
	mov x17, x0
	ldp x0, x1, [sp, 16]
	ldp x2, x3, [sp, 32]
	ldp x4, x5, [sp, 48]
	ldp x6, x7, [sp, 64]
	ldp x29, x30, [sp], 80
	.cfi_restore x29
	.cfi_restore x30
	.cfi_def_cfa_offset 0
	br x17
.endm

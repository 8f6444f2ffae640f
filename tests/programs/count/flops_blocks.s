# Code that never runs: tests/aggregate/counted.c makes up its counts. Labels mark the ends of blocks.
	.macro function name
	.type \name, @function
\name:
	.endm

	.text
	function dense
	xor %eax, %eax
dense_loop:
	vmovupd (%rsi,%rax), %ymm0
	vfmadd231pd %ymm0, %ymm1, %ymm2
	divss %xmm3, %xmm4
	add $32, %rax
	cmp %rdi, %rax
	jne dense_loop
dense_out:
	ret
dense_end:
	.size dense, . - dense

# Its loop goes back to its first instruction, also from a cold part.
	function spin
	dec %rdi
	js spin.cold
spin_test:
	jne spin
spin_out:
	ret
spin_end:
	.size spin, . - spin

	function spin.cold
	jmp spin
spin_cold_end:
	.size spin.cold, . - spin.cold

# Runs on into the next function.
	function fill
	rep stosq
	.size fill, . - fill

	function split
	jmp split.part.0
split_end:
	.size split, . - split

	function split.part.0
	ret
split_part_end:
	.size split.part.0, . - split.part.0

	function split._omp_fn.0
	ret
split_body_end:
	.size split._omp_fn.0, . - split._omp_fn.0

	.section .note.GNU-stack, "", @progbits

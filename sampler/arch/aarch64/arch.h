// What the sampler needs to know about AArch64. Signal-safe.
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>

#define ARCH_LIBUNWIND "libunwind-aarch64.so.8"
#define ARCH_LIBUNWIND_HEADER <libunwind-aarch64.h>
#define ARCH_GOT_RELOCATION R_AARCH64_GLOB_DAT
#define ARCH_TABLES_HEADER "sampler/arch/aarch64/tables.h"

// DWARF's register numbers. Frames are based on the stack pointer or on the frame pointer. The
// link register is not kept: only an interrupted function can have its return address there.
enum {
	ARCH_REGISTERS = 32,
	ARCH_FP = 29,
	ARCH_LR = 30,
	ARCH_SP = 31,
	ARCH_KEPT = 1,
	ARCH_RED_ZONE = 0,
	ARCH_SPILL_VECTORS = 0,
};
static const uint8_t arch_kept[ARCH_KEPT] = {ARCH_FP};
// What a call leaves as it was: x19 to x29, sp and v8 to v15.
static const uint64_t ARCH_PRESERVED = 0xff00bff80000;
#define arch_decode_step(code, pc, step) step_decode_aarch64(code, pc, arch_vector_bits() / 8, step)

#define arch_vector_start(context, number) ((void)(context), 0)

// SVE's, or else NEON's.
static inline unsigned arch_vector_bits(void)
{
	static unsigned bits;
	if (!bits) {
		register long x8 __asm__("x8") = SYS_prctl, x0 __asm__("x0") = PR_SVE_GET_VL;
		__asm__ volatile("svc 0" : "+r"(x0) : "r"(x8));
		bits = x0 > 0 ? 8 * (x0 & PR_SVE_VL_LEN_MASK) : 128;
	}
	return bits;
}

struct registers {
	uint64_t pc;
	uint64_t value[ARCH_REGISTERS];
};

static inline void arch_registers_from(struct registers *registers, const ucontext_t *context)
{
	registers->pc = context->uc_mcontext.pc;
	for (int i = 0; i < ARCH_SP; i++)
		registers->value[i] = context->uc_mcontext.regs[i];
	registers->value[ARCH_SP] = context->uc_mcontext.sp;
}

// Fills in the pc, the stack pointer and the kept registers of the calling function. Claiming the
// link register makes the compiler save it first.
static inline __attribute__((always_inline)) void arch_registers_here(struct registers *registers)
{
	__asm__ volatile("mov %1, sp; str x29, %2; adr %0, ."
			 : "=r"(registers->pc), "=&r"(registers->value[ARCH_SP]),
			   "=m"(registers->value[ARCH_FP])
			 :
			 : "x30");
}

// The code that a signal handler returns to, and where its stack holds the interrupted context.
static const uint8_t arch_signal_return[] = {0x68, 0x11, 0x80, 0xd2, 0x01, 0, 0, 0xd4};
enum {
	ARCH_SIGNAL_CONTEXT_OFFSET = sizeof(siginfo_t)
};

// The lowest byte of what the kernel puts on the stack for a handler.
static inline char *arch_signal_frame(siginfo_t *info, ucontext_t *context __attribute__((unused)))
{
	return (char *)info;
}

// Long vector registers lie beyond the context, which has a record that points to them.
static inline void arch_signal_frame_has_moved(ucontext_t *context, int64_t shift)
{
	for (struct _aarch64_ctx *record = (void *)context->uc_mcontext.__reserved; record->magic;
	     record = (void *)((char *)record + record->size))
		if (record->magic == EXTRA_MAGIC)
			((struct extra_context *)record)->datap += shift;
}

// Switches to the signal frame's stack, sets the signal mask, and starts the handler as the kernel
// would have.
static inline _Noreturn void arch_enter_handler(void *handler, int number, siginfo_t *info,
						ucontext_t *context, void *return_address,
						const uint64_t *mask)
{
	register long x0 __asm__("x0") = SIG_SETMASK, x2 __asm__("x2") = 0;
	register long x3 __asm__("x3") = sizeof *mask, x4 __asm__("x4") = number;
	register long x8 __asm__("x8") = SYS_rt_sigprocmask;
	register const void *x1 __asm__("x1") = mask, *x5 __asm__("x5") = info;
	register void *x6 __asm__("x6") = context, *x7 __asm__("x7") = return_address;
	register void *x16 __asm__("x16") = handler;
	__asm__ volatile("mov x30, x7; mov sp, x5; .cfi_remember_state; .cfi_def_cfa sp, 0;"
			 ".cfi_same_value x30; svc 0; mov x0, x4; mov x1, x5; mov x2, x6; br x16;"
			 ".cfi_restore_state"
			 :
			 : "r"(x0), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x6), "r"(x7),
			   "r"(x8), "r"(x16)
			 : "memory");
	__builtin_unreachable();
}

// Without the signature that -mbranch-protection adds. Older CPUs take xpaclri for a nop.
static inline uint64_t arch_code_address(uint64_t return_address)
{
	register uint64_t x30 __asm__("x30") = return_address;
	__asm__("hint 7 // xpaclri" : "+r"(x30));
	return x30;
}

// What has no comment from here on is explained in x86_64/arch.h.
enum {
	ARCH_LINUX_DEFERS_TIMERS = 5 << 8 | 16,
	ARCH_CODE_BEFORE = 4
};
#define ARCH_SYSTEM_CALLS(X)

static inline uint32_t arch_instruction(const uint8_t *code)
{
	uint32_t instruction;
	__builtin_memcpy(&instruction, code, sizeof instruction);
	return instruction;
}

static inline bool arch_left_system_call(const ucontext_t *context, const uint8_t *end,
					 bool (*read)(void *, uint64_t, size_t)
						 __attribute__((unused)),
					 int *number)
{
	*number = (int)context->uc_mcontext.regs[8];
	return arch_instruction(end - 4) == 0xd4000001; // svc 0
}

static inline uint64_t arch_call_target(uint64_t return_address, const uint8_t *end)
{
	uint32_t instruction = arch_instruction(end - 4);
	if (instruction >> 26 == 0x25) // bl
		return return_address - 4 + (int64_t)((int32_t)(instruction << 6) >> 4);
	return (instruction & 0xfffffc1f) == 0xd63f0000 ? UINT64_MAX : 0; // blr
}

// adrp x16, PAGE; ldr x17, [x16, OFFSET]
static inline uint64_t arch_plt_slot(uint64_t address, const uint8_t *code)
{
	uint32_t adrp = arch_instruction(code), ldr = arch_instruction(code + 4);
	if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
		return 0;
	int64_t pages = (int32_t)(adrp << 8) >> 13 << 2 | (adrp >> 29 & 3);
	return (address & -4096) + pages * 4096 + (ldr >> 10 & 0xfff) * 8;
}

static inline bool arch_may_have_faulted(const ucontext_t *context __attribute__((unused)))
{
	return true;
}

// Whether arch_ticks runs at one rate in every power state, which the architecture demands.
static inline bool arch_ticks_are_steady(void)
{
	return true;
}

static inline void arch_finish_loads(void)
{
	__asm__ volatile("dsb ld; isb" ::: "memory");
}

static inline uint64_t arch_ticks(void)
{
	uint64_t ticks;
	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
	return ticks;
}

// Differs between CPU models: the implementer and the part number, or 0 if the kernel does not
// answer for this privileged register.
static inline uint64_t arch_cpu_model(void)
{
	uint64_t midr = 0;
	if (getauxval(AT_HWCAP) & HWCAP_CPUID)
		__asm__ volatile("mrs %0, midr_el1" : "=r"(midr));
	return midr & 0xff00fff0;
}

// Calls function(argument) on another stack, whose top is 16-byte aligned. Nothing can unwind out
// of it, so signals must be blocked.
static inline void *arch_call_on_stack(void *(*function)(uint64_t), uint64_t argument, void *top)
{
	register uint64_t x0 __asm__("x0") = argument;
	register void *x1 __asm__("x1") = top, *x2 __asm__("x2") = function;
	__asm__ volatile("mov x19, sp; mov sp, x1; blr x2; mov sp, x19"
			 : "+r"(x0), "+r"(x1), "+r"(x2)
			 :
			 : "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13",
			   "x14", "x15", "x16", "x17", "x18", "x19", "x30", "v0", "v1", "v2", "v3",
			   "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", "v13", "v14",
			   "v15", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24",
			   "v25", "v26", "v27", "v28", "v29", "v30", "v31", "cc", "memory");
	return (void *)x0;
}

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	register long x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c;
	register long x3 __asm__("x3") = d, x4 __asm__("x4") = e, x5 __asm__("x5") = f;
	register long x8 __asm__("x8") = number;
	__asm__ volatile("svc 0"
			 : "+r"(x0)
			 : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8)
			 : "memory");
	return x0;
}

// The clock rate serves counted instructions alone, which are x86-64's.
enum {
	ARCH_ROUND_CYCLES = 0,
	ARCH_CHAINS = 0
};
static inline void arch_run_chain(int chain __attribute__((unused)),
				  uint32_t rounds __attribute__((unused)))
{
}

// Trampolines are not recognised.
enum {
	ARCH_TRAMPOLINE = 4
};
static inline uint64_t arch_trampoline_target(const uint8_t *pc __attribute__((unused)))
{
	return 0;
}

// The C library keeps its guards in global variables.
static inline void arch_init_thread_block(uint64_t *block __attribute__((unused)))
{
}

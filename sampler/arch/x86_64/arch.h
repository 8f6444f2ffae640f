// What the sampler needs to know about x86-64. Signal-safe.
#pragma once

#include <cpuid.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <ucontext.h>

#define ARCH_LIBUNWIND "libunwind-x86_64.so.8"
#define ARCH_LIBUNWIND_HEADER <libunwind-x86_64.h>
#define ARCH_GOT_RELOCATION R_X86_64_GLOB_DAT
#define ARCH_TABLES_HEADER "sampler/arch/x86_64/tables.h"

// DWARF's register numbers. Frames are based on the stack pointer or on one of the kept registers.
enum {
	ARCH_REGISTERS = 16,
	ARCH_SP = 7,
	ARCH_LR = ARCH_REGISTERS, // none: a call pushes its return address
	ARCH_KEPT = 2,
	ARCH_RED_ZONE = 128,
	ARCH_SPILL_VECTORS = 16, // the registers that compilers may spill general ones to
};
static const uint8_t arch_kept[ARCH_KEPT] = {6, 3}; // rbp, rbx
// What a call leaves as it was: rbx, rbp, rsp and r12 to r15.
static const uint64_t ARCH_PRESERVED = 0xf0c8;
#define arch_decode_step step_decode_x86_64

static inline uint64_t arch_vector_start(const ucontext_t *context, int number)
{
	const uint32_t *lanes = context->uc_mcontext.fpregs->_xmm[number].element;
	return (uint64_t)lanes[1] << 32 | lanes[0];
}

// The widest that the CPU has and the kernel saves.
static inline unsigned arch_vector_bits(void)
{
	const unsigned saves_256 = 0x6, saves_512 = 0xe6;
	unsigned eax, ebx = 0, ecx = 0, edx, saved;
	__get_cpuid(1, &eax, &ebx, &ecx, &edx);
	if (!(ecx & bit_OSXSAVE) || !(ecx & bit_AVX))
		return 128;
	__asm__("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));
	bool has_512 = __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && ebx & bit_AVX512F;
	return has_512 && (saved & saves_512) == saves_512 ? 512
	       : (saved & saves_256) == saves_256          ? 256
							   : 128;
}

struct registers {
	uint64_t pc;
	uint64_t value[ARCH_REGISTERS];
};

static inline void arch_registers_from(struct registers *registers, const ucontext_t *context)
{
	static const uint8_t slots[ARCH_REGISTERS] = {
		REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
		REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
	registers->pc = context->uc_mcontext.gregs[REG_RIP];
	for (int i = 0; i < ARCH_REGISTERS; i++)
		registers->value[i] = context->uc_mcontext.gregs[slots[i]];
}

// Fills in the pc, the stack pointer and the kept registers of the calling function.
static inline __attribute__((always_inline)) void arch_registers_here(struct registers *registers)
{
	__asm__ volatile("mov %%rsp, %1; mov %%rbp, %2; mov %%rbx, %3; lea 0(%%rip), %0"
			 : "=a"(registers->pc), "=m"(registers->value[ARCH_SP]),
			   "=m"(registers->value[6]), "=m"(registers->value[3]));
}

// The code that a signal handler returns to, and where its stack holds the interrupted context.
static const uint8_t arch_signal_return[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};
enum {
	ARCH_SIGNAL_CONTEXT_OFFSET = 0
};

// The lowest byte of what the kernel puts on the stack for a handler.
static inline char *arch_signal_frame(siginfo_t *info __attribute__((unused)), ucontext_t *context)
{
	return (char *)context - sizeof(void *);
}

static inline void arch_signal_frame_has_moved(ucontext_t *context, int64_t shift)
{
	context->uc_mcontext.fpregs = (void *)((char *)context->uc_mcontext.fpregs + shift);
}

// Switches to the signal frame's stack, sets the signal mask, and starts the handler as the kernel
// would have.
static inline _Noreturn void arch_enter_handler(void *handler, int number, siginfo_t *info,
						ucontext_t *context,
						void *return_address __attribute__((unused)),
						const uint64_t *mask)
{
	register long r8 __asm__("r8") = number, r10 __asm__("r10") = sizeof *mask;
	register void *r9 __asm__("r9") = info, *r12 __asm__("r12") = handler;
	__asm__ volatile("mov %%rbx, %%rsp; .cfi_remember_state; .cfi_def_cfa %%rsp, 8; syscall;"
			 "mov %%r8, %%rdi; mov %%r9, %%rsi; lea 8(%%rsp), %%rdx; jmp *%%r12;"
			 ".cfi_restore_state"
			 :
			 : "b"(arch_signal_frame(info, context)), "a"((long)SYS_rt_sigprocmask),
			   "D"((long)SIG_SETMASK), "S"(mask), "d"(0L), "r"(r10), "r"(r8), "r"(r9),
			   "r"(r12)
			 : "memory");
	__builtin_unreachable();
}

static inline uint64_t arch_code_address(uint64_t return_address)
{
	return return_address;
}

// Linux since this version (major << 8 | minor) sends a CPU timer's signal only at the return to
// user code, so the signal cannot cut a system call short.
enum {
	ARCH_LINUX_DEFERS_TIMERS = 5 << 8 | 10
};

#define ARCH_SYSTEM_CALLS(X)                                                                       \
	X(access)                                                                                  \
	X(creat)                                                                                   \
	X(dup2)                                                                                    \
	X(epoll_wait)                                                                              \
	X(fork)                                                                                    \
	X(lstat)                                                                                   \
	X(mkdir)                                                                                   \
	X(open)                                                                                    \
	X(pause) X(pipe) X(poll) X(readlink) X(rename) X(rmdir) X(select) X(stat) X(unlink) X(vfork)

enum {
	ARCH_CODE_BEFORE = 32 // bytes that the functions below may read before `end`
};

typedef bool arch_memory_reader(void *to, uint64_t address, size_t size);

// From glibc 2.41, the calls that can be cancelled share their code, which loads the number from
// the stack: into rax itself or, if there are threads, into rsi for __syscall_cancel_arch.
static inline int arch_stacked_system_call(uint64_t sp, const uint8_t *end,
					   arch_memory_reader *read)
{
	uint8_t caller[ARCH_CODE_BEFORE];
	uint8_t target = 0x44; // the ModRM byte of mov DISTANCE(%rsp), %rax
	const uint8_t *at = end - 2;
	if (!__builtin_memcmp(at - 5, "\x4c\x89\x5c\x24\x08", 5)) { // mov %r11, 8(%rsp)
		uint64_t return_address;
		if (!read(&return_address, sp, sizeof return_address) ||
		    !read(caller, return_address - sizeof caller, sizeof caller))
			return -1;
		sp += sizeof return_address;
		target = 0x74;
		at = caller + sizeof caller - 5;
		if (*at != 0xe8) // call
			return -1;
		// Back over moves between registers, other than into rsi.
		while (at >= caller + 8 && (at[-3] & 0xfa) == 0x48 && at[-2] == 0x89 &&
		       at[-1] >= 0xc0 && (at[-1] & 7) != 6)
			at -= 3;
	}
	int number;
	bool is_load = at[-5] == 0x48 && at[-4] == 0x8b && at[-3] == target && at[-2] == 0x24;
	return is_load && read(&number, sp + (int8_t)at[-1], sizeof number) ? number : -1;
}

// Whether the signal came at the return from a system call. `end` is a copy of the code up to the
// context's pc. The number is -1 if the code does not show it.
static inline bool arch_left_system_call(const ucontext_t *context, const uint8_t *end,
					 arch_memory_reader *read, int *number)
{
	const greg_t *registers = context->uc_mcontext.gregs;
	if (end[-2] != 0x0f || end[-1] != 0x05 || registers[REG_RCX] != registers[REG_RIP])
		return false;
	*number = arch_stacked_system_call(registers[REG_RSP], end, read);
	// xor eax, eax; or test eax, eax and jne
	if ((end[-4] == 0x31 && end[-3] == 0xc0) ||
	    (end[-6] == 0x85 && end[-5] == 0xc0 && end[-4] == 0x75))
		*number = 0;
	// Back to mov eax, NUMBER; but not past a mov of a register to eax, or another system call.
	for (const uint8_t *at = end - 4; *number < 0 && at > end - ARCH_CODE_BEFORE; at--) {
		if ((at[0] == 0x89 && (at[1] & 0xc7) == 0xc0) || (at[0] == 0x0f && at[1] == 0x05))
			break;
		if (at + 7 <= end && at[0] == 0xb8 && at[-1] != 0x41 && at[2] < 2 && !at[3] &&
		    !at[4])
			*number = at[2] << 8 | at[1];
	}
	return true;
}

// The target of the call that ends at `return_address`, of which `end` is a copy; 0 if there is no
// call, and UINT64_MAX for one through a pointer.
static inline uint64_t arch_call_target(uint64_t return_address, const uint8_t *end)
{
	int32_t distance;
	__builtin_memcpy(&distance, end - 4, sizeof distance);
	if (end[-5] == 0xe8)
		return return_address + distance;
	for (int length = 2; length <= 7; length++)
		if (end[-length] == 0xff && (end[1 - length] & 0x38) == 0x10)
			return UINT64_MAX;
	return 0;
}

// Where the PLT entry at `address` finds its target, or 0. `code` is a copy of 16 bytes of it.
static inline uint64_t arch_plt_slot(uint64_t address, const uint8_t *code)
{
	int at = code[0] == 0xf3 ? 4 : 0; // endbr64
	at += code[at] == 0xf2;           // bnd
	int32_t distance;
	__builtin_memcpy(&distance, code + at + 2, sizeof distance);
	return code[at] == 0xff && code[at + 1] == 0x25 ? address + at + 6 + distance : 0;
}

// False if the interrupted instruction has surely not just faulted. A fault sets the resume flag.
static inline bool arch_may_have_faulted(const ucontext_t *context)
{
	return context->uc_mcontext.gregs[REG_EFL] >> 16 & 1;
}

// Whether arch_ticks runs at one rate in every power state.
static inline bool arch_ticks_are_steady(void)
{
	unsigned eax, ebx, ecx, edx;
	return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) && edx & 1 << 8;
}

static inline void arch_finish_loads(void)
{
	__asm__ volatile("lfence" ::: "memory");
}

static inline uint64_t arch_ticks(void)
{
	return __builtin_ia32_rdtsc();
}

// A chain of operations, each waiting for the last, that takes at least ARCH_ROUND_CYCLES a round.
// A second thread on the core delays additions more, and a few CPUs multiply more slowly.
enum {
	ARCH_ROUND_CYCLES = 96,
	ARCH_CHAINS = 2
};
static inline void arch_run_chain(int chain, uint32_t rounds)
{
	uint32_t value = 3;
	if (chain)
		__asm__ volatile("lfence; 1: .rept 32; imul %0, %0; .endr; dec %1; jnz 1b; lfence"
				 : "+r"(value), "+r"(rounds));
	else
		__asm__ volatile("lfence; 1: .rept 96; add %0, %0; .endr; dec %1; jnz 1b; lfence"
				 : "+r"(value), "+r"(rounds));
}

// Calls function(argument) on another stack, whose top is 16-byte aligned. Nothing can unwind out
// of it, so signals must be blocked.
static inline void *arch_call_on_stack(void *(*function)(uint64_t), uint64_t argument, void *top)
{
	void *result;
	__asm__ volatile("mov %%rsp, %%rbx; mov %2, %%rsp; call *%3; mov %%rbx, %%rsp"
			 : "=a"(result), "+D"(argument), "+S"(top), "+d"(function)
			 :
			 : "rbx", "rcx", "r8", "r9", "r10", "r11",
#ifdef __SSE__
			   "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8",
			   "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
#endif
			   "cc", "memory");
	return result;
}

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
	long result;
	__asm__ volatile("syscall"
			 : "=a"(result)
			 : "a"(number), "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return result;
}

// Differs between CPUs whose raw events may: the vendor, family and model, without the stepping.
static inline uint64_t arch_cpu_model(void)
{
	unsigned eax = 0, vendor = 0, ebx, ecx, edx;
	__get_cpuid(0, &eax, &vendor, &ecx, &edx);
	__get_cpuid(1, &eax, &ebx, &ecx, &edx);
	return (uint64_t)vendor << 32 | eax >> 4;
}

enum {
	ARCH_TRAMPOLINE = 28 // bytes, at most
};

// Where the trampoline of a nested function leads, or 0 if `pc` is in none. It is a copy of the
// code, with ARCH_TRAMPOLINE bytes on either side.
static inline uint64_t arch_trampoline_target(const uint8_t *pc)
{
	// [endbr64;] mov r11 or r11d, target; mov r10, frame; jmp r11
	for (const uint8_t *jump = pc; jump + 3 < pc + ARCH_TRAMPOLINE; jump++) {
		if (jump[0] != 0x49 || jump[1] != 0xff || jump[2] != 0xe3 || jump[-10] != 0x49 ||
		    jump[-9] != 0xba)
			continue;
		int size = jump[-20] == 0x49 && jump[-19] == 0xbb   ? 8
			   : jump[-16] == 0x41 && jump[-15] == 0xbb ? 4
								    : 0;
		uint64_t target = 0;
		for (int i = 1; i <= size; i++)
			target = target << 8 | jump[-10 - i];
		return pc >= jump - 12 - size || pc[0] == 0xf3 ? target : 0;
	}
	return 0;
}

// Before glibc 2.34, the C library reaches libpthread's locks through pointers that it scrambles
// with a guard, which each thread's descriptor holds.
static inline void arch_init_thread_block(uint64_t *block)
{
	block[0] = block[2] = (uint64_t)block;
	__asm__("mov %%fs:0x30, %0" : "=r"(block[6]));
}

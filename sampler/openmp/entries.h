// The entries of a hook, one for each OpenMP runtime of the process. An entry notes its runtime and
// jumps on, which leaves any arguments and the return address as they are.
#pragma once

#include "sampler/safe/system/sys.h"

#define MOST_RUNTIMES 8
#define ENTRY_SIZE 32

// That of the entry which the thread came through last.
extern THREAD_LOCAL unsigned openmp_runtime;

#if defined(__x86_64__)
#define ENTRY_CODE(hook)                                                                           \
	"endbr64\n"                                                                                \
	"mov openmp_runtime@gottpoff(%rip), %r11\n"                                                \
	"movl $\\runtime, %fs:(%r11)\n"                                                            \
	"jmp " hook "\n"
#elif defined(__aarch64__)
#define ENTRY_CODE(hook)                                                                           \
	"hint 34\n" /* bti c */                                                                    \
	"mrs x16, tpidr_el0\n"                                                                     \
	"adrp x17, :gottprel:openmp_runtime\n"                                                     \
	"ldr x17, [x17, :gottprel_lo12:openmp_runtime]\n"                                          \
	"add x16, x16, x17\n"                                                                      \
	"mov w17, \\runtime\n"                                                                     \
	"str w17, [x16]\n"                                                                         \
	"b " hook "\n"
#endif

// Defines entries_NAME, which lead to hook_NAME.
#define DEFINE_ENTRIES(name)                                                                       \
	extern const char entries_##name[] __attribute__((visibility("hidden")));                  \
	__asm__(".pushsection .text\n"                                                             \
		".balign 32\n"                                                                     \
		".globl entries_" #name "\n"                                                       \
		".hidden entries_" #name "\n"                                                      \
		"entries_" #name ":\n"                                                             \
		".cfi_startproc\n"                                                                 \
		".irp runtime, 0, 1, 2, 3, 4, 5, 6, 7\n"                                           \
		".balign 32\n" ENTRY_CODE("hook_" #name) ".endr\n"                                 \
							 ".cfi_endproc\n"                          \
							 ".popsection")
_Static_assert(MOST_RUNTIMES == 8 && ENTRY_SIZE == 32, "DEFINE_ENTRIES spells these out");

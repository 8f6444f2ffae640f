// Code that is in no module, and changes without a system call.
#include "../harm/cases.h"
#include "kernel.h"

#include <stdint.h>
#include <sys/mman.h>
#include <ucontext.h>

enum {
	PAGE = 4096,
	RWX = PROT_READ | PROT_WRITE | PROT_EXEC
};

KERNEL(after_generated);
KERNEL(first_target);
KERNEL(second_target);

static unsigned char *generate(const char *bytes, size_t size, int protection)
{
	unsigned char *code = mmap(NULL, PAGE, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	REQUIRE(code != MAP_FAILED);
	return memcpy(code, bytes, size);
}
#define GENERATE(bytes, protection) generate(bytes, sizeof(bytes) - 1, protection)
#define CALL(code, argument) ((long (*)(long))(code))(argument)

// test %rdi, %rdi; jz 1f; mov $0, %eax; add $0, %al; ret; 1: mov $0, %eax; ret
#define TWO_WAYS "\x48\x85\xff\x74\x08\xb8\0\0\0\0\x04\0\xc3\xb8\0\0\0\0\xc3"

CASE(generated_kernels)
{
	unsigned char *code = GENERATE(TWO_WAYS, RWX);
	for (int i = 0; i < 200; i++) {
		// Each of these bytes is at times the only one that has changed.
		code[6] = i % 2;
		code[11] = i / 2 % 2 * 2;
		code[17] = i / 4 % 3;
		REQUIRE(CALL(code, 1) == code[6] + code[11]);
		REQUIRE(CALL(code, 0) == (long)code[17] << 24);
		RUN(after_generated);
	}
}

CASE(trampolines)
{
	// mov $target, %r11; mov $frame, %r10; jmp *%r11
	unsigned char *code = GENERATE("\x49\xbb--------\x49\xba--------\x49\xff\xe3", RWX);
	for (int i = 0; i < 100; i++) {
		void (*target)(long) = i % 2 ? first_target : second_target;
		memcpy(code + 2, &target, sizeof target);
		CALL(code, TRIPS);
	}
	EXPECT_CALLS(first_target, 50);
	EXPECT_CALLS(second_target, 50);
}

long call_with_carry(const void *code, long carry);
ASSEMBLY(call_with_carry, "xor %eax, %eax\n neg %rsi\n jmp *%rdi");

CASE(flags_into_generated_code)
{
	unsigned char *code = GENERATE("\x48\x83\xd0\0\xc3", RWX); // adc $0, %rax; ret
	for (int i = 0; i < 100; i++) {                            // more versions than are kept
		code[3] = i / 2;
		REQUIRE(call_with_carry(code, i % 2) == i / 2 + i % 2);
	}
}

static volatile sig_atomic_t faults;

static void patch_load(int number, siginfo_t *info, void *context)
{
	(void)number, (void)info;
	REQUIRE(++faults == 1);
	unsigned char *pc = (void *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
	pc[1] = 0x8d; // lea
}

static void allow_execution(int number, siginfo_t *info, void *context)
{
	(void)number, (void)context;
	faults++;
	mprotect(info->si_addr, PAGE, RWX);
}

static void on_fault(void (*handler)(int, siginfo_t *, void *))
{
	sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO},
		  NULL);
}

CASE(handler_that_patches_generated_code)
{
	on_fault(patch_load);
	REQUIRE(CALL(GENERATE("\x90\x48\x8b\x07\xc3", RWX), 8) == 8); // nop; mov (%rdi), %rax; ret
}

CASE(generated_code_that_may_not_run)
{
	on_fault(allow_execution);
	REQUIRE(!CALL(GENERATE(TWO_WAYS, PROT_READ | PROT_WRITE), 0) && faults == 1);
}

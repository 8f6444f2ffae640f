// Code that is in no module.
#include "../harm/cases.h"
#include "handle.h"
#include "kernel.h"

#include <stdint.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>

enum {
	PAGE = 4096,
	RW = PROT_READ | PROT_WRITE,
	RX = PROT_READ | PROT_EXEC
};

KERNEL(after_generated);
KERNEL(first_target);
KERNEL(second_target);

static void protect(void *code, int protection)
{
	REQUIRE(!mprotect(code, 2 * PAGE, protection));
}

// Between pages that keep it from being merged with other code.
static unsigned char *generate(const char *bytes, size_t size, int protection)
{
	unsigned char *room = mmap(NULL, 4 * PAGE, RW, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	REQUIRE(room != MAP_FAILED);
	protect(memcpy(room + PAGE, bytes, size), protection);
	return room + PAGE;
}
#define GENERATE(bytes, protection) generate(bytes, sizeof(bytes) - 1, protection)
#define CALL(code, argument) ((long (*)(long))(code))(argument)

// test %rdi, %rdi; jz 1f; mov $0, %eax; add $0, %al; ret; 1: mov $0, %eax; ret
#define TWO_WAYS "\x48\x85\xff\x74\x08\xb8\0\0\0\0\x04\0\xc3\xb8\0\0\0\0\xc3"

CASE(generated_kernels)
{
	unsigned char *code = GENERATE(TWO_WAYS, RX);
	for (int i = 0; i < 200; i++) {
		protect(code, RW);
		code[6] = i;
		protect(code, RX);
		REQUIRE(CALL(code, 1) == i);
		RUN(after_generated);
	}
}

CASE(kernel_that_ends_in_a_jump)
{
	// addsd %xmm0, %xmm0; jmp *%rsi
	((void (*)(long, void *))GENERATE("\xf2\x0f\x58\xc0\xff\xe6", RX))(TRIPS, first_target);
}

CASE(trampolines)
{
	// mov $target, %r11; mov $frame, %r10; jmp *%r11
	unsigned char *code = GENERATE("\x49\xbb--------\x49\xba--------\x49\xff\xe3", RW | RX);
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

// Its system calls come from generated code, which gets no copy.
static void patch_unseen(unsigned char *code, int offset, const char *bytes, size_t size)
{
	// mov $SYS_mprotect, %eax; syscall; ret
	long (*unseen)(void *, long, long) = (void *)GENERATE("\xb8\x0a\0\0\0\x0f\x05\xc3", RX);
	REQUIRE(!unseen(code, PAGE, RW));
	memcpy(code + offset, bytes, size);
	REQUIRE(!unseen(code, PAGE, RX));
	spin(0.02); // until a sample has led back into the copies
}

CASE(kernel_changed_unseen)
{
	unsigned char *code = GENERATE(TWO_WAYS, RX);
	REQUIRE(!CALL(code, 0));
	patch_unseen(code, 11, "\x07", 1);
	REQUIRE(CALL(code, 1) == 7);
	patch_unseen(code, 17, "\x01", 1);
	REQUIRE(CALL(code, 0) == 1 << 24);
	// It now reads a flag that it used to overwrite: adc $0, %rax; ret
	patch_unseen(code, 0, "\x48\x83\xd0\0\xc3", 5);
	REQUIRE(call_with_carry(code, 0) == 0 && call_with_carry(code, 1) == 1);
}

CASE(code_that_patches_itself)
{
	// incb 1f + 1(%rip); 1: mov $0, %eax; ret
	unsigned char *code = GENERATE("\xfe\x05\x01\0\0\0\xb8\0\0\0\0\xc3", RW | RX);
	for (int i = 1; i < 5; i++)
		REQUIRE(CALL(code, 0) == i);
}

CASE(kernel_partly_unmapped)
{
	// mov %rdi, %rax; test %rdi, %rdi; jz the next page; ret
	unsigned char *code = GENERATE("\x48\x89\xf8\x48\x85\xff\x0f\x84\xf4\x0f\0\0\xc3", RW);
	code[PAGE] = 0xc3;
	protect(code, RX);
	REQUIRE(CALL(code, 0) == 0);
	REQUIRE(!munmap(code + PAGE, PAGE));
	REQUIRE(CALL(code, 1) == 1);
}

static volatile sig_atomic_t signals;

static void patch_load(int number, siginfo_t *info, void *context)
{
	(void)number, (void)info;
	REQUIRE(++signals == 1);
	unsigned char *pc = (void *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
	protect(pc - 1, RW);
	pc[1] = 0x8d; // lea
	protect(pc - 1, RX);
}

CASE(handler_that_patches_generated_code)
{
	handle(SIGSEGV, patch_load);
	REQUIRE(CALL(GENERATE("\x90\x48\x8b\x07\xc3", RX), 8) == 8); // nop; mov (%rdi), %rax; ret
}

static void allow_execution(int number, siginfo_t *info, void *context)
{
	(void)number, (void)context;
	signals++;
	protect(info->si_addr, RX);
}

CASE(generated_code_that_may_not_run)
{
	handle(SIGSEGV, allow_execution);
	unsigned char *code = GENERATE(TWO_WAYS, RX);
	REQUIRE(!CALL(code, 0));
	protect(code, RW);
	REQUIRE(!CALL(code, 0) && signals == 1);
	protect(code, PROT_EXEC); // which cannot be read, on some CPUs
	spin(0.02);
	REQUIRE(!CALL(code, 0) && signals == 1);
}

static void count_signal(int number, siginfo_t *info, void *context)
{
	(void)number, (void)info, (void)context;
	signals++;
}

// A new copy for each place that is interrupted would use up what there is for generated code.
CASE(signals_in_a_kernel)
{
	unsigned char *code = GENERATE("", RW);
	for (int i = 0; i < 4000; i++)
		memcpy(code + 2 * i, (const unsigned char[]){0xd9, 0xd0}, 2); // fnop
	code[8000] = 0xc3;
	protect(code, RX);
	handle(SIGALRM, count_signal);
	setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
	long calls = 0;
	for (; signals < 3000; calls++) {
		CALL(code, 0);
		after_generated(TRIPS);
	}
	setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
	EXPECT_CALLS(after_generated, calls);
}

// Ways of getting from one place to another.
#include "../harm/cases.h"
#include "kernel.h"

#include <asm/prctl.h>
#include <dlfcn.h>
#include <setjmp.h>
#include <sys/syscall.h>
#include <ucontext.h>

KERNEL(before);
KERNEL(inside);
KERNEL(after);

CASE(openmp)
{
	for (int region = 0; region < 50; region++) {
#pragma omp parallel for num_threads(4) schedule(dynamic)
		for (int i = 0; i < 40; i++)
			inside(TRIPS);
		after(TRIPS);
	}
#pragma omp parallel num_threads(3)
#pragma omp single
	for (int i = 0; i < 100; i++)
#pragma omp task
		before(TRIPS);
	EXPECT_CALLS(inside, 50 * 40);
	EXPECT_CALLS(after, 50);
	EXPECT_CALLS(before, 100);
}

static void *run_inside(void *unused)
{
	inside(TRIPS);
	return unused;
}

CASE(short_threads)
{
	for (int i = 0; i < 200; i++) {
		pthread_t one = start_thread(run_inside, NULL),
			  other = start_thread(run_inside, NULL);
		pthread_join(one, NULL);
		pthread_join(other, NULL);
	}
	EXPECT_CALLS(inside, 400);
}

CASE(exceptions)
{
	((void (*)(void))symbol(load("libcatcher.so"), "throw_and_catch"))();
	RUN(after);
}

static jmp_buf start;

static __attribute__((noinline)) void descend(int depth)
{
	if (!depth)
		longjmp(start, 1);
	if (depth > 0)
		descend(depth - 1);
	RUN(before); // never
}

CASE(longjmp)
{
	for (volatile int i = 0; i < 100; i++)
		if (setjmp(start))
			after(TRIPS);
		else
			descend(i);
	EXPECT_CALLS(after, 100);
	expect("before", 0);
}

static ucontext_t home, fibre;

static void run_fibre(void)
{
	for (int i = 0; i < 99; i++) {
		inside(TRIPS);
		swapcontext(&fibre, &home);
	}
}

CASE(fibres)
{
	static char stack[1 << 16];
	getcontext(&fibre);
	fibre.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
	fibre.uc_link = &home;
	makecontext(&fibre, run_fibre, 0);
	for (int i = 0; i < 100; i++) {
		swapcontext(&home, &fibre);
		after(TRIPS);
	}
	EXPECT_CALLS(inside, 99);
	EXPECT_CALLS(after, 100);
}

CASE(fork)
{
	RUN(before);
	for (int i = 0; i < 3; i++) {
		pid_t child = fork();
		if (!child) {
			RUN(inside);
			(i ? exit : _exit)(0);
		}
		RUN(after);
		REQUIRE(!status_of(child));
	}
}

CASE(spawn)
{
	work(0.05); // more than the shell does, which makes this the run's program
	REQUIRE(!system("exit 0"));
	RUN(before);
	pid_t child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork): the case
	if (!child)
		_exit(0);
	RUN(inside);
	REQUIRE(!status_of(child));
	execl("/absent", "absent", NULL);
	RUN(after);
	execl("/proc/self/exe", "cases", "at_exit", NULL);
}

// The sampler takes a stack after a long sleep, and asks libunwind about each new place.
#define FOUR_TIMES(work) (work, work, work, work)
CASE(sleeps)
{
	FOUR_TIMES(FOUR_TIMES((usleep(5000), RUN(after))));
}

static void run_after(void)
{
	RUN(after);
}

CASE(at_exit)
{
	atexit(run_after);
}

static int works_at_the_end;

// It follows those of the sampler's own libraries.
__attribute__((destructor)) static void finish(void)
{
	if (works_at_the_end)
		RUN(after);
}

CASE(destructors)
{
	works_at_the_end = 1;
}

// Case i takes 5 + i instructions.
long choose(long i);
ASSEMBLY(choose, "lea 9f(%rip), %rdx\n movslq (%rdx,%rdi,4), %rax\n add %rdx, %rax\n jmp *%rax\n"
		 "3: inc %rdi\n 2: inc %rdi\n 1: inc %rdi\n 0: ret\n"
		 ".pushsection .rodata\n 9: .long 0b - 9b, 1b - 9b, 2b - 9b, 3b - 9b\n.popsection");

CASE(jump_table)
{
	long instructions = 0;
	for (long i = 0; i < 1000; i++) {
		choose(i * i % 7 % 4);
		instructions += 5 + i * i % 7 % 4;
	}
	expect("choose", instructions);
}

// Targets that agree in the low 16 bits of their addresses, and so in any hash of those.
extern const char twins[];
ASSEMBLY(twins, ".rept 8\n 1: lea 1(%rdi), %rax\n ret\n .skip 65536 - (. - 1b), 0xcc\n .endr");

CASE(colliding_targets)
{
	long sum = 0;
	for (long i = 0; i < 8000; i++)
		sum = ((long (*)(long))(twins + (i * 5 % 8 << 16)))(sum);
	printf("%ld\n", sum);
	expect("twins", 2 * sum);
}

static __attribute__((used)) void (*resolve(void))(long)
{
	return inside;
}
void indirect(long trips) __attribute__((ifunc("resolve")));

CASE(ifunc)
{
	for (int i = 0; i < 100; i++)
		indirect(TRIPS);
	EXPECT_CALLS(inside, 100);
	// This one is bound lazily, by the dynamic linker's trampoline.
	((void (*)(void))symbol(dlopen("libfirst.so", RTLD_LAZY), "call_indirect"))();
	EXPECT_CALLS(first_kernel, 1);
}

CASE(own_segment_register)
{
	static long values[512] = {11, 22};
	long seen, base;
	REQUIRE(!syscall(SYS_arch_prctl, ARCH_SET_GS, values));
	for (int i = 0; i < 20; i++) {
		spin(0.002);
		__asm__ volatile("mov %%gs:8, %0" : "=r"(seen));
		REQUIRE(seen == 22);
	}
	REQUIRE(!syscall(SYS_arch_prctl, ARCH_GET_GS, &base) && base == (long)values);
	for (int i = 2; i < 512; i++)
		REQUIRE(!values[i]);
}

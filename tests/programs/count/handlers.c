// The program's own signal handlers, which must see the program and not its copies.
#include "../harm/cases.h"
#include "handle.h"
#include "kernel.h"

#include <setjmp.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>

KERNEL(in_handler);
KERNEL(interrupted);
KERNEL(resumed);

static volatile sig_atomic_t handled;

static greg_t *registers_of(void *context)
{
	return ((ucontext_t *)context)->uc_mcontext.gregs;
}

static void count_signal(int number)
{
	(void)number;
	in_handler(TRIPS); // NOLINT(bugprone-signal-handler): it only counts down
	handled++;
}

CASE(handlers)
{
	signal(SIGUSR1, count_signal);
	for (int i = 0; i < 100; i++) {
		raise(SIGUSR1);
		resumed(TRIPS);
	}
	REQUIRE(signal(SIGUSR1, SIG_IGN) == count_signal);
	EXPECT_CALLS(in_handler, 100);
	EXPECT_CALLS(resumed, 100);
}

CASE(timer_signals)
{
	static char stack[1 << 16];
	sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
	sigaction(SIGALRM, &(struct sigaction){.sa_handler = count_signal, .sa_flags = SA_ONSTACK},
		  NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
	long calls = 0;
	for (; handled < 1000; calls++)
		interrupted(TRIPS);
	setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
	EXPECT_CALLS(in_handler, handled);
	EXPECT_CALLS(interrupted, calls);
}

static sigjmp_buf way_out;

static void jump_out(int number)
{
	siglongjmp(way_out, number);
}

CASE(jump_from_handler)
{
	signal(SIGSEGV, jump_out);
	volatile char *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (volatile int i = 0; i < 100; i++)
		if (sigsetjmp(way_out, 1))
			resumed(TRIPS);
		else
			*page = 1;
	EXPECT_CALLS(resumed, 100);
}

// Each faults at the label with %rax = 41, %rdx = %rsp and the carry set, and else returns 42.
#define FAULTY(name, instruction)                                                                  \
	long name(void *address);                                                                  \
	extern const char name##_at[], name##_next[];                                              \
	ASSEMBLY(name, "mov $41, %eax\n mov %rsp, %rdx\n mov $0, %ecx\n stc\n" #name               \
		       "_at = .\n" instruction "\n" #name "_next = .\n adc $0, %rax\n ret")
FAULTY(loads, "mov (%rdi), %rsi");
FAULTY(calls, "call *(%rdi)");
FAULTY(jumps, "jmp *(%rdi)");
FAULTY(divides, "div %rcx");
FAULTY(is_illegal, "ud2");
FAULTY(traps, "int3");

static const char *fault_pc, *resume_pc;
static void *fault_address;

static void check_context(siginfo_t *info, const greg_t *registers)
{
	REQUIRE(registers[REG_RIP] == (greg_t)fault_pc);
	REQUIRE(info->si_addr == fault_address);
	REQUIRE(registers[REG_RAX] == 41 && !registers[REG_RCX] && registers[REG_EFL] & 1);
	REQUIRE(registers[REG_RDX] == registers[REG_RSP]);
	handled++;
}

static void step_over(int number, siginfo_t *info, void *context)
{
	(void)number;
	greg_t *registers = registers_of(context);
	check_context(info, registers);
	registers[REG_RIP] = (greg_t)resume_pc;
	registers[REG_RAX] = 100;
}

CASE(handler_changes_context)
{
	void *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const struct {
		long (*function)(void *);
		const char *pc, *next;
		const void *address;
		int number;
	} faults[] = {{loads, loads_at, loads_next, page, SIGSEGV},
		      {calls, calls_at, calls_next, page, SIGSEGV},
		      {jumps, jumps_at, jumps_next, page, SIGSEGV},
		      {divides, divides_at, divides_next, divides_at, SIGFPE},
		      {is_illegal, is_illegal_at, is_illegal_next, is_illegal_at, SIGILL},
		      {traps, traps_next, traps_next, NULL, SIGTRAP}};
	for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
		fault_pc = faults[i].pc;
		resume_pc = faults[i].next;
		fault_address = (void *)faults[i].address;
		handle(faults[i].number, step_over);
		REQUIRE(faults[i].function(page) == 101);
		RUN(resumed);
	}
}

CASE(handler_set_after_generated_code)
{
	fault_address = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	fault_pc = loads_at;
	resume_pc = loads_next;
	unsigned char *code = mmap(NULL, 1, PROT_READ | PROT_WRITE | PROT_EXEC,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	*code = 0xc3; // ret
	((void (*)(void))code)();
	handle(SIGSEGV, step_over);
	spin(0.05); // until a sample has led back into the copies
	REQUIRE(loads(fault_address) == 101);
}

static void unprotect(int number, siginfo_t *info, void *context)
{
	(void)number;
	check_context(info, registers_of(context));
	mprotect(info->si_addr, 1, PROT_READ);
}

// As garbage collectors and checkpointers do.
CASE(handler_retries)
{
	fault_address = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	fault_pc = loads_at;
	handle(SIGSEGV, unprotect);
	for (int i = 0; i < 100; i++) {
		mprotect(fault_address, 1, PROT_NONE);
		REQUIRE(loads(fault_address) == 42);
	}
	REQUIRE(handled == 100);
	expect("loads", 100L * 7);
}

static void clean_up(void *unused)
{
	(void)unused;
	in_handler(TRIPS);
	handled++;
}

void announce_for_ever(volatile int *flag);
ASSEMBLY(announce_for_ever, "1: movl $1, (%rdi)\n jmp 1b");
static volatile int is_ready;

static void *await_cancellation(void *unused)
{
	pthread_cleanup_push(clean_up, NULL);
	if (*argument) {
		// NOLINTNEXTLINE(bugprone-*): the case
		pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
		announce_for_ever(&is_ready);
	}
	is_ready = 1;
	pause();
	pthread_cleanup_pop(0);
	return unused;
}

// With an argument, in the middle of a loop and not of a system call.
CASE(cancellation)
{
	for (int i = 0; i < 20; i++) {
		is_ready = 0;
		pthread_t thread = start_thread(await_cancellation, NULL);
		do
			usleep(1000);
		while (!is_ready);
		void *result;
		REQUIRE(!pthread_cancel(thread) && !pthread_join(thread, &result));
		REQUIRE(result == PTHREAD_CANCELED && handled == i + 1);
		resumed(TRIPS);
	}
	EXPECT_CALLS(in_handler, 20);
	EXPECT_CALLS(resumed, 20);
}

// Signal handlers with SA_ONSTACK, which must run where they would without a profiler.
#include "cases.h"

#include <execinfo.h>
#include <setjmp.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>

enum {
	LARGE_FRAME = 2 << 20,
	SMALL_STACK = 48 << 10
};

static __thread volatile uintptr_t handler_place;

static void handle(int number, void (*handler)(int, siginfo_t *, void *), int flags)
{
	struct sigaction wanted = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags}, seen;
	sigaddset(&wanted.sa_mask, SIGHUP);
	sigaddset(&wanted.sa_mask, SIGURG);
	REQUIRE(!sigaction(number, &wanted, NULL) && !sigaction(number, NULL, &seen));
	REQUIRE(seen.sa_sigaction == handler &&
		(seen.sa_flags & wanted.sa_flags) == wanted.sa_flags);
	REQUIRE(sigismember(&seen.sa_mask, SIGURG) && !sigismember(&seen.sa_mask, SIGINT));
}

static void use_large_frame(int number, siginfo_t *info, void *context __attribute__((unused)))
{
	volatile char frame[LARGE_FRAME];
	for (int i = LARGE_FRAME - 1; i >= 0; i -= 1024)
		frame[i] = 1;
	sigset_t mask;
	REQUIRE(!sigprocmask(SIG_BLOCK, NULL, &mask) && info->si_signo == number && frame[1023]);
	REQUIRE(sigismember(&mask, number) && sigismember(&mask, SIGHUP));
	REQUIRE(!sigismember(&mask, SIGINT));
	handler_place = (uintptr_t)&frame[LARGE_FRAME - 1];
}

static void *raise_on_own_stack(void *unused)
{
	uintptr_t here = (uintptr_t)__builtin_frame_address(0);
	raise(SIGUSR1);
	REQUIRE(handler_place < here && handler_place > here - 65536);
	return unused;
}

static void check_alternate_stack(int number __attribute__((unused)),
				  siginfo_t *info __attribute__((unused)),
				  void *context __attribute__((unused)))
{
	stack_t stack;
	REQUIRE(!sigaltstack(NULL, &stack) && stack.ss_flags == SS_ONSTACK);
	REQUIRE((size_t)((char *)&stack - (char *)stack.ss_sp) < stack.ss_size);
	REQUIRE(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) && errno == EPERM);
}

CASE(handler_stacks)
{
	handle(SIGUSR1, use_large_frame, SA_ONSTACK);
	raise_on_own_stack(NULL);

	// One thread's alternate stack is not another's.
	static char small[SMALL_STACK];
	REQUIRE(!sigaltstack(&(stack_t){.ss_sp = small, .ss_size = sizeof small}, NULL));
	handle(SIGRTMIN, check_alternate_stack, SA_ONSTACK);
	raise(SIGRTMIN);
	pthread_t thread;
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	REQUIRE(!pthread_attr_setstacksize(&attributes, 2UL * LARGE_FRAME));
	REQUIRE(!pthread_create(&thread, &attributes, raise_on_own_stack, NULL));
	pthread_join(thread, NULL);

	handle(SIGURG, use_large_frame, 0);
	handler_place = 0;
	raise(SIGURG);
	REQUIRE(handler_place);
}

static ucontext_t interrupted, fibre;
static sigjmp_buf escape;
static volatile sig_atomic_t switches;

static void run_fibre(void)
{
	for (;;) {
		spin(0.002); // long enough for a sample, which uses the sampler's stack
		switches++;
		swapcontext(&fibre, &interrupted);
	}
}

static void switch_to_fibre(int number __attribute__((unused)),
			    siginfo_t *info __attribute__((unused)),
			    void *context __attribute__((unused)))
{
	REQUIRE(!swapcontext(&interrupted, &fibre));
}

static void jump_out(int number __attribute__((unused)), siginfo_t *info,
		     void *context __attribute__((unused)))
{
	void *frames[16];
	REQUIRE(backtrace(frames, 16) >= 5);
	siglongjmp(escape, info->si_code == SEGV_ACCERR ? 1 : 2);
}

// The interrupted loop keeps its sums in vector registers.
CASE(handlers_that_leave)
{
	static char stack[1 << 18];
	getcontext(&fibre);
	fibre.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
	sigaddset(&fibre.uc_sigmask, SIGALRM);
	makecontext(&fibre, run_fibre, 0);
	handle(SIGALRM, switch_to_fibre, SA_ONSTACK | SA_RESTART);
	setitimer(ITIMER_REAL, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL);
	double sum = 0;
	long turns = 0;
	for (; switches < 20; turns++)
		sum += 1;
	setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
	REQUIRE(sum == (double)turns);

	handle(SIGSEGV, jump_out, SA_ONSTACK);
	volatile char *closed = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int jumped = sigsetjmp(escape, 1);
	if (!jumped)
		*closed = 1;
	REQUIRE(jumped == 1);
}

static void work_in_handler(int number __attribute__((unused)))
{
	work(0.1);
}

CASE(handler_blocks_all)
{
	struct sigaction action = {.sa_handler = work_in_handler};
	sigfillset(&action.sa_mask);
	REQUIRE(!sigaction(SIGUSR1, &action, NULL));
	raise(SIGUSR1);
}

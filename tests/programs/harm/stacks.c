// Code and stacks that are hard to walk, or that leave no room for a handler.
#include "cases.h"

#include <alloca.h>
#include <dlfcn.h>
#include <limits.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <ucontext.h>

#define NO_TAIL_CALL() __asm__ volatile("")

void work_without_tables(double wanted_s);

// Its table sends a walker far from any stack, and then to the wrong slots of this one.
static __attribute__((noinline)) void work_with_wrong_tables(double wanted_s)
{
	__asm__ volatile(".cfi_remember_state; .cfi_def_cfa_offset 0x7ffffff0");
	double used = spin(wanted_s / 2);
	__asm__ volatile(".cfi_def_cfa_offset 160");
	used += spin(wanted_s / 2);
	__asm__ volatile(".cfi_restore_state");
	fprintf(stderr, "work_with_wrong_tables took %f\n", used);
}

CASE(bad_tables)
{
	work_without_tables(0.08);
	work_with_wrong_tables(0.08);
}

extern const char __start_movable[], __stop_movable[];
static __attribute__((section("movable"), used)) void count_down(int count)
{
	while (count--)
		__asm__ volatile("");
}

static void *unload_for_ever(void *unused)
{
	while (!dlclose(load("libfirst.so")))
		;
	return unused;
}

// Each sample in it sends the sampler through the list of libraries, which another thread changes.
CASE(generated_code)
{
	size_t size = __stop_movable - __start_movable;
	char *code = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	REQUIRE(code != MAP_FAILED);
	memcpy(code, __start_movable, size);
	__builtin___clear_cache(code, code + size);
	REQUIRE(!mprotect(code, size, PROT_READ | PROT_EXEC));
	if (*argument)
		start_thread(unload_for_ever, NULL);
	struct stint stint = {.wanted_s = 0.12};
	while (stint_goes_on(&stint))
		((void (*)(int))code)(200000);
	fprintf(stderr, "generated code took %f\n", stint.used_s);
	_exit(0);
}

static __attribute__((noinline)) void call_through_stubs(void)
{
	struct stint stint = {.wanted_s = 0.15};
	while (stint_goes_on(&stint))
		for (int i = 0; i < 5000; i++) {
			for (int j = 0; j < 8; j++)
				REQUIRE(getpagesize() &&
					strlen(*(const char *volatile *)&argument) == 0);
			seconds(CLOCK_MONOTONIC);
		}
	fprintf(stderr, "call_through_stubs took %f\n", stint.used_s);
}

CASE(stubs_and_vdso)
{
	call_through_stubs();
}

static double cramped_s;

// Neither this nor what it calls needs more than a few hundred bytes.
static __attribute__((noinline)) void cramped_work(void)
{
	cramped_s += spin(0.06);
	nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
}

static void *work_at_end_of_stack(void *unused)
{
	pthread_attr_t attributes;
	void *bottom;
	size_t size;
	REQUIRE(!pthread_getattr_np(pthread_self(), &attributes));
	REQUIRE(!pthread_attr_getstack(&attributes, &bottom, &size));
	char *used = alloca((char *)__builtin_frame_address(0) - (char *)bottom - 2048);
	cramped_work();
	__asm__ volatile("" : : "r"(used));
	return unused;
}

static stack_t guarded_stack(size_t size)
{
	size_t page = getpagesize();
	char *memory =
		mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	REQUIRE(memory != MAP_FAILED && !mprotect(memory, page, PROT_NONE));
	return (stack_t){.ss_sp = memory + page, .ss_size = size};
}

static void cramped_handler(int number __attribute__((unused)))
{
	cramped_work();
	NO_TAIL_CALL();
}

CASE(small_stacks)
{
	pthread_t thread;
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	REQUIRE(!pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN));
	REQUIRE(!pthread_create(&thread, &attributes, work_at_end_of_stack, NULL));
	pthread_join(thread, NULL);

	// Too little beyond the kernel's frame for a stack walk.
	size_t frame = getauxval(AT_MINSIGSTKSZ);
	stack_t small = guarded_stack((frame ? frame : (size_t)MINSIGSTKSZ) + 704), seen;
	REQUIRE(!sigaltstack(NULL, &seen) && seen.ss_flags == SS_DISABLE);
	REQUIRE(!sigaltstack(&small, NULL) && !sigaltstack(NULL, &seen));
	REQUIRE(seen.ss_sp == small.ss_sp && seen.ss_size == small.ss_size);
	sigaction(SIGUSR1,
		  &(struct sigaction){.sa_handler = cramped_handler, .sa_flags = SA_ONSTACK}, NULL);
	raise(SIGUSR1);

	ucontext_t here, fibre;
	getcontext(&fibre);
	fibre.uc_stack = guarded_stack(2048);
	fibre.uc_link = &here;
	makecontext(&fibre, cramped_work, 0);
	REQUIRE(!swapcontext(&here, &fibre));
	fprintf(stderr, "cramped_work took %f\n", cramped_s);
}

static __attribute__((noinline)) void recurse(long depth)
{
	if (depth)
		recurse(depth - 1);
	else
		work(0.1);
	NO_TAIL_CALL();
}

CASE(recursion)
{
	recurse(strtol(argument, NULL, 10));
}

static void nest(int number)
{
	static int depth;
	if (++depth < 200)
		raise(number);
	else
		work(0.15);
	NO_TAIL_CALL();
}

// Each signal frame costs a walker system calls, so a sample here outlasts a short period.
CASE(costly_stack)
{
	sigaction(SIGUSR1, &(struct sigaction){.sa_handler = nest, .sa_flags = SA_NODEFER}, NULL);
	raise(SIGUSR1);
}

// Every turn takes a path that was never taken before.
static __attribute__((noinline)) void wander(int depth, unsigned long path)
{
	if (!depth) {
		for (int i = 0; i < 100000; i++)
			__asm__ volatile("");
	} else if (path & 1) {
		wander(depth - 1, path >> 1 | path << 63);
		__asm__ volatile("nop");
	} else {
		wander(depth - 1, path >> 1);
		NO_TAIL_CALL();
	}
}

CASE(many_contexts)
{
	struct stint stint = {.wanted_s = strtod(argument, NULL)};
	for (unsigned long path = 1; stint_goes_on(&stint); path++)
		wander(1000, path * 0x9e3779b97f4a7c15U);
}

CASE(libraries_in_turn)
{
	for (int i = 0; i < 2; i++) {
		void *library = load(i ? "libsecond.so" : "libfirst.so");
		void (*function)(double) = symbol(library, i ? "later_work" : "first_work");
		function(i ? 0.06 : 0.14);
		dlclose(library);
	}
}

CASE(relative_library)
{
	void (*function)(double) = symbol(load("./libfirst.so"), "first_work");
	REQUIRE(!chdir("/"));
	function(0.1);
}

CASE(deep_binding)
{
	REQUIRE(dlopen("libpool.so", RTLD_LAZY | RTLD_DEEPBIND));
}

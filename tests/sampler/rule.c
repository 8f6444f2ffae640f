// The unwind rules that the sampler learns, against the return addresses that the compiler knows.
#include "sampler/safe/stacks/walker.h"
#include "sampler/unwinder.h"
#include "tests/support/support.h"

#include <alloca.h>

#define OWN_FRAME __attribute__((noinline, no_sanitize("address")))

// Outermost first.
static uint64_t expected[8];
static int depth;
static enum walk ending;
static int found;

static int add_executable(struct dl_phdr_info *info, size_t size G_GNUC_UNUSED,
			  void *unused G_GNUC_UNUSED)
{
	modules_add("/proc/self/exe", info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum);
	return 1;
}

static void start(void)
{
	if (!libunwind.space) {
		dl_iterate_phdr(add_executable, NULL);
		unwinder_load();
		frames_release();
	}
	assert_non_null(libunwind.space);
	depth = found = 0;
}

#define EXPECT_CALLER()                                                                            \
	(expected[depth++] = arch_code_address((uint64_t)__builtin_return_address(0)) - 1)
// Keeps the memory, and keeps the call before it from being a jump.
#define USE(memory) __asm__ volatile("" : : "r"(memory) : "memory")

static OWN_FRAME void walk(void)
{
	EXPECT_CALLER();
	struct walker walker;
	walker_from_here(&walker, (struct stack_extent){0, 0});
	while ((ending = walker_step(&walker)) == WALK_ON)
		if (found < depth && walker.frame->pc == expected[depth - 1 - found])
			found++;
}

static OWN_FRAME void with_variable_size(size_t size)
{
	EXPECT_CALLER();
	char *memory = alloca(size);
	walk();
	USE(memory);
}

// On x86-64, gcc keeps the base of such a frame in memory.
static OWN_FRAME void with_aligned_frame(size_t size)
{
	EXPECT_CALLER();
	_Alignas(256) char aligned[256] = {0};
	char *memory = alloca(size);
	with_variable_size(size);
	USE(aligned);
	USE(memory);
}

static void a_rule_holds_for_frames_of_any_size_and_alignment(void **state G_GNUC_UNUSED)
{
	for (volatile size_t size = 1; size < 100000; size *= 7) {
		start();
		with_aligned_frame(size);
		assert_int_equal(found, 3);
		assert_int_equal(ending, WALK_COMPLETE);
	}
}

static void on_signal(int number G_GNUC_UNUSED)
{
	walk();
	USE(&depth);
}

static OWN_FRAME void interrupted(void)
{
	EXPECT_CALLER();
	raise(SIGUSR1);
	USE(&depth);
}

static void a_walk_goes_on_through_a_signal_handler(void **state G_GNUC_UNUSED)
{
	start();
	sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
	interrupted();
	assert_int_equal(found, 2);
	assert_int_equal(ending, WALK_COMPLETE);
}

static void a_stack_that_cannot_be_read_breaks_the_walk(void **state G_GNUC_UNUSED)
{
	start();
	struct walker walker;
	walker_from_here(&walker, (struct stack_extent){0, 0});
	for (int i = 0; i < ARCH_REGISTERS; i++)
		walker.registers.value[i] = 4096;
	assert_int_equal(walker_step(&walker), WALK_BROKEN);
}

static void an_address_outside_all_code_gets_no_rule(void **state G_GNUC_UNUSED)
{
	start();
	g_autofree void *heap = g_malloc(16);
	assert_int_equal(frames_find((uint64_t)heap)->rule.kind, RULE_NONE);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_rule_holds_for_frames_of_any_size_and_alignment),
		cmocka_unit_test(a_walk_goes_on_through_a_signal_handler),
		cmocka_unit_test(a_stack_that_cannot_be_read_breaks_the_walk),
		cmocka_unit_test(an_address_outside_all_code_gets_no_rule),
	};
	return RUN_TESTS(tests, argc, argv);
}

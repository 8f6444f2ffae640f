// The unwind rules that the sampler learns, against the return addresses that the compiler knows.
#include "sampler/safe/stacks/derived_rules.h"
#include "sampler/safe/stacks/walker.h"
#include "sampler/safe/system/process.h"
#include "sampler/unwinder.h"
#include "symbolize/instructions/decode.h"
#include "tests/support/support.h"

#include <alloca.h>
#include <dlfcn.h>
#include <unistd.h>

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
		process.page_size = getpagesize();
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

struct score {
	int tried, derived, wrong;
};

// Only rules that go by the same register can be compared.
static void compare_rules(struct score *score, uint64_t pc, bool is_interrupted)
{
	const struct frame *frame = frames_find(pc);
	struct recipe sp = frame->rule.sp;
	if (frame->rule.kind != RULE_STEP || sp.kind != RECIPE_SUM)
		return;
	struct rule rule = derive_from_return(frame, is_interrupted);
	if (rule.kind != RULE_STEP)
		rule = derive_from_start(frame, is_interrupted,
					 pc - frame->rule.offset_in_function);
	score->tried++;
	score->derived += rule.kind == RULE_STEP;
	if (rule.kind == RULE_STEP && rule.sp.kind == RECIPE_SUM && rule.sp.base == sp.base &&
	    rule.sp.offset != sp.offset && score->wrong++ < 10)
		print_message("%#lx: %d for %d\n", pc - frame->module->bias, rule.sp.offset,
			      sp.offset);
}

// It never runs, and its row of the table is that of the code before it.
static bool is_padding(const struct elf_file *file, const struct instruction *instruction)
{
	g_autoptr(GString) words = g_string_new(NULL);
	decode_format(file, instruction, words);
	return strstr(words->str, "nop");
}

// A wrong rule gives a wrong caller only if it also happens on a return address.
static void rules_from_instructions_agree_with_the_tables(void **state G_GNUC_UNUSED)
{
	start();
	for (const char **name =
		     (const char *[]){"libm.so.6", "libgfortran.so.5", "libsqlite3.so.0", NULL};
	     *name; name++) {
		struct link_map *map;
		assert_int_equal(dlinfo(dlopen(*name, RTLD_NOW), RTLD_DI_LINKMAP, &map), 0);
		struct elf_file *file = elf_file_open(map->l_name, NULL);
		struct score score = {0};
		unsigned count = 0;
		for_each (const struct range, section, file->code) {
			g_autoptr(GArray) code = decode_range(file, section->start, section->end);
			for_each (const struct instruction, at, code) {
				if (count++ % 101 || is_padding(file, at))
					continue;
				bool is_call = at->flow == FLOW_CALL;
				compare_rules(&score,
					      map->l_addr + at->address +
						      (is_call ? at->size - 1 : 0),
					      !is_call);
			}
		}
		elf_file_close(file);
		print_message("%s: %d of %d derived, %d wrong\n", *name, score.derived, score.tried,
			      score.wrong);
		assert_true(score.tried > 500 && score.derived > 0.95 * score.tried);
		assert_between(score.wrong, 0, 0.003 * score.tried);
	}
}

// As the vDSO often is in AArch64's dynamic linker.
static void code_between_the_segments_of_another_module_is_its_own(void **state G_GNUC_UNUSED)
{
	const ElfW(Phdr) around_all[] = {
		{.p_type = PT_LOAD, .p_flags = PF_R | PF_X, .p_vaddr = 0x1000, .p_memsz = 0x1000},
		{.p_type = PT_LOAD,
		 .p_flags = PF_R | PF_W,
		 .p_vaddr = 1ULL << 60,
		 .p_memsz = 0x1000}};
	start();
	modules_forget_libraries();
	modules_add("outer", 0, around_all, G_N_ELEMENTS(around_all));
	assert_string_equal(modules_find(0x1800)->path, "outer");
	assert_contains(modules_find((uint64_t)dlsym(RTLD_DEFAULT, "g_free"))->path, "libglib");
	assert_null(modules_find(0x10000));
	modules_forget_libraries();
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_rule_holds_for_frames_of_any_size_and_alignment),
		cmocka_unit_test(a_walk_goes_on_through_a_signal_handler),
		cmocka_unit_test(a_stack_that_cannot_be_read_breaks_the_walk),
		cmocka_unit_test(rules_from_instructions_agree_with_the_tables),
		cmocka_unit_test(an_address_outside_all_code_gets_no_rule),
		cmocka_unit_test(code_between_the_segments_of_another_module_is_its_own),
	};
	return RUN_TESTS(tests, argc, argv);
}

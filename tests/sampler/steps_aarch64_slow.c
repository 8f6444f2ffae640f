// The steps of AArch64 instructions, against LLVM's disassembler and against QEMU's execution.
#include <inttypes.h>
#include <string.h>

#include "sampler/safe/loops/steps.h"
#include "tests/programs/symbolize/aarch64.h"

struct effect {
	uint64_t reads, writes;
	int loaded, stored;
};

static struct effect effect_of(const struct step *step)
{
	struct effect effect = {0};
	for (const struct action *at = step->actions; at < step->actions + step->action_count;
	     at++) {
		if (at->first < STEP_FIRST_SCRATCH)
			effect.reads |= UINT64_C(1) << at->first & ~effect.writes;
		if (at->second < STEP_FIRST_SCRATCH)
			effect.reads |= UINT64_C(1) << at->second & ~effect.writes;
		if (at->to < STEP_FIRST_SCRATCH)
			effect.writes |= UINT64_C(1) << at->to;
		effect.loaded += at->kind == ACTION_LOAD ? at->bytes : 0;
		effect.stored += at->kind == ACTION_STORE ? at->bytes : 0;
	}
	return effect;
}

static bool has_same_flow(const struct step *step, const struct instruction *instruction)
{
	if (instruction->flow == FLOW_NEXT || instruction->flow == FLOW_CALL)
		return step->flow == STEP_NEXT && step->is_call == (instruction->flow == FLOW_CALL);
	if (!instruction->target)
		return step->flow == STEP_STOP;
	return step->target == instruction->target &&
	       step->flow == (instruction->flow == FLOW_JUMP ? STEP_JUMP : STEP_BRANCH);
}

static bool has_same_effect(const struct step *step, const struct operation *operation)
{
	struct effect effect = effect_of(step);
	// A step may leave sources out, and reads the part of its result that is carried over.
	uint64_t named = operation->reads | operation->address_reads | effect.writes;
	bool is_scattered = operation->address_reads >> OPERATION_FIRST_VECTOR;
	int loaded =
		is_scattered && operation->loaded ? operation->read_element : operation->loaded;
	int stored =
		is_scattered && operation->stored ? operation->written_element : operation->stored;
	return effect.writes == (operation->writes | operation->advances) &&
	       effect.loaded == loaded && effect.stored == stored && !(effect.reads & ~named);
}

// Returns the share of the instructions that end a replay although they could have a step.
static double compare_with_llvm(const char *path, int vector_bytes)
{
	struct elf_file *file = elf_file_open(path, NULL);
	file->vector_bits = 8 * vector_bytes;
	g_autoptr(GArray) code = decode_text(file);
	g_autoptr(GString) name = g_string_new(NULL);
	int known = 0, stopped = 0, different = 0;
	for (guint i = 0; i < code->len; i++) {
		const struct instruction *at = &g_array_index(code, struct instruction, i);
		struct step step;
		struct operation operation;
		step_decode_aarch64(elf_file_bytes(file, at->address, 4), at->address, vector_bytes,
				    &step);
		assert_in_range(step.action_count, 0, STEP_ACTIONS);
		if (!decode_operation(file, at->address, &operation))
			continue;
		known++;
		if (step.flow == STEP_STOP && at->flow == FLOW_NEXT) {
			stopped++;
		} else if (!has_same_flow(&step, at) ||
			   (step.flow != STEP_STOP && !has_same_effect(&step, &operation))) {
			struct effect effect = effect_of(&step);
			decode_format(file, at, g_string_truncate(name, 0));
			print_error("%s: reads %" PRIx64 ", writes %" PRIx64
				    ", loads %d, stores %d\n",
				    name->str, effect.reads, effect.writes, effect.loaded,
				    effect.stored);
			different++;
		}
	}
	assert_int_equal(different, 0);
	assert_true(known > (int)code->len / 4);
	elf_file_close(file);
	return (double)stopped / known;
}

// Runs first, to choose the library: later ones know extensions that steps do not.
static void random_words_have_the_registers_and_sizes_that_llvm_names(void **state G_GNUC_UNUSED)
{
	const char *find =
		"cd /usr/lib/$(uname -m)-linux-gnu && ls libLLVM-1[345].so.1 | tail -1 | grep .";
	skip_unless_cross_tools();
	skip_unless(find, "needs libLLVM 13, 14 or 15");
	g_autofree char *name = g_strdup(must("%s", find).out);
	g_setenv("SAMPLE_LLVM", g_strchomp(name), TRUE);
	assert_between(compare_with_llvm(random_code(400000), 64), 0, 0.02);
}

static void so_has_real_code(void **state G_GNUC_UNUSED)
{
	for (const char *const *path = real_code(); *path; path++)
		assert_between(compare_with_llvm(*path, 32), 0, 0.0001);
}

static void values_and_addresses_are_those_of_an_execution(void **state G_GNUC_UNUSED)
{
	skip_unless("command -v qemu-aarch64", "needs qemu-aarch64");
	for (const char *const *path = real_code(); *path; path++)
		must("aarch64-linux-gnu-objcopy -O binary -j .text %s part && cat part >>real",
		     *path);
	must("aarch64-linux-gnu-objcopy -O binary -j .text %s random", random_code(40000));
	must(CROSS_GCC " -O2 -static -I\"$SOURCE\" \"$PROGRAMS\"/steps/execute_aarch64.c "
		       "\"$SOURCE\"/sampler/safe/loops/steps_{aarch64,sve}.c -o execute");
	const char *real =
		must("qemu-aarch64 -cpu max,sve-default-vector-length=32 execute <real").out;
	assert_true(number_after(real, "executed") > 30000);
	assert_true(number_after(real, "exact") > 0.7 * number_after(real, "executed"));
	const char *random =
		must("qemu-aarch64 -cpu max,sve-default-vector-length=48 execute <random").out;
	assert_true(number_after(random, "executed") > 8000);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(random_words_have_the_registers_and_sizes_that_llvm_names),
		SCRATCH_TEST(so_has_real_code),
		SCRATCH_TEST(values_and_addresses_are_those_of_an_execution),
	};
	return RUN_TESTS(tests, argc, argv);
}

// The sampler's small decoder against Zydis, on all the code of the system's libraries.
#include "base/arrays.h"
#include "sampler/safe/loops/steps.h"
#include "symbolize/instructions/decode.h"
#include "tests/support/support.h"

#include <string.h>

// An address in a register that a replay takes for unchanged would give a wrong stride.
static const char *fault_of(const struct step *step, const struct operation *operation)
{
	uint64_t writes = 0;
	bool loads = false, stores = false;
	for (const struct action *at = step->actions; at < step->actions + step->action_count;
	     at++) {
		loads |= at->kind == ACTION_LOAD;
		stores |= at->kind == ACTION_STORE;
		if (at->kind != ACTION_STORE && at->to < STEP_FIRST_SCRATCH)
			writes |= 1ULL << at->to;
	}
	if (step->size != operation->size)
		return "its size is wrong";
	if (step->flow != STEP_NEXT)
		return step->target == operation->target ? NULL : "its target is wrong";
	if (operation->writes & ~writes && !step->is_call)
		return "a register that it writes is missing";
	return (stores && !operation->stored) || (loads && !operation->loaded)
		       ? "it has an access too many"
		       : NULL;
}

static void check_library(const char *name)
{
	const char *path = g_strchomp((char *)must("cc -print-file-name=%s", name).out);
	struct elf_file *file = elf_file_open(path, NULL);
	assert_non_null(file);
	int all = 0, stops = 0, faults = 0;
	for_each (const struct range, section, file->code) {
		g_autoptr(GArray) code = decode_range(file, section->start, section->end);
		for_each (const struct instruction, at, code) {
			const uint8_t *bytes = elf_file_bytes(file, at->address, STEP_LONGEST);
			struct operation operation;
			struct step step;
			if (!bytes || !decode_operation(file, at->address, &operation))
				continue;
			step_decode_x86_64(bytes, at->address, &step);
			all++;
			stops += step.flow == STEP_STOP && at->flow == FLOW_NEXT;
			const char *fault =
				step.flow == STEP_STOP ? NULL : fault_of(&step, &operation);
			if (fault && faults++ < 20) {
				g_autoptr(GString) words = g_string_new(NULL);
				decode_format(file, at, words);
				print_error("%s: %s\n", words->str, fault);
			}
		}
	}
	elf_file_close(file);
	assert_int_equal(faults, 0);
	assert_true(all > 10000 && stops < all / 100);
}

static void steps_agree_with_the_disassembler(void **state G_GNUC_UNUSED)
{
	skip_unless("cc -dumpmachine | grep -q x86_64", "not on x86-64");
	check_library("libmvec.so.1");
	check_library("libm.so.6");
	check_library("libc.so.6");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(steps_agree_with_the_disassembler)};
	return RUN_TESTS(tests, argc, argv);
}

// The loops of scalar, NEON and SVE code, from samples alone.
#include "tests/pmu/machine.h"

static const char *const kernels[] = {"triad", "dot", "column", "gather"};

static void check(const char *program)
{
	machine_profile(text("-r 2000 %s 1000", program));
	json_t *report = machine_report("");
	assert_lacks(text_of(report, "warnings"), "LLVM");
	for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++) {
		json_t *loop = row_of(report, "loops", "function", kernels[i]);
		assert_int_equal(number_of(loop, "line"),
				 line_of("../pmu/programs/loops.c", text("in %s", kernels[i])));
		assert_within_pct(number_of(loop, "self_s"),
				  number_of(function_of(report, kernels[i]), "self_s"), 5);
	}
}

static void scalar_loops(void **state G_GNUC_UNUSED)
{
	check("loops-scalar");
}

static void neon_loops(void **state G_GNUC_UNUSED)
{
	check("loops-neon");
}

static void sve_loops(void **state G_GNUC_UNUSED)
{
	check("loops-sve");
}

static int boot(void **state G_GNUC_UNUSED)
{
	return guest_boot("initrd-llvm", "max,pauth=off,sve256=on", 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {MACHINE_TEST(scalar_loops), MACHINE_TEST(neon_loops),
					   MACHINE_TEST(sve_loops)};
	support_init(argc, argv);
	return cmocka_run_group_tests(tests, boot, guest_stop);
}

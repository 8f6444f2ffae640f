// Kernels whose work is known from their source come out exact, whatever compiled them.
#include "tests/sampler/count_support.h"

// As in tests/programs/count/flops.c.
static const double N = 1003, SIDE = 21, REPEATS = 50;

static const char *build;

static void expect(json_t *row, const char *name, const char *key, double low, double high)
{
	double value = number_of(row, key);
	if (value < low || value > high)
		fail_msg("%s: %s of %s is %.2f, not %.0f to %.0f", build, key, name, value, low,
			 high);
}

static void expect_each_call(json_t *report, const char *name, const char *key, double amount)
{
	expect(row_of(report, "functions", "name", name), name, key, REPEATS * amount,
	       REPEATS * amount);
}

static void expect_flops(json_t *report)
{
	expect_each_call(report, "triad", "flops", 2 * N);
	expect_each_call(report, "triad", "double_flops", 2 * N);
	expect_each_call(report, "triad", "divides", 0);
	expect_each_call(report, "ratio", "flops", 2 * N);
	expect_each_call(report, "ratio", "single_flops", 2 * N);
	expect_each_call(report, "ratio", "divides", N);
	expect_each_call(report, "multiply", "flops", 2 * SIDE * SIDE * SIDE);
	expect_each_call(report, "horner", "flops", 2 * N);
	expect_each_call(report, "shared", "flops", 3 * N);
	for (const char **name =
		     (const char *[]){"triad", "ratio", "multiply", "horner", "shared", NULL};
	     *name; name++)
		expect_each_call(report, *name, "calls", 1);
	expect(row_of(report, "loops", "function", "horner"), "horner", "trips", N, N);
}

static void expect_level(json_t *report, const char *level)
{
	enum {
		FRAME = 128 // bytes that a call may move besides
	};
	json_t *triad = row_of(report, "functions", "name", "triad");
	if (g_str_equal(level, "-O0")) {
		expect(triad, "triad", "vector_pct", 0, 0);
		size_t i, loops = 0;
		json_t *loop;
		json_array_foreach (json_object_get(report, "loops"), i, loop)
			if (g_str_equal(string_of(loop, "function"), "multiply") && ++loops)
				expect(loop, "multiply", "trips", SIDE, SIDE);
		assert_int_equal(loops, 3);
		return;
	}
	expect(triad, "triad", "loaded_bytes", REPEATS * 16 * N, REPEATS * (16 * N + FRAME));
	expect(triad, "triad", "stored_bytes", REPEATS * 8 * N, REPEATS * (8 * N + FRAME));
	if (g_str_has_prefix(level, "-O3")) {
		expect(triad, "triad", "vector_pct", 90, 100);
		expect(triad, "triad", "vector_bits", 128, 512);
	}
}

static json_t *count_with(int threads)
{
	must("rm -rf p; OMP_NUM_THREADS=%d OMP_WAIT_POLICY=passive sample-run -q --count -o p "
	     "./flops",
	     threads);
	return report_json("p");
}

static void check_compiler(const char *compiler, const char *sources)
{
	skip_unless_counting_works();
	skip_unless(text("echo 'int main(void) { return 0; }' > probe.c && %s -fopenmp probe.c",
			 compiler),
		    text("needs %s with OpenMP", compiler));
	for (const char **level = (const char *[]){"-O0", "-O2", "-O3 -march=native", NULL}; *level;
	     level++) {
		build = text("%s %s", compiler, *level);
		must("%s -g -fopenmp %s -o flops", build, sources);
		json_t *report = count_with(1);
		expect_flops(report);
		expect_level(report, *level);
		if (g_str_equal(compiler, "gfortran"))
			expect_each_call(report, "roots", "square_roots", N);
		expect_flops(count_with(3));
		// A static schedule gives the last thread a third, give or take one.
		expect(row_of(report_json("p --thread 2"), "functions", "name", "shared"), "shared",
		       "flops", REPEATS * (N - 3), REPEATS * (N + 3));
	}
}

static void flops_from_gcc_are_exact(void **state G_GNUC_UNUSED)
{
	check_compiler("gcc", "\"$PROGRAMS\"/count/flops.c");
}

static void flops_from_clang_are_exact(void **state G_GNUC_UNUSED)
{
	check_compiler("clang", "\"$PROGRAMS\"/count/flops.c");
}

static void flops_from_gfortran_are_exact(void **state G_GNUC_UNUSED)
{
	check_compiler("gfortran", "\"$PROGRAMS\"/count/flops{,_main}.f90");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(flops_from_gcc_are_exact),
		SCRATCH_TEST(flops_from_clang_are_exact),
		SCRATCH_TEST(flops_from_gfortran_are_exact),
	};
	return RUN_TESTS(tests, argc, argv);
}

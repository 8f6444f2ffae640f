// The lines, flops and strides of scalar, NEON and SVE loops, from samples alone.
#include "tests/pmu/machine.h"

enum {
	COUNT = 8192 // as in the program
};

static json_t *report;

// `bits` is 0 for scalar code.
static json_t *checked_loop(const char *function, double flops, int bits)
{
	json_t *loop = row_of(report, "loops", "function", function);
	assert_int_equal(number_of(loop, "line"),
			 line_of("../pmu/programs/loops.c", text("in %s", function)));
	assert_within_pct(number_of(loop, "flops"), flops, 5);
	assert_near(number_of(loop, "vector_pct"), bits ? 100 : 0, 1);
	if (bits)
		assert_near(number_of(loop, "vector_bits"), bits, 1);
	return loop;
}

static double stride_of(json_t *loop, const char *array)
{
	return number_of(row_of(loop, "accesses", "array", array), "stride_bytes");
}

// Wider vectors need more rounds for as many samples.
static void check(const char *program, int bits)
{
	int rounds = bits ? 32 * bits : 2000;
	double trips = (double)rounds * COUNT;
	machine_profile(text("-r 2000 %s %d", program, rounds));
	report = machine_report("");
	assert_true(json_is_true(json_object_get(run_in(report), "flops_estimated")));

	json_t *triad = checked_loop("triad", 2 * trips, bits);
	assert_within_pct(number_of(triad, "loaded_bytes"), 16 * trips, 5);
	assert_within_pct(number_of(triad, "stored_bytes"), 8 * trips, 5);
	assert_true(stride_of(triad, "a") == 8 && stride_of(triad, "b") == 8 &&
		    stride_of(triad, "c") == 8);
	json_t *dot = checked_loop("dot", 2 * trips, bits);
	assert_true(stride_of(dot, "x") == 4 && stride_of(dot, "y") == 4);

	// Only SVE gathers, and the offsets in its vectors are not known.
	bool is_sve = bits > 128;
	json_t *column = checked_loop("column", trips, bits);
	assert_true(stride_of(column, "a") == 8);
	if (is_sve)
		assert_null(find_row(column, "accesses", "pattern", "indirect"));
	else
		assert_true(stride_of(column, "rows") == 192);
	json_t *gather = checked_loop("gather", trips, is_sve ? bits : 0);
	assert_true(stride_of(gather, "places") == 8);
	assert_non_null(find_row(gather, "accesses", "pattern", "indirect"));
}

static void scalar_loops(void **state G_GNUC_UNUSED)
{
	check("loops-scalar", 0);
}

static void neon_loops(void **state G_GNUC_UNUSED)
{
	check("loops-neon", 128);
}

static void sve_loops(void **state G_GNUC_UNUSED)
{
	check("loops-sve", 256);
	assert_contains(machine_must("sample-annotate -p profile --asm triad").out, "ld1d");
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

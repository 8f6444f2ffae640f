// What a plain run says about loops with a known ailment, and about their cures.
#include "base/cursor.h"
#include "format/raw.h"
#include "tests/support/support.h"

#include <string.h>

static json_t *report;

static void build(const char *flags)
{
	must("gcc %s -g -fopenmp -D_GNU_SOURCE \"$PROGRAMS/loops/ailments.c\" -o ailments", flags);
}

// Returns the function's costliest loop.
static json_t *profile(const char *command, const char *function)
{
	must("rm -rf p && sample-run -q -r 1000 -o p %s", command);
	report = report_json("p");
	return row_of(report, "loops", "function", function);
}

static json_t *finding(const char *property, const char *function)
{
	size_t i;
	json_t *row;
	json_array_foreach (json_object_get(report, "findings"), i, row)
		if (!strcmp(string_of(row, "property"), property) &&
		    !g_strcmp0(json_string_value(json_object_get(row, "function")), function))
			return row;
	return NULL;
}

static const char *message_of(const char *property, const char *function)
{
	assert_non_null(finding(property, function));
	return string_of(finding(property, function), "message");
}

static json_t *access_to(json_t *loop, const char *array)
{
	return row_of(loop, "accesses", "array", array);
}

static void assert_bound_is_not(json_t *loop, const char *bound)
{
	assert_int_not_equal(g_strcmp0(json_string_value(json_object_get(loop, "bound")), bound),
			     0);
}

static void a_divide_waits_for_memory_or_for_the_divider(void **state G_GNUC_UNUSED)
{
	build("-O3");
	json_t *loop = profile("./ailments stream", "ratio");
	assert_string_equal(string_of(loop, "bound"), "bandwidth");
	assert_contains(message_of("memory_bound", "ratio"), "from");
	json_t *access = access_to(loop, "from");
	assert_near(number_of(access, "stride_bytes"), 8, 0);
	double bytes = number_of(access, "array_bytes");
	assert_between(number_of(access, "footprint_bytes"), 0.7 * bytes, bytes);

	assert_string_equal(string_of(profile("./ailments stream cured", "ratio"), "bound"),
			    "divider");
	assert_null(finding("memory_bound", "ratio"));
}

static void a_stencil_waits_for_memory_at_the_default_rate(void **state G_GNUC_UNUSED)
{
	build("-O3");
	assert_string_equal(string_of(profile("-r 250 ./ailments smooth", "smooth"), "bound"),
			    "bandwidth");
}

static void a_stride_is_found_with_its_array(void **state G_GNUC_UNUSED)
{
	build("-O2");
	json_t *loop = profile("./ailments stride", "walk");
	assert_string_equal(string_of(loop, "bound"), "stride");
	assert_near(number_of(access_to(loop, "grid"), "stride_bytes"), 16000, 0);
	assert_contains(message_of("memory_bound", "walk"), "16,000 bytes");
	assert_contains(must("sample-annotate -p p walk").out, "updates grid: stride 16,000 B");
	assert_contains(must("sample-report p --view loops").out, "Bound by a stride.");
	assert_bound_is_not(profile("./ailments stride cured", "walk"), "stride");

	profile("./ailments sets", "walk");
	assert_contains(message_of("memory_bound", "walk"),
			"4,096 bytes puts grid into few of its sets");
	profile("./ailments sets cured", "walk");
	assert_null(finding("memory_bound", "walk"));
}

static void indices_are_to_blame_only_out_of_order(void **state G_GNUC_UNUSED)
{
	build("-O2");
	json_t *loop = profile("./ailments gather", "gather");
	assert_string_equal(string_of(loop, "bound"), "indirect");
	assert_true(json_is_null(json_object_get(access_to(loop, "far_a"), "stride_bytes")));
	assert_near(number_of(access_to(loop, "order"), "stride_bytes"), 4, 0);
	assert_contains(message_of("memory_bound", "gather"), "far_a");
	assert_bound_is_not(profile("./ailments gather cured", "gather"), "indirect");
}

static void false_sharing_names_its_variable(void **state G_GNUC_UNUSED)
{
	build("-O2");
	assert_string_equal(string_of(profile("./ailments tally", "tally"), "bound"), "sharing");
	assert_contains(message_of("false_sharing", "tally"), "tallies");
	assert_bound_is_not(profile("./ailments tally cured", "tally"), "sharing");
}

static void a_sum_is_told_from_a_recurrence(void **state G_GNUC_UNUSED)
{
	build("-O2");
	assert_string_equal(string_of(profile("./ailments sum", "sum"), "scalar_because"), "sum");
	assert_contains(message_of("not_vectorized", "sum"), "-ffast-math");
	json_t *loop = profile("./ailments filter", "filter");
	assert_string_equal(string_of(loop, "scalar_because"), "recurrence");
	assert_string_equal(string_of(loop, "bound"), "chain");

	build("-O3 -ffast-math");
	assert_near(number_of(profile("./ailments sum", "sum"), "vector_pct"), 100, 1);
	assert_null(finding("not_vectorized", "sum"));
}

static void narrow_vectors_are_found_until_they_are_wide(void **state G_GNUC_UNUSED)
{
	skip_unless("grep -qw avx2 /proc/cpuinfo", "this CPU has no AVX2");
	build("-O3");
	assert_near(number_of(profile("./ailments blend", "blend"), "vector_bits"), 128, 0);
	assert_contains(message_of("narrow_vectors", "blend"), "-march=native");
	assert_true(
		json_is_true(json_object_get(json_object_get(report, "run"), "vector_estimated")) ||
		!strcmp(string_of(json_object_get(report, "run"), "counts"), "hardware"));
	build("-O3 -mavx2");
	assert_near(number_of(profile("./ailments blend", "blend"), "vector_bits"), 256, 0);
	assert_null(finding("narrow_vectors", "blend"));
}

static void fortran_arrays_have_names_and_checks_a_finding(void **state G_GNUC_UNUSED)
{
	for (int has_checks = 0; has_checks < 2; has_checks++) {
		must("gfortran -O2 -g -fno-inline %s \"$PROGRAMS/loops/arrays.f90\" -o arrays",
		     has_checks ? "-fcheck=bounds" : "");
		json_t *loop = profile("./arrays", "fields::relax");
		assert_near(number_of(access_to(loop, "fields::pressure"), "stride_bytes"), 5600,
			    0);
		assert_int_equal(finding("runtime_checks", "fields::relax") != NULL, has_checks);
	}
	assert_contains(must("sample-report p | head -3").out, "-fbounds-check");
}

static void no_value_of_the_program_reaches_a_file(void **state G_GNUC_UNUSED)
{
	const uint64_t secret = 0x5ec2e7a1b3c5d700;
	must("gcc -O2 -g \"$PROGRAMS/loops/secret.c\" -o secret && SECRET=%" G_GUINT64_FORMAT
	     " sample-run -q -r 1000 --keep-raw -o p ./secret && cat p/raw/* p/*.* >all",
	     secret);
	assert_near(
		number_of(access_to(row_of(report_json("p"), "loops", "function", "stir"), "kept"),
			  "stride_bytes"),
		8, 0);
	g_autofree char *all = NULL;
	size_t size;
	assert_true(g_file_get_contents("all", &all, &size, NULL));
	// The middle bytes of each form, as an offset would change the lowest.
	uint8_t forms[4][LONGEST_NUMBER];
	encode_number(forms[0], secret);
	encode_number(forms[1], raw_fold_sign((int64_t)secret));
	memcpy(forms[2], &secret, sizeof secret);
	memcpy(forms[3], &(uint64_t){GUINT64_SWAP_LE_BE(secret)}, sizeof secret);
	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
		assert_null(memmem(all, size, forms[i] + 2, 5));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(a_divide_waits_for_memory_or_for_the_divider),
		SCRATCH_TEST(a_stencil_waits_for_memory_at_the_default_rate),
		SCRATCH_TEST(a_stride_is_found_with_its_array),
		SCRATCH_TEST(indices_are_to_blame_only_out_of_order),
		SCRATCH_TEST(false_sharing_names_its_variable),
		SCRATCH_TEST(a_sum_is_told_from_a_recurrence),
		SCRATCH_TEST(narrow_vectors_are_found_until_they_are_wide),
		SCRATCH_TEST(fortran_arrays_have_names_and_checks_a_finding),
		SCRATCH_TEST(no_value_of_the_program_reaches_a_file),
	};
	return RUN_TESTS(tests, argc, argv);
}

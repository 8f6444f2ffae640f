// Each way to lose time outside the computation has its finding, and its cure has none.
#include "tests/sampler/outside_support.h"

static const char *const properties[] = {"slow_io",     "small_io",  "formatted_io",
					 "page_faults", "allocator", "memory_growth"};

static json_t *profile_planted(const char *arguments)
{
	must("[ -x planted ] || cc -O2 -g -D_GNU_SOURCE " OUTSIDE "planted.c -o planted");
	shell("rm -rf p; sample-run -q -o p ./planted %s", arguments);
	return report_json("p");
}

static void each_problem_is_found_in_its_routine(void **state G_GNUC_UNUSED)
{
	for (size_t i = 0; i < G_N_ELEMENTS(properties); i++) {
		json_t *report = profile_planted(properties[i]), *finding;
		row_of(report, "findings", "property", properties[i]);
		size_t j;
		json_array_foreach (json_object_get(report, "findings"), j, finding)
			if (!json_is_null(json_object_get(finding, "function")))
				assert_string_equal(string_of(finding, "function"), properties[i]);
	}
}

static void the_cures_have_no_finding(void **state G_GNUC_UNUSED)
{
	for (size_t i = 0; i < G_N_ELEMENTS(properties); i++) {
		json_t *report = profile_planted(text("%s clean", properties[i]));
		for (size_t j = 0; j < G_N_ELEMENTS(properties); j++)
			assert_null(find_row(report, "findings", "property", properties[j]));
	}
}

static void formatted_fortran_output_is_found(void **state G_GNUC_UNUSED)
{
	must("gfortran -O2 -g " OUTSIDE "units.f90 -o app && sample-run -q -o p ./app 1000000");
	json_t *finding =
		row_at_mark(report_json("p"), "findings", "units.f90", "! FORMATTED WRITE");
	assert_string_equal(string_of(finding, "property"), "formatted_io");
	assert_contains(string_of(finding, "what"), "text.dat");
}

static void a_killed_process_shows_how_it_grew(void **state G_GNUC_UNUSED)
{
	json_t *rank = json_array_get(
		json_object_get(profile_planted("memory_growth killed"), "resident"), 0);
	assert_between(number_of(rank, "peak_bytes"), 300e6, 440e6);
	assert_true(number_of(rank, "growth_bytes_per_s") > 0);
	assert_contains(must("sample-report p | tr -s ' \\n' ' '").out,
			"Its memory had grown from");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(each_problem_is_found_in_its_routine),
		SCRATCH_TEST(the_cures_have_no_finding),
		SCRATCH_TEST(formatted_fortran_output_is_found),
		SCRATCH_TEST(a_killed_process_shows_how_it_grew),
	};
	return RUN_TESTS(tests, argc, argv);
}

// The files of the last release keep opening, whole. tests/formats has one run of two ranks with
// OpenMP, regions, a trace and counts, before and after its merge, and beside each what that
// release reported of it. None of these files ever changes.
#include "tests/support/support.h"

#include <math.h>

static bool has_values_of(json_t *row, json_t *released)
{
	const char *key;
	json_t *value;
	json_object_foreach (released, key, value) {
		json_t *found = json_object_get(row, key);
		if (json_is_real(value) && json_is_number(found)
			    ? fabs(json_number_value(found) - json_real_value(value)) > 1e-6
			    : !json_equal(found, value))
			return false;
	}
	return true;
}

static void assert_reported_as_released(const char *name)
{
	must("cp -r \"$SOURCE/tests/formats/%s\" p && chmod -R u+w p", name);
	json_t *report = report_json("p"), *rows, *released;
	json_t *tables = command_json(text("cat \"$SOURCE/tests/formats/%s.json\"", name));
	const char *table;
	size_t index, checked = 0;
	json_object_foreach (tables, table, rows)
		json_array_foreach (rows, index, released) {
			json_t *found = json_object_get(report, table);
			size_t i = 0;
			while (i < json_array_size(found) &&
			       !has_values_of(json_array_get(found, i), released))
				i++;
			if (i == json_array_size(found))
				fail_msg("%s lacks %s", table, json_dumps(released, 0));
			checked++;
		}
	assert_true(checked > 30);
	must("sample-export p --format perfetto -o trace.json");
	assert_string_equal(must("grep -o '\"MPI_Waitall\"' trace.json | wc -l").out, "24\n");
}

static void released_raw_files_and_traces_give_the_same_figures(void **state G_GNUC_UNUSED)
{
	assert_reported_as_released("hybrid-raw-1");
}

static void a_released_profile_gives_the_same_figures(void **state G_GNUC_UNUSED)
{
	assert_reported_as_released("hybrid-profile-2");
	assert_contains(must("sample-annotate -p p work").out, "sum += 1 / (sum");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(released_raw_files_and_traces_give_the_same_figures),
		SCRATCH_TEST(a_released_profile_gives_the_same_figures),
	};
	return RUN_TESTS(tests, argc, argv);
}

// The files of the last release keep opening, whole. tests/formats has one run of two ranks with
// OpenMP, regions, a trace and counts, before and after its merge, and beside each what that
// release reported of it. None of these files ever changes.
#include "tests/support/support.h"

#include <math.h>

// Seconds that depend on where time is placed may differ by `moved_s`.
static bool has_values_of(json_t *row, json_t *released, double moved_s)
{
	bool is_idle =
		!g_strcmp0(json_string_value(json_object_get(released, "construct")), "idle");
	const char *key;
	json_t *value;
	json_object_foreach (released, key, value) {
		json_t *found = json_object_get(row, key);
		double slack = 1e-6 + (is_idle || g_str_equal(key, "total_s") ? moved_s : 0);
		if (json_is_real(value) && json_is_number(found)
			    ? fabs(json_number_value(found) - json_real_value(value)) > slack
			    : !json_equal(found, value))
			return false;
	}
	return true;
}

static void assert_reported_as_released(const char *name, double moved_s)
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
			       !has_values_of(json_array_get(found, i), released, moved_s))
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
	// The release gave the time that has no samples to the routines of the next sample. That
	// was a guess, and it now has no place.
	assert_reported_as_released("hybrid-raw-1", 0.018);
}

static void a_released_profile_gives_the_same_figures(void **state G_GNUC_UNUSED)
{
	assert_reported_as_released("hybrid-profile-2", 0);
	assert_contains(must("sample-annotate -p p work").out, "sum += 1 / (sum");
}

static void a_released_profile_keeps_its_counts_and_waits(void **state G_GNUC_UNUSED)
{
	must("cp \"$SOURCE\"/tests/formats/profile-2.db .");
	json_t *report = report_json("profile-2.db"),
	       *react = row_of(report, "functions", "name", "chemistry::react");
	assert_near(number_of(react, "self_s"), 0.921366679, 1e-6);
	assert_near(number_of(react, "instructions"), 5580809000, 0);
	assert_near(number_of(react, "flops"), 1310720000, 0);
	assert_near(number_of(row_of(report, "mpi", "call", "MPI_Waitall"), "wait_s"), 0.149169779,
		    1e-6);
	assert_string_equal(
		string_of(row_of(report, "findings", "property", "late_sender"), "cause_function"),
		"detector::strongest_wave");
	assert_contains(must("sample-annotate -p profile-2.db react").out, "subroutine react");
}

static void raw_files_without_logs_have_calls_and_unknown_waits(void **state G_GNUC_UNUSED)
{
	must("cp -r \"$SOURCE\"/tests/formats/raw-1 p && chmod -R u+w p");
	json_t *report = report_json("p"), *run = json_object_get(report, "run"),
	       *waitall = row_of(report, "mpi", "call", "MPI_Waitall");
	assert_near(number_of(run, "samples"), 278, 0);
	assert_true(json_is_true(json_object_get(run, "complete")));
	assert_near(number_of(waitall, "calls"), 80, 0);
	assert_true(json_is_null(json_object_get(waitall, "wait_s")));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(released_raw_files_and_traces_give_the_same_figures),
		SCRATCH_TEST(a_released_profile_gives_the_same_figures),
		SCRATCH_TEST(a_released_profile_keeps_its_counts_and_waits),
		SCRATCH_TEST(raw_files_without_logs_have_calls_and_unknown_waits),
	};
	return RUN_TESTS(tests, argc, argv);
}

// Python's frames, with the interpreter that $PYTHON names, or else the system's.
#include "tests/mpi-shim/mpi_support.h"

#include <math.h>

#define PYTHON "\"${PYTHON:-/usr/bin/python3}\" -B "
#define SCRIPTS "\"$PROGRAMS\"/python/"

static json_t *row_ending(json_t *report, const char *table, const char *key, const char *end)
{
	size_t i;
	json_t *row;
	json_array_foreach (json_object_get(report, table), i, row)
		if (g_str_has_suffix(string_of(row, key), end))
			return row;
	fail_msg("no %s of %s ends in %s", key, table, end);
	return NULL;
}

static void functions_have_their_time_and_lines(void **state G_GNUC_UNUSED)
{
	const double seconds = 0.4, all_s = 6 * seconds;
	const char *out = must("mkdir 'größe x' && cp " SCRIPTS "phases.py 'größe x' && "
			       "sample-run -q -r 1000 -o p " PYTHON "'größe x/phases.py' %g",
			       seconds)
				  .out;
	json_t *report = report_json("p");
	// A virtual CPU that stalls runs the script's own timer on.
	json_t *lost = find_row(report, "functions", "name", "[waiting for a CPU]");
	double lost_s = lost ? MIN(number_of(lost, "self_s"), seconds / 2) : 0;
	for (const char **name =
		     (const char *[]){"plain", "generator", "größe", "in_thread", "in_child", NULL};
	     *name; name++) {
		double own_s = number_after(out, text("%s took ", *name));
		assert_between(number_of(row_ending(report, "functions", "name", *name), "self_s"),
			       own_s - 0.03 * all_s - lost_s, own_s + 0.03 * all_s);
	}
	assert_between(number_of(row_ending(report, "functions", "name", "nap"), "total_s"),
		       0.6 * seconds, INFINITY);
	assert_true(number_of(row_at_marker(report, "lines", "python/phases.py", "# PLAIN"),
			      "self_s") > seconds);
	assert_near(number_of(row_at_marker(report, "io", "python/phases.py", "# FIRST WRITE"),
			      "bytes"),
		    240, 0);
	assert_near(number_of(row_at_marker(report, "io", "python/phases.py", "# SECOND WRITE"),
			      "calls"),
		    30, 0);
	assert_between(number_of(json_object_get(report, "run"), "complete_stacks_pct"), 99, 100);
	assert_contains(must("sample-annotate -p p plain").out, "sum(range(200000))");
	assert_contains(must("sample-export p --format folded -o -").out,
			"<module>;main;generator ");
	assert_null(find_row(report_json("p --focus generator"), "functions", "name", "plain"));
}

static void a_script_ends_as_it_does_alone(void **state G_GNUC_UNUSED)
{
	const char *alone = must(PYTHON SCRIPTS "churn.py").out, *runs = g_getenv("PYTHON_RUNS");
	for (int64_t left = runs ? g_ascii_strtoll(runs, NULL, 10) : 5; left > 0; left--) {
		assert_string_equal(
			must("rm -rf p; sample-run -q -r 5000 -o p " PYTHON SCRIPTS "churn.py").out,
			alone);
		row_of(report_json("p"), "functions", "name", "deep");
	}
}

static void mpi_calls_and_causes_are_at_the_scripts_lines(void **state)
{
	use_mpi(state);
	skip_unless("$MPIPYTHON -c 'import mpi4py'", "mpi4py is not installed");
	must("sample-run -q -o p $MPIRUN -np 2 $MPIPYTHON -B " SCRIPTS "uneven.py");
	json_t *report = report_json("p"),
	       *site = row_at_marker(report, "mpi", "python/uneven.py", "# WAITS");
	assert_near(number_of(site, "calls"), 40, 0);
	assert_string_equal(string_of(site, "user_function"), "exchange");
	assert_near(number_of(site, "user_line"), number_of(site, "line"), 0);
	assert_near(number_of(row_at_marker(report, "mpi", "python/uneven.py", "# AGAIN"), "calls"),
		    120, 0);
	assert_string_equal(
		string_of(row_at_marker(report, "mpi", "python/uneven.py", "# SENDS"), "call"),
		"MPI_Bcast");
	assert_string_equal(
		string_of(row_of(report, "waits", "cause_function", "forces"), "user_function"),
		"exchange");
}

static void an_unknown_version_is_said_to_be_so(void **state G_GNUC_UNUSED)
{
	write_file("future.c",
		   "char _PyRuntime[99]; const unsigned long Py_Version = 0x03630000;\n"
		   "int main(void) { for (volatile int i = 0; i < 200000000; i++); }\n");
	const char *screen = must("cc -s -rdynamic future.c -o python3.99 && sample-run -q -o p "
				  "./python3.99 && sample-report p | tr -s ' \\n' ' '")
				     .out;
	assert_contains(screen, "this is Python 3.99");
	assert_lacks(screen, "+0x");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(functions_have_their_time_and_lines),
		SCRATCH_TEST(a_script_ends_as_it_does_alone),
		OPEN_MPI_TEST(mpi_calls_and_causes_are_at_the_scripts_lines),
		SCRATCH_TEST(an_unknown_version_is_said_to_be_so),
	};
	return RUN_TESTS(tests, argc, argv);
}

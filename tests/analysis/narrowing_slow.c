// --focus, --from and --to.
#include "tests/mpi-shim/mpi_support.h"

static double run_value(json_t *report, const char *key)
{
	return number_of(json_object_get(report, "run"), key);
}

static void a_focus_on_the_time_step_is_a_region_around_it(void **state)
{
	use_mpi(state);
	must("cp \"$SOURCE\"/examples/reactor/*.f90 . && sed -i -e 's/^   use sparse/&\\n   use "
	     "sample_run/' "
	     "-e \"s/^      call advance.*/call sample_run_begin('step')\\n&\\ncall "
	     "sample_run_end('step')/\" "
	     "reactor.f90 && $MPIFC -O2 -g \"$BUILD/include/sample_run.f90\" "
	     "{mesh,halo,sparse,chemistry,detector,exact,reactor}.f90 -o app && "
	     "sample-run -q -o p $MPIRUN -np 2 ./app 200");
	json_t *focus = report_json("p --focus ADVANCE"), *region = report_json("p --region step");
	assert_near(run_value(focus, "time_s"),
		    number_of(row_of(focus, "tree", "name", "advance"), "total_s"), 1e-6);
	for (const char **key = (const char *[]){"compute_s", "mpi_s", NULL}; *key; key++)
		assert_near(run_value(focus, *key), run_value(region, *key),
			    0.02 * run_value(region, "time_s"));
	json_t *wait = row_of(focus, "mpi", "call", "MPI_Waitall");
	assert_near(number_of(wait, "calls"), 400, 0);
	assert_near(number_of(wait, "wait_s"),
		    number_of(row_of(region, "mpi", "call", "MPI_Waitall"), "wait_s"), 0.01);
	assert_null(find_row(focus, "mpi", "call", "MPI_Init"));
	assert_contains(must("sample-diff --focus advance p p").out, "react");
	must("sample-report p --focus advance --html page.html && grep -q 'in advance' page.html");
	assert_lacks(must("sample-annotate -p p --focus apply").out, "react:");
}

static void calls_of_a_site_that_is_also_used_elsewhere_are_unknown(void **state)
{
	use_mpi(state);
	write_file("app.c",
		   "#include <mpi.h>\n#include <unistd.h>\nint rank;\n"
		   "void meet(void) { usleep(rank * 2000); MPI_Barrier(MPI_COMM_WORLD); }\n"
		   "void setup(void) { meet(); }\n"
		   "void solve(void) { for (int i = 0; i < 20; i++) meet(); }\n"
		   "int main(void) { MPI_Init(0, 0); MPI_Comm_rank(MPI_COMM_WORLD, &rank);\n"
		   "setup(); solve(); return MPI_Finalize(); }\n");
	must("$MPICC -g app.c -o app && sample-run -q -o p $MPIRUN -np 2 ./app");
	assert_near(number_of(row_of(report_json("p --focus meet"), "mpi", "call", "MPI_Barrier"),
			      "calls"),
		    42, 0);
	assert_true(json_is_null(json_object_get(
		row_of(report_json("p --focus solve"), "mpi", "call", "MPI_Barrier"), "calls")));
	must("sample-report p --focus solve --html page.html && sample-report p --focus solve");
}

static void a_span_has_what_ran_then(void **state G_GNUC_UNUSED)
{
	write_file("app.c",
		   "#include \"spin.h\"\n#include <stdio.h>\nSPINNER(early)\nSPINNER(late)\n"
		   "int main(void) { double start = seconds_on(CLOCK_MONOTONIC); early(0.6);\n"
		   "printf(\"turn %f\\n\", seconds_on(CLOCK_MONOTONIC) - start); late(0.6); }\n");
	double turn_s = number_after(
		must("cc -O2 -g -I\"$PROGRAMS/profile\" app.c -o app && sample-run -q -o p ./app")
			.out,
		"turn ");
	// Spans count from the job's start, and a busy machine starts the program late.
	double start_s = g_ascii_strtod(
		must("sqlite3 p/profile.db 'SELECT min(start_s) FROM threads'").out, NULL);
	json_t *before = report_json(text("p --to %f", start_s + turn_s / 2)),
	       *after = report_json(text("p --from %f", start_s + turn_s + 0.2));
	assert_near(run_value(before, "time_s"), turn_s / 2, 0.05 * turn_s);
	assert_true(json_is_true(json_object_get(json_object_get(before, "run"), "estimated")));
	json_t *strays[] = {find_row(before, "functions", "name", "late"),
			    find_row(after, "functions", "name", "early")};
	for (size_t i = 0; i < G_N_ELEMENTS(strays); i++)
		assert_between(strays[i] ? number_of(strays[i], "self_s") : 0, 0, 0.05);
	assert_true(number_of(row_of(after, "functions", "name", "late"), "self_s") > 0.2);
	assert_near(run_value(report_json("p --from 0"), "time_s"),
		    run_value(report_json("p"), "time_s"), 1e-3);
}

static void assert_refused(const char *options, int status, const char *cause)
{
	struct outcome outcome = shell("sample-report p %s", options);
	assert_int_equal(outcome.status, status);
	assert_contains(outcome.err, cause);
}

static void wrong_names_and_spans_get_the_cause(void **state G_GNUC_UNUSED)
{
	write_file("app.cpp",
		   "#include \"spin.h\"\nnamespace air { SPINNER(advect) }\n"
		   "namespace sea { double other(double s) { return spin(s); }\n"
		   "__attribute__((noinline)) double advect(double s) { return 1 + spin(s); } }\n"
		   "int main() { return air::advect(0.1) + sea::advect(0.1) < 0; }\n");
	must("c++ -O2 -g -I\"$PROGRAMS/profile\" app.cpp -o app && sample-run -q -o p ./app");
	assert_refused("--focus advect", 1, "give one of air::advect, sea::advect");
	assert_refused("--focus sea::avdect", 1, "the nearest names are sea::advect");
	assert_refused("--from 900", 1, "no time was spent from 900 s on");
	assert_refused("--from 2 --to 1", 1, "the span is empty");
	assert_refused("--to 0", 1, "the span is empty");
	assert_refused("--to soon", 2, "--to takes seconds");
	assert_null(
		find_row(report_json("p --focus sea::advect"), "functions", "name", "air::advect"));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		OPEN_MPI_TEST(a_focus_on_the_time_step_is_a_region_around_it),
		MPICH_TEST(calls_of_a_site_that_is_also_used_elsewhere_are_unknown),
		SCRATCH_TEST(a_span_has_what_ran_then),
		SCRATCH_TEST(wrong_names_and_spans_get_the_cause),
	};
	return RUN_TESTS(tests, argc, argv);
}

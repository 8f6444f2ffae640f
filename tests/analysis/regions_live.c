// Named regions: the header, the Fortran module, MPI_Pcontrol, and --region.
#include "tests/mpi-shim/mpi_support.h"

#include <string.h>

#define HEADER "-I\"$BUILD/include\" \"$PROGRAMS/regions/phases.c\" -pthread"

static double self_s(json_t *report, const char *function)
{
	return number_of(row_of(report, "functions", "name", function), "self_s");
}

static void the_header_needs_no_library_in_any_kind_of_build(void **state G_GNUC_UNUSED)
{
	must("echo '#include <unistd.h>\n#include <sample_run.h>\nint main(void) { "
	     "sample_run_begin(\"a\"); sample_run_end(\"a\"); return 0; }' > a.c;"
	     "for build in 'cc -std=c89 -pedantic -no-pie -fno-pic' 'cc -O2 -D_GNU_SOURCE "
	     "-D_FORTIFY_SOURCE=2' 'c++ -x c++ -O2'; do"
	     "  $build -Wall -Wextra -Werror -I\"$BUILD/include\" a.c && ./a.out && rm -rf p && "
	     "sample-run -q -o p ./a.out &&"
	     "  sample-report p --view regions --csv | grep ^a, || exit; done");
}

static void regions_hold_their_time_and_select_it(void **state G_GNUC_UNUSED)
{
	const char *out = must("cc -O2 -g -D_GNU_SOURCE " HEADER
			       " -o phases && sample-run -q -r 1000 -o profile ./phases")
				  .out;
	assert_contains(out, "abcd");
	json_t *report = report_json("profile"),
	       *solve = row_of(report, "regions", "name", "solve");
	json_t *inner = row_of(report, "regions", "name", "</b>\033[31m=sweep");
	assert_near(number_of(solve, "wall_s"), number_after(out, "wall "), 0.02);
	assert_near(number_of(inner, "entries"), 5, 0);
	assert_near(number_of(inner, "depth"), 1, 0);
	assert_between(number_of(inner, "total_s"), 0.85 * number_after(out, "swept "),
		       number_of(solve, "total_s"));
	assert_between(number_of(row_of(report, "regions", "name", "left open"), "wall_s"), 0,
		       number_of(solve, "wall_s") / 10);
	const char *shown = must("sample-report profile --view regions").out;
	assert_lacks(shown, "\033");
	assert_contains(shown, "1 times a thread ended a region that it had not begun");

	json_t *narrow = report_json("profile --region SOLVE");
	assert_null(find_row(narrow, "functions", "name", "read_mesh"));
	assert_near(self_s(narrow, "sweep"), self_s(report, "sweep"), 1e-6);
	assert_near(self_s(narrow, "assist"), self_s(report, "assist"), 1e-6);
	assert_near(self_s(narrow, "both"), number_after(out, "both "), 0.04);
	assert_near(number_of(json_object_get(narrow, "run"), "time_s"),
		    number_of(solve, "total_s"), 1e-6);
	narrow = report_json("profile --region start-up --region '[outside]'");
	assert_null(find_row(narrow, "functions", "name", "sweep"));
	assert_near(self_s(narrow, "read_mesh") + self_s(narrow, "both"),
		    number_after(out, "start-up "), 0.06);
	assert_lacks(must("sample-annotate -p profile --region solve").out, "read_mesh:");

	struct outcome wrong = shell("sample-report profile --region slove");
	assert_int_equal(wrong.status, 1);
	assert_contains(wrong.err, "no region 'slove'; there are start-up, solve");

	skip_unless_counting_works();
	must("sample-run -q --count-into profile ./phases");
	narrow = report_json("profile --region solve");
	assert_true(number_of(row_of(narrow, "functions", "name", "sweep"), "instructions") > 0);
	assert_true(json_is_null(
		json_object_get(row_of(narrow, "functions", "name", "both"), "instructions")));
}

static void pauses_stay_in_their_region_with_their_state(void **state)
{
	static const char *const names[] = {"device", "compute", "kernel", "call"};
	skip_unless_perf_events(); // the timer cannot tell kernel time
	use_mpi(state);
	const char *out = must("$MPICC -O2 -g -I\"$BUILD/include\" \"$PROGRAMS/regions/pauses.c\" "
			       "-o pauses && "
			       "sample-run -q -r 2000 -o profile $MPIRUN -np 1 ./pauses")
				  .out;
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		json_t *report = report_json(text("profile --thread 0 --region %s", names[i])),
		       *thread = json_array_get(json_object_get(report, "threads"), 0);
		double wall_s = number_after(out, text("%s-wall", names[i]));
		assert_between(number_of(thread, "wall_s"), 0.8 * wall_s,
			       1.2 * number_after(out, text("%s-around", names[i])));
		double cpu_s = number_after(out, text("%s-cpu", names[i]));
		// The kernel divides CPU time between user and kernel only by its ticks.
		if (strcmp(names[i], "kernel") != 0)
			assert_near(number_of(thread, "user_s"), cpu_s, 0.2 * wall_s);
		else
			assert_between(number_of(thread, "compute_s"), 0, 0.2 * cpu_s);
	}
}

static double barriers_in(const char *region)
{
	return number_of(row_of(report_json(text("profile --region %s", region)), "functions",
				"name", "MPI_Barrier"),
			 "calls");
}

static void pcontrol_and_the_fortran_module_name_regions(void **state)
{
	use_mpi(state);
	must("$MPIFC -g \"$BUILD/include/sample_run.f90\" \"$PROGRAMS/regions/phases.f90\" -o "
	     "phases &&"
	     "sample-run -q -o profile $MPIRUN -np 2 ./phases");
	assert_near(barriers_in("padded"), 2, 0);
	assert_near(barriers_in("first"), 4, 0);
	assert_near(barriers_in("second"), 6, 0);

	must("rm -r profile && $MPICC -g \"$PROGRAMS/regions/pcontrol.c\" -o pcontrol &&"
	     "sample-run -q -o profile $MPIRUN -np 2 ./pcontrol");
	assert_near(barriers_in("exchange"), 2, 0);
	assert_int_equal(json_array_size(json_object_get(report_json("profile"), "regions")), 2);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(the_header_needs_no_library_in_any_kind_of_build),
		SCRATCH_TEST(regions_hold_their_time_and_select_it),
		OPEN_MPI_TEST(pauses_stay_in_their_region_with_their_state),
		BOTH_MPIS_TEST(pcontrol_and_the_fortran_module_name_regions),
	};
	return RUN_TESTS(tests, argc, argv);
}

// Planted OpenMP bottlenecks, against what the program saw of them.
#include "tests/analysis/openmp_planted.h"
#include "tests/mpi-shim/mpi_support.h"

static void an_uneven_region_is_found_whether_threads_spin_or_sleep(void **state)
{
	build_with(*state, "planted.c", "");
	for (int sleeps = 0; sleeps < 2; sleeps++) {
		struct planted planted =
			run_planted(sleeps ? "OMP_WAIT_POLICY=passive" : "OMP_WAIT_POLICY=active",
				    "./program region");
		assert_found(planted, "omp_imbalance", "the uneven region");
		json_t *region =
			construct_at(planted.report, "parallel", planted_line("the uneven region"));
		assert_near(number_of(region, "count"), 10, 0);
		assert_between(percent_of(planted, region, "wait_s"), planted.lost_pct - 1,
			       planted.lost_pct + 3 + 2 * planted.queued_pct);
		json_t *opener = row_of(planted.report, "functions", "name", "main"),
		       *work = row_of(planted.report, "functions", "name", "work");
		assert_between(number_of(opener, "total_s"),
			       number_of(work, "total_s") + 0.99 * number_of(region, "wait_s"),
			       planted.all_s);
		assert_lacks(must("sample-report profile --view tree --top 0").out, "start_thread");
	}
	assert_twin_is_clean("region", "omp_imbalance");
}

static void serial_code_is_found_also_before_the_first_region(void **state)
{
	assert_found(plant(state, "serial"), "omp_serial", "the serial code");
	assert_found(run_planted("", "./program start"), "omp_serial", "the serial code");
	assert_twin_is_clean("serial", "omp_serial");
}

// Four threads need not have four cores, so all sleep when they wait.
static void a_late_rank_keeps_a_whole_team_waiting(void **state)
{
	use_mpi(state);
	must("$MPICC -O2 -g -fopenmp -DWITH_MPI -I\"$SOURCE\" \"$PROGRAMS/openmp/planted.c\" -o "
	     "program");
	must("OMP_WAIT_POLICY=passive sample-run -q -o profile $MPIRUN -np 2 --bind-to none "
	     "./program hybrid > out");
	json_t *report = report_json("profile");
	assert_time_adds_up(report);
	double seen_s =
		number_after(must("awk '{ s += $2 } END { print \"sum\", s }' out").out, "sum");
	json_t *barrier = row_of(report, "mpi", "call", "MPI_Barrier");
	assert_near(number_of(barrier, "time_s"), seen_s, 0.01);
	assert_near(number_of(row_of(report, "openmp", "function", "MPI_Barrier"), "limited_s"),
		    seen_s, 0.15 * seen_s);
	json_t *inside = row_of(report, "mpi", "call", "MPI_Bcast");
	assert_near(number_of(inside, "calls"), 20, 0);
	assert_near(number_of(inside, "line"), planted_line("inside it"), 0);
	// The wait counts for both threads. A busy machine takes part of the blame, or all of it if
	// the late rank mostly had no CPU.
	const double least_running = 0.4;
	double found_s = 0, machines_s = 0,
	       planted_s = number_after(must("cat out").out, "planted");
	size_t i;
	json_t *row;
	json_array_foreach (json_object_get(report, "findings"), i, row)
		if (is_about_the_machine(row))
			machines_s += number_of(row, "severity_s");
		else if (strstr(string_of(row, "message"), "in MPI_Barrier"))
			found_s += number_of(row, "severity_s");
	assert_between(found_s,
		       planted_s > least_running * seen_s ? 1.5 * planted_s
							  : 1.5 * seen_s - machines_s,
		       2.2 * seen_s);
	double run_s = number_after(
		must("awk '{ s += $NF } END { print \"mean\", s / 2 }' out").out, "mean");
	assert_near(number_of(row_of(report, "efficiency", "name", "mpi"), "efficiency_pct"),
		    100 * (1 - seen_s / 2 / run_s), 5);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		BOTH_RUNTIMES_TEST(an_uneven_region_is_found_whether_threads_spin_or_sleep),
		BOTH_RUNTIMES_TEST(serial_code_is_found_also_before_the_first_region),
		OPEN_MPI_TEST(a_late_rank_keeps_a_whole_team_waiting),
	};
	return RUN_TESTS(tests, argc, argv);
}

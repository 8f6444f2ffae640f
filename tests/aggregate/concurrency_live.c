// How many threads a rank has, and the efficiency of teams whose threads come and go.
#include "tests/mpi-shim/mpi_support.h"
#include "tests/sampler/openmp_support.h"

static double threads_of(json_t *report)
{
	double threads = number_of(json_object_get(report, "run"), "threads_per_rank");
	assert_near(number_of(json_array_get(json_object_get(report, "ranks"), 0), "threads"),
		    threads, 0);
	return threads;
}

static double threads_in(const char *command)
{
	const char *out;
	return threads_of(profile_of("", command, &out));
}

static void threads_that_take_turns_count_once(void **state G_GNUC_UNUSED)
{
	must("cc -O2 -g -pthread \"$PROGRAMS/findings/turns.c\" -o turns");
	assert_near(threads_in("./turns helper"), 1, 0);
	assert_near(threads_in("./turns relay"), 1, 0);
	assert_near(threads_in("./turns phases"), 3, 0);
	// The main thread and a new one overlap only for moments.
	assert_between(threads_in("./turns churn"), 1, 2);
}

static void a_thread_that_mpi_starts_is_no_worker(void **state)
{
	use_mpi(state);
	must("$MPICC -O2 -g -pthread \"$PROGRAMS/findings/progress.c\" -o progress");
	assert_near(threads_in("$MPIRUN -np 1 ./progress"), 1, 0);
}

// The useful time is the program's work, and at most its time without a CPU elsewhere.
static json_t *assert_efficiency(const char *shape, int threads)
{
	const double start_and_exit_s = 0.03;
	const char *out;
	json_t *report = profile_of("OMP_WAIT_POLICY=passive", text("./program %s", shape), &out);
	assert_near(threads_of(report), threads, 0);
	assert_time_adds_up(report);
	double all_s =
		threads * number_of(json_array_get(json_object_get(report, "ranks"), 0), "wall_s");
	double useful_s =
		all_s / 100 *
		number_of(row_of(report, "efficiency", "name", "parallel"), "efficiency_pct");
	double worked_s = number_after(out, "worked");
	assert_between(useful_s, 0.97 * worked_s,
		       worked_s + number_after(out, "queued") + start_and_exit_s);
	assert_null(find_row(report, "findings", "property", "blocked"));
	return report;
}

static json_t *finding_of(json_t *report, const char *property)
{
	return row_of(report, "findings", "property", property);
}

static void a_team_may_be_opened_from_a_pthread(void **state)
{
	build_with(*state, "teams.c", "-pthread");
	assert_efficiency("pthread", 2);
	json_t *report = assert_efficiency("serial_then_pthread", 2);
	assert_contains(string_of(finding_of(report, "omp_serial"), "path"), "teams.c");
	assert_null(find_row(report, "findings", "property", "omp_fine_grain"));
}

static void nested_teams_count_their_threads_once(void **state)
{
	build_with(*state, "teams.c", "-pthread");
	json_t *report = assert_efficiency("nested", 2);
	assert_string_equal(string_of(finding_of(report, "omp_serial"), "function"), "prepare");
	assert_efficiency("nested_in_worker", 3);
}

static void a_doacross_wait_is_waiting(void **state)
{
	build_with(*state, "teams.c", "-pthread");
	json_t *report = assert_efficiency("doacross", 2),
	       *found = finding_of(report, "omp_contention");
	assert_near(number_of(found, "line"), line_of("openmp/teams.c", "the sink"), 0);
	assert_contains(string_of(found, "message"), "doacross");
	assert_null(find_row(report, "findings", "property", "omp_fine_grain"));

	report = profile_unharmed("", "./program wavefront");
	// gcc leaves out the calls that would wait for an iteration before the first.
	assert_near(number_of(construct_at(report, "ordered",
					   line_of("openmp/teams.c", "the wave's sink")),
			      "count"),
		    strcmp(*state, "libomp") ? 3200 : 6400, 0);
}

static void the_efficiency_of_a_league_is_unknown(void **state)
{
	build_with(*state, "teams.c", "-pthread");
	const char *out;
	json_t *report = profile_of("KMP_TEAMS_THREAD_LIMIT=2", "./program league", &out);
	assert_true(json_is_null(json_object_get(row_of(report, "efficiency", "name", "parallel"),
						 "efficiency_pct")));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(threads_that_take_turns_count_once),
		OPEN_MPI_TEST(a_thread_that_mpi_starts_is_no_worker),
		BOTH_RUNTIMES_TEST(a_team_may_be_opened_from_a_pthread),
		BOTH_RUNTIMES_TEST(nested_teams_count_their_threads_once),
		BOTH_RUNTIMES_TEST(a_doacross_wait_is_waiting),
		RUNTIME_TEST(the_efficiency_of_a_league_is_unknown, "libomp"),
	};
	return RUN_TESTS(tests, argc, argv);
}

// More planted OpenMP bottlenecks.
#include "tests/analysis/openmp_planted.h"

static void an_uneven_loop_is_found_at_its_directive(void **state)
{
	struct planted planted = plant(state, "loop");
	assert_found(planted, "omp_imbalance", "the uneven loop");
	assert_near(
		percent_of(planted,
			   construct_at(planted.report, "barrier", planted_line("the uneven loop")),
			   "wait_s"),
		planted.lost_pct, 1);
	assert_twin_is_clean("loop", "omp_imbalance");
}

static void a_wait_for_a_lock_is_charged_to_its_holder(void **state)
{
	struct planted planted = plant(state, "lock");
	json_t *finding = assert_found(planted, "omp_contention", "the victim");
	assert_string_equal(string_of(finding, "cause_function"), "hog");
	assert_near(percent_of(planted,
			       construct_at(planted.report, "lock", planted_line("the holder")),
			       "caused_s"),
		    planted.lost_pct, 1);
	assert_twin_is_clean("lock", "omp_contention");
}

static void a_long_single_is_serial_code(void **state)
{
	assert_found(plant(state, "single"), "omp_serial", "the single");
	assert_twin_is_clean("single", "omp_serial");
}

static void tasks_that_run_inside_a_wait_are_work(void **state)
{
	struct planted planted = plant(state, "tasks");
	json_t *task = construct_at(planted.report, "task", planted_line("one of the tasks"));
	assert_near(number_of(task, "count"), 600, 0);
	assert_between(number_of(task, "time_s"), 0.72, planted.all_s);
	assert_between(100 * sum_over(planted.report, "openmp", "wait_s") / planted.all_s, 0,
		       101 - percent_of(planted, task, "time_s"));
}

static void a_critical_section_is_contended(void **state)
{
	assert_found(plant(state, "critical"), "omp_contention", "the critical section");
	assert_twin_is_clean("critical", "omp_contention");
}

static void regions_of_microseconds_are_too_fine(void **state)
{
	struct planted planted = plant(state, "fine");
	// The program takes our own work between regions for their overhead, in both threads.
	json_t *own = find_row(planted.report, "functions", "name", "[profiler]");
	planted.stolen_pct += own ? 2 * number_of(own, "self_pct") : 0;
	assert_found(planted, "omp_fine_grain", "the fine region");
	assert_twin_is_clean("fine", "omp_fine_grain");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		BOTH_RUNTIMES_TEST(regions_of_microseconds_are_too_fine),
		BOTH_RUNTIMES_TEST(a_critical_section_is_contended),
		BOTH_RUNTIMES_TEST(an_uneven_loop_is_found_at_its_directive),
		BOTH_RUNTIMES_TEST(a_wait_for_a_lock_is_charged_to_its_holder),
		BOTH_RUNTIMES_TEST(a_long_single_is_serial_code),
		BOTH_RUNTIMES_TEST(tasks_that_run_inside_a_wait_are_work),
		RUNTIME_TEST(an_uneven_loop_is_found_at_its_directive, "gcc_on_libomp"),
		RUNTIME_TEST(tasks_that_run_inside_a_wait_are_work, "gcc_on_libomp"),
	};
	return RUN_TESTS(tests, argc, argv);
}

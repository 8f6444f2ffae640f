// What a merge makes of known OpenMP records, and where directives are found in source.
#include "tests/support/support.h"
#include "tests/support/synthetic.h"

static const double EXACT = 1e-6;

static void write_team(int rank, int size, struct synthetic_thread master,
		       struct synthetic_thread worker)
{
	synthetic_write(
		text("p/raw/%d.raw", rank),
		&(struct synthetic_process){rank, size, RAW_EXITED, .threads = {master, worker}});
}

static double function_value(json_t *report, const char *name, const char *key)
{
	return number_of(row_of(report, "functions", "name", name), key);
}

static json_t *construct(json_t *report, const char *name)
{
	return row_of(report, "openmp", "construct", name);
}

static json_t *finding(json_t *report, const char *property)
{
	return row_of(report, "findings", "property", property);
}

static double factor(json_t *report, const char *name)
{
	return number_of(row_of(report, "efficiency", "name", name), "efficiency_pct");
}

// 200 ms alone, half of it before the worker is made; then a region in which the worker takes 300
// ms longer.
static json_t *report_of_uneven_team(void)
{
	write_team(0, 1,
		   (struct synthetic_thread){
			   "main;read 150\nmain;write;libc.so.6 50\n"
			   "main;solve;#0;libgomp.so.1;solve;kernel 500\nmain;solve;#0 1",
			   .constructs = {{"solve", RAW_OMP_PARALLEL, {10, 500, 500, 500}, {300}}}},
		   (struct synthetic_thread){
			   "main;solve;#0;libc.so.6;libgomp.so.1;solve;kernel 760\n"
			   "main;solve;#0;libc.so.6;libgomp.so.1;solve;libgomp.so.1;libc.so.6 40",
			   .constructs = {{"solve", RAW_OMP_PARALLEL, {0, 800, 800, 800}},
					  {"",
					   RAW_OMP_IDLE,
					   {[RAW_ABSENT_NS] = 100},
					   {[RAW_LIMITED] = 100}}}});
	return report_json("p");
}

static void a_routines_total_includes_its_team(void **state G_GNUC_UNUSED)
{
	json_t *report = report_of_uneven_team();
	assert_near(number_of(json_object_get(report, "run"), "time_s"), 2, EXACT);
	assert_near(function_value(report, "[main]", "total_s"), 2, EXACT);
	assert_near(function_value(report, "[solve]", "total_s"), 1.6, EXACT);
	assert_near(function_value(report, "omp parallel", "self_s"), 0.3, EXACT);
	assert_near(function_value(report, "omp runtime", "self_s"), 0.04, EXACT);
	assert_null(find_row(report, "functions", "name", "[libgomp.so.1]"));
	assert_null(find_row(report, "functions", "name", "[blocked]"));
	assert_near(function_value(report, "[libc.so.6]", "total_s"), 0.1, EXACT);
	assert_contains(must("sample-report p").out, "Compute 73%, OpenMP 27%.");
}

static void a_region_has_its_count_and_each_threads_times(void **state G_GNUC_UNUSED)
{
	json_t *region = construct(report_of_uneven_team(), "parallel");
	assert_near(number_of(region, "count"), 10, 0);
	assert_near(number_of(region, "time_s"), 1.6, EXACT);
	assert_near(number_of(region, "wait_s"), 0.3, EXACT);
	json_t *worker = json_array_get(json_object_get(region, "threads"), 1);
	assert_near(number_of(worker, "work_s"), 0.8, EXACT);
	assert_near(number_of(worker, "wait_s"), 0, EXACT);
	assert_near(number_of(construct(report_json("p --thread 1"), "parallel"), "time_s"), 0.8,
		    EXACT);
}

static void idle_time_goes_to_the_serial_code(void **state G_GNUC_UNUSED)
{
	json_t *report = report_of_uneven_team();
	assert_near(function_value(report, "[read]", "self_s"), 0.15, EXACT);
	assert_near(function_value(report, "[read]", "total_s"), 0.3, EXACT);
	assert_near(number_of(row_of(report, "openmp", "function", "[write]"), "limited_s"), 0.05,
		    EXACT);
	assert_string_equal(string_of(finding(report, "omp_serial"), "function"), "[read]");
	assert_near(number_of(finding(report, "omp_serial"), "severity_pct"), 7.5, EXACT);
	assert_near(number_of(finding(report, "omp_imbalance"), "severity_pct"), 15, EXACT);
	assert_contains(string_of(finding(report, "omp_imbalance"), "why"), "Thread 1");
}

static void a_helper_of_the_team_is_not_the_serial_code(void **state G_GNUC_UNUSED)
{
	write_team(0, 1,
		   (struct synthetic_thread){
			   "main;setup;helper 400\nmain;#0;main;helper 600",
			   .constructs = {{"main", RAW_OMP_PARALLEL, {1, 600, 600, 600}}}},
		   (struct synthetic_thread){
			   "main;#0;main;helper 600",
			   .constructs = {{"main", RAW_OMP_PARALLEL, {0, 600, 600, 600}},
					  {"", RAW_OMP_IDLE, .lost[RAW_LIMITED] = 400}}});
	json_t *report = report_json("p");
	assert_string_equal(string_of(finding(report, "omp_serial"), "function"), "[setup]");
	assert_near(number_of(finding(report, "omp_serial"), "severity_pct"), 20, EXACT);
	assert_int_equal(json_array_size(json_object_get(report, "findings")), 1);
}

static void an_interpreter_is_serial_code_too(void **state G_GNUC_UNUSED)
{
	struct synthetic_construct region = {
		"kernel", RAW_OMP_PARALLEL, {1, 600, 600, 600}, .holder = NULL};
	write_team(0, 1,
		   (struct synthetic_thread){"python3.11 400\npython3.11;kernel;#0;kernel 600",
					     .constructs = {region}},
		   (struct synthetic_thread){
			   "python3.11;kernel;#0;kernel 600",
			   .constructs = {region, {"", RAW_OMP_IDLE, .lost[RAW_LIMITED] = 400}}});
	assert_near(number_of(finding(report_json("p"), "omp_serial"), "severity_pct"), 20, EXACT);
}

static void a_thread_without_a_cpu_is_no_imbalance(void **state G_GNUC_UNUSED)
{
	write_team(0, 1,
		   (struct synthetic_thread){
			   "main;#0;main 500\nmain;#0 1",
			   .constructs = {{"main", RAW_OMP_PARALLEL, {5, 500, 500, 500}, {500}}}},
		   (struct synthetic_thread){
			   "main;#0;main 500", .without_cpu_ms = 500,
			   .constructs = {{"main", RAW_OMP_PARALLEL, {0, 1000, 1000, 1000}}}});
	json_t *report = report_json("p");
	assert_near(number_of(construct(report, "parallel"), "imbalance_s"), 0.5, EXACT);
	assert_null(find_row(report, "findings", "property", "omp_imbalance"));
}

static void a_queue_is_charged_to_the_holder_with_the_barrier_after_it(void **state G_GNUC_UNUSED)
{
	write_team(0, 1,
		   (struct synthetic_thread){
			   "main;#0;hog 900\nmain;#0 1",
			   .constructs = {{"main", RAW_OMP_PARALLEL, {1, 900, 900, 900}, {0, 100}},
					  {"hog", RAW_OMP_LOCK, {4, 600, 600}}}},
		   (struct synthetic_thread){
			   "main;#0;victim 500\nmain;#0;victim;#1 3\nmain;#0;other;victim;#1 2",
			   .constructs = {{"main", RAW_OMP_PARALLEL, {0, 1000, 500, 1000}},
					  {"victim", RAW_OMP_LOCK, {4}, {0, 500}, "hog"}}});
	json_t *report = report_json("p"), *found = finding(report, "omp_contention");
	assert_near(number_of(found, "severity_pct"), 30, EXACT);
	assert_string_equal(string_of(found, "function"), "[victim]");
	assert_string_equal(string_of(found, "cause_function"), "[hog]");
	assert_near(number_of(row_of(report, "openmp", "function", "[hog]"), "caused_s"), 0.5,
		    EXACT);
	assert_near(function_value(report, "[other]", "total_s"), 0.2, EXACT);
	assert_null(find_row(report, "findings", "property", "omp_imbalance"));
}

static json_t *report_of_overhead(int count)
{
	struct synthetic_thread thread = {"main;#0;main 600\nmain;#0 1",
					  .constructs = {{"main",
							  RAW_OMP_PARALLEL,
							  {count, 600, 600, 600},
							  {[RAW_MANAGEMENT] = 400}}}};
	struct synthetic_thread worker = thread;
	worker.constructs[0].totals[RAW_INSTANCES] = 0;
	must("rm -rf p");
	write_team(0, 1, thread, worker);
	return report_json("p");
}

static void overhead_is_a_finding_only_in_many_small_regions(void **state G_GNUC_UNUSED)
{
	json_t *found = finding(report_of_overhead(200000), "omp_fine_grain");
	assert_near(number_of(found, "severity_pct"), 40, EXACT);
	assert_contains(string_of(found, "why"), "3.0 us of work and 2.0 us of overhead");
	assert_null(find_row(report_of_overhead(2), "findings", "property", "omp_fine_grain"));
}

static void pure_mpi_has_an_efficiency_without_its_set_up(void **state G_GNUC_UNUSED)
{
	const char *stacks[] = {"main;MPI_Init 300\nmain;a 400\nmain;MPI_Allreduce 600",
				"main;MPI_Init 500\nmain;a 800\nmain;MPI_Allreduce 200"};
	for (int rank = 0; rank < 2; rank++)
		write_team(rank, 2, (struct synthetic_thread){.stacks = stacks[rank]},
			   (struct synthetic_thread){0});
	json_t *report = report_json("p");
	assert_near(factor(report, "parallel"), 60, EXACT);
	assert_near(factor(report, "load_balance"), 75, EXACT);
	assert_near(factor(report, "communication"), 80, EXACT);
	assert_true(json_is_null(
		json_object_get(row_of(report, "efficiency", "name", "openmp"), "efficiency_pct")));
	assert_contains(must("sample-report p").out,
			"Parallel efficiency 60%: load balance 75% x communication 80%.");
}

// Of each rank's second after MPI_Init, 400 and 200 ms are in MPI, 100 serial, and the rest in a
// region where both threads lose 50 ms to overhead and the worker 100 to imbalance.
static void hybrid_factors_multiply_to_the_useful_share(void **state G_GNUC_UNUSED)
{
	for (int rank = 0; rank < 2; rank++) {
		int mpi = rank ? 200 : 400, work = 850 - mpi;
		write_team(rank, 2,
			   (struct synthetic_thread){text("main;MPI_Init 500\nmain;MPI_Wait "
							  "%d\nmain;a 100\nmain;#0;b %d\nmain;#0 1",
							  mpi, work),
						     .constructs = {{"b",
								     RAW_OMP_PARALLEL,
								     {1, work, work, work},
								     {[RAW_MANAGEMENT] = 50}}}},
			   (struct synthetic_thread){
				   text("main;#0;b %d\nmain;#0 1", work - 100),
				   .constructs = {{"b",
						   RAW_OMP_PARALLEL,
						   {0, work - 100, work - 100, work - 100},
						   {100, 0, 0, 50}},
						  {"",
						   RAW_OMP_IDLE,
						   {[RAW_ABSENT_NS] = 500},
						   {[RAW_LIMITED] = mpi + 100}}}});
	}
	json_t *report = report_json("p");
	assert_near(factor(report, "parallel"), 100 * 2.2 / 4, EXACT);
	assert_near(factor(report, "mpi_load_balance"), 100 * 0.7 / 0.8, EXACT);
	assert_near(factor(report, "mpi_communication"), 80, EXACT);
	assert_near(factor(report, "openmp_serial"), 100 * 2.6 / 2.8, EXACT);
	assert_near(factor(report, "openmp_load_balance"), 100 * 2.4 / 2.6, EXACT);
	assert_near(factor(report, "openmp_communication"), 100 * 2.2 / 2.4, EXACT);
	assert_near(number_of(row_of(report, "mpi", "call", "MPI_Wait"), "time_s"), 0.6, EXACT);
	assert_near(number_of(row_of(report, "openmp", "function", "MPI_Wait"), "limited_s"), 0.6,
		    EXACT);
	assert_lacks(must("sample-report p --view findings").out, "MPI_Init");
}

static void an_untimed_runtime_leaves_the_efficiency_unknown(void **state G_GNUC_UNUSED)
{
	write_team(0, 1,
		   (struct synthetic_thread){
			   .stacks = "main;MPI_Init 1\nmain;a 700\nmain;libgomp.so.1 "
				     "200\nmain;MPI_Wait 100"},
		   (struct synthetic_thread){0});
	json_t *report = report_json("p");
	assert_near(factor(report, "mpi"), 90, EXACT);
	assert_true(json_is_null(json_object_get(row_of(report, "efficiency", "name", "parallel"),
						 "efficiency_pct")));
}

// While a team of an untimed runtime works, the timed one's worker is idle.
static void a_runtime_that_is_timed_in_part_leaves_it_unknown_too(void **state G_GNUC_UNUSED)
{
	struct synthetic_construct region = {
		"main", RAW_OMP_PARALLEL, {1, 400, 400, 400}, .holder = NULL};
	synthetic_write(
		"p/raw/0.raw",
		&(struct synthetic_process){
			0, 1, RAW_EXITED,
			.threads = {{"main;#0;main 400\nmain;plugin;libgomp-x.so;plugin 600",
				     .constructs = {region}},
				    {"main;#0;main 400",
				     .constructs = {region,
						    {"", RAW_OMP_IDLE, .lost[RAW_LIMITED] = 600}}},
				    {"libc.so.6;libgomp-x.so;plugin 300", .blocked_ms = 300}}});
	json_t *report = report_json("p");
	assert_true(json_is_null(
		json_object_get(row_of(report, "efficiency", "name", "openmp"), "efficiency_pct")));
	assert_null(find_row(report, "findings", "property", "omp_serial"));
	assert_contains(must("sample-report p --view efficiency").out, "were not timed");
}

// For each line, that of the directive around it.
int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(a_routines_total_includes_its_team),
		SCRATCH_TEST(a_region_has_its_count_and_each_threads_times),
		SCRATCH_TEST(idle_time_goes_to_the_serial_code),
		SCRATCH_TEST(a_helper_of_the_team_is_not_the_serial_code),
		SCRATCH_TEST(an_interpreter_is_serial_code_too),
		SCRATCH_TEST(a_thread_without_a_cpu_is_no_imbalance),
		SCRATCH_TEST(a_queue_is_charged_to_the_holder_with_the_barrier_after_it),
		SCRATCH_TEST(overhead_is_a_finding_only_in_many_small_regions),
		SCRATCH_TEST(pure_mpi_has_an_efficiency_without_its_set_up),
		SCRATCH_TEST(hybrid_factors_multiply_to_the_useful_share),
		SCRATCH_TEST(an_untimed_runtime_leaves_the_efficiency_unknown),
		SCRATCH_TEST(a_runtime_that_is_timed_in_part_leaves_it_unknown_too),
	};
	return RUN_TESTS(tests, argc, argv);
}

// Live programs against what they measured themselves.
#include "tests/support/support.h"

static void use_source(const char *source)
{
	must("cc \"$PROGRAMS/harm/probe.c\" -o probe");
	skip_unless(text("./probe %s", source), text("the %s source does not work here", source));
}

static void check_shares(const char *source, int rate, double seconds)
{
	static const struct {
		const char *name;
		double percent;
	} routines[] = {{"heavy", 60}, {"medium", 30}, {"light", 10}};
	use_source(source);
	const char *out = must("cc -O2 -g \"$PROGRAMS/profile/shares.c\" -o shares &&"
			       "sample-run -o p --source %s -r %d ./shares %f",
			       source, rate, seconds)
				  .out;
	json_t *report = report_json("p"), *run = json_object_get(report, "run");
	assert_string_equal(string_of(run, "source"), source);
	assert_between(number_of(run, "complete_stacks_pct"), 99, 100);
	assert_between(number_of(run, "samples"), 1000, 1e6); // a slow tick limits the timer
	double all = 0, all_measured = 0;
	for (size_t i = 0; i < G_N_ELEMENTS(routines); i++) {
		all += number_of(row_of(report, "functions", "name", routines[i].name), "self_s");
		all_measured += number_after(out, routines[i].name);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(routines); i++) {
		double self =
			number_of(row_of(report, "functions", "name", routines[i].name), "self_s");
		double measured = number_after(out, routines[i].name);
		assert_near(100 * self / all, 100 * measured / all_measured, 3);
		assert_near(100 * self / all, routines[i].percent, 3);
		assert_near(self, measured, 0.05 * measured);
	}
}

static void shares_are_right_with_the_cycle_counter(void **state G_GNUC_UNUSED)
{
	check_shares("hardware", 1000, 4);
}

static void shares_are_right_with_the_task_clock(void **state G_GNUC_UNUSED)
{
	check_shares("clock", 1000, 4);
}

// Asked for more than the kernel's tick gives, it must still get the seconds right.
static void shares_are_right_with_the_timer(void **state G_GNUC_UNUSED)
{
	check_shares("timer", 1000, 13);
}

static void threads_and_children_are_sampled(void **state G_GNUC_UNUSED)
{
	const char *out = must("cc -O2 -g -pthread \"$PROGRAMS/profile/family.c\" -o family && "
			       "sample-run -o p ./family")
				  .out;
	json_t *report = report_json("p");
	for (const char **name = (const char *[]){"in_thread", "in_fork", "in_system", NULL}; *name;
	     name++)
		assert_near(number_of(row_of(report, "functions", "name", *name), "self_s"),
			    number_after(out, *name), 0.08);
	assert_near(number_of(json_object_get(report, "run"), "ranks"), 1, 0);
}

static void wall_time_adds_up_both_ways(void **state G_GNUC_UNUSED)
{
	use_source("clock");
	const char *out =
		must("cc -O2 -g -pthread -D_GNU_SOURCE \"$PROGRAMS/profile/family.c\" -o family &&"
		     "sample-run -o p --source clock ./family pauses")
			.out;
	json_t *report = report_json("p"),
	       *thread = json_array_get(json_object_get(report, "threads"), 0);
	double wall = number_of(thread, "wall_s");
	assert_between(wall, number_after(out, "wall"),
		       number_of(json_object_get(report, "run"), "wall_s"));
	assert_near(number_of(json_object_get(report, "run"), "time_s"), wall, 1e-3);
	assert_near(number_of(thread, "user_s") + number_of(thread, "kernel_s") +
			    number_of(thread, "waiting_s") + number_of(thread, "blocked_s"),
		    wall, 1e-3);
	double kernel = number_after(out, "kernel");
	assert_near(number_of(row_of(report, "functions", "name", "[kernel]"), "self_s"), kernel,
		    0.2 * kernel);
	assert_string_equal(string_of(row_of(report, "states", "name", "[kernel]"), "near"),
			    "copy_zeros");
	assert_between(number_of(row_of(report, "functions", "name", "[blocked]"), "self_s"), 0.45,
		       wall - 0.7);
	assert_near(number_of(row_of(report, "states", "near", "nap"), "line"),
		    line_of("profile/family.c", "the nap"), 0);
	assert_between(number_of(row_of(report, "functions", "name", "nap"), "total_s"), 0.45,
		       wall - 0.7);
}

static void inlined_code_has_its_line_class_and_loop(void **state G_GNUC_UNUSED)
{
	must("g++ -O2 -g -fopenmp \"$PROGRAMS/profile/grid.cpp\" -o grid && "
	     "OMP_WAIT_POLICY=passive sample-run -o p ./grid");
	json_t *report = report_json("p");
	json_t *solve = row_of(report, "functions", "name", "solve");
	double self = number_of(solve, "self_s");
	assert_between(self, 0.9 * number_of(json_object_get(report, "run"), "compute_s"), 1e3);
	assert_contains(string_of(solve, "flags"), "-O2");
	assert_null(find_row(report, "functions", "name", "physics::Grid<double>::relax"));
	assert_near(number_of(row_of(report, "classes", "name", "physics::Grid<double>"), "self_s"),
		    self, 0.05 * self);

	int loop_line = line_of("profile/grid.cpp", "inner loop");
	json_t *line = json_array_get(json_object_get(report, "lines"), 0),
	       *loop = json_array_get(json_object_get(report, "loops"), 0);
	assert_string_equal(string_of(line, "function"), "physics::Grid<double>::relax");
	assert_between(number_of(line, "line"), loop_line, loop_line + 1);
	assert_near(number_of(loop, "line"), loop_line, 0);
	assert_between(number_of(loop, "end_line"), loop_line + 1, loop_line + 2);
	assert_true(json_is_true(json_object_get(
		row_of(report, "tree", "name", "physics::Grid<double>::relax"), "inlined")));
	assert_near(number_of(json_object_get(report, "run"), "threads_per_rank"), 2, 0);
	assert_contains(must("sample-annotate -p p RELAX").out, "// hot line");
	assert_contains(must("sample-annotate -p p solve").out, "inlined there");
}

static void kernels_passed_as_lambdas_have_rows_of_their_own(void **state G_GNUC_UNUSED)
{
	must("g++ -O2 -g \"$PROGRAMS/profile/lambdas.cpp\" -o lambdas && sample-run -o p "
	     "./lambdas");
	json_t *report = report_json("p");
	for (const char **kernel = (const char *[]){"// first", "// second", NULL}; *kernel;
	     kernel++)
		row_of(report, "functions", "name",
		       text("forall<main::{lambda at line %d}>",
			    line_of("profile/lambdas.cpp", *kernel)));
}

static void a_crowded_core_adds_nothing_but_the_wait(void **state G_GNUC_UNUSED)
{
	use_source("clock");
	must("cc -O2 -g \"$PROGRAMS/profile/shares.c\" -o shares && cpu=$(taskset -cp $$ | grep -o "
	     "'[0-9]*$') &&"
	     "sample-run -o p --source clock taskset -c $cpu sh -c 'for i in 1 2 3 4; do ./shares "
	     "0.5 & done; wait'");
	json_t *report = report_json("p"), *run = json_object_get(report, "run");
	assert_between(number_of(run, "samples"), 0.85 * 250 * number_of(run, "compute_s"), 1e6);
	assert_between(
		number_of(row_of(report, "functions", "name", "[waiting for a CPU]"), "self_s"), 3,
		1e3);
}

static void a_thread_blocked_at_the_end_is_placed_in_its_call(void **state G_GNUC_UNUSED)
{
	must("cc -O2 -g -pthread \"$PROGRAMS/profile/family.c\" -o family && mkfifo input;"
	     "sample-run -q -o p ./family blocked < input & exec 3> input;"
	     "until sample-report p 2>&1 | tr -s ' \\n' ' ' | grep -q 'family.c.*, asleep in "
	     "read'; do sleep 0.2; done;"
	     "exec 3>&-; wait $!");
}

static void the_example_shows_its_kernels_and_its_wait(void **state G_GNUC_UNUSED)
{
	struct outcome run = must("sample-run mpirun -np 2 \"$BUILD/examples/reactor\" 100");
	assert_contains(run.out, "correct");
	assert_contains(run.err, "reactor (gfortran");
	assert_contains(run.err, "2 ranks x 1 thread");
	assert_lacks(string_of(row_of(report_json(""), "mpi", "call", "MPI_Init"), "path"), "<-");
	json_t *report = report_json("sample-reactor-1");
	assert_near(
		number_of(row_of(report, "functions", "name", "detector::strongest_wave"), "min_s"),
		0, 0);
	assert_non_null(find_row(report, "classes", "name", "chemistry"));
	assert_near(number_of(row_of(report, "mpi", "call", "MPI_Waitall"), "calls"), 200, 0);
	assert_string_equal(string_of(row_of(report, "callers", "callee", "MPI_Waitall"), "caller"),
			    "halo::exchange");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(shares_are_right_with_the_cycle_counter),
		SCRATCH_TEST(shares_are_right_with_the_task_clock),
		SCRATCH_TEST(shares_are_right_with_the_timer),
		SCRATCH_TEST(threads_and_children_are_sampled),
		SCRATCH_TEST(wall_time_adds_up_both_ways),
		SCRATCH_TEST(inlined_code_has_its_line_class_and_loop),
		SCRATCH_TEST(kernels_passed_as_lambdas_have_rows_of_their_own),
		SCRATCH_TEST(a_crowded_core_adds_nothing_but_the_wait),
		SCRATCH_TEST(a_thread_blocked_at_the_end_is_placed_in_its_call),
		SCRATCH_TEST(the_example_shows_its_kernels_and_its_wait),
	};
	return RUN_TESTS(tests, argc, argv);
}

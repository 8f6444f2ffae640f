// Events beside the time source, with the software events that any machine has.
#include "format/settings.h"
#include "tests/support/support.h"

static void build(void)
{
	skip_unless_perf_events();
	must("cc -O2 -g -D_GNU_SOURCE \"$PROGRAMS/profile/faults.c\" -o faults");
}

static double faults_in(json_t *row)
{
	return number_of(json_object_get(row, "events"), "page-faults");
}

static void check_faults(const char *command)
{
	double faults =
		number_after(must("rm -rf p; sample-run -o p %s ./faults", command).out, "faults");
	json_t *report = report_json("p");
	double total = faults_in(json_array_get(json_object_get(report, "counters"), 0));
	assert_near(total, faults, 0.01 * faults);
	assert_between(faults_in(row_of(report, "functions", "name", "faulting")), 0.95 * total,
		       total + 1);
	assert_between(faults_in(row_of(report, "functions", "name", "quiet")), 0, 0.01 * total);
}

static void faults_land_on_the_function_that_takes_them(void **state G_GNUC_UNUSED)
{
	build();
	check_faults("-e page-faults");
	check_faults("-e page-faults@97,task-clock");
	check_faults("-e page-faults --source timer");
}

static void a_period_that_adapts_moves_no_faults_between_phases(void **state G_GNUC_UNUSED)
{
	skip_unless_perf_events();
	must("cc -O2 -g -D_GNU_SOURCE \"$PROGRAMS/profile/fault_phases.c\" -o phases");
	const char *out = must("sample-run -o p -r 10000 -e page-faults ./phases").out;
	json_t *report = report_json("p");
	for (const char **name = (const char *[]){"fast", "slow", NULL}; *name; name++) {
		double faults = number_after(out, *name);
		assert_near(faults_in(row_of(report, "functions", "name", *name)), faults,
			    0.1 * faults);
	}
}

static void the_agent_chooses_events_for_its_rank(void **state G_GNUC_UNUSED)
{
	build();
	check_faults("-e page-faults env -u " ENV_EVENTS " mpirun -np 1");
}

static void an_event_is_a_column_everywhere(void **state G_GNUC_UNUSED)
{
	build();
	must("sample-run -e page-faults ./faults;"
	     "for view in summary functions lines loops tree callers modules ranks threads "
	     "counters; do"
	     "  sample-report --view $view | grep -q page-faults && sample-report --view $view "
	     "--csv | head -1 | grep -q page-faults || exit 1;"
	     "done");
	const char *listing = must("sample-annotate faulting").out;
	assert_true(g_regex_match_simple("Total +(~Vector +)?page-faults  Line", listing, 0, 0));
	assert_true(
		g_regex_match_simple(" (3[6-9]|4[0-3])\\dk +\\d+ \\|.*the fault", listing, 0, 0));
}

// As when srun or Hydra takes the environment to a node with another CPU.
static void events_chosen_for_another_cpu_are_not_opened(void **state G_GNUC_UNUSED)
{
	build();
	const char *err = must("sample-run -o p -e r11,page-faults env " ENV_NODE
			       "='1 0 0 ' ./faults 2>&1 | tr -s ' \\n' ' '")
				  .out;
	assert_contains(err, "Cannot count r11: the event was chosen on a host with another CPU");
	json_t *row = row_of(report_json("p"), "functions", "name", "faulting");
	assert_true(json_is_null(json_object_get(json_object_get(row, "events"), "r11")));
	assert_between(faults_in(row), 360000, 440000);
}

static void on_hybrid_cores_time_comes_from_the_clock(void **state G_GNUC_UNUSED)
{
	build();
	must("sample-run -o p bash -c 'set -- $" ENV_NODE "; " ENV_NODE "=\"$1 1 0 \" ./faults'");
	json_t *run = json_object_get(report_json("p"), "run");
	assert_string_equal(string_of(run, "source"), "clock");
	assert_contains(must("sample-report p").out, "two kinds of core");
}

static void check_names_the_source_that_a_run_gets(void **state G_GNUC_UNUSED)
{
	must("sample-run -o p true");
	const char *source = string_of(json_object_get(report_json("p"), "run"), "source");
	assert_string_equal(must("sample-run --check | grep 'WILL BE USED' | cut -d' ' -f1").out,
			    text("%s\n", source));
}

static void every_listed_event_can_be_asked_for(void **state G_GNUC_UNUSED)
{
	build();
	assert_contains(must("sample-run --list-events").out, "\npage-faults\n");
	assert_lacks(must("for event in $(sample-run --list-events | grep -v ' more names ' | head "
			  "-n 20 | cut -d' ' -f1); do"
			  "  sample-run -q -e $event true || exit;"
			  "done")
			     .err,
		     "Cannot count");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(faults_land_on_the_function_that_takes_them),
		SCRATCH_TEST(a_period_that_adapts_moves_no_faults_between_phases),
		SCRATCH_TEST(the_agent_chooses_events_for_its_rank),
		SCRATCH_TEST(an_event_is_a_column_everywhere),
		SCRATCH_TEST(events_chosen_for_another_cpu_are_not_opened),
		SCRATCH_TEST(on_hybrid_cores_time_comes_from_the_clock),
		SCRATCH_TEST(check_names_the_source_that_a_run_gets),
		SCRATCH_TEST(every_listed_event_can_be_asked_for),
	};
	return RUN_TESTS(tests, argc, argv);
}

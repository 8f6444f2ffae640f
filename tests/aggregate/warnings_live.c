// What a profile says of lost time, of how processes ended and of what they were given.
#include "aggregate/directory.h"
#include "profile/timeline.h"
#include "tests/sampler/harm_support.h"

#include <errno.h>
#include <math.h>

static double state_s(json_t *report, enum state state)
{
	json_t *row = find_row(report, "functions", "name", state_names[state]);
	return row ? number_of(row, "self_s") : 0;
}

static double lost_cpu_on_timeline_s(void)
{
	g_autoptr(Profile) profile = profile_open("p", true, &(struct merge_options){0}, NULL);
	assert_non_null(profile);
	double seconds = 0;
	struct timeline_reader reader = timeline_begin(profile, 0);
	for (struct stretch_of_time stretch; timeline_next(&reader, &stretch);)
		if (stretch.context != NONE &&
		    !strcmp(function_at(profile, context_function(profile, stretch.context))->name,
			    state_names[STATE_NO_CPU]))
			seconds += stretch.end_s - stretch.start_s;
	return seconds;
}

// The tracer is static, and so has no rows of its own.
static void check_stall(const char *how, const char *source)
{
	skip_unless("[ -x stall ] || cc -static -D_GNU_SOURCE $PROGRAMS/harm/stall.c -o stall && "
		    "./stall stolen true",
		    "no static program can trace another here");
	struct outcome run =
		must("rm -rf p; sample-run -q -o p --source %s ./stall %s $HARM/cases stall",
		     source, how);
	double stalled_s = number_after(run.err, "stalled for ");
	json_t *report = report_json("p");
	assert_has_its_time(report, run, "work");
	assert_has_its_time(report, run, "other_work");
	double lost_s = stalled_s + number_after(run.err, "queued for ");
	assert_between(state_s(report, STATE_NO_CPU), 0.9 * lost_s, INFINITY);
	assert_between(state_s(report, STATE_UNSAMPLED) + state_s(report, STATE_KERNEL), 0,
		       stalled_s / 4);
	assert_between(lost_cpu_on_timeline_s(), 0.9 * stalled_s, INFINITY);
	row_of(report, "findings", "property", "lost_cpu");
	assert_lacks(warnings_of(report), "samples");
}

static void stalled_virtual_cpu_is_lost_cpu_with_the_timer(void **state G_GNUC_UNUSED)
{
	check_stall("unseen", "timer");
	check_stall("stolen", "timer");
}

static void stalled_virtual_cpu_is_lost_cpu_with_the_task_clock(void **state G_GNUC_UNUSED)
{
	skip_unless("$HARM/probe clock", "the clock source does not work here");
	check_stall("unseen", "clock");
	check_stall("stolen", "clock");
	check_stall("sleeper", "clock");
}

static void arguments_of_children_are_stored_nowhere(void **state G_GNUC_UNUSED)
{
	must("TOKEN=swordfish sample-run -q --trace -o p sh -c '$HARM/cases work 0.02 $TOKEN; "
	     "env KEY=$TOKEN $HARM/cases end abort --key=$TOKEN; cp -r p/raw .'");
	assert_int_equal(shell("grep -r swordfish p raw").status, 1);
	const char *json = must("sample-report p --json").out;
	assert_lacks(json, "swordfish");
	assert_contains(json, "work 0.02 $TOKEN");
	row_of(report_json("p"), "processes", "command", text("%s/cases", g_getenv("HARM")));
}

static void short_threads_get_no_warning_and_a_long_one_its_time(void **state G_GNUC_UNUSED)
{
	struct outcome run = must("sample-run -q -r 1000 -o p $HARM/cases thread_churn");
	json_t *report = report_json("p");
	assert_has_its_time(report, run, "work");
	assert_lacks(run.err, "Warning");
}

static void short_processes_get_no_warning(void **state G_GNUC_UNUSED)
{
	assert_string_equal(
		must("sample-run -q -o p sh -c 'for i in $(seq 400); do /bin/true; done'").err, "");
}

static void few_descriptors_are_not_blamed_for_absent_counters(void **state G_GNUC_UNUSED)
{
	skip_unless("$HARM/refuse perf_event_open 1 true", "seccomp filters are refused here");
	struct outcome run = must(
		"ulimit -n 256; $HARM/refuse perf_event_open %d sample-run -o p $HARM/cases work 0",
		ENOENT);
	assert_contains(run.err, "ENOENT");
	assert_lacks(run.err, "ulimit");
}

static void check_end(const char *command, const char *how)
{
	shell("rm -rf p; sample-run -q -o p %s", command);
	json_t *report = report_json("p");
	assert_string_equal(string_of(row_of(report, "processes", "command",
					     text("%s/cases", g_getenv("HARM"))),
				      "how"),
			    how);
	assert_int_equal(run_is_complete(report), g_str_has_prefix(how, "exited"));
}

static void end_that_a_process_cannot_record_comes_from_its_parent(void **state G_GNUC_UNUSED)
{
	check_end("$HARM/cases end bare_exit", "exited with status 3");
	check_end("sh -c '$HARM/cases end bare_exit; true'", "exited with status 3");
	check_end("$HARM/cases end 9", "died of SIGKILL");
	check_end("bash -c '$HARM/cases end 9; true'", "died of SIGKILL");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(stalled_virtual_cpu_is_lost_cpu_with_the_timer),
		SCRATCH_TEST(stalled_virtual_cpu_is_lost_cpu_with_the_task_clock),
		SCRATCH_TEST(arguments_of_children_are_stored_nowhere),
		SCRATCH_TEST(short_threads_get_no_warning_and_a_long_one_its_time),
		SCRATCH_TEST(short_processes_get_no_warning),
		SCRATCH_TEST(few_descriptors_are_not_blamed_for_absent_counters),
		SCRATCH_TEST(end_that_a_process_cannot_record_comes_from_its_parent),
	};
	return RUN_HARM_TESTS(tests, argc, argv);
}

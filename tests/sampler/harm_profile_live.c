// What makes a profile go missing or come out wrong.
#include "tests/sampler/harm_support.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

static void check_ending(const char *how, int status, const char *last_seen)
{
	WITH_EACH_SOURCE(trial, text("cases end %s", how), .status = status)
	{
		json_t *report = assert_profile_is_right(&trial, "work");
		json_t *process =
			row_of(report, "processes", "ending", status > 128 ? "signal" : "exit");
		assert_int_equal(number_of(process, "code"), status % 128);
		assert_int_equal(run_is_complete(report), status < 128);
		if (last_seen)
			assert_contains(string_of(process, "last_seen"), last_seen);
	}
}

static void signals_lose_nothing(void **state G_GNUC_UNUSED)
{
	check_ending(text("%d", SIGTERM), 128 + SIGTERM, "end");
	check_ending(text("%d", SIGINT), 128 + SIGINT, "end");
	check_ending("handled", 128 + SIGTERM, NULL);
}

static void crashes_lose_nothing(void **state G_GNUC_UNUSED)
{
	check_ending("fault", 128 + SIGSEGV, "end");
	check_ending("abort", 128 + SIGABRT, "end");
	for (const char **how = (const char *[]){"overflow", "overflow_handled", NULL}; *how; how++)
		WITH_EACH_SOURCE(trial, text("cases end %s", *how), .limits = "-s 1024",
				 .status = 128 + SIGSEGV)
		{
			json_t *report = report_json("profile");
			assert_has_its_time(report, trial.profiled, "work");
			assert_contains(string_of(row_of(report, "processes", "ending", "signal"),
						  "last_seen"),
					"overflow");
		}
}

static void exit_without_handlers_loses_nothing(void **state G_GNUC_UNUSED)
{
	check_ending("_exit", 6, NULL);
}

static void sigkill_loses_a_quarter_of_a_second_at_most(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases killed", .status = 128 + SIGKILL)
	{
		json_t *report = report_json("profile");
		assert_false(run_is_complete(report));
		double took = number_after(trial.profiled.err, "work took ");
		assert_between(function_seconds(report, "work", "self_s"), took - 0.25,
			       took * 1.25);
	}
}

static void refused_perf_events_fall_back_and_name_the_cause(void **state G_GNUC_UNUSED)
{
	skip_unless("$HARM/refuse perf_event_open 1 true", "seccomp filters are refused here");
	bool paranoid = !shell("[ $(cat /proc/sys/kernel/perf_event_paranoid) -gt 2 ]").status;
	bool few = !shell("[ $(ulimit -Hn) -le 1024 ]").status;
	const struct {
		int error;
		const char *cause;
	} refusals[] = {{EPERM, paranoid ? "perf_event_paranoid" : "(EPERM)"},
			{EACCES, paranoid ? "perf_event_paranoid" : "(EACCES)"},
			{ENOENT, "(ENOENT)"},
			{ENOSYS, "(ENOSYS)"},
			{EMFILE, "open files"}};
	for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
		struct outcome profiled = must("rm -rf profile; $HARM/refuse perf_event_open %d "
					       "sample-run -q -o profile $HARM/cases work",
					       refusals[i].error);
		assert_string_equal(profiled.out, "done\n");
		json_t *report = report_json("profile"), *run = json_object_get(report, "run");
		assert_string_equal(string_of(run, "source"), "timer");
		assert_contains(string_of(run, "source_reason"),
				few ? "open files" : refusals[i].cause);
		assert_has_its_time(report, profiled, "work");
	}
}

static void stacks_are_whole_where_reading_own_memory_is_refused(void **state G_GNUC_UNUSED)
{
	skip_unless("$HARM/refuse process_vm_readv 1 true", "seccomp filters are refused here");
	WITH_EACH_SOURCE(trial, "refuse process_vm_readv 1 cases work")
	assert_profile_is_right(&trial, "work");
}

static void rate_above_the_kernels_tick_keeps_time_right(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases work 0.3", .rate_hz = 4000)
	assert_lacks(warnings_of(assert_profile_is_right(&trial, "work")), "has no samples");
}

static void stacks_lead_through_the_openmp_runtime(void **state G_GNUC_UNUSED)
{
	skip_unless("cc -O1 -g -fopenmp -D_GNU_SOURCE $PROGRAMS/harm/team.c -o team",
		    "the compiler has no OpenMP");
	WITH_EACH_SOURCE(trial, "./team")
	assert_profile_is_right(&trial, "team_work");
}

static void recursion_is_whole_up_to_the_limit_and_marked_past_it(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases recursion 1000")
	assert_null(find_row(assert_profile_is_right(&trial, "work"), "tree", "name",
			     "[truncated stack]"));
	WITH_EACH_SOURCE(trial, "cases recursion 50000")
	{
		json_t *report = report_json("profile");
		assert_has_its_time(report, trial.profiled, "work");
		assert_seconds(
			number_of(row_of(report, "tree", "name", "[truncated stack]"), "total_s"),
			number_after(trial.profiled.err, "took "));
	}
}

// This also shows that dlopen still searches its caller's RUNPATH.
static void libraries_at_one_address_are_told_apart(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases libraries_in_turn")
	assert_has_its_time(assert_profile_is_right(&trial, "first_work"), trial.profiled,
			    "later_work");
}

static void check_pool(const char *command)
{
	WITH_EACH_SOURCE(trial, command)
	{
		json_t *report = assert_profile_is_right(&trial, "constructor_work");
		assert_has_its_time(report, trial.profiled, "pool_work");
		assert_string_equal(warnings_of(report), "[]");
	}
}

static void constructors_of_libraries_are_sampled(void **state G_GNUC_UNUSED)
{
	must("echo 'int main(void) { return 0; }' | cc -x c - -Wl,--no-as-needed,-rpath,$HARM "
	     "-L$HARM -lpool -o linked");
	check_pool("./linked");
}

static void threads_of_a_deeply_bound_library_are_sampled(void **state G_GNUC_UNUSED)
{
	check_pool("cases deep_binding");
}

static void library_by_a_relative_path_is_found_after_chdir(void **state G_GNUC_UNUSED)
{
	must("cp $HARM/libfirst.so .");
	WITH_EACH_SOURCE(trial, "cases relative_library")
	assert_profile_is_right(&trial, "first_work");
}

static void start_through_the_dynamic_linker(void **state G_GNUC_UNUSED)
{
	const char *linker = must("readelf -l $HARM/cases | sed -n 's/.*interpreter: "
				  "\\(.*\\)]/\\1/p' | tr -d '\\n'")
				     .out;
	WITH_EACH_SOURCE(trial, text("%s $HARM/cases work", linker))
	{
		json_t *report = assert_profile_is_right(&trial, "work");
		assert_string_equal(
			string_of(row_of(report, "functions", "name", "work"), "module"), "cases");
	}
}

static void removed_or_truncated_file_is_written_again(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases disturb_file remove")
	assert_true(run_is_complete(assert_profile_is_right(&trial, "work")));
	WITH_EACH_SOURCE(trial, "cases disturb_file truncate")
	assert_true(run_is_complete(assert_profile_is_right(&trial, "work")));
}

static void directory_turns_read_only(void **state G_GNUC_UNUSED)
{
	// Root writes regardless, unless it gives that power up.
	const char *as_user = getuid() ? "" : "setpriv --bounding-set=-dac_override";
	skip_unless(
		text("mkdir -m 500 closed && %s true && ! %s touch closed/file", as_user, as_user),
		"file modes cannot be made to hold here");
	WITH_EACH_SOURCE(trial, "cases disturb_file protect", .wrapper = as_user)
	{
		assert_false(run_is_complete(report_json("profile")));
		// The message names the cause, and where the whole record is.
		write_file("message", trial.profiled.err);
		assert_contains(must("tr -s ' \\n' ' ' <message").out, "Permission denied");
		must("rm -rf spare; mv $(grep -o '/tmp/sample-run-[[:alnum:]]*' message) spare");
		assert_has_its_time(report_json("spare"), trial.profiled, "other_work");
	}
	struct outcome refused = shell("%s sample-run -o closed/profile $HARM/cases work", as_user);
	assert_status(refused, 125);
	assert_string_equal(refused.out, "");
	assert_contains(refused.err, "Permission denied");
}

static void disk_fills_up(void **state G_GNUC_UNUSED)
{
	skip_unless("mkdir disk && unshare -rm mount -t tmpfs none disk",
		    "no mount namespace is allowed here");
	for (size_t i = 0; i < G_N_ELEMENTS(harm_sources); i++) {
		if (!harm_source_works[i])
			continue;
		write_file("script",
			   text("mount -t tmpfs -o size=128k none disk && cd disk || exit\n"
				"sample-run -q -o profile -r 5000 --source %s $HARM/cases "
				"many_contexts 0.2\n"
				"echo status $?; rm -rf ../profile; cp -r profile ..",
				harm_sources[i]));
		assert_string_equal(must("unshare -rm sh script").out, "done\nstatus 0\n");
		json_t *report = report_json("profile");
		assert_false(run_is_complete(report));
		assert_contains(warnings_of(report), "No space left on device");
	}
}

static void sampler_out_of_memory_counts_what_it_lost(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases many_contexts 0.3", .limits = "-d 16384")
	{
		json_t *report = report_json("profile");
		assert_true(run_number(report, "lost_samples") > 0);
		assert_contains(warnings_of(report), "for lack of memory");
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(signals_lose_nothing),
		SCRATCH_TEST(crashes_lose_nothing),
		SCRATCH_TEST(exit_without_handlers_loses_nothing),
		SCRATCH_TEST(sigkill_loses_a_quarter_of_a_second_at_most),
		SCRATCH_TEST(refused_perf_events_fall_back_and_name_the_cause),
		SCRATCH_TEST(stacks_are_whole_where_reading_own_memory_is_refused),
		SCRATCH_TEST(rate_above_the_kernels_tick_keeps_time_right),
		SCRATCH_TEST(stacks_lead_through_the_openmp_runtime),
		SCRATCH_TEST(recursion_is_whole_up_to_the_limit_and_marked_past_it),
		SCRATCH_TEST(libraries_at_one_address_are_told_apart),
		SCRATCH_TEST(constructors_of_libraries_are_sampled),
		SCRATCH_TEST(threads_of_a_deeply_bound_library_are_sampled),
		SCRATCH_TEST(library_by_a_relative_path_is_found_after_chdir),
		SCRATCH_TEST(start_through_the_dynamic_linker),
		SCRATCH_TEST(removed_or_truncated_file_is_written_again),
		SCRATCH_TEST(directory_turns_read_only),
		SCRATCH_TEST(disk_fills_up),
		SCRATCH_TEST(sampler_out_of_memory_counts_what_it_lost),
	};
	return RUN_HARM_TESTS(tests, argc, argv);
}

// What makes a profiled program behave differently.
#include "tests/sampler/harm_support.h"

#include <errno.h>
#include <gnu/libc-version.h>

static void waits_are_not_interrupted(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases waits", .rate_hz = 10000)
	assert_true(run_number(report_json("profile"), "samples") > 0);
}

static void gprof_keeps_its_signal(void **state G_GNUC_UNUSED)
{
	must("cc -O1 -g -pg -D_GNU_SOURCE -pthread $PROGRAMS/harm/team.c -o team");
	WITH_EACH_SOURCE(trial, "./team")
	{
		assert_has_its_time(report_json("profile"), trial.profiled, "team_work");
		must("gprof -b -p team | awk '/team_work/ && $3 > 0 { found = 1 } END { exit "
		     "!found }' && rm gmon.out");
	}
}

static void program_resets_all_signals(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases reset_signals")
	assert_profile_is_right(&trial, "work");
}

static void program_blocks_all_signals_and_waits_for_them(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases block_signals")
	{
		assert_contains(trial.profiled.out, "sigwait got 15");
		assert_profile_is_right(&trial, "work");
	}
}

static void time_behind_a_hidden_mask_goes_to_no_function(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases block_behind_libc", .rate_hz = 5000)
	{
		json_t *report = report_json("profile");
		assert_has_its_time(report, trial.profiled, "work");
		assert_contains(warnings_of(report), "SIGURG, the sampler's signal, was blocked");
		json_t *unblocker = find_row(report, "functions", "name", "mask_behind_libc");
		assert_between(unblocker ? number_of(unblocker, "total_s") : 0, 0, 0.1);
	}
}

static void full_signal_queue_is_not_fatal(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases full_signal_queue")
	assert_profile_is_right(&trial, "work");
}

static void program_resets_signals_by_bare_system_calls(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases reset_behind_libc")
	assert_profile_is_right(&trial, "work");
}

static void poll_without_timeout_reports_the_programs_own_signal(void **state G_GNUC_UNUSED)
{
	skip_unless("$HARM/refuse epoll_wait 1 true", "seccomp filters are refused here");
	WITH_EACH_SOURCE(trial, text("refuse epoll_wait %d cases interrupted_poll", EINTR))
	assert_string_equal(trial.profiled.out, "done\n");
}

static void handlers_run_on_the_stacks_that_they_have_alone(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases handler_stacks", .limits = "-s 8192")
	assert_string_equal(trial.profiled.out, "done\n");
	WITH_EACH_SOURCE(trial, "cases handlers_that_leave", .rate_hz = 5000)
	assert_string_equal(trial.profiled.out, "done\n");
}

static void handler_that_blocks_all_signals_is_sampled(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases handler_blocks_all")
	assert_profile_is_right(&trial, "work");
}

static void program_handles_the_samplers_signal(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases own_signal")
	assert_has_its_time(assert_profile_is_right(&trial, "work"), trial.profiled, "other_work");
}

static void threads_send_each_other_the_samplers_signal(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases own_signal_between_threads", .rate_hz = 10000)
	assert_string_equal(trial.profiled.out, "done\n");
}

static void program_blocks_and_awaits_the_samplers_signal(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases own_signal_blocked")
	assert_contains(warnings_of(report_json("profile")), "SIGURG");
}

static void samplers_signal_is_ignored_without_a_handler(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases own_signal_unhandled")
	row_of(report_json("profile"), "processes", "ending", "exit");
}

static void floating_point_flags_stay_clear(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases floating_point_flags")
	assert_string_equal(trial.profiled.out, "done\n");
}

static void children_have_profiles_and_leave_their_parents(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases children")
	assert_has_its_time(assert_profile_is_right(&trial, "work"), trial.profiled, "other_work");
}

static void exec_with_a_sample_pending(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases exec_with_signal_pending")
	assert_profile_is_right(&trial, "work");
}

static void exec_with_an_empty_environment(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases exec_with_signal_pending empty")
	assert_contains(warnings_of(report_json("profile")), "removed from its environment");
}

static void sampling_goes_on_after_a_failed_exec(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases failing_exec")
	row_of(assert_profile_is_right(&trial, "work"), "processes", "ending", "exit");
}

static void program_replaces_every_descriptor(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases replace_descriptors")
	{
		json_t *report = assert_profile_is_right(&trial, "work");
		if (!is_timer(&trial))
			assert_contains(warnings_of(report), "descriptors");
	}
}

static void program_needs_all_of_64_descriptors(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases use_all_descriptors", .limits = "-n 64")
	{
		json_t *report = assert_profile_is_right(&trial, "work");
		if (!is_timer(&trial))
			assert_contains(warnings_of(report), "leave the program its descriptors");
	}
}

static void program_needs_all_of_a_soft_limit(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases use_all_descriptors", .limits = "-Sn 512")
	assert_profile_is_right(&trial, "work");
}

static void program_loads_only_its_own_libraries(void **state G_GNUC_UNUSED)
{
	if (strverscmp(gnu_get_libc_version(), "2.34") < 0)
		skip_because("before glibc 2.34 the program shares the sampler's libunwind");
	WITH_EACH_SOURCE(trial, "cases list_unwinders")
	assert_string_equal(trial.profiled.out, "done\n");
}

static void cancellation_waits_for_the_end_of_a_sample(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases cancelled_during_a_sample")
	assert_has_its_time(report_json("profile"), trial.profiled, "work");
}

static void process_ends_with_its_last_thread(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases last_thread_exits")
	assert_true(run_is_complete(assert_profile_is_right(&trial, "work")));
	WITH_EACH_SOURCE(trial, "cases bare_thread_exit", .status = 5)
	assert_true(run_is_complete(report_json("profile")));
}

static void unshare_finds_one_thread(void **state G_GNUC_UNUSED)
{
	skip_unless("$HARM/cases unshare", "unshare is refused here");
	WITH_EACH_SOURCE(trial, "cases unshare", .rate_hz = 5000)
	assert_profile_is_right(&trial, "work");
}

static void program_needs_most_of_its_memory_limit(void **state G_GNUC_UNUSED)
{
	// One arena, as each takes 64 MiB of the limit.
	WITH_EACH_SOURCE(trial, "env MALLOC_ARENA_MAX=1 cases use_most_memory",
			 .limits = "-v 262144")
	assert_contains(warnings_of(report_json("profile")), "threads were not sampled");
}

static void limit_on_file_size_is_not_fatal(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases many_contexts 0.1", .limits = "-f 4")
	{
		json_t *report = report_json("profile");
		assert_false(run_is_complete(report));
		assert_contains(warnings_of(report), "File too large");
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(waits_are_not_interrupted),
		SCRATCH_TEST(gprof_keeps_its_signal),
		SCRATCH_TEST(program_resets_all_signals),
		SCRATCH_TEST(program_blocks_all_signals_and_waits_for_them),
		SCRATCH_TEST(time_behind_a_hidden_mask_goes_to_no_function),
		SCRATCH_TEST(full_signal_queue_is_not_fatal),
		SCRATCH_TEST(program_handles_the_samplers_signal),
		SCRATCH_TEST(threads_send_each_other_the_samplers_signal),
		SCRATCH_TEST(program_blocks_and_awaits_the_samplers_signal),
		SCRATCH_TEST(samplers_signal_is_ignored_without_a_handler),
		SCRATCH_TEST(program_resets_signals_by_bare_system_calls),
		SCRATCH_TEST(poll_without_timeout_reports_the_programs_own_signal),
		SCRATCH_TEST(handlers_run_on_the_stacks_that_they_have_alone),
		SCRATCH_TEST(handler_that_blocks_all_signals_is_sampled),
		SCRATCH_TEST(floating_point_flags_stay_clear),
		SCRATCH_TEST(children_have_profiles_and_leave_their_parents),
		SCRATCH_TEST(exec_with_a_sample_pending),
		SCRATCH_TEST(exec_with_an_empty_environment),
		SCRATCH_TEST(sampling_goes_on_after_a_failed_exec),
		SCRATCH_TEST(program_replaces_every_descriptor),
		SCRATCH_TEST(program_needs_all_of_64_descriptors),
		SCRATCH_TEST(program_needs_all_of_a_soft_limit),
		SCRATCH_TEST(program_loads_only_its_own_libraries),
		SCRATCH_TEST(cancellation_waits_for_the_end_of_a_sample),
		SCRATCH_TEST(process_ends_with_its_last_thread),
		SCRATCH_TEST(unshare_finds_one_thread),
		SCRATCH_TEST(program_needs_most_of_its_memory_limit),
		SCRATCH_TEST(limit_on_file_size_is_not_fatal),
	};
	return RUN_HARM_TESTS(tests, argc, argv);
}

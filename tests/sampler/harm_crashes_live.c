// What makes profilers hang or crash a program. tests/soak runs the same cases many times.
#include "tests/sampler/harm_support.h"

enum {
	FAST = 5000
};

static void loading_amid_exceptions_and_backtraces(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases loading_storm", .rate_hz = FAST)
	{
		json_t *report = report_json("profile");
		assert_true(run_is_complete(report));
		assert_true(function_seconds(report, "repeat", "total_s") > 0);
		assert_between(run_number(report, "complete_stacks_pct"), 90, 100);
	}
}

static void forking_amid_exceptions_and_backtraces(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases forking_storm", .rate_hz = FAST)
	{
		json_t *report = report_json("profile");
		assert_true(run_is_complete(report));
		assert_lacks(warnings_of(report), "libunwind");
	}
}

static void thousands_of_short_threads(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases short_threads", .rate_hz = FAST)
	{
		double lives = 0;
		size_t i;
		json_t *thread, *threads = json_object_get(report_json("profile"), "threads");
		json_array_foreach (threads, i, thread)
			lives += number_of(thread, "lives");
		assert_int_equal(lives, 2001);
	}
}

static void exit_while_workers_spin(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases exit_amid_workers", .status = 7, .rate_hz = FAST)
	assert_true(run_is_complete(assert_profile_is_right(&trial, "work")));
}

static void allocator_that_starts_first_and_locks_in_fork(void **state G_GNUC_UNUSED)
{
	g_setenv("ALLOCATOR", text("%s/liballocator.so", g_getenv("HARM")), TRUE);
	WITH_EACH_SOURCE(trial, "sh -c 'LD_PRELOAD=$LD_PRELOAD:$ALLOCATOR exec cases work'")
	{
		assert_contains(trial.profiled.out, "forked: 0, with SIGTERM blocked: 0");
		json_t *report = report_json("profile");
		assert_has_its_time(report, trial.profiled, "work");
		assert_lacks(warnings_of(report), "libunwind");
	}
}

static void period_shorter_than_the_handler(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases costly_stack", .rate_hz = 10000)
	{
		json_t *report = report_json("profile");
		// The work measures the samples' cost as its own, and that may be half of it.
		double took = number_after(trial.profiled.err, "work took ");
		assert_between(function_seconds(report, "work", "self_s"), took / 4, took * 1.5);
		assert_between(run_number(report, "complete_stacks_pct"), 90, 100);
	}
}

static void samples_in_stubs_and_the_vdso(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases stubs_and_vdso", .rate_hz = FAST)
	{
		json_t *report = report_json("profile");
		assert_seconds(function_seconds(report, "call_through_stubs", "total_s"),
			       number_after(trial.profiled.err, "took "));
		assert_between(run_number(report, "complete_stacks_pct"), 95, 100);
	}
}

static void samples_in_generated_code(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases generated_code", .rate_hz = FAST)
	{
		json_t *report = report_json("profile");
		assert_seconds(function_seconds(report, "[unknown code]", "self_s"),
			       number_after(trial.profiled.err, "took "));
		assert_between(run_number(report, "complete_stacks_pct"), 0, 20);
	}
	WITH_EACH_SOURCE(trial, "cases generated_code unloading", .rate_hz = FAST)
	assert_true(run_is_complete(report_json("profile")));
}

static void wrong_and_missing_unwind_tables(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases bad_tables", .rate_hz = FAST)
	{
		json_t *report = report_json("profile");
		assert_has_its_time(report, trial.profiled, "work_without_tables");
		assert_has_its_time(report, trial.profiled, "work_with_wrong_tables");
		// By its samples, as on a busy machine the timer's do not divide as the time does.
		double whole = number_of(row_of(report, "functions", "name", "work_without_tables"),
					 "samples");
		assert_near(run_number(report, "complete_stacks_pct"),
			    100 * whole / run_number(report, "samples"), 10);
		assert_contains(must("sample-export profile --format folded -o -").out,
				"bad_tables;work_without_tables ");
	}
}

static void small_thread_signal_and_fibre_stacks(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases small_stacks", .rate_hz = FAST)
	{
		json_t *report = report_json("profile");
		assert_has_its_time(report, trial.profiled, "cramped_work");
		// The handler's stack leads back through the signal frame.
		assert_seconds(function_seconds(report, "raise", "total_s"), 0.06);
	}
}

static void threads_leave_through_destructors_of_a_plugin(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases destructors", .rate_hz = FAST)
	assert_contains(trial.profiled.out, "40 destructors ran");
}

static void program_that_uses_libunwind(void **state G_GNUC_UNUSED)
{
	must("cc -O1 -g -D_GNU_SOURCE -pthread $PROGRAMS/harm/unwinding.c $(pkg-config --cflags "
	     "--libs libunwind-generic) -o unwinding");
	WITH_EACH_SOURCE(trial, "./unwinding", .rate_hz = FAST)
	assert_true(run_is_complete(report_json("profile")));
}

static void check_sanitized(const char *compiler, const char *sanitizer)
{
	skip_unless(text("%s -O1 -g -D_GNU_SOURCE -pthread -fsanitize=%s $PROGRAMS/harm/team.c -o "
			 "team && ./team",
			 compiler, sanitizer),
		    text("%s -fsanitize=%s does not work here", compiler, sanitizer));
	WITH_EACH_SOURCE(trial, "./team")
	{
		assert_lacks(trial.profiled.err, "Sanitizer");
		assert_has_its_time(report_json("profile"), trial.profiled, "team_work");
	}
}

// GCC's runtimes are libraries behind the sampler's; clang's are in the executable, before it.
#define SANITIZER_TEST(compiler, sanitizer)                                                        \
	static void program_with_##compiler##_##sanitizer##_sanitizer(void **state G_GNUC_UNUSED)  \
	{                                                                                          \
		check_sanitized(#compiler, #sanitizer);                                            \
	}
SANITIZER_TEST(gcc, address)
SANITIZER_TEST(gcc, thread)
SANITIZER_TEST(clang, address)
SANITIZER_TEST(clang, thread)
SANITIZER_TEST(clang, memory)

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(loading_amid_exceptions_and_backtraces),
		SCRATCH_TEST(forking_amid_exceptions_and_backtraces),
		SCRATCH_TEST(thousands_of_short_threads),
		SCRATCH_TEST(exit_while_workers_spin),
		SCRATCH_TEST(allocator_that_starts_first_and_locks_in_fork),
		SCRATCH_TEST(period_shorter_than_the_handler),
		SCRATCH_TEST(samples_in_stubs_and_the_vdso),
		SCRATCH_TEST(samples_in_generated_code),
		SCRATCH_TEST(wrong_and_missing_unwind_tables),
		SCRATCH_TEST(small_thread_signal_and_fibre_stacks),
		SCRATCH_TEST(threads_leave_through_destructors_of_a_plugin),
		SCRATCH_TEST(program_that_uses_libunwind),
		SCRATCH_TEST(program_with_gcc_address_sanitizer),
		SCRATCH_TEST(program_with_gcc_thread_sanitizer),
		SCRATCH_TEST(program_with_clang_address_sanitizer),
		SCRATCH_TEST(program_with_clang_thread_sanitizer),
		SCRATCH_TEST(program_with_clang_memory_sanitizer),
	};
	return RUN_HARM_TESTS(tests, argc, argv);
}

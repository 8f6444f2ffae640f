// Counts stay exact, and the program's results right, however control moves and code changes.
#include "tests/sampler/count_support.h"

#include <string.h>

static int build(void **state G_GNUC_UNUSED)
{
	g_autofree char *directory = g_dir_make_tmp("sample-count-XXXXXX", NULL);
	if (!directory)
		return -1;
	g_setenv("CASES", directory, TRUE);
	must("cd \"$CASES\" && if [ $(uname -m) = x86_64 ]; then sh \"$PROGRAMS/count/build.sh\"; "
	     "fi");
	return 0;
}

static int remove_build(void **state G_GNUC_UNUSED)
{
	return shell("rm -r \"$CASES\"").status;
}

static json_t *count(const char *command, struct outcome *counted)
{
	*counted = run_plain_and_counted("", text("\"$CASES\"/%s", command));
	return report_json("profile");
}

// The state is the command; see tests/programs/count/kernel.h.
static void has_the_counts_that_it_expects(void **state)
{
	struct outcome counted;
	json_t *report = count(*state, &counted);
	write_file("expectations", counted.err);
	g_auto(GStrv) sums = g_strsplit(must("awk '$1 == \"expect\" { n[$2] += $3 } END { for (f "
					     "in n) printf \"%%s %%.0f \", f, n[f] }' expectations")
						.out,
					" ", -1);
	assert_true(g_strv_length(sums) >= 2);
	for (char **sum = sums; sum[0] && sum[1]; sum += 2)
		assert_instructions(report, sum[0], number_after(sum[1], ""));
}

// These check their own results, and need not be counted in full.
static void runs_as_it_does_alone(void **state)
{
	struct outcome counted;
	count(*state, &counted);
	assert_string_equal(counted.out, "done\n");
}

static void generated_code_is_reported_as_not_covered(void **state G_GNUC_UNUSED)
{
	struct outcome counted;
	json_t *report = count("cases generated_code", &counted);
	// Half of the time is spent there.
	assert_between(coverage_of(report), 25, 75);
	assert_true(json_is_null(
		json_object_get(row_of(report, "functions", "name", "[unknown code]"), "ipc")));
	assert_contains(must("sample-report profile | tr -s ' \\n' ' '").out, "Counts cover");
}

// It is too short for a sample to tell.
static void counts_are_not_exact_without_those_of_a_generated_kernel(void **state G_GNUC_UNUSED)
{
	struct outcome counted;
	assert_false(counts_are_exact(count("cases generated_kernels", &counted)));
	assert_false(counts_are_exact(count("cases kernel_that_ends_in_a_jump", &counted)));
}

static void internal_procedure_as_an_argument_has_its_counts_and_stacks(void **state G_GNUC_UNUSED)
{
	skip_unless("gfortran --version", "there is no gfortran");
	// Each gives another form of trampoline.
	for (const char **flags = (const char *[]){"-fpie -pie -fcf-protection=none",
						   "-fno-pie -no-pie -fcf-protection", NULL};
	     *flags; flags++) {
		must("gfortran -O1 -g %s \"$PROGRAMS/count/internal.f90\" -o app && readelf -lW "
		     "app | grep 'STACK.*RWE'",
		     *flags);
		run_plain_and_counted("--rate 2000", "./app");
		json_t *report = report_json("profile");
		assert_near(number_of(row_of(report, "functions", "name", "line"), "flops"),
			    60000000, 0);
		assert_true(counts_are_exact(report));
		assert_lacks(must("sample-report profile --view functions").out, "unknown code");
		assert_between(number_of(json_object_get(report, "run"), "complete_stacks_pct"), 99,
			       100);
	}
}

#define CASE_TEST(name, test, command)                                                             \
	((struct CMUnitTest){name, test, scratch_enter, scratch_leave, command})
#define EXACT(name)                                                                                \
	CASE_TEST("counts_hold_through_" name, has_the_counts_that_it_expects, "cases " name)
#define UNHARMED(name)                                                                             \
	CASE_TEST("results_are_right_with_" name, runs_as_it_does_alone, "cases " name)

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		EXACT("openmp"),
		EXACT("short_threads"),
		EXACT("exceptions"),
		EXACT("longjmp"),
		EXACT("fibres"),
		EXACT("fork"),
		EXACT("spawn"),
		EXACT("sleeps"),
		EXACT("at_exit"),
		EXACT("destructors"),
		EXACT("jump_table"),
		EXACT("colliding_targets"),
		EXACT("ifunc"),
		EXACT("trampolines"),
		EXACT("generated_kernels"),
		EXACT("signals_in_a_kernel"),
		EXACT("libraries_in_turn"),
		EXACT("handlers"),
		EXACT("timer_signals"),
		EXACT("jump_from_handler"),
		EXACT("handler_changes_context"),
		EXACT("handler_retries"),
		EXACT("cancellation"),
		EXACT("cancellation asynchronous"),
		CASE_TEST("counts_hold_beside_3_gb_of_static_data", has_the_counts_that_it_expects,
			  "large"),
		CASE_TEST("counts_hold_with_no_room_near_the_code", has_the_counts_that_it_expects,
			  "low"),
		UNHARMED("patched_code"),
		UNHARMED("writable_code"),
		UNHARMED("handler_set_after_generated_code"),
		UNHARMED("kernel_changed_unseen"),
		UNHARMED("code_that_patches_itself"),
		UNHARMED("kernel_partly_unmapped"),
		UNHARMED("handler_that_patches_generated_code"),
		UNHARMED("generated_code_that_may_not_run"),
		UNHARMED("own_segment_register"),
		SCRATCH_TEST(generated_code_is_reported_as_not_covered),
		SCRATCH_TEST(counts_are_not_exact_without_those_of_a_generated_kernel),
		SCRATCH_TEST(internal_procedure_as_an_argument_has_its_counts_and_stacks),
	};
	support_init(argc, argv);
	return cmocka_run_group_tests_name(__FILE__, tests, build, remove_build);
}

// What sample-diff takes for noise, and what it refuses, on profiles with known numbers.
#include "analysis/diff/statistics.h"
#include "tests/support/support.h"
#include "tests/support/synthetic.h"

#include <math.h>

static void write_ranks(const char *name, int ranks, const char *stacks)
{
	for (int rank = 0; rank < ranks; rank++)
		synthetic_write(text("%s/raw/%d.raw", name, rank),
				&(struct synthetic_process){rank, ranks, RAW_EXITED, .job = name,
							    .threads = {{stacks}}});
}

static void write_run(const char *name, const char *stacks)
{
	write_ranks(name, 1, stacks);
}

static bool is_significant(json_t *record)
{
	return json_is_true(json_object_get(record, "significant"));
}

static json_t *function_in(json_t *comparison, const char *name)
{
	return row_of(comparison, "functions", "name", name);
}

// The critical values of any table of the distribution.
static void students_test_has_the_known_tails(void **state G_GNUC_UNUSED)
{
	const double four[] = {-1, 1, -1 + 4.303 * M_SQRT2, 1 + 4.303 * M_SQRT2};
	assert_near(difference_of(four, 2, 4, 0).p, 0.05, 1e-4);
	const double shift = 5.841 * sqrt(5.0 / 6), five[] = {0, 0, shift, shift, shift};
	assert_near(difference_of(five, 2, 5, 1).p, 0.01, 1e-4);
	double ten[10] = {0};
	for (int i = 5; i < 10; i++)
		ten[i] = 2.306 * sqrt(0.4);
	assert_near(difference_of(ten, 5, 10, 1).p, 0.05, 1e-4);
}

static void single_runs_claim_nothing_that_noise_could_explain(void **state G_GNUC_UNUSED)
{
	write_run("a", "main;hot 4000\nmain;warm 2000\nmain;cold 20");
	write_run("b", "main;hot 4000\nmain;warm 2480\nmain;cold 60");
	write_run("c", "main;hot 3800\nmain;warm 4000\nmain;cold 20");
	json_t *noise = command_json("sample-diff --json a b");
	assert_false(is_significant(noise));
	assert_near(number_of(function_in(noise, "[warm]"), "error_s"), sqrt(2000 + 2480) / 1000,
		    1e-6);
	assert_contains(must("sample-diff a b").out,
			"No clear difference in the whole: B takes 6.54 s and A 6.02 s.");
	assert_contains(must("sample-diff a b").out, "Identical runs can differ");

	json_t *change = command_json("sample-diff --json a c"),
	       *first = json_array_get(json_object_get(change, "functions"), 0);
	assert_true(is_significant(change) && is_significant(first));
	assert_string_equal(string_of(first, "name"), "[warm]");
	assert_true(json_is_null(json_object_get(first, "cause")));
	assert_false(is_significant(function_in(change, "[hot]")));
	assert_contains(must("sample-diff a c").out, "B is slower: it takes 30% more time than A");
	assert_int_equal(shell("sample-diff --fail-above 29 a c").status, 3);
	assert_int_equal(shell("sample-diff --fail-above 31 a c").status, 0);
}

// Five runs a side, on a machine whose speed varies by 15% and each routine's by 3% more.
static json_t *repeated_trial(GRand *random, double planted)
{
	must("rm -rf a? b?");
	for (int run = 0; run < 10; run++) {
		double machine = g_rand_double_range(random, 0.75, 1.25);
		g_autoptr(GString) stacks = g_string_new(NULL);
		for (int routine = 0; routine < 6; routine++)
			g_string_append_printf(stacks, "main;r%d %.0f\n", routine,
					       1000 * machine *
						       g_rand_double_range(random, 0.95, 1.05) *
						       (run >= 5 && routine == 2 ? planted : 1));
		write_run(text("%c%d", run < 5 ? 'a' : 'b', run % 5), stacks->str);
	}
	return command_json("sample-diff --json a? --vs b?");
}

static void repeats_find_a_planted_change_and_no_other(void **state G_GNUC_UNUSED)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	int false_claims = 0, found = 0;
	for (int trial = 0; trial < 10; trial++) {
		false_claims += is_significant(repeated_trial(random, 1));
		json_t *planted = repeated_trial(random, 1.3);
		found += is_significant(function_in(planted, "[r2]"));
		assert_false(is_significant(function_in(planted, "[r4]")));
	}
	assert_in_range(false_claims, 0, 1);
	assert_in_range(found, 9, 10);
}

static void more_runs_do_not_weaken_what_every_pair_shows(void **state G_GNUC_UNUSED)
{
	const int samples[] = {2700, 1900, 1900};
	for (int turn = 0; turn < 3; turn++) {
		write_run(text("a%d", turn), text("main;hot %d", samples[turn]));
		write_run(text("b%d", turn), text("main;hot %d", samples[turn] * 3 / 4));
		write_run(text("c%d", turn),
			  text("main;hot %d", samples[turn] * (turn ? 3 : 4) / 4));
	}
	assert_contains(must("sample-diff a? --vs b?").out, "B is faster");
	assert_int_equal(shell("sample-diff --fail-above 5 b? --vs a?").status, 3);
	assert_contains(must("sample-diff --fail-above 5 c? --vs a?").out, "No clear difference");
}

static void the_gate_and_the_headline_agree_on_a_small_change(void **state G_GNUC_UNUSED)
{
	for (int turn = 0; turn < 3; turn++) {
		write_run(text("a%d", turn), text("main;hot %d", 4000 + turn));
		write_run(text("b%d", turn), text("main;hot %d", 4120 + turn));
	}
	struct outcome gated = shell("sample-diff --fail-above 2 a? --vs b?");
	assert_int_equal(gated.status, 3);
	assert_contains(gated.out, "B is slower: it takes 3% more time");
	assert_contains(must("sample-diff --fail-above 4 a? --vs b?").out, "No clear difference");
}

static void what_cannot_be_compared_is_said(void **state G_GNUC_UNUSED)
{
	write_run("a", "main;hot 4000");
	write_run("other", "start2;render 3000");
	synthetic_write("killed/raw/0.raw",
			&(struct synthetic_process){0, 1, RAW_SIGNALLED, 9,
						    .threads = {{"main;hot 1000"}}});
	synthetic_write("counters/raw/0.raw",
			&(struct synthetic_process){
				0, 1, RAW_EXITED, .threads = {{"main;hot 4000 8e9 16e9"}},
				.events = {{"cycles", RAW_ROLE_CYCLES, 0, 100},
					   {"instructions", RAW_ROLE_INSTRUCTIONS, 0, 100}}});
	assert_contains(must("sample-diff a other").out, "they look like different programs");
	assert_contains(must("sample-diff a killed").out, "Warning: killed is incomplete");
	assert_contains(must("sample-diff a counters").out, "B has counts and A has none");
	assert_contains(must("sample-diff a a --vs other other").out, "a and a are one run");
	json_t *ipc = json_object_get(
		function_in(command_json("sample-diff --json a counters"), "[hot]"), "ipc");
	assert_true(json_is_null(json_array_get(ipc, 0)));
	assert_near(json_number_value(json_array_get(ipc, 1)), 2, 1e-6);

	const struct {
		const char *arguments;
		int status;
		const char *message;
	} refusals[] = {
		{"a", 2, "a profile for each side"},
		{"a --vs", 2, "a profile for each side"},
		{"a absent", 1, "absent: No such file"},
		{"--fail-above much a a", 2, "not 'much'"},
		{"--fail-above 5 a a a", 2, "compare two sides"},
		{"--fail-above 5 a killed", 1, "killed did not run to its end"},
		{"--fail-above 5 --fail-on instructions a counters", 1, "both sides need counts"},
		{"--annotate nothing a a", 1, "neither side has a function named 'nothing'"},
		{"--scaling wide a a", 2, "strong or weak"},
		{"--scaling strong a other", 1, "needs two sizes"}};
	for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
		struct outcome outcome = shell("sample-diff %s", refusals[i].arguments);
		assert_contains(outcome.err, refusals[i].message);
		assert_int_equal(outcome.status, refusals[i].status);
	}
}

static void scaling_has_its_speedup_and_losses(void **state G_GNUC_UNUSED)
{
	write_ranks("one", 1, "main;parallel 8000\nmain;everyone 1000");
	write_ranks("four", 4, "main;parallel 2000\nmain;everyone 1000\nmain;MPI_Allreduce 600");
	write_ranks("grown", 4, "main;parallel 8000\nmain;everyone 1000\nmain;MPI_Allreduce 3000");
	json_t *strong = command_json("sample-diff --json --scaling strong four one"),
	       *first = json_array_get(json_object_get(strong, "functions"), 0);
	assert_near(json_number_value(json_array_get(json_object_get(strong, "speedup"), 1)), 2.5,
		    1e-6);
	assert_near(json_number_value(json_array_get(json_object_get(strong, "efficiency_pct"), 1)),
		    62.5, 1e-6);
	assert_string_equal(string_of(first, "name"), "[everyone]");
	assert_near(number_of(first, "loss_pct"), 100 * 3 / 14.4, 1e-6);
	assert_near(number_of(function_in(strong, "[parallel]"), "loss_pct"), 0, 1e-6);

	json_t *weak = command_json("sample-diff --json --scaling weak one grown");
	assert_near(json_number_value(json_array_get(json_object_get(weak, "efficiency_pct"), 1)),
		    75, 1e-6);
	assert_near(number_of(function_in(weak, "MPI_Allreduce"), "loss_pct"), 25, 1e-6);
	assert_near(number_of(function_in(weak, "[everyone]"), "loss_pct"), 0, 1e-6);
	assert_contains(must("sample-diff one four grown").out, "8.00  8.00  32.00  [parallel]");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(students_test_has_the_known_tails),
		SCRATCH_TEST(single_runs_claim_nothing_that_noise_could_explain),
		SCRATCH_TEST(repeats_find_a_planted_change_and_no_other),
		SCRATCH_TEST(more_runs_do_not_weaken_what_every_pair_shows),
		SCRATCH_TEST(the_gate_and_the_headline_agree_on_a_small_change),
		SCRATCH_TEST(what_cannot_be_compared_is_said),
		SCRATCH_TEST(scaling_has_its_speedup_and_losses),
	};
	return RUN_TESTS(tests, argc, argv);
}

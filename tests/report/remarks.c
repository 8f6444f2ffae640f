// What the text and the page say where a figure could be misread, or a table is cut.
#include "tests/support/support.h"
#include "tests/support/synthetic.h"

static void write_job(const char *name, int ranks, enum raw_ending ending, const char *stacks,
		      int blocked_ms)
{
	for (int rank = 0; rank < ranks; rank++)
		synthetic_write(text("%s/raw/%d.raw", name, rank),
				&(struct synthetic_process){rank, ranks, ending,
							    .threads = {{stacks, blocked_ms}}});
}

// On one line, however it was wrapped.
static const char *words_of(const char *command)
{
	return must("%s | tr -s ' \\n' ' '", command).out;
}

static bool page_has(const char *command, const char *words)
{
	must("%s --html page.html", command);
	return !shell("grep -qF '%s' page.html", words).status;
}

static void an_efficiency_far_above_the_share_of_computing_says_why(void **state G_GNUC_UNUSED)
{
	const char *remark = "MPI's start and end are left out.",
		   *caveat = "of the time is computing";
	write_job("brief", 2, RAW_EXITED, "main;MPI_Init 300\nmain;solve 600\nmain;MPI_Barrier 100",
		  0);
	assert_contains(words_of("sample-report brief"), text("communication 86%%. %s", remark));
	assert_true(page_has("sample-report brief", "Only 60% of the time is computing"));
	assert_lacks(must("sample-report brief --json").out, caveat);

	write_job("long", 2, RAW_EXITED, "main;MPI_Init 30\nmain;solve 870\nmain;MPI_Barrier 100",
		  0);
	assert_contains(words_of("sample-report long"), "Parallel efficiency 90%");
	assert_lacks(words_of("sample-report long"), remark);
	assert_false(page_has("sample-report long", caveat));

	write_job("asleep", 2, RAW_EXITED, "main;MPI_Init 30\nmain;solve 370\nmain;MPI_Barrier 100",
		  500);
	assert_lacks(words_of("sample-report asleep"), remark);
	assert_true(page_has("sample-report asleep", caveat));
}

static void a_function_that_loses_more_than_the_run_is_explained(void **state G_GNUC_UNUSED)
{
	const char *note =
		"Some functions lose 20% of the time in all, and the rest of the run gains 15%";
	write_job("one", 1, RAW_EXITED, "main;cached 1700\nmain;fixed 200", 0);
	write_job("two", 2, RAW_EXITED, "main;cached 700\nmain;fixed 300", 0);
	assert_contains(words_of("sample-diff --scaling strong one two"),
			text("95%% efficient. [fixed] loses the most, 20%% of the time. %s", note));
	assert_true(page_has("sample-diff --scaling strong one two", note));

	write_job("plain", 2, RAW_EXITED, "main;cached 850\nmain;fixed 300", 0);
	assert_lacks(words_of("sample-diff --scaling strong one plain"), "run gains");
	assert_lacks(words_of("sample-diff one two"), "run gains");
}

static void top_cuts_every_table_of_ranks_and_says_so(void **state G_GNUC_UNUSED)
{
	write_job("p", 22, RAW_EXITED, "main;solve 100", 0);
	for (const char *const *view = (const char *[]){"memory", "counters", "ranks", NULL}; *view;
	     view++) {
		assert_contains(must("sample-report p --view %s --top 3", *view).out,
				"19 more; --top 0 shows all.");
		assert_lacks(must("sample-report p --view %s --top 0", *view).out, "more; --top");
	}
}

static void an_empty_csv_has_only_columns_that_a_full_one_has(void **state G_GNUC_UNUSED)
{
	write_job("empty", 1, RAW_EXITED, "main;solve 100", 0);
	write_job("full", 2, RAW_EXITED, "main;MPI_Barrier 100", 0);
	const char *full = must("sample-report full --view mpi --csv | head -n 1").out;
	g_autofree char *empty = g_strdup(must("sample-report empty --view mpi --csv").out);
	assert_contains(empty, "call,caller,");
	assert_contains(full, g_strchomp(empty));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(an_efficiency_far_above_the_share_of_computing_says_why),
		SCRATCH_TEST(a_function_that_loses_more_than_the_run_is_explained),
		SCRATCH_TEST(top_cuts_every_table_of_ranks_and_says_so),
		SCRATCH_TEST(an_empty_csv_has_only_columns_that_a_full_one_has),
	};
	return RUN_TESTS(tests, argc, argv);
}

// When a profile has a page, and what happens where none can be written. tests/page looks inside.
#include "tests/support/support.h"
#include "tests/support/synthetic.h"

static void write_rank(int rank, const char *stacks)
{
	synthetic_write(
		text("p/raw/%d.raw", rank),
		&(struct synthetic_process){rank, 2, RAW_EXITED, .threads = {{.stacks = stacks}}});
}

static void a_run_leaves_a_page_and_names_it(void **state G_GNUC_UNUSED)
{
	assert_contains(must("sample-run -o p true").err, "In a browser: p/profile.html\n");
	must("sample-report p --html own.html && cmp own.html p/profile.html");
	assert_string_equal(must("sample-run -q -o q true; test -s q/profile.html").err, "");
}

static void a_page_that_cannot_be_written_changes_no_status(void **state G_GNUC_UNUSED)
{
	struct outcome run = shell("sample-run -o p sh -c 'mkdir p/profile.html; exit 7'");
	assert_int_equal(run.status, 7);
	assert_contains(run.err, "no page: cannot write p/profile.html");
	assert_int_equal(shell("sample-run -o q sh -c 'mkdir q/profile.html'").status, 0);
}

static void a_page_follows_its_profile(void **state G_GNUC_UNUSED)
{
	write_rank(0, "main;early 100");
	must("sample-merge p && grep -qF '[early]' p/profile.html && ! grep -qF '[late]' "
	     "p/profile.html");
	write_rank(1, "main;late 100");
	must("sample-report p --rank 0 && grep -qF '[late]' p/profile.html");
}

static void mistakes_lose_nothing(void **state G_GNUC_UNUSED)
{
	static const struct {
		const char *command, *message;
		int status;
	} cases[] = {
		{"sample-report --html p/profile.db", "part of a profile", 1},
		{"sample-diff p p --html copy.db", "is a database", 1},
		{"sample-report --html p", "cannot write p: Is a directory", 1},
		{"sample-report --html /dev/full", "No space left", 1},
		{"ulimit -f 8; sample-report --html old.html", "File too large", 1},
		{"sample-report --html x --view mpi", "takes no --view", 2},
		{"sample-diff p p --html x --json", "takes no --annotate or --json", 2},
	};
	write_rank(0, "main;work 100");
	write_rank(1, "main;work 100");
	must("sample-merge p && cp p/profile.db copy.db && echo old > old.html");
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct outcome outcome = shell("%s", cases[i].command);
		assert_contains(outcome.err, cases[i].message);
		assert_int_equal(outcome.status, cases[i].status);
	}
	assert_string_equal(
		must("sample-report copy.db >&2 && cmp copy.db p/profile.db && cat old.html && ls")
			.out,
		"old\ncopy.db\nold.html\np\n");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(a_run_leaves_a_page_and_names_it),
		SCRATCH_TEST(a_page_that_cannot_be_written_changes_no_status),
		SCRATCH_TEST(a_page_follows_its_profile),
		SCRATCH_TEST(mistakes_lose_nothing),
	};
	return RUN_TESTS(tests, argc, argv);
}

// The main screens of a stored profile, against the files in expected/.
// After a change that is meant, `UPDATE_EXPECTED=1 build/tests/report/screens` writes them anew.
#include "tests/support/support.h"

static void assert_screen(const char *name, const char *command)
{
	const char *expected = text(SOURCE_DIR "/tests/report/expected/%s.txt", name);
	must("mkdir -p hybrid && cp -r $SOURCE/tests/formats/hybrid-profile-2/. hybrid && "
	     "cp $SOURCE/tests/formats/profile-2.db other.db && %s >screen",
	     command);
	if (g_getenv("UPDATE_EXPECTED"))
		must("cp screen '%s'", expected);
	struct outcome diff = shell("diff -u '%s' screen", expected);
	if (diff.status) {
		fprintf(stderr, "%s%s", diff.out, diff.err);
		fail_msg("`%s` prints something else; UPDATE_EXPECTED=1 accepts that", command);
	}
}

static void the_views_print_as_expected(void **state G_GNUC_UNUSED)
{
	static const char *const views[] = {"summary", "functions", "mpi", "waits", "ranks"};
	for (size_t i = 0; i < G_N_ELEMENTS(views); i++)
		assert_screen(views[i], text("sample-report hybrid --view %s", views[i]));
}

static void annotated_source_prints_as_expected(void **state G_GNUC_UNUSED)
{
	assert_screen("annotate", "sample-annotate -p hybrid");
}

static void comparisons_print_as_expected(void **state G_GNUC_UNUSED)
{
	assert_screen("diff", "sample-diff other.db hybrid");
	assert_screen("series", "sample-diff other.db hybrid other.db");
	assert_screen("scaling", "sample-diff --scaling strong other.db hybrid");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(the_views_print_as_expected),
		SCRATCH_TEST(annotated_source_prints_as_expected),
		SCRATCH_TEST(comparisons_print_as_expected),
	};
	return RUN_TESTS(tests, argc, argv);
}

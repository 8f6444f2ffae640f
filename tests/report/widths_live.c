// Text on terminals of several sizes, in pipes and under mpirun: no name or code is lost.
#include "report/labels.h"
#include "tests/sampler/count_support.h"
#include "tests/support/synthetic.h"

#include <string.h>

#define FILE_NAME "advection_of_momentum_kernel.f90"
#define ROUTINE "advect_momentum_along_the_first_direction"

// What the command shows on a terminal, with its escape codes.
static const char *on_terminal(int columns, int rows, const char *command)
{
	skip_unless("script -qec true /dev/null", "no terminal can be made here");
	return must("env -u NO_COLOR TERM=xterm script -qec 'stty cols %d rows %d; %s' /dev/null | "
		    "tr -d '\\r'",
		    columns, rows, command)
		.out;
}

static const char *replaced(const char *subject, const char *pattern, const char *replacement)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
	g_autofree char *result = g_regex_replace(regex, subject, -1, 0, replacement, 0, NULL);
	return text("%s", result);
}

static const char *shown(int columns, int rows, const char *command)
{
	const char *screen = replaced(on_terminal(columns, rows, command), "\033\\[[01]m", "");
	if (g_regex_match_simple(text("^.{%d}", columns + 1), screen, G_REGEX_MULTILINE, 0))
		fail_msg("wider than %d columns:\n%s", columns, screen);
	return screen;
}

static void assert_matches(const char *subject, const char *pattern)
{
	if (!g_regex_match_simple(pattern, subject, G_REGEX_MULTILINE, 0))
		fail_msg("no %s in:\n%s", pattern, subject);
}

static void profile_long_names(const char *options)
{
	must("gfortran -O2 -g -fno-inline -ffree-line-length-none \"$PROGRAMS/report/" FILE_NAME
	     "\" && sample-run -q -o p %s ./a.out",
	     options);
}

static void a_listing_has_all_of_each_line_at_any_width(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	profile_long_names("--count");
	const char *source = must("cat \"$PROGRAMS/report/" FILE_NAME "\"").out,
		   *command = "sample-annotate -p p " FILE_NAME;
	assert_string_equal(must("%s | sed -n 's/^[^|]* [0-9]* |\\( \\|$\\)//p'", command).out,
			    source);
	for (int columns = 80; columns <= 200; columns += 60) {
		const char *screen = shown(columns, 24, command),
			   *code = replaced(screen, "^([^|\n]* \\d+ \\|| +> )", "");
		assert_contains(replaced(code, "\\s", ""), replaced(source, "\\s", ""));
		assert_contains(screen, ROUTINE "(");
	}
	assert_lacks(shown(200, 24, command), " > ");
	assert_contains(shown(80, 24, command), "No room for Vector");
}

static void a_continued_statement_is_one(void **state G_GNUC_UNUSED)
{
	profile_long_names("");
	const char *listing = must("sample-annotate -p p " ROUTINE).out;
	assert_contains(listing, FILE_NAME ":25-28");
	assert_matches(listing, "^ +[0-9.]+% .* 25 \\|.*\n +\\^ +26 .*\n +\\^ +27 .*\n +\\^ +28 ");
	assert_matches(on_terminal(200, 24, "sample-annotate -p p " ROUTINE),
		       "\033\\[1m +\\^ +27 ");
}

static void a_branch_that_never_ran_has_no_runs(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	profile_long_names("--count");
	const char *listing = must("sample-annotate -p p " ROUTINE).out;
	assert_matches(listing, " 59.9M +16 \\| +else if");
	assert_matches(listing, " 59.9M .* 19 \\| +weight = ");
	for (const char *const *line = (const char *[]){"15", "17", "22", "23", NULL}; *line;
	     line++)
		assert_matches(listing, text("^[ 0-9.%%]+ %s \\|.*never", *line));
	must("cc -O2 -g \"$PROGRAMS/report/branches.c\" && sample-run -q -o c --count ./a.out");
	listing = must("sample-annotate -p c main").out;
	assert_matches(listing, "^[ 0-9.%]+ \\|.*// never");
	assert_matches(listing, " 40.0M .*// always");
}

// 0 for a line without runs, and -1 if the page lacks the line.
static double runs_on_page(const char *profile, int line)
{
	json_t *data = command_json(text(
		"sed -n 's/.* id=\"data\">\\(.*\\)<.script>$/\\1/p' %s/profile.html", profile));
	json_t *columns = json_object_get(json_object_get(json_object_get(data, "tables"), "lines"),
					  "values"),
	       *number;
	size_t i;
	json_array_foreach (json_object_get(columns, "line"), i, number)
		if (json_integer_value(number) == line)
			return json_number_value(
				json_array_get(json_object_get(columns, "executions"), i));
	return -1;
}

static void json_and_the_page_have_the_listings_runs(void **state G_GNUC_UNUSED)
{
	const int never = 9, always = 11;
	skip_unless_counting_works();
	must("cc -O2 -g \"$PROGRAMS/report/branches.c\" && sample-run -q -o c --count ./a.out");
	assert_near(runs_on_page("c", never), 0, 0);
	assert_near(runs_on_page("c", always), 40e6, 0);
	json_t *report = report_json("c"), *row;
	double runs[2] = {-1, -1};
	size_t i;
	json_array_foreach (json_object_get(report, "lines"), i, row) {
		double line = number_of(row, "line");
		if (g_str_equal(string_of(row, "function"), "main") &&
		    (line == never || line == always))
			runs[line == always] =
				json_number_value(json_object_get(row, "executions"));
	}
	assert_near(runs[0], 0, 0);
	assert_near(runs[1], 40e6, 0);
}

static void the_second_line_of_a_condition_is_no_branch(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	write_file("a.c", "volatile long one = 1, zero, hits;\n"
			  "int main(void)\n"
			  "{\n"
			  "\tfor (long i = 0; i < 40000000; i++)\n"
			  "\t\tif (i >\n"
			  "\t\t    zero * one) // second\n"
			  "\t\t\thits++;\n"
			  "}\n");
	must("cc -O2 -g a.c && sample-run -q -o c --count ./a.out");
	assert_matches(must("sample-annotate -p c main").out, " 40.0M .*// second");
}

static void tables_keep_names_and_places(void **state G_GNUC_UNUSED)
{
	profile_long_names("");
	for (const char *const *view =
		     (const char *[]){"summary", "functions", "loops", "lines", "tree", NULL};
	     *view; view++) {
		const char *command = text("sample-report p --view %s", *view),
			   *narrow = shown(80, 24, command),
			   *whole = "%.* advection_of_momentum_kernel_module::" ROUTINE
				    " +" FILE_NAME ":\\d";
		assert_matches(narrow, "[ :]" ROUTINE "\n +" FILE_NAME ":\\d");
		assert_lacks(narrow, "...");
		assert_matches(shown(200, 24, command), whole);
		assert_matches(must("%s", command).out, whole);
	}
}

static const char *shortened(const char *name, const char *place, int room)
{
	struct label label =
		label_printable((struct label){0, g_strdup(name), g_strdup(place), NULL});
	label_shorten(&label, room);
	g_autofree char *result = label_text(&label, 0);
	label_clear(&label);
	return text("%s", result);
}

static void a_label_loses_only_what_does_not_identify_it(void **state G_GNUC_UNUSED)
{
	const char *name = "app::md::Pair<std::array<int, 3>>::compute",
		   *sentence = "Rank 3 was in relax (a.f90:1 <- b.f90:2), and held up rank 0.";
	assert_string_equal(shortened(name, "", 60), name);
	assert_string_equal(shortened("app::md::Pair<int>::compute", "", 20), "Pair<int>::compute");
	assert_string_equal(shortened(name, "libmd.so", 10), "Pair<...>::compute  libmd.so");
	assert_string_equal(shortened(name, "pair.cpp:7", 10), "compute  pair.cpp:7");
	assert_string_equal(shortened("Grid::operator<<", "", 10), "Grid::operator<<");
	assert_string_equal(shortened(sentence, "", 10), sentence);
}

static void write_profile(const char *stacks)
{
	for (int rank = 0; rank < 2; rank++)
		synthetic_write(
			text("p/raw/%d.raw", rank),
			&(struct synthetic_process){rank, 2, RAW_EXITED, .threads = {{stacks}}});
}

static int lines_in(const char *screen)
{
	return (int)strlen(replaced(screen, "[^\n]", ""));
}

static void the_first_screen_fits_one_screen(void **state G_GNUC_UNUSED)
{
	must("cp -r $SOURCE/tests/formats/hybrid-profile-2 p");
	const int added_by_sample_run = 3;
	const char *tall = shown(200, 60, "sample-report p"),
		   *low = shown(100, 27, "sample-report p");
	assert_in_range(lines_in(tall), 1, 32 - added_by_sample_run);
	assert_in_range(lines_in(must("sample-report p").out), 1, 32 - added_by_sample_run);
	assert_in_range(lines_in(low), 1, 27 - added_by_sample_run);
	assert_matches(low, "^1\\. .*Rank 0 waits(.*\n)*.* more; --view findings(.*\n)*.* work ");
	assert_contains(must("sample-report p --top 0").out, "OpenMP construct");
}

static void a_further_table_needs_a_real_share(void **state G_GNUC_UNUSED)
{
	write_profile("main;solve 970\nmain;MPI_Barrier 30");
	assert_lacks(must("sample-report p").out, "MPI call");
	must("rm -r p");
	write_profile("main;solve 700\nmain;MPI_Barrier 300");
	assert_contains(must("sample-report p").out, "MPI call");
}

static void a_dash_has_its_reason_and_a_heading_one_meaning(void **state G_GNUC_UNUSED)
{
	must("cp -r $SOURCE/tests/formats/hybrid-profile-2 p");
	must("for view in $(sed -n 's/^VIEW(\\([a-z]*\\),.*/\\1/p' "
	     "$SOURCE/report/views/views.def); do"
	     "  sample-report p --view $view >out 2>&1;"
	     "  ! grep -q '  -  ' out || grep -q '^- under ' out || { cat out; exit 1; }; "
	     "done");
	assert_contains(must("sample-report p --view lines").out, "~IPC, Gflop/s: too few samples");
	assert_contains(must("sample-report p --view mpi").out, "- under Waiting: not known");
	assert_contains(must("sample-report p --view functions").out, " Gflop/s ");
	assert_contains(must("sample-report p --view ranks --sort Gflop/wall-s").out,
			" Gflop/wall-s ");
}

static void only_the_users_terminal_gets_escape_codes(void **state G_GNUC_UNUSED)
{
	write_profile("main;solve 100");
	assert_contains(on_terminal(80, 24, "sample-report p"), "\033[1m");
	assert_lacks(on_terminal(80, 24, "NO_COLOR=1 sample-report p"), "\033");
	const char *piped = on_terminal(80, 24, "mpirun -np 1 sample-report p | cat");
	assert_contains(piped, "[solve]");
	assert_lacks(piped, "\033");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(a_listing_has_all_of_each_line_at_any_width),
		SCRATCH_TEST(a_continued_statement_is_one),
		SCRATCH_TEST(a_branch_that_never_ran_has_no_runs),
		SCRATCH_TEST(json_and_the_page_have_the_listings_runs),
		SCRATCH_TEST(the_second_line_of_a_condition_is_no_branch),
		SCRATCH_TEST(tables_keep_names_and_places),
		SCRATCH_TEST(a_label_loses_only_what_does_not_identify_it),
		SCRATCH_TEST(the_first_screen_fits_one_screen),
		SCRATCH_TEST(a_further_table_needs_a_real_share),
		SCRATCH_TEST(a_dash_has_its_reason_and_a_heading_one_meaning),
		SCRATCH_TEST(only_the_users_terminal_gets_escape_codes),
	};
	return RUN_TESTS(tests, argc, argv);
}

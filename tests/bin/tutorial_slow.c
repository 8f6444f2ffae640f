// Runs the commands of docs/tutorial.md, and compares what they print with what the page shows.
#include "tests/support/support.h"

#include <glib/gstdio.h>
#include <string.h>

// Figures differ from run to run, and lines break at other words. On an idle machine the verdict
// has no share of waiting for a CPU.
static const char *words_of(const char *printed)
{
	g_autoptr(GRegex) others =
		g_regex_new("(, waiting for a CPU|-march=\\w+|\\br\\d+|[^A-Za-z_:])+", 0, 0, NULL);
	g_autofree char *words = g_regex_replace_literal(others, printed, -1, 0, " ", 0, NULL);
	return text("%s", g_strstrip(words));
}

// Hardware counters add words to headings and reasons, and a comparison's verdict is worded by its
// size.
static bool has_line(const char *printed, const char *line)
{
	if (g_str_has_prefix(line, "B is "))
		return g_regex_match_simple("^B is (faster|[0-9.]+ times as fast)", printed, 0, 0);
	g_auto(GStrv) words = g_strsplit(words_of(line), " ", -1);
	g_autofree char *pattern = g_strjoinv("( \\S+){0,16}? ", words);
	return g_regex_match_simple(pattern, words_of(printed), 0, 0);
}

static bool newest_run_lost_cpu(void)
{
	const double most_percent = 3;
	json_t *row = find_row(report_json(""), "functions", "name", "[waiting for a CPU]");
	return row && number_of(row, "self_pct") > most_percent;
}

// On a busy machine, lost CPU time displaces findings and rows. Listings, and reports with a focus,
// stay as they are.
static bool depends_on_load(const char *command)
{
	return !g_str_has_prefix(command, "sample-annotate") && !strstr(command, "--focus");
}

static void follow_the_page(void)
{
	g_auto(GStrv) lines = g_strsplit(
		must("sed -n '/^```console/,/^```$/{/^```/!p}' \"$SOURCE/docs/tutorial.md\"").out,
		"\n", -1);
	const char *command = "", *printed = "";
	bool was_busy = false;
	for (char **line = lines; *line; line++) {
		if (g_str_has_prefix(*line, "$ cd ")) {
			assert_int_equal(g_chdir(*line + strlen("$ cd ")), 0);
		} else if (g_str_has_prefix(*line, "$ ")) {
			command = *line + strlen("$ ");
			printed = must("%s 2>&1", command).out;
			was_busy |=
				g_str_has_prefix(command, "sample-run") && newest_run_lost_cpu();
		} else if (!(was_busy && depends_on_load(command)) && !has_line(printed, *line)) {
			fail_msg("the tutorial shows\n%s\nbut `%s` printed\n%s", *line, command,
				 printed);
		}
	}
	if (was_busy)
		print_message(
			"the machine was busy: only output that holds under load was compared\n");
}

static json_t *routine_in(const char *profile, const char *name)
{
	return row_of(report_json(profile), "functions", "name", name);
}

static const char *advice_for(const char *routine)
{
	return string_of(row_of(report_json(text("first --focus %s", routine)), "findings",
				"property", "not_vectorized"),
			 "message");
}

static void the_tutorial_is_true_and_each_cure_works(void **state G_GNUC_UNUSED)
{
	const char *react = "chemistry::react", *detector = "detector::strongest_wave";
	must("ln -s \"$SOURCE/examples\" .");
	follow_the_page();

	assert_contains(advice_for(react), "-O3 -march=native");
	assert_between(number_of(routine_in("first", react), "vector_pct"), 0, 10);
	assert_between(number_of(routine_in("flags", react), "vector_pct"), 90, 100);

	assert_near(number_of(routine_in("flags", detector), "min_s"), 0, 0);
	json_t *spread = routine_in("spread", detector);
	assert_between(number_of(spread, "min_s") / number_of(spread, "max_s"), 0.25, 1);

	assert_contains(advice_for(detector), "several independent ones at once");
	assert_between(number_of(spread, "vector_pct"), 0, 10);
	assert_between(number_of(routine_in("last", detector), "vector_pct"), 90, 100);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {SCRATCH_TEST(the_tutorial_is_true_and_each_cure_works)};
	return RUN_TESTS(tests, argc, argv);
}

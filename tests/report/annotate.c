// Annotated source, from files however they were saved and wherever they are now.
#include "tests/support/support.h"

static const char SOURCE[] = "// A comment\n"
			     "int main(void)\n"
			     "{\n"
			     "\t// Stra\xc3\x9f"
			     "e\n"
			     "\tfor (volatile long i = 0; i < 50000000; i++) {}\n"
			     "\treturn 0;\n"
			     "}\n";

// The hot line has the cost, and it and its neighbours have their own numbers.
static void assert_listed(const char *arguments)
{
	const char *out = must("sample-annotate %s", arguments).out;
	assert_true(g_utf8_validate(out, -1, NULL));
	assert_contains(out, " 1 | // A comment\n");
	assert_contains(out, " 4 |         // Stra");
	assert_true(g_regex_match_simple("[0-9]% +5 \\|         for \\(volatile.*\\{\\}\n +6 ", out,
					 0, 0));
	assert_true(g_str_has_suffix(out, " 7 | }\n"));
}

static void however_a_file_was_saved_its_lines_are_right(void **state G_GNUC_UNUSED)
{
	static const char *const savers[] = {
		"cat",
		"sed 's/$/\\r/'",
		"tr '\\n' '\\r'",
		"sed '1s/^/\\xef\\xbb\\xbf/'",
		"iconv -f UTF-8 -t LATIN1",
		"head -c -1",
	};
	write_file("clean", SOURCE);
	for (size_t i = 0; i < G_N_ELEMENTS(savers); i++) {
		must("rm -rf p; %s < clean > a.c && cc -O1 -g a.c && sample-run -q -r 1000 -o p "
		     "./a.out",
		     savers[i]);
		assert_listed("-p p a.c");
	}
}

static void paths_may_have_spaces_and_accents(void **state G_GNUC_UNUSED)
{
	write_file("clean", SOURCE);
	must("mkdir 'mes données' && cd 'mes données' && cp ../clean 'été 1.c' && cc -O1 -g 'été "
	     "1.c' -o 'mon prog' &&"
	     "mkdir 'à part' && cp -r \"$BUILD/bin\" \"$BUILD/lib\" 'à part' &&"
	     "LC_ALL=C 'à part/bin/sample-run' -q -o 'résultat 1' './mon prog' 2> err && test ! -s "
	     "err");
	assert_listed("-p 'mes données/résultat 1' 'été 1.c'");
	assert_contains(string_of(row_of(report_json("'mes données/résultat 1'"), "functions",
					 "name", "main"),
				  "file"),
			"/mes données/été 1.c");
}

static void moved_sources_are_found_with_source_dir(void **state G_GNUC_UNUSED)
{
	must("mkdir -p old/src old/other");
	write_file("old/src/a.c", SOURCE);
	write_file("old/a.c", "a file of the same name\n");
	must("cc -O1 -g old/src/a.c && mv old new && sample-run -q -o without ./a.out && "
	     "sample-run -q -o with --source-dir new ./a.out");
	const char *out = must("sample-annotate -p without main").out;
	assert_contains(out, "--source-dir");
	assert_true(g_regex_match_simple("[0-9]% +5 \\|", out, 0, 0));
	assert_listed("-p without --source-dir new a.c");
	must("rm -r new");
	assert_listed("-p with src/a.c");
}

static void a_source_edited_since_the_build_is_flagged(void **state G_GNUC_UNUSED)
{
	write_file("a.c", SOURCE);
	must("cc -O1 -g a.c && touch -d '1 minute ago' a.out && sed -i '1i // new' a.c && "
	     "sample-run -q -o p ./a.out");
	assert_contains(must("sample-annotate -p p | tr -s ' \\n' ' '").out,
			"changed after the program was built");
}

static void control_characters_are_tamed(void **state G_GNUC_UNUSED)
{
	write_file("a.c", text("// \033]0;title\a \xe2\x80\xae 000\n%s", SOURCE));
	must("cc -O1 -g -w a.c && sample-run -q -o p ./a.out");
	assert_contains(must("sample-annotate -p p a.c").out, "// ?]0;title? ? 000");
}

static void a_huge_source_is_left_out_and_said_to_be(void **state G_GNUC_UNUSED)
{
	write_file("a.c", SOURCE);
	must("cc -O1 -g a.c && truncate -s 8G a.c && sample-run -q -o p ./a.out");
	assert_contains(must("sample-annotate -p p | tr -s ' \\n' ' '").out,
			"larger than the limit of 16 MiB");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(however_a_file_was_saved_its_lines_are_right),
		SCRATCH_TEST(paths_may_have_spaces_and_accents),
		SCRATCH_TEST(moved_sources_are_found_with_source_dir),
		SCRATCH_TEST(a_source_edited_since_the_build_is_flagged),
		SCRATCH_TEST(control_characters_are_tamed),
		SCRATCH_TEST(a_huge_source_is_left_out_and_said_to_be),
	};
	return RUN_TESTS(tests, argc, argv);
}

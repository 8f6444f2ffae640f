// The manual against itself and the product: its links, its messages and its JSON keys.
#include "tests/support/support.h"

#include <string.h>

static char **lines_of(const char *command)
{
	return g_strsplit(must("cd \"$SOURCE\" && %s", command).out, "\n", -1);
}

static void every_link_leads_to_a_page_and_a_heading(void **state G_GNUC_UNUSED)
{
	g_auto(GStrv) links = lines_of("grep -oE '\\]\\([^):]+\\)' *.md docs/*.md docs/*/*.md");
	assert_true(g_strv_length(links) > 1);
	for (char **link = links; **link; link++) {
		g_auto(GStrv) parts = g_regex_split_simple(":\\]\\(|#|\\)", *link, 0, 0);
		g_autofree char *folder = g_path_get_dirname(parts[0]);
		const char *page = *parts[1] ? text(SOURCE_DIR "/%s/%s", folder, parts[1])
					     : text(SOURCE_DIR "/%s", parts[0]);
		if (!g_file_test(page, G_FILE_TEST_EXISTS) ||
		    (*parts[2] &&
		     shell("sed -nE 's/^#+ //p' '%s' | tr 'A-Z ' a-z- | tr -cd 'a-z0-9_\\n-' | "
			   "grep -qx -e '%s'",
			   page, parts[2])
			     .status))
			fail_msg("this link leads nowhere: %s", *link);
	}
}

// A message is put together from parts, so a heading is known by its last words before any number.
static void troubleshooting_is_headed_by_real_messages(void **state G_GNUC_UNUSED)
{
	g_auto(GStrv) endings =
		lines_of("sed -n 's/^### //p' docs/troubleshooting.md | "
			 "sed -E 's/ (\\.\\.\\.|[0-9].*)$//' | grep -oE '([^ :]+ ){0,2}[^ ]+$'");
	assert_true(g_strv_length(endings) > 1);
	for (char **ending = endings; **ending; ending++)
		must("grep -aqF -e \"%s\" \"$BUILD\"/bin/*", *ending);
}

static void assert_keys_are_in(const char *page, json_t *value)
{
	const char *key;
	json_t *member;
	size_t i;
	json_array_foreach (value, i, member)
		assert_keys_are_in(page, member);
	json_object_foreach (value, key, member) {
		if (!g_regex_match_simple(text("`%s(\\[\\])?`", key), page, 0, 0))
			fail_msg("docs/json.md lacks the key %s", key);
		assert_keys_are_in(page, member);
	}
}

static void every_json_key_is_described(void **state G_GNUC_UNUSED)
{
	const char *page = must("cat \"$SOURCE/docs/json.md\"").out;
	must("cp -r \"$SOURCE\"/tests/formats/{hybrid-raw-1,profile-2.db,machine-1.machine} .");
	assert_keys_are_in(
		page,
		report_json(
			"hybrid-raw-1 --machine machine-1.machine --predict machine-1.machine"));
	assert_keys_are_in(page, command_json("sample-diff --json hybrid-raw-1 profile-2.db"));
	assert_keys_are_in(
		page,
		command_json("sample-diff --json --scaling strong hybrid-raw-1 profile-2.db"));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(every_link_leads_to_a_page_and_a_heading),
		SCRATCH_TEST(troubleshooting_is_headed_by_real_messages),
		SCRATCH_TEST(every_json_key_is_described),
	};
	return RUN_TESTS(tests, argc, argv);
}

// A call tree so large that its minor nodes are folded still shows whole.
#include "tests/support/support.h"
#include "tests/support/synthetic.h"

#include <string.h>

enum {
	STACKS = 12000, // each then has under 0.01% of the time
	DEPTH = 24
};

// Each stack is its own. Returns every path, with the ms under it.
static GHashTable *write_stacks(void)
{
	GHashTable *paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GString) stacks = g_string_new(NULL), path = g_string_new(NULL);
	for (unsigned i = 0; i < STACKS; i++) {
		g_string_assign(path, "main");
		unsigned turns = i * 2654435761U;
		for (int depth = 0; depth < DEPTH; depth++) {
			g_string_append(path, turns >> depth & 1 ? ";left" : ";right");
			int ms = GPOINTER_TO_INT(g_hash_table_lookup(paths, path->str));
			g_hash_table_insert(paths, g_strdup(path->str), GINT_TO_POINTER(ms + 1));
		}
		g_string_append_printf(stacks, "%s 1\n", path->str);
	}
	g_string_truncate(stacks, stacks->len - 1);
	g_hash_table_insert(paths, g_strdup("main"), GINT_TO_POINTER(STACKS));
	synthetic_write("p/raw/0.raw", &(struct synthetic_process){0, 1, RAW_EXITED,
								   .threads = {{stacks->str, 0}}});
	return paths;
}

static void every_node_is_listed_with_its_time(void **state G_GNUC_UNUSED)
{
	g_autoptr(GHashTable) paths = write_stacks();
	// depth, name, self_s and total_s
	const char *csv =
		must("sample-report p --view tree --csv | tail -n +2 | cut -d , -f 1,2,8,9").out;
	assert_between(
		number_after(
			must("echo rows $(sqlite3 p/profile.db 'SELECT count(*) FROM summaries')")
				.out,
			"rows "),
		STACKS, g_hash_table_size(paths) / 3.0);
	g_autoptr(GString) path = g_string_new(NULL);
	size_t lengths[DEPTH + 2] = {0};
	for (char *at = (char *)csv; *at; at++) {
		long depth = strtol(at, &at, 10);
		assert_in_range(depth, 0, DEPTH);
		size_t length = strcspn(at + 2, "]");
		g_string_append_printf(g_string_truncate(path, lengths[depth]), "%s%.*s",
				       depth ? ";" : "", (int)length, at + 2);
		lengths[depth + 1] = path->len;
		double self_s = g_ascii_strtod(at + length + 4, &at),
		       total_s = g_ascii_strtod(at + 1, &at);
		assert_near(self_s, depth == DEPTH ? 0.001 : 0, 1e-9);
		assert_near(total_s, GPOINTER_TO_INT(g_hash_table_lookup(paths, path->str)) / 1e3,
			    1e-9);
		assert_true(g_hash_table_remove(paths, path->str));
	}
	assert_int_equal(g_hash_table_size(paths), 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {SCRATCH_TEST(every_node_is_listed_with_its_time)};
	return RUN_TESTS(tests, argc, argv);
}

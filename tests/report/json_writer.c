// The writer's text is jansson's.
#include "report/json_writer.h"
#include "tests/support/support.h"

static void every_kind_of_value_is_written_as_jansson_writes_it(void **state G_GNUC_UNUSED)
{
	json_t *value = json_loads(
		"{\"empty\": [[], {}], \"a\\\"\\u001b\": [null, true, false, \"\", \"/\\u007f\"],"
		" \"text\": \"\\\\\\n\\u00e9\\ud83d\\ude00\", \"whole\": [0, -1, "
		"-9223372036854775808],"
		" \"real\": [0.0, -0.0, 1.0, 1e-7, -1.2345678901234e300], \"many\": []}",
		0, NULL);
	// More than its buffer and its recent reals hold.
	for (int i = 0; i < 20000; i++)
		json_array_append_new(json_object_get(value, "many"), json_real(i % 7000 / 7.0));
	g_autofree char *long_text = g_strnfill(100000, 'x'), *written = NULL;
	json_object_set_new(value, "long", json_string(long_text));
	FILE *out = open_memstream(&written, &(size_t){0});
	struct json_writer *writer = json_writer_create(out);
	json_writer_put(writer, NULL, value);
	json_writer_destroy(writer);
	fclose(out);
	g_autofree char *dumped = json_dumps(value, JSON_INDENT(1) | JSON_ENSURE_ASCII |
							    JSON_REAL_PRECISION(JSON_DIGITS)),
			*expected = g_strconcat(dumped, "\n", NULL);
	assert_string_equal(written, expected);
	json_decref(value);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_kind_of_value_is_written_as_jansson_writes_it)};
	return RUN_TESTS(tests, argc, argv);
}

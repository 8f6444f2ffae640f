// The codec of blobs: their stored bytes, and checking and renumbering them.
#include "profile/mpi_values.h"
#include "profile/timeline.h"
#include "profile/trace_key.h"
#include "profile/values.h"
#include "profile/work.h"
#include "tests/support/support.h"

#define BYTES(...) g_bytes_new((uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

static void assert_blob(GBytes *found, GBytes *expected)
{
	assert_int_equal(g_bytes_get_size(found), g_bytes_get_size(expected));
	assert_true(g_bytes_equal(found, expected));
	g_bytes_unref(found);
	g_bytes_unref(expected);
}

// Of two ranks, with three rows in every other table.
static bool is_valid(const struct blob_format *format, GBytes *bytes)
{
	g_autoptr(GBytes) blob = bytes;
	g_autoptr(Profile) profile = profile_create();
	for (int table = 0; table < TABLES; table++)
		g_array_set_size(profile->tables[table], 3);
	run_of(profile)->ranks = 2;
	return blob_is_valid(profile, format, blob);
}

// In every table, 0 becomes 200, 1 becomes NONE and 2 becomes 5.
static GBytes *renumbered(const struct blob_format *format, GBytes *bytes)
{
	g_autoptr(GBytes) blob = bytes;
	g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int));
	g_array_append_vals(ids, (int[]){200, NONE, 5}, 3);
	GArray *new_ids[TABLES];
	for (int table = 0; table < TABLES; table++)
		new_ids[table] = ids;
	return g_byte_array_free_to_bytes(blob_renumber(format, blob_begin(blob), new_ids));
}

static void values_are_written_as_their_format_says(void **state G_GNUC_UNUSED)
{
	GByteArray *direct = g_byte_array_new(), *described = g_byte_array_new();
	struct value value = {300, 2, 7, 1ULL << 40};
	values_append(direct, value);
	blob_append(described, &value_format, &value, NULL);
	assert_blob(g_byte_array_free_to_bytes(direct), g_byte_array_free_to_bytes(described));
}

static void numbers_out_of_range_are_refused(void **state G_GNUC_UNUSED)
{
	assert_true(is_valid(&value_format, BYTES(2, 2, 9, 9)));
	assert_false(is_valid(&value_format, BYTES(3, 2, 9, 9)));
	assert_false(is_valid(&value_format, BYTES(2, 2, 9, 0x80)));
	assert_true(is_valid(&mpi_value_format, BYTES(MPI_TRAFFIC, 0, 99, 1, 1)));
	assert_false(is_valid(&mpi_value_format, BYTES(MPI_SIZES, 0, 1, 1, 1)));
	assert_true(is_valid(&mpi_value_format,
			     BYTES(MPI_WAIT, 1, 0, 1, 1, 0, 0, 0, 2, 0, 0, 3, 0, 0)));
	assert_false(is_valid(&mpi_value_format,
			      BYTES(MPI_WAIT, 1, 0, 1, 1, 0, 0, 0, 3, 0, 0, 3, 0, 0)));
	assert_true(is_valid(&work_list_format, BYTES(2, 0, 0, 2, 0, 0)));
	assert_false(is_valid(&work_list_format, BYTES(4, 0, 0, 2, 0, 0)));
	assert_true(is_valid(&trace_key_format, BYTES(1, 3, 1, 0, 3, 0)));
	assert_false(is_valid(&trace_key_format, BYTES(1, 3, 1, 0, 4, 0)));
	assert_false(is_valid(&trace_key_format, BYTES(0, 2, 0, 3)));
}

static void renumbering_changes_ids_alone(void **state G_GNUC_UNUSED)
{
	assert_blob(renumbered(&value_format, BYTES(0, 2, 1, 2, 2, 1, 9, 9)),
		    BYTES(200, 1, 5, 1, 2));
	assert_blob(renumbered(&timeline_format, BYTES(0, 2, 3, 1)), BYTES(0, 2, 6, 1));
	assert_blob(renumbered(&trace_key_format, BYTES(1, 3, 1, 2, 3, 0)),
		    BYTES(1, 6, 1, 2, 6, 0));
}

static void steps_pass_over_a_dropped_record(void **state G_GNUC_UNUSED)
{
	// Locations 0, 1 and 2, with 5, 9 and 4 executions.
	assert_blob(renumbered(&work_list_format, BYTES(0, 10, 0, 2, 8, 0, 2, 9, 2, 7)),
		    BYTES(0x90, 3, 10, 0, 0x85, 3, 1, 2, 7));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(values_are_written_as_their_format_says),
		SCRATCH_TEST(numbers_out_of_range_are_refused),
		SCRATCH_TEST(renumbering_changes_ids_alone),
		SCRATCH_TEST(steps_pass_over_a_dropped_record),
	};
	return RUN_TESTS(tests, argc, argv);
}

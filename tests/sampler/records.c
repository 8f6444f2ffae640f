// The records that the sampler encodes, as they stand in its writer's block.
#include "base/cursor.h"
#include "sampler/safe/output/perf_map.h"
#include "sampler/safe/stacks/frames.h"
#include "sampler/safe/system/process.h"
#include "tests/support/support.h"

#include <unistd.h>

static struct raw_writer writer;

// Past the header of a file, nothing is written until a block is full.
static void start(void)
{
	raw_writer_begin(&writer, -1, sizeof(struct raw_header));
}

static struct cursor fields_of_first(enum raw_record type)
{
	size_t header = sizeof(struct raw_block_header);
	struct cursor block = cursor_over(writer.block + header, writer.used - header);
	assert_int_equal(cursor_number(&block), type);
	return cursor_take(&block, cursor_number(&block));
}

static void a_record_may_have_any_number_of_fields(void **state G_GNUC_UNUSED)
{
	struct raw_field fields[200];
	for (size_t i = 0; i < LENGTH(fields); i++)
		fields[i] = RAW_NUMBER(i * i);
	start();
	raw_writer_put(&writer, RAW_TIMES, fields, LENGTH(fields));
	struct cursor record = fields_of_first(RAW_TIMES);
	for (size_t i = 0; i < LENGTH(fields); i++)
		assert_int_equal(cursor_number(&record), i * i);
	assert_ptr_equal(record.at, record.end);
}

// The first write of a forked child is whole, and may come before the child has a map.
static void a_child_copies_its_perf_map_from_the_start(void **state G_GNUC_UNUSED)
{
	const char *path = text("/tmp/perf-%d.map", getpid()), *line = "2000 10 of_the_child\n";
	process.pid = getpid();
	frames_generated.count = 1;
	assert_true(g_file_set_contents(path, "1000 10 parent\n", -1, NULL));
	start();
	perf_map_write(&writer, true);
	unlink(path);

	start();
	perf_map_write(&writer, true);
	assert_true(g_file_set_contents(path, line, -1, NULL));
	perf_map_write(&writer, false);
	unlink(path);
	struct cursor record = fields_of_first(RAW_PERF_MAP);
	assert_int_equal(cursor_number(&record), strlen(line));
	assert_memory_equal(record.at, line, strlen(line));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_record_may_have_any_number_of_fields),
		cmocka_unit_test(a_child_copies_its_perf_map_from_the_start),
	};
	return RUN_TESTS(tests, argc, argv);
}

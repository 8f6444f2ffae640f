// Programs that the wrappers of calls on files, and the hooks of --memory, could disturb.
#include "tests/sampler/harm_support.h"

static json_t *writes_to(const char *file)
{
	json_t *row;
	size_t i;
	json_array_foreach (json_object_get(report_json("profile"), "io"), i, row)
		if (!strcmp(string_of(row, "call"), "write") &&
		    !json_is_null(json_object_get(row, "target")) &&
		    g_str_has_suffix(string_of(row, "target"), file))
			return row;
	return NULL;
}

static void calls_on_files_give_what_they_give_alone(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases file_results")
	assert_non_null(writes_to("/data"));
}

static void another_tool_and_its_allocator_use_files_too(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(
		trial, "sh -c 'LD_PRELOAD=$HARM/libio_tool.so:$LD_PRELOAD exec cases file_results'")
	assert_contains(trial.profiled.out, "the tool saw 2 writes");
	WITH_EACH_SOURCE(
		trial, "sh -c 'LD_PRELOAD=$LD_PRELOAD:$HARM/libio_tool.so exec cases file_results'")
	assert_non_null(writes_to("/data"));
}

static void threads_are_cancelled_in_a_read(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases cancelled_in_read")
	assert_has_its_time(report_json("profile"), trial.profiled, "work");
}

static void a_vfork_child_leaves_its_parents_files_alone(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases files_in_vfork")
	{
		assert_null(writes_to("/childs"));
		assert_near(number_of(writes_to("/parents"), "bytes"), 100, 0);
	}
}

static void handlers_use_files_and_jump_out_of_calls(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases files_from_handlers")
	assert_has_its_time(report_json("profile"), trial.profiled, "work");
}

static void no_call_is_interrupted_while_threads_come_and_go(void **state G_GNUC_UNUSED)
{
	WITH_EACH_SOURCE(trial, "cases sleeping_storm", .rate_hz = 5000)
	assert_true(run_is_complete(report_json("profile")));
}

static void threads_free_each_others_blocks_under_memory(void **state G_GNUC_UNUSED)
{
	assert_string_equal(
		must("sample-run -q --memory -o profile $HARM/cases allocation_storm").out,
		must("$HARM/cases allocation_storm").out);
	json_t *row = row_of(report_json("profile"), "memory", "function", "allocate_and_free");
	assert_between(number_of(row, "live_bytes"), 0, 256 * (8 << 15));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(calls_on_files_give_what_they_give_alone),
		SCRATCH_TEST(another_tool_and_its_allocator_use_files_too),
		SCRATCH_TEST(threads_are_cancelled_in_a_read),
		SCRATCH_TEST(a_vfork_child_leaves_its_parents_files_alone),
		SCRATCH_TEST(handlers_use_files_and_jump_out_of_calls),
		SCRATCH_TEST(no_call_is_interrupted_while_threads_come_and_go),
		SCRATCH_TEST(threads_free_each_others_blocks_under_memory),
	};
	return RUN_HARM_TESTS(tests, argc, argv);
}

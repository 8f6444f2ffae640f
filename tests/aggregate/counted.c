// Counted runs from known raw files: what they add to a profile, and all that can go wrong.
#include "aggregate/raw/job.h"
#include "profile/database.h"
#include "tests/support/support.h"
#include "tests/support/synthetic.h"

#include <unistd.h>

// 1,000 calls of 1,000,000 trips.
#define DENSE                                                                                      \
	"app@dense dense_loop 1000\n"                                                              \
	"app@dense_loop dense_out 1000000000\n"                                                    \
	"app@dense_out dense_end 1000 falls\n"
static const double DENSE_INSTRUCTIONS = 6000002000, DENSE_FLOPS = 9e9;

static const struct synthetic_process PLAIN = {.ending = RAW_EXITED,
					       .clock_khz = 2000000,
					       .threads = {{.stacks = "main;app@dense_loop 1000"}}};
static const struct synthetic_process COUNTED = {
	.ending = RAW_EXITED,
	.job = "second",
	.not_counted = "",
	.threads = {{.stacks = "copies 1200", .blocks = DENSE}}};

static void build(const char *name, const char *flags)
{
	skip_unless("[ $(uname -m) = x86_64 ]", "counting works on x86-64 only");
	must("gcc -g -shared -nostdlib -Wl,--build-id %s \"$PROGRAMS\"/count/flops_blocks.s -o %s",
	     flags, name);
}

static void write_ranks(const char *directory, struct synthetic_process process)
{
	for (process.rank = 0; process.rank < MAX(process.size, 1); process.rank++)
		synthetic_write(text("p/%s/%d.raw", directory, process.rank), &process);
}

static void start(struct synthetic_process plain)
{
	must("rm -rf p");
	build("app", "");
	write_ranks("raw", plain);
}

static json_t *count(struct synthetic_process counted)
{
	write_ranks("counted", counted);
	return report_json("p");
}

static const char *said(const char *options)
{
	return must("sample-report p %s | tr -s ' \\n' ' '", options).out;
}

static json_t *function(json_t *report, const char *name)
{
	return row_of(report, "functions", "name", name);
}

static json_t *run(json_t *report)
{
	return json_object_get(report, "run");
}

#define assert_is(object, key, value) assert_near(number_of(object, key), value, 1e-6)
#define assert_absent(object, key) assert_true(json_is_null(json_object_get(object, key)))

static void counts_and_rates_reach_every_view(void **state G_GNUC_UNUSED)
{
	start(PLAIN);
	json_t *report = count(COUNTED), *dense = function(report, "dense");
	assert_string_equal(string_of(run(report), "counts"), "counted");
	assert_true(json_is_true(json_object_get(run(report), "counts_exact")));
	assert_true(json_is_integer(json_object_get(dense, "instructions")));
	assert_is(dense, "self_s", 1);
	assert_is(dense, "instructions", DENSE_INSTRUCTIONS);
	assert_is(dense, "flops", DENSE_FLOPS);
	assert_is(dense, "double_flops", 8e9);
	assert_is(dense, "single_flops", 1e9);
	assert_is(dense, "divides", 1e9);
	assert_is(dense, "loaded_bytes", 32e9 + 8000);
	assert_is(dense, "vector_pct", 800 / 9.0);
	assert_is(dense, "vector_bits", 256);
	assert_is(dense, "calls", 1000);
	assert_is(row_of(report, "loops", "function", "dense"), "trips", 1e6);
	assert_is(row_of(report, "lines", "function", "dense"), "executions", 1e9);
	for (const char **view = (const char *[]){"summary", "functions", "lines", "loops", "tree",
						  "callers", "modules", "ranks", "threads", NULL};
	     *view; view++) {
		assert_contains(said(text("--view %s", *view)), " 3.00 9.00 ");
		assert_contains(said(text("--view %s", *view)),
				"~ from counted instructions at a measured 2.0 GHz");
	}
	assert_contains(said(""), "Counts are exact");
	assert_lacks(said(""), "--count");
	assert_contains(said("--view work"), "1.00k 6.00G 9.00G 89% 256 0.28 dense");
	assert_contains(must("sample-annotate -p p --asm dense | tr -s ' '").out,
			"1.00G 8.00G 100% ");
	assert_string_equal(must("ls p").out, "profile.db\n");
}

static void only_calls_count_as_calls(void **state G_GNUC_UNUSED)
{
	build("app", "-g0"); // the assembler's lines would tell a function's pieces apart
	write_ranks("raw", PLAIN);
	struct synthetic_process counted = COUNTED;
	counted.threads[0].blocks = DENSE "app@spin spin_test 103\n"
					  "app@spin_test spin_out 100 falls\n"
					  "app@spin_out spin_end 10 falls\n"
					  "app@spin.cold spin_cold_end 3\n"
					  "app@fill split_end 5\n"
					  "app@fill split 640 repeats\n"
					  "app@split.part.0 split_part_end 7\n"
					  "app@split._omp_fn.0 split_body_end 40\n";
	json_t *report = count(counted);
	assert_is(function(report, "spin"), "calls", 10);
	assert_is(function(report, "spin"), "instructions", 2 * 103 + 100 + 10 + 3);
	assert_is(function(report, "fill"), "instructions", 5);
	assert_is(function(report, "fill"), "stored_bytes", 8 * 640);
	// Two came from a caller that the head was inlined into.
	assert_is(function(report, "split"), "calls", 7);
	assert_is(function(report, "split"), "instructions", 5 + 7 + 40);
	assert_absent(function(report, "split"), "ipc");
}

static void ranks_and_threads_have_their_own_counts(void **state G_GNUC_UNUSED)
{
	struct synthetic_process plain = PLAIN, counted = COUNTED;
	plain.size = counted.size = 3;
	plain.threads[1].stacks = "app@dense_loop 500";
	counted.threads[1] = (struct synthetic_thread){
		.stacks = "copies 1", .blocks = "app@dense_loop dense_out 100000000"};
	start(plain);
	assert_is(function(count(counted), "dense"), "flops", 3 * 9.9e9);
	assert_is(function(report_json("p --rank 1,2"), "dense"), "flops", 2 * 9.9e9);
	assert_is(function(report_json("p --rank 2 --thread 1"), "dense"), "ipc", 0.6);
	g_autoptr(Profile) profile = database_read("p/profile.db", false, NULL);
	double most = 0;
	for (int id = 0; id < profile_count(profile, TABLE_ROWS); id++)
		most = MAX(most, row_at(profile, id)->most_instructions);
	assert_near(most, DENSE_INSTRUCTIONS + 6e8, 0);
}

static void spinning_is_left_out_of_rates(void **state G_GNUC_UNUSED)
{
	struct synthetic_process plain = PLAIN, counted = COUNTED;
	build("libgomp.so.1", "-Wl,--build-id=0x01");
	build("libsample-count.so", "-Wl,--build-id=0x02");
	plain.threads[0].stacks =
		"main;app@dense_loop 1000\nmain;libgomp.so.1@spin 2000\nmain;MPI_Wait 1000";
	counted.threads[0].stacks = "copies 1000\nmain;MPI_Wait 5";
	counted.threads[0].blocks = DENSE
		"libgomp.so.1@spin spin_test 5000000000\nlibsample-count.so@split split_end 99";
	start(plain);
	json_t *report = count(counted),
	       *job = json_array_get(json_object_get(report, "counters"), 0);
	assert_is(job, "instructions", DENSE_INSTRUCTIONS);
	assert_is(job, "ipc", 3.000001);
	assert_is(row_of(report, "tree", "name", "[main]"), "gflops", 9);
	assert_absent(function(report, "spin"), "ipc");
	assert_null(find_row(report, "functions", "name", "split"));
	assert_lacks(said(""), "Warning");
}

static void real_cycles_replace_the_estimate(void **state G_GNUC_UNUSED)
{
	struct synthetic_process plain = PLAIN;
	plain.events[0] = (struct synthetic_event){"cycles", RAW_ROLE_CYCLES, 0, 100, 0};
	plain.threads[0].stacks = "main;app@dense_loop 1000 4e9";
	start(plain);
	assert_contains(said(""), "No flop rate");
	assert_contains(said(""), "--count runs the command twice");
	assert_is(function(count(COUNTED), "dense"), "ipc", 1.5);
	assert_lacks(said(""), "~");
	assert_lacks(said(""), "No flop rate");
}

static void rates_need_samples_and_a_call_path_of_their_own(void **state G_GNUC_UNUSED)
{
	struct synthetic_process plain = PLAIN, counted = COUNTED;
	plain.threads[0].stacks =
		"main;left;app@dense_loop 500\nmain;right;app@dense_loop 500\nmain;app@spin 20";
	counted.threads[0].blocks = DENSE "app@spin spin_test 1000";
	start(plain);
	json_t *report = count(counted);
	assert_absent(function(report, "spin"), "ipc");
	assert_absent(row_of(report, "tree", "name", "[left]"), "gflops");
	assert_absent(row_of(report, "tree", "name", "[left]"), "flops");
	assert_is(row_of(report, "tree", "name", "[main]"), "flops", 9e9);
	assert_is(row_of(report, "tree", "name", "[main]"), "gflops", 9 / 1.02);
}

static void a_function_that_was_missed_has_no_rates(void **state G_GNUC_UNUSED)
{
	struct synthetic_process plain = PLAIN, counted = COUNTED;
	plain.threads[0].stacks = "main;app@dense_loop 1000\nmain;app@spin 1000";
	counted.threads[0].stacks = "copies 1500\nmain;app@spin 500";
	counted.threads[0].blocks = DENSE "app@spin spin_test 1000000000";
	start(plain);
	json_t *report = count(counted);
	assert_is(function(report, "dense"), "gflops", 9);
	assert_absent(function(report, "spin"), "ipc");
	assert_absent(row_of(report, "loops", "function", "spin"), "ipc");
	assert_absent(json_array_get(json_object_get(report, "counters"), 0), "ipc");
	assert_contains(said(""), "Counts cover 75.0% of");
	assert_contains(said("--view work"), ">2.00G");

	counted = COUNTED;
	counted.departures = 1;
	assert_true(json_is_false(json_object_get(run(count(counted)), "counts_exact")));
}

static void assert_refused(const char *reason)
{
	must("sample-merge p");
	assert_contains(said(""), reason);
	json_t *report = report_json("p");
	assert_string_equal(string_of(run(report), "counts"), "none");
	assert_is(function(report, "dense"), "self_s", 2);
	assert_absent(function(report, "dense"), "instructions");
	must("rm -rf p/counted");
}

static void a_counted_run_that_failed_leaves_the_profile_as_it_was(void **state G_GNUC_UNUSED)
{
	struct synthetic_process plain = PLAIN, good = COUNTED, bad;
	plain.size = good.size = 2;
	start(plain);
	write_ranks("counted", good);
	assert_true(job_write(&(struct job){.key = "second", .ended = true, .exit_status = 3},
			      "p/counted", true, NULL));
	write_file("p/counted.log", "");
	assert_refused("it exited with status 3. Its output is in p/counted.log.");

	bad = good, bad.code = 4;
	write_ranks("counted", bad);
	assert_refused("rank 0 exited with status 4");
	bad = good, bad.ending = RAW_SIGNALLED, bad.code = 11;
	write_ranks("counted", bad);
	assert_refused("rank 0 died of signal 11");
	bad = good, bad.threads[0].blocks = NULL, bad.not_counted = "no executable memory";
	write_ranks("counted", bad);
	assert_refused("gave no counts: no executable memory.");
	bad = good, bad.size = 3;
	write_ranks("counted", bad);
	assert_refused("it had 3 ranks, and the plain run 2");
	bad = good, bad.program = "/bin/other";
	build("other", "-Wl,--build-id=0x03");
	bad.threads[0].blocks = "other@dense dense_end 1";
	write_ranks("counted", bad);
	assert_refused("it ran other, and the plain run app");

	write_ranks("counted", good);
	must("truncate -s -30 p/counted/1.raw");
	assert_refused("counted/1.raw: cut short");
	write_ranks("counted", good);
	must("echo text > p/counted/0.raw");
	assert_refused("counted/0.raw: not a raw file");

	write_ranks("counted", good);
	must("mv p/counted/1.raw .");
	assert_contains(said(""), "1 of its 2 ranks left no file");
	must("mv 1.raw p/counted");
	assert_is(function(report_json("p"), "dense"), "flops", 2 * DENSE_FLOPS);
	assert_lacks(said(""), "Warning");
}

static void counts_of_another_build_are_refused(void **state G_GNUC_UNUSED)
{
	struct synthetic_process plain = PLAIN;
	plain.threads[0].stacks = "main;app@dense_loop 2000";
	for (int with_id = 0; with_id < 2; with_id++) {
		must("rm -rf p");
		build("app", with_id ? "" : "-Wl,--build-id=none");
		write_ranks("raw", plain);
		must("sample-merge p");
		build("app", with_id ? "-Wl,--build-id=0x04"
				     : "-Wl,--build-id=none -Wl,-soname,longer_than_before");
		must("touch -d '1 hour ago' app");
		write_ranks("counted", COUNTED);
		assert_refused("it ran another build of app");
	}
}

static void other_traffic_is_told_but_polling_is_not(void **state G_GNUC_UNUSED)
{
	struct synthetic_process plain = PLAIN, counted = COUNTED;
	plain.threads[0].stacks = "main;app@dense_loop 1000\nmain;MPI_Send 1\nmain;MPI_Test 1";
	counted.threads[0].stacks =
		"copies 1000\nmain;MPI_Send 9\nmain;MPI_Test 1\nmain;MPI_Test 1";
	start(plain);
	assert_is(function(count(counted), "dense"), "gflops", 9);
	assert_lacks(said(""), "different work");
	counted.threads[0].stacks = "copies 1000\nmain;MPI_Send 1\nmain;MPI_Send 1";
	json_t *dense = function(count(counted), "dense");
	assert_contains(said(""),
			"different work: it called MPI_Send 2 times, and the plain run 1.");
	assert_absent(dense, "gflops");
	assert_is(dense, "flops", DENSE_FLOPS);
}

static void skipping_a_set_up_call_keeps_the_rates(void **state G_GNUC_UNUSED)
{
	struct synthetic_process plain = PLAIN, counted = COUNTED;
	plain.threads[0].stacks = "main;app@dense_loop 1000\nmain;MPI_Send 1\nmain;MPI_Allgather 1";
	counted.threads[0].stacks = "copies 1000\nmain;MPI_Send 1";
	start(plain);
	assert_is(function(count(counted), "dense"), "gflops", 9);
	assert_contains(said(""), "it called MPI_Allgather 0 times, and the plain run 1.");
	assert_lacks(said(""), "are exact");
}

static void counts_are_replaced_only_by_better_ones(void **state G_GNUC_UNUSED)
{
	struct synthetic_process again = COUNTED;
	start(PLAIN);
	must("sample-merge --keep-raw p");
	again.threads[0].blocks = DENSE DENSE "app@spin spin_test 1";
	assert_is(function(count(again), "dense"), "flops", 2 * DENSE_FLOPS);
	assert_null(find_row(count(COUNTED), "functions", "name", "spin"));
	again.code = 1;
	count(again);
	assert_contains(said(""), "the earlier counts stay: rank 0 exited with status 1");

	must("test -d p/raw -a ! -e p/counted && sample-merge p");
	json_t *report = report_json("p --thread 0");
	assert_is(function(report, "dense"), "instructions", DENSE_INSTRUCTIONS);
	assert_is(function(report, "dense"), "gflops", 9);
	assert_is(row_of(report, "loops", "function", "dense"), "trips", 1e6);
	assert_is(row_of(report, "loops", "function", "dense"), "gflops", 9);
	assert_string_equal(must("ls p").out, "profile.db\nprofile.html\n");
}

static void a_counted_run_that_goes_on_is_left_alone(void **state G_GNUC_UNUSED)
{
	start(PLAIN);
	write_ranks("counted", COUNTED);
	struct job job = {.key = "second",
			  .host = (char *)g_get_host_name(),
			  .pid = getpid(),
			  .start_ticks = process_start_ticks(getpid())};
	assert_true(job_write(&job, "p/counted", true, NULL));
	assert_contains(said(""), "A counted run has not ended yet");
	job.ended = true;
	assert_true(job_write(&job, "p/counted", true, NULL));
	must("sample-merge --keep-raw p && test -f p/counted/0.raw");
	assert_is(function(report_json("p"), "dense"), "flops", DENSE_FLOPS);
	assert_lacks(said(""), "not ended");
}

static void a_plain_profile_ends_with_the_offer(void **state G_GNUC_UNUSED)
{
	start(PLAIN);
	assert_contains(must("sample-report p | tail -1").out, "--count runs the command twice");
	assert_contains(said("--view work"), "No counts");
}

static void a_released_profile_can_be_written_again(void **state G_GNUC_UNUSED)
{
	g_autoptr(Profile) old =
		database_read(SOURCE_DIR "/tests/formats/profile-2.db", true, NULL);
	assert_true(database_write(old, "new.db", NULL));
	assert_true(json_equal(report_json("new.db --rank 1"),
			       report_json("\"$SOURCE\"/tests/formats/profile-2.db --rank 1")));
}

static void counts_at_an_impossible_location_are_refused(void **state G_GNUC_UNUSED)
{
	start(PLAIN);
	count(COUNTED);
	g_autoptr(Profile) profile = database_read("p/profile.db", true, NULL);
	g_bytes_unref(thread_values_at(profile, 0)->counted);
	thread_values_at(profile, 0)->counted = g_bytes_new("\xfe\x7f\x02\x00", 4);
	assert_true(database_write(profile, "p/profile.db", NULL));
	assert_contains(shell("sample-report p --rank 0").err, "thread_values is impossible");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(counts_and_rates_reach_every_view),
		SCRATCH_TEST(only_calls_count_as_calls),
		SCRATCH_TEST(ranks_and_threads_have_their_own_counts),
		SCRATCH_TEST(spinning_is_left_out_of_rates),
		SCRATCH_TEST(real_cycles_replace_the_estimate),
		SCRATCH_TEST(rates_need_samples_and_a_call_path_of_their_own),
		SCRATCH_TEST(a_function_that_was_missed_has_no_rates),
		SCRATCH_TEST(a_counted_run_that_failed_leaves_the_profile_as_it_was),
		SCRATCH_TEST(counts_of_another_build_are_refused),
		SCRATCH_TEST(other_traffic_is_told_but_polling_is_not),
		SCRATCH_TEST(skipping_a_set_up_call_keeps_the_rates),
		SCRATCH_TEST(counts_are_replaced_only_by_better_ones),
		SCRATCH_TEST(a_counted_run_that_goes_on_is_left_alone),
		SCRATCH_TEST(a_plain_profile_ends_with_the_offer),
		SCRATCH_TEST(a_released_profile_can_be_written_again),
		SCRATCH_TEST(counts_at_an_impossible_location_are_refused),
	};
	return RUN_TESTS(tests, argc, argv);
}

// Counts and rates from known raw files, for the CPUs and the troubles that no test machine has.
#include "tests/support/support.h"
#include "tests/support/synthetic.h"

#include <errno.h>

#define CYCLES                                                                                     \
	{                                                                                          \
		"cycles", RAW_ROLE_CYCLES, 0, 100, 0                                               \
	}
#define INSTRUCTIONS(running_pct)                                                                  \
	{                                                                                          \
		"instructions", RAW_ROLE_INSTRUCTIONS, 0, running_pct, 0                           \
	}
#define SCALAR                                                                                     \
	{                                                                                          \
		"scalar", RAW_ROLE_SCALAR_FLOPS, 1, 100, 0                                         \
	}
#define VECTOR(error)                                                                              \
	{                                                                                          \
		"vector", RAW_ROLE_VECTOR_FLOPS, 4, 50, error                                      \
	}
#define EVENT(name, running_pct, error)                                                            \
	{                                                                                          \
		name, RAW_ROLE_OTHER, 0, running_pct, error                                        \
	}

// At 1 GHz.
#define STACKS                                                                                     \
	"main;dense 2000 2e9 6e9 1e9 1e9\n"                                                        \
	"main;sparse 1000 1e9 5e8 2e8 0\n"                                                         \
	"main;brief 10 1e7 1e7 1e6 0\n"                                                            \
	"main;MPI_Wait 1000 1e9 2e9 0 0"

static json_t *report_of(struct synthetic_process process)
{
	process.size = 2;
	process.ending = RAW_EXITED;
	process.threads[0].stacks = STACKS;
	for (process.rank = 0; process.rank < process.size; process.rank++)
		synthetic_write(text("p/raw/%d.raw", process.rank), &process);
	return report_json("p");
}

static const char *said(void)
{
	return must("sample-report p | tr -s ' \\n' ' '").out;
}

static void assert_null_at(json_t *object, const char *key)
{
	assert_true(json_is_null(json_object_get(object, key)));
}

static void each_function_has_its_own_rates(void **state G_GNUC_UNUSED)
{
	json_t *report = report_of((struct synthetic_process){
		.events = {CYCLES, INSTRUCTIONS(100), SCALAR, VECTOR(0)}});
	json_t *dense = row_of(report, "functions", "name", "[dense]"),
	       *sparse = row_of(report, "functions", "name", "[sparse]");
	assert_string_equal(string_of(json_object_get(report, "run"), "counts"), "hardware");
	assert_near(number_of(dense, "self_s"), 4, 1e-6);
	assert_near(number_of(dense, "instructions"), 12e9, 10);
	assert_near(number_of(dense, "ipc"), 3, 1e-6);
	assert_near(number_of(dense, "flops"), 10e9, 10);
	assert_near(number_of(dense, "gflops"), 2.5, 1e-6);
	assert_near(number_of(dense, "vector_pct"), 80, 1e-6);
	assert_near(number_of(sparse, "ipc"), 0.5, 1e-6);
	assert_near(number_of(sparse, "vector_pct"), 0, 0);
	assert_contains(said(),
			"IPC Gflop/s Vector Function 49.9% 4.00 2.00 r0 3.00 2.50 80% [dense]");
	assert_near(number_of(row_of(report, "tree", "name", "[main]"), "instructions"), 2 * 8.51e9,
		    10);
}

static void rates_of_few_samples_and_of_waits_are_withheld(void **state G_GNUC_UNUSED)
{
	json_t *report = report_of((struct synthetic_process){
		.events = {CYCLES, INSTRUCTIONS(100), SCALAR, VECTOR(0)}});
	assert_near(number_of(row_of(report, "functions", "name", "[brief]"), "instructions"), 2e7,
		    10);
	assert_null_at(row_of(report, "functions", "name", "[brief]"), "ipc");
	assert_null_at(row_of(report, "functions", "name", "[brief]"), "gflops");
	assert_null_at(row_of(report, "functions", "name", "MPI_Wait"), "ipc");
	assert_null_at(row_of(report, "modules", "name", "[MPI]"), "ipc");
}

static void the_counters_view_has_totals_for_the_job_and_each_rank(void **state G_GNUC_UNUSED)
{
	json_t *report = report_of((struct synthetic_process){
		.events = {CYCLES, INSTRUCTIONS(25), EVENT("branches", 100, 0),
			   EVENT("branch-misses", 100, 0)}});
	json_t *job = json_array_get(json_object_get(report, "counters"), 0),
	       *rank = json_array_get(json_object_get(report, "counters"), 2);
	assert_null_at(job, "rank");
	assert_near(number_of(job, "instructions"), 2 * 8.51e9, 10);
	assert_near(number_of(job, "ghz"), 1, 1e-6);
	assert_near(number_of(job, "branch_miss_pct"), 100 / 1.201, 1e-6);
	assert_near(number_of(job, "peak_bytes"), 2 << 20, 0);
	assert_near(number_of(rank, "rank"), 1, 0);
	assert_near(number_of(rank, "ipc"), 8.51 / 4.01, 1e-6);
	assert_null_at(job, "flops");
	assert_contains(said(), "scaled up from the time that each ran: instructions 25%.");
	assert_contains(must("sample-report p --view counters").out,
			"17,020,000,000  instructions\n");
}

static void what_was_not_counted_is_never_zero(void **state G_GNUC_UNUSED)
{
	json_t *report = report_of((struct synthetic_process){
		.events = {CYCLES, EVENT("starved", 0, 0), SCALAR, VECTOR(ENOENT),
			   EVENT("absent", 0, ENOENT), EVENT("mute", 100, 0)}});
	json_t *dense = row_of(report, "functions", "name", "[dense]");
	for (const char **name = (const char *[]){"starved", "absent", "mute", NULL}; *name; name++)
		assert_null_at(json_object_get(dense, "events"), *name);
	assert_null_at(dense, "flops");
	assert_null_at(dense, "ipc");
	assert_contains(said(), "starved never got a counter");
	assert_contains(said(), "Cannot count absent: this CPU or kernel cannot sample it");
	assert_contains(said(), "Cannot count flops");
	assert_contains(said(), "mute opened but counted nothing");
}

static double seconds_at_two_clock_rates(bool is_version_1)
{
	synthetic_write("p/raw/0.raw",
			&(struct synthetic_process){
				.ending = RAW_EXITED,
				.events = {CYCLES},
				.is_version_1 = is_version_1,
				.threads = {{.stacks = "main;slow 1000 2e9\nmain;fast 1000 3e9"}}});
	json_t *report = report_json("p");
	assert_near(number_of(json_object_get(report, "run"), "samples"), 2000, 0);
	return number_of(row_of(report, "functions", "name", "[slow]"), "self_s");
}

static void cycles_stand_for_time_only_in_version_1(void **state G_GNUC_UNUSED)
{
	assert_near(seconds_at_two_clock_rates(false), 1, 1e-6);
	must("rm -r p");
	assert_near(seconds_at_two_clock_rates(true), 0.8, 1e-6);
}

static void counters_that_cannot_interrupt_give_no_function_a_count(void **state G_GNUC_UNUSED)
{
	json_t *report = report_of((struct synthetic_process){
		.events = {CYCLES, INSTRUCTIONS(100), EVENT("branches", 100, 0), SCALAR},
		.hardware_error = EOPNOTSUPP});
	json_t *dense = row_of(report, "functions", "name", "[dense]");
	assert_near(number_of(dense, "self_s"), 4, 1e-6);
	assert_null_at(dense, "ipc");
	assert_null_at(json_object_get(dense, "events"), "branches");
	assert_contains(said(),
			"Cannot count branches: this machine's hardware counters cannot interrupt");
}

static const char *said_of_event(const char *name, uint64_t cpu_code)
{
	must("rm -rf p");
	report_of((struct synthetic_process){
		.events = {CYCLES, INSTRUCTIONS(100), EVENT(name, 100, 0), SCALAR},
		.cpu_code = cpu_code});
	return said();
}

static void the_report_says_which_cache_is_missed(void **state G_GNUC_UNUSED)
{
	const uint64_t skylake = 0x756e654700005065, zen3 = 0x68747541000a00f1,
		       neoverse = 0x4100d0c0;
	assert_contains(said_of_event("cache-misses", skylake), "those of the last-level cache");
	assert_contains(said_of_event("cache-references", zen3), "those of the L2 cache");
	assert_contains(said_of_event("PERF_COUNT_HW_CACHE_MISSES", neoverse),
			"those of the L1 data cache");
	assert_lacks(said_of_event("L1-dcache-misses", skylake), "those of the");
	assert_lacks(said_of_event("cache-misses", 0), "those of the");
}

static void throttling_is_reported(void **state G_GNUC_UNUSED)
{
	report_of((struct synthetic_process){.events = {CYCLES, INSTRUCTIONS(100), SCALAR, SCALAR},
					     .max_rate_hz = 100000});
	assert_lacks(said(), "throttles");
	must("rm -r p");
	report_of((struct synthetic_process){.events = {CYCLES, INSTRUCTIONS(100), SCALAR, SCALAR},
					     .max_rate_hz = 1000});
	assert_contains(said(), "throttles events at 1000 Hz");
}

static void columns_that_do_not_fit_follow_in_another_table(void **state G_GNUC_UNUSED)
{
	report_of((struct synthetic_process){
		.events = {CYCLES, EVENT("MEM_LOAD_RETIRED:L1_MISS", 100, 0),
			   EVENT("MEM_LOAD_RETIRED:L2_MISS", 100, 0),
			   EVENT("MEM_LOAD_RETIRED:L3_MISS", 100, 0)}});
	must("for view in summary functions tree callers modules mpi ranks threads counters; do"
	     "  COLUMNS=100 sample-report p --view $view > out && grep -q L1_MISS out && grep -q "
	     "L3_MISS out "
	     "&& ! grep '.\\{101\\}' out || exit 1;"
	     "done");
	assert_string_equal(
		must("sample-report p --csv --top 2 --sort mem_load_retired:l1_miss | cut -d, -f1")
			.out,
		"name\n[dense]\nMPI_Wait\n");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(each_function_has_its_own_rates),
		SCRATCH_TEST(rates_of_few_samples_and_of_waits_are_withheld),
		SCRATCH_TEST(the_counters_view_has_totals_for_the_job_and_each_rank),
		SCRATCH_TEST(what_was_not_counted_is_never_zero),
		SCRATCH_TEST(cycles_stand_for_time_only_in_version_1),
		SCRATCH_TEST(counters_that_cannot_interrupt_give_no_function_a_count),
		SCRATCH_TEST(the_report_says_which_cache_is_missed),
		SCRATCH_TEST(throttling_is_reported),
		SCRATCH_TEST(columns_that_do_not_fit_follow_in_another_table),
	};
	return RUN_TESTS(tests, argc, argv);
}

// sample-merge under a launcher: the same profile as alone, and no process left waiting.
#include "sampler/safe/output/raw_writer.h"
#include "tests/mpi-shim/mpi_support.h"
#include "tests/support/synthetic.h"

#include <fcntl.h>
#include <unistd.h>

// Processes that differ in their events, modules and constructs, so that each process of the team
// numbers them otherwise.
static void write_odd_processes(void)
{
	struct synthetic_process process = {
		.size = 12,
		.ending = RAW_EXITED,
		.job = "synthetic",
		.max_rate_hz = 100,
		.threads = {{"main;dense 2000 2e9 6e9\nmain;MPI_Wait 1000 1e9 2e9", 300}},
		.events = {{"cycles", RAW_ROLE_CYCLES, 0, 100, 0},
			   {"misses", RAW_ROLE_OTHER, 0, 50, 0}}};
	process.rank = 8;
	synthetic_write("p/raw/a.raw", &process);
	process.rank = 9;
	process.events[1] = (struct synthetic_event){"vector", RAW_ROLE_VECTOR_FLOPS, 4, 100, 0};
	synthetic_write("p/raw/x.raw", &process);
	process = (struct synthetic_process){
		10,
		12,
		RAW_SIGNALLED,
		11,
		"synthetic",
		.threads = {
			{"main;read 150\nmain;solve;#0;libgomp.so.1;kernel 500\nmain;solve;#0 1\n"
			 "main;solve;#0;#1 1",
			 .constructs = {{"solve", RAW_OMP_PARALLEL, {10, 500, 500, 500}, {300}},
					{"kernel", RAW_OMP_LOCK, {5}, {0, 20}, "read"}}},
			{"main;solve;#0;libgomp.so.1;kernel 760",
			 .constructs = {{"solve", RAW_OMP_PARALLEL, {0, 800, 800, 800}},
					{"", RAW_OMP_IDLE, {0}, {[RAW_LIMITED] = 100}}}}}};
	synthetic_write("p/raw/y.raw", &process);
	process.job = "another";
	synthetic_write("p/raw/z.raw", &process);
}

// Small, as finding the names takes most of the time.
#define BINARY "\"$BUILD/lib/sample-run/sample-agent\""

static void a_team_writes_the_same_profile_as_one_process(void **state)
{
	use_mpi(state);
	must("\"$BUILD/tests/bench/synthesize\" p 6 100 " BINARY);
	write_odd_processes();
	must("truncate -s -2000 p/raw/invented4-* && : > p/raw/m.raw");
	struct outcome alone = must("sample-merge p && mv p/profile.db alone.db");
	assert_contains(alone.err, "(rank 4): cut short");
	assert_contains(alone.err, "m.raw: empty");
	assert_contains(alone.err, "z.raw: belongs to another run");
	assert_contains(alone.err, "throttles");
	// The odd processes are a job of 12 that began first, so this is the other job's rank 3.
	assert_contains(must("sample-report alone.db --view waits --top 0").out, "15 was in");
	// With 4, the first process owns only what the others cannot read.
	struct outcome shared = must("$MPIRUN -np 4 sample-merge p && cmp alone.db p/profile.db");
	assert_string_equal(shared.out, alone.out);
	assert_string_equal(shared.err, alone.err);
}

// 10,000 threads have run one after the other, for a second in all and without a sample.
static void a_team_knows_that_threads_were_short(void **state)
{
	use_mpi(state);
	const uint64_t ns = 1000000000;
	static struct raw_writer writer;
	g_mkdir_with_parents("p/raw", 0777);
	raw_writer_begin(&writer, open("p/raw/0.raw", O_WRONLY | O_CREAT, 0666), 0);
	raw_put(&writer, RAW_PROCESS, RAW_STRING("node"), RAW_STRING("job"), RAW_STRING("app"),
		RAW_STRING("app"), RAW_NUMBER(100), RAW_NUMBER(1), RAW_NUMBER(0), RAW_NUMBER(0),
		RAW_NUMBER(1000));
	raw_put(&writer, RAW_THREAD, RAW_NUMBER(0));
	raw_put(&writer, RAW_TIMES, RAW_NUMBER(RAW_CLOCK), RAW_NUMBER(10000), RAW_NUMBER(ns),
		RAW_NUMBER(ns), RAW_NUMBER(ns));
	raw_put(&writer, RAW_STATUS, RAW_NUMBER(RAW_EXITED), RAW_NUMBER(0), RAW_STRING(""),
		RAW_NUMBER(ns));
	assert_int_equal(raw_writer_end(&writer), 0);
	close(writer.fd);
	must("sample-merge --keep-raw p && mv p/profile.db alone.db && $MPIRUN -np 2 sample-merge "
	     "p");
	assert_contains(must("sample-report p").out, "before their first sample");
	must("cmp alone.db p/profile.db");
}

static void a_failure_of_the_first_process_ends_the_others(void **state)
{
	use_mpi(state);
	struct outcome outcome = shell("mkdir empty && $MPIRUN -np 3 sample-merge empty");
	assert_int_equal(outcome.status, 1);
	assert_contains(outcome.err, "empty: not a profile");
}

static void without_its_mpi_the_first_process_merges_alone(void **state G_GNUC_UNUSED)
{
	synthetic_write("p/raw/0.raw",
			&(struct synthetic_process){0, 1, RAW_EXITED, .threads = {{"main 10"}}});
	must("mkdir -p bin lib/sample-run && cp \"$BUILD/bin/sample-merge\" bin");
	must("PMI_RANK=1 PMI_SIZE=2 bin/sample-merge p && test ! -e p/profile.db");
	struct outcome first = must("PMI_RANK=0 PMI_SIZE=2 bin/sample-merge --keep-raw p");
	assert_contains(first.err, "one process does all the work: cannot use mpich");
	assert_contains(first.out, "holds 1 rank");
	struct outcome asked = must("PMI_RANK=1 PMI_SIZE=2 sample-merge --mpi none p");
	assert_string_equal(asked.out, first.out);
	assert_string_equal(asked.err, "");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		BOTH_MPIS_TEST(a_team_writes_the_same_profile_as_one_process),
		MPICH_TEST(a_team_knows_that_threads_were_short),
		MPICH_TEST(a_failure_of_the_first_process_ends_the_others),
		SCRATCH_TEST(without_its_mpi_the_first_process_merges_alone),
	};
	return RUN_TESTS(tests, argc, argv);
}

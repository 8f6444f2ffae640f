// sample-machine alone and under each MPI, and its files in sample-report.
#include "machine/file.h"
#include "report/report.h"
#include "tests/mpi-shim/mpi_support.h"
#include "tests/programs/profile/spin.h"

#include <string.h>

#define PROFILE "\"$SOURCE/tests/formats/profile-2.db\""
#define KEPT "\"$SOURCE/tests/formats/machine-1.machine\""

// By the thread's CPU clock, which a busy machine does not advance.
static double shortest_s(void (*run)(void *), void *data)
{
	double least = G_MAXDOUBLE;
	// Long enough to outlast a slow moment of a virtual CPU.
	double until = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.3;
	for (int trial = 0; trial < 5 || seconds_on(CLOCK_THREAD_CPUTIME_ID) < until; trial++) {
		double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
		run(data);
		double seconds = seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
		least = MIN(least, seconds);
	}
	return least;
}

enum {
	MULTIPLIES = 1000000,
	CYCLES_A_MULTIPLY = 3, // or 2 or 4, on some Arm cores
	SCANNED_BYTES = 256 << 20
};

static void multiply_in_turn(void *unused G_GNUC_UNUSED)
{
	for (unsigned i = 0, value = 3; i < MULTIPLIES; i++) {
		value *= value;
		__asm__ volatile("" : "+r"(value));
	}
}

static void scan(void *bytes)
{
	assert_null(memchr(bytes, 0, SCANNED_BYTES));
}

static struct machine measured(void)
{
	struct machine machine;
	assert_true(machine_load(&machine, "file", NULL));
	double ghz = CYCLES_A_MULTIPLY * MULTIPLIES / shortest_s(multiply_in_turn, NULL) / 1e9;
	assert_between(machine.clock_ghz, 0.6 * ghz, 1.5 * ghz);
	// Cores do from one operation to four fused ones in a cycle, on each lane.
	for (enum width width = WIDTH_SCALAR; width <= WIDTH_128; width++) {
		int lanes = width == WIDTH_SCALAR ? 1 : 2;
		assert_between(machine_gflops(&machine, width, PRECISION_DOUBLE, 1),
			       0.9 * lanes * ghz, 1.5 * 8 * lanes * ghz);
	}
	g_autofree char *bytes = memset(g_malloc(SCANNED_BYTES), 1, SCANNED_BYTES);
	// Huge pages and several streams at once make its loops faster than this one.
	double gb_per_s = SCANNED_BYTES / shortest_s(scan, bytes) / 1e9;
	assert_between(machine.gb_per_s[IN_MEMORY].alone, gb_per_s / 3, 4 * gb_per_s);
	assert_int_equal(machine.gb_per_s[IN_MEMORY].together > 0, machine.cores > 1);
	return machine;
}

static void measures_alone_without_mpi(void **state G_GNUC_UNUSED)
{
	assert_lacks(must("readelf -d \"$BUILD/bin/sample-machine\"").out, "libmpi");
	// Away from lib/, it has no MPI to load.
	const char *out =
		must("mkdir -p bin lib/sample-run && cp \"$BUILD/bin/sample-machine\" bin &&"
		     "bin/sample-machine --quick -o file")
			.out;
	assert_contains(out, "MPI was not measured");
	struct machine machine = measured();
	assert_int_equal(
		machine.cores,
		number_after(must("unset OMP_NUM_THREADS; echo CPUs $(nproc)").out, "CPUs"));
	assert_int_equal(machine.size_count, 0);
	assert_int_equal(machine_gflops(&machine, WIDTH_512, PRECISION_SINGLE, 1) > 0,
			 !shell("grep -qw avx512f /proc/cpuinfo").status);

	struct outcome launched = shell("PMI_RANK=0 PMI_SIZE=2 bin/sample-machine");
	assert_int_equal(launched.status, 1);
	assert_contains(launched.err, "cannot use mpich");
	must("sample-run -q -o profile true");
	assert_lacks(must("sample-report profile --machine file").out, "another CPU");
}

static void measures_messages_and_one_rank_reports(void **state)
{
	use_mpi(state);
	const char *out = must("$MPIRUN -np 2 sample-machine --quick --json -o file").out;
	g_autoptr(json_t) printed = json_loads(out, 0, NULL);
	assert_non_null(printed);
	assert_int_equal(number_of(printed, "ranks"), 2);
	struct machine machine = measured();
	assert_true(machine.ranks == 2 && machine.hosts == 1 && machine.cores == 2);
	assert_true(machine.barrier_us > 0 && machine.poll_us > 0);
	assert_int_equal(machine.size_count, 5);
	const struct message_times *largest = &machine.sizes[4];
	assert_between(largest->bytes / largest->us[PATTERN_ONE_WAY] / 1e3, 0, 1000);
	for (enum pattern pattern = 0; pattern < PATTERNS; pattern++)
		assert_true(largest->us[pattern] > 0);
}

static void a_rank_without_its_mpi_ends_the_job(void **state)
{
	use_mpi(state);
	skip_unless_mpmd_works();
	struct outcome outcome =
		shell("mkdir -p bin lib/sample-run && cp \"$BUILD/bin/sample-machine\" bin &&"
		      "$MPIRUN -np 1 sample-machine --quick : -np 1 bin/sample-machine --quick");
	assert_int_not_equal(outcome.status, 0);
	assert_contains(outcome.err, "sample-machine: cannot use");
}

static void refusals_say_what_to_do(void **state G_GNUC_UNUSED)
{
	static const struct {
		const char *command, *message;
		int status;
	} cases[] = {
		{"sample-machine -o absent/file", "cannot write 'absent/file': No such file", 1},
		{"sample-machine -o .", "not a regular file", 1},
		{"sample-machine file", "goes after -o", 2},
		{"sample-machine --mpi other", "openmpi or mpich", 2},
		{"sample-report " PROFILE " --view roofline", "`sample-machine -o FILE`", 2},
		{"sample-report " PROFILE " --predict " KEPT, "--predict needs --machine", 2},
		{"sample-report " PROFILE " --view prediction --machine " KEPT, "--predict THERE",
		 2},
		{"head -7 " KEPT " > cut; sample-report " PROFILE " --machine cut",
		 "cut: line 7: ", 1}};
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct outcome outcome = shell("%s", cases[i].command);
		assert_contains(outcome.err, cases[i].message);
		assert_int_equal(outcome.status, cases[i].status);
	}
	must("cp -r \"$SOURCE/tests/formats/raw-1\" without-counts");
	assert_contains(must("sample-report without-counts --machine " KEPT).out,
			"sample-run --count");
}

static void the_same_machine_changes_nothing(void **state G_GNUC_UNUSED)
{
	must("cp -r \"$SOURCE/tests/formats/raw-1\" .");
	json_t *report = report_json("raw-1 --machine " KEPT " --predict " KEPT),
	       *total = json_object_get(json_object_get(report, "predicted"), "total");
	double all_s = number_of(json_object_get(report, "run"), "time_s");
	assert_near(number_of(total, "here_s"), all_s, 1e-6);
	assert_near(number_of(total, "low_s"), all_s, 1e-6);
	assert_near(number_of(total, "high_s"), all_s, 1e-6);
	assert_true(json_is_null(json_object_get(report_json(PROFILE), "predicted")));
	must("COLUMNS=100 sample-report " PROFILE " --machine " KEPT " --predict " KEPT " > text &&"
	     "grep -q 'MPI_Waitall *halo.f90' text && ! grep '.\\{101\\}' text");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(measures_alone_without_mpi),
		BOTH_MPIS_TEST(measures_messages_and_one_rank_reports),
		BOTH_MPIS_TEST(a_rank_without_its_mpi_ends_the_job),
		SCRATCH_TEST(refusals_say_what_to_do),
		SCRATCH_TEST(the_same_machine_changes_nothing),
	};
	return RUN_TESTS(tests, argc, argv);
}

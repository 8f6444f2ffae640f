// I/O, kernel time, sleeps and allocations, against strace and the programs' own timers and sizes.
#include "tests/sampler/outside_support.h"

static void assert_as_strace(json_t *report, const char *file, const char *operation)
{
	const char *counted =
		must("awk '/^[0-9 ]*p?%s(v|64)?\\([0-9]*<[^>]*\\/%s>/ { calls++; bytes += $NF } "
		     "END { print \"calls\", calls + 0, \"bytes\", bytes + 0 }' traced",
		     operation, file)
			.out;
	assert_near(io_sum(report, file, operation, "calls"), number_after(counted, "calls "), 0);
	assert_near(io_sum(report, file, operation, "bytes"), number_after(counted, "bytes "), 0);
	assert_true(io_sum(report, file, "write", "bytes") > 0);
}

static json_t *profile_and_trace(const char *const *files)
{
	skip_unless("strace -o traced true", "strace cannot trace a program here");
	must("strace -f -y -o traced ./app && sample-run -q --keep-raw -o p ./app");
	json_t *report = report_json("p");
	for (; *files; files++) {
		assert_as_strace(report, *files, "read");
		assert_as_strace(report, *files, "write");
	}
	return report;
}

static void posix_stdio_and_streams_count_as_strace_does(void **state G_GNUC_UNUSED)
{
	must("c++ -O2 -g " OUTSIDE "interfaces.cpp -o app");
	json_t *report = profile_and_trace(
		(const char *[]){"posix.dat", "stdio.dat", "streams.dat", "exit.dat", NULL});
	json_t *posix = row_at_mark(report, "io", "interfaces.cpp", "POSIX WRITE");
	assert_string_equal(string_of(posix, "function"), "with_posix");
	assert_near(number_of(posix, "bytes"), 100000, 0);
	assert_near(io_sum(report, "posix.dat", "sync", "calls"), 1, 0);
	assert_contains(
		string_of(row_at_mark(report, "io", "interfaces.cpp", "STDIO WRITE"), "target"),
		"stdio.dat");
	assert_contains(
		string_of(row_at_mark(report, "io", "interfaces.cpp", "STREAM WRITE"), "target"),
		"streams.dat");
	must("! grep -r SECRET-CONTENTS p/raw --include '*.raw'");
	assert_contains(must("sample-report p --view io").out, "write in with_posix");
}

static void fortran_units_count_as_strace_does(void **state G_GNUC_UNUSED)
{
	must("gfortran -O2 -g " OUTSIDE "units.f90 -o app");
	json_t *report = profile_and_trace((const char *[]){"text.dat", "binary.dat", NULL});
	assert_contains(
		string_of(row_at_mark(report, "io", "units.f90", "! FORMATTED WRITE"), "target"),
		"text.dat");
	assert_contains(
		string_of(row_at_mark(report, "io", "units.f90", "UNFORMATTED WRITE"), "target"),
		"binary.dat");
}

static void mpi_io_counts_once_and_as_io(void **state)
{
	use_mpi(state);
	must("$MPICC -O2 -g " OUTSIDE "parallel_file.c -o app");
	double own_s = number_after(must("sample-run -q -o p $MPIRUN -np 2 ./app").out,
				    "checkpoint took ");
	json_t *report = report_json("p"),
	       *site = row_at_mark(report, "io", "parallel_file.c", "// MPI-IO");
	assert_string_equal(string_of(site, "call"), "MPI_File_write_at_all");
	assert_near(io_sum(report, "/field.dat", "write", "bytes"),
		    number_after(must("stat -c %%s field.dat").out, ""), 0);
	assert_near(number_of(json_object_get(report, "run"), "io_s"), own_s, 0.05 * own_s + 0.05);
	assert_string_equal(string_of(row_of(report, "io", "call", "MPI_File_close"), "function"),
			    "checkpoint");
}

static void time_outside_the_code_goes_to_the_routine_that_caused_it(void **state G_GNUC_UNUSED)
{
	skip_unless_perf_events();
	for (size_t i = 0; i < G_N_ELEMENTS(phase_kinds); i++)
		check_phases(i % 2 ? "timer" : "clock", phase_kinds[i][0], 0.003, 0.8,
			     phase_kinds[i][1]);
}

static void a_peak_from_before_an_exec_is_not_the_programs(void **state G_GNUC_UNUSED)
{
	must("cc -O1 -g " OUTSIDE "successor.c -o app && sample-run -q --source timer -o p ./app");
	json_t *row =
		row_at_mark(report_json("p"), "page_faults", "successor.c", "// AFTER THE EXEC");
	assert_between(number_of(row, "growth_bytes"), 0, 220 << 20);
	assert_near(number_of(row, "refault_s"), 0, 0);
}

static void assert_bytes(json_t *row, const char *key, double bytes)
{
	assert_near(number_of(row, key), bytes, 0.1 * bytes + 1e5);
}

static void allocations_are_found_by_line(void **state G_GNUC_UNUSED)
{
	must("c++ -O2 -g " OUTSIDE "heap.cpp -o app && sample-run -q --memory -o p ./app");
	json_t *report = report_json("p"),
	       *scratch = row_at_mark(report, "memory", "heap.cpp", "// SCRATCH"),
	       *churn = row_at_mark(report, "memory", "heap.cpp", "// CHURN"),
	       *cells = row_at_mark(report, "memory", "heap.cpp", "// CELLS");
	assert_ptr_equal(json_array_get(json_object_get(report, "memory"), 0),
			 row_at_mark(report, "memory", "heap.cpp", "// GRID"));
	assert_bytes(cells, "peak_bytes", 30e6);
	assert_bytes(cells, "live_bytes", 30e6);
	assert_near(number_of(cells, "allocations"), 150000, 15000);
	assert_bytes(scratch, "peak_bytes", 30e6);
	assert_bytes(scratch, "live_bytes", 0);
	assert_bytes(churn, "allocated_bytes", 500e6);
	assert_bytes(churn, "peak_bytes", 0);

	must("gfortran -O2 -g " OUTSIDE "heap.f90 -o app && sample-run -q --memory -o f ./app");
	assert_bytes(row_at_mark(report_json("f"), "memory", "heap.f90", "! ALLOCATE"),
		     "peak_bytes", 40e6);
	assert_bytes(row_at_mark(report_json("f"), "memory", "heap.f90", "! TEMPORARY"),
		     "peak_bytes", 40e6);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(posix_stdio_and_streams_count_as_strace_does),
		SCRATCH_TEST(fortran_units_count_as_strace_does),
		BOTH_MPIS_TEST(mpi_io_counts_once_and_as_io),
		SCRATCH_TEST(time_outside_the_code_goes_to_the_routine_that_caused_it),
		SCRATCH_TEST(a_peak_from_before_an_exec_is_not_the_programs),
		SCRATCH_TEST(allocations_are_found_by_line),
	};
	return RUN_TESTS(tests, argc, argv);
}

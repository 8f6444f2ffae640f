// Counts, bytes and seconds of MPI calls, at the line that made them, from every language.
#include "tests/mpi-shim/mpi_support.h"

// Writes the calls that both the profiler and the MPI's header have to `timed`, under their
// standard names.
static void list_timed_calls(void)
{
	must("nm -D --defined-only \"$BUILD/lib/sample-run/libsample-run.so\" | grep -ow "
	     "'MPIX\\?_.*' |"
	     "  grep -v errhandler | sort > exported;"
	     "printf '#include <mpi.h>\\n#ifdef OPEN_MPI\\n#include <mpi-ext.h>\\n#endif\\n' |"
	     "  $MPICC -E -x c - | grep -ow 'MPIX\\?_[A-Za-z_]*' | sort -u | comm -12 - exported > "
	     "both;"
	     "sed s/MPIX/MPI/ both | sort -u > timed");
}

// Fails unless each call that matches (or, with -v, does not match) the pattern was reported.
static void assert_all_called(const char *grep_options)
{
	list_timed_calls();
	assert_string_equal(must("grep -v '_c$' timed | grep -E %s > wanted &&"
				 "comm -23 wanted <(cut -d' ' -f1 reported | sort -u)",
				 grep_options)
				    .out,
			    "");
}

// `renames` is a sed script that makes a line of #define from the name of a call.
static void check_every_call(const char *flags, const char *renames)
{
	list_timed_calls();
	must("{ echo '#include <mpi.h>'; sed -n '%s' both; } > renamed.h", renames);
	must("$MPICC -O1 -g -Werror=incompatible-pointer-types -include renamed.h %s %s "
	     "%s " EVERY_CALL " -o app",
	     flags, mpi_declares("MPI_Session_init") ? "-DMPI_4" : "",
	     mpi_declares("MPI_Buffer_flush") ? "-DMPI_4_1" : "");
	// With dirty memory, for the fields that an MPI leaves unset.
	assert_contains(run_alone_and_profiled("$MPIRUN -np 3 env MALLOC_PERTURB_=165 "
					       "GLIBC_TUNABLES=glibc.malloc.tcache_count=0 ./app"),
			"all calls made");
	must("sed -i 's/_c / /; s/MPIX/MPI/' expected"); // each counts under its plain name
	assert_calls_as_expected();
}

#define BETWEEN_JOBS "spawn|accept|connect|_port|_name"

static void every_call_is_exact(void **state)
{
	use_mpi(state);
	check_every_call("", "s/MPIX\\(.*\\)/#define MPI\\1 &/p");
	assert_all_called("-v '" BETWEEN_JOBS "|join|Abort|Init_thread'");
}

static void every_large_count_call_is_exact(void **state)
{
	use_mpi(state);
	if (!mpi_declares("MPI_Send_c"))
		skip_because("this MPI has no large-count calls");
	check_every_call("-DLARGE", "s/\\(.*\\)_c$/#define \\1 &/p");
	must("diff <(grep '_c$' timed) <(nm -u app | grep -o 'MPI_.*_c$' | sort)");
}

static void spawning_and_connecting_are_counted(void **state)
{
	use_mpi(state);
	must("$MPICC -O2 -g \"$HERE/connect.c\" -o app");
	// Shared memory does not reach from one job to another.
	run_alone_and_profiled(
		"$MPIRUN --mca btl self,tcp --mca btl_tcp_if_include lo -np 2 ./app");
	assert_calls_as_expected();
	assert_all_called("'" BETWEEN_JOBS "'");
}

static void check_fortran(void **state, const char *binding)
{
	use_mpi(state);
	skip_unless("$MPIFC --version", "there is no Fortran compiler");
	must("$MPIFC -O2 -g -ffree-line-length-none -D%s \"$HERE/bindings.F90\" -o app", binding);
	assert_contains(run_alone_and_profiled("$MPIRUN -np 2 ./app"), "total 30");
	assert_calls_as_expected();
}

static void mpif_h_is_exact(void **state)
{
	check_fortran(state, "MPIF");
}

static void use_mpi_is_exact(void **state)
{
	check_fortran(state, "F90");
}

static void use_mpi_f08_is_exact(void **state)
{
	check_fortran(state, "F08");
}

static void check_cxx(const char *flags)
{
	must("$MPICXX %s -g \"$HERE/bindings.cpp\" -o app", flags);
	assert_string_equal(run_alone_and_profiled("$MPIRUN -np 2 ./app"), "total 3\n");
	assert_calls_as_expected();
	json_t *send = row_of(report_json("profile"), "mpi", "call", "MPI_Send");
	assert_contains(string_of(send, "caller"), "Ring::exchange");
}

static void cxx_is_exact(void **state)
{
	use_mpi(state);
	check_cxx("-O2 -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX");
}

static void cxx_classes_are_passed_over(void **state)
{
	use_mpi(state);
	skip_unless("printf '#include <mpi.h>\\nMPI::Status s;' | $MPICXX -fsyntax-only -x c++ -",
		    "this MPI has no C++ bindings");
	check_cxx("-O0 -DCLASSES");
	check_cxx("-O2 -DCLASSES");
}

static void threads_keep_their_bytes_apart(void **state)
{
	use_mpi(state);
	must("$MPICC -O1 -g -pthread \"$HERE/threads.c\" -o app");
	must("sample-run -q -o profile $MPIRUN -np 1 --bind-to none ./app");
	assert_calls_as_expected();
}

static void failed_calls_fail_as_they_do_alone(void **state)
{
	use_mpi(state);
	must("$MPICC -O1 -g \"$HERE/errors.c\" -ldl -o app");
	assert_contains(run_alone_and_profiled("$MPIRUN -np 1 ./app"),
			"errno 33, dlerror /no/such");
	assert_calls_as_expected();
}

static void waitall_seconds_match_wtime(void **state)
{
	use_mpi(state);
	must("$MPICC -O2 -g \"$HERE/waitall.c\" -o app");
	double waited =
		number_after(must("sample-run -q -o profile $MPIRUN -np 2 ./app").out, "waited");
	json_t *row = row_of(report_json("profile"), "mpi", "call", "MPI_Waitall");
	assert_int_equal(number_of(row, "calls"), 20);
	assert_near(number_of(row, "time_s"), waited, 0.03 * waited);
}

static void example_is_correct_on_any_number_of_ranks(void **state)
{
	use_mpi(state);
	skip_unless("$MPIFC --version", "there is no Fortran compiler");
	must("MAKEFLAGS= make -C \"$SOURCE\" -f examples/example.mk B=\"$PWD\" example");
	const char *one = must("$MPIRUN -np 1 examples/reactor 6").out;
	assert_contains(one, "correct");
	assert_string_equal(must("sample-run -q -o profile $MPIRUN -np 3 examples/reactor 6").out,
			    one);
	json_t *row = row_of(report_json("profile"), "mpi", "call", "MPI_Waitall");
	assert_int_equal(number_of(row, "calls"), 18);
	assert_string_equal(string_of(row, "caller"), "halo::exchange");
	assert_int_equal(number_of(row, "line"),
			 line_of("../../examples/reactor/halo.f90", "MPI_Waitall"));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		BOTH_MPIS_TEST(every_call_is_exact),
		MPICH_TEST(every_large_count_call_is_exact),
		OPEN_MPI_TEST(spawning_and_connecting_are_counted),
		BOTH_MPIS_TEST(mpif_h_is_exact),
		BOTH_MPIS_TEST(use_mpi_is_exact),
		BOTH_MPIS_TEST(use_mpi_f08_is_exact),
		BOTH_MPIS_TEST(cxx_is_exact),
		BOTH_MPIS_TEST(cxx_classes_are_passed_over),
		BOTH_MPIS_TEST(threads_keep_their_bytes_apart),
		BOTH_MPIS_TEST(failed_calls_fail_as_they_do_alone),
		BOTH_MPIS_TEST(waitall_seconds_match_wtime),
		OPEN_MPI_TEST(example_is_correct_on_any_number_of_ranks),
	};
	const struct CMUnitTest of_mpi_5[] = {
		STANDARD_ABI_TEST(every_call_is_exact),
		STANDARD_ABI_TEST(every_large_count_call_is_exact),
		STANDARD_ABI_TEST(threads_keep_their_bytes_apart),
		STANDARD_ABI_TEST(failed_calls_fail_as_they_do_alone),
	};
	int failed = RUN_TESTS(tests, argc, argv);
	return failed + (g_getenv("MPI_PREFIXES") ? RUN_TESTS(of_mpi_5, argc, argv) : 0);
}

// How the shim meets the program's MPI, other tools, and programs that have no MPI.
#include "tests/mpi-shim/mpi_support.h"

#define TOOL_SAW "the tool saw 1 start, 3 reductions, 1 barrier"

static void assert_untimed(const char *why)
{
	assert_int_equal(json_array_size(json_object_get(report_json("profile"), "mpi")), 0);
	// The report may wrap its lines.
	assert_contains(must("sample-report profile 2>&1 | tr -s ' \\n' ' '").out, why);
}

static void build_sum(void)
{
	must("$MPICC -O2 -g \"$HERE/sum.c\" -o app");
}

static void program_runs_without_mpirun(void **state)
{
	use_mpi(state);
	// Not position-independent, so that the program holds the predefined handles itself.
	must("$MPICC -O2 -g -fno-pie -no-pie \"$HERE/sum.c\" -o app");
	assert_string_equal(run_alone_and_profiled("./app"), "total 1\n");
	assert_calls_as_expected();
	assert_int_equal(number_of(json_object_get(report_json("profile"), "run"), "ranks"), 1);
}

static void abort_keeps_its_status_and_the_counts(void **state)
{
	use_mpi(state);
	build_sum();
	assert_int_equal(shell("sample-run -q -o profile $MPIRUN -np 1 ./app abort").status, 7);
	assert_calls_as_expected();
}

static void check_preloaded_tool(void **state, const char *preload)
{
	use_mpi(state);
	build_sum();
	must("$MPICC -O2 -g -shared -fPIC \"$HERE/tool.c\" -ldl -o tool.so");
	const char *command = text("$MPIRUN -np 1 sh -c 'LD_PRELOAD=\"%s\" exec ./app'", preload);
	assert_contains(run_alone_and_profiled(command), TOOL_SAW);
	assert_calls_as_expected();
}

static void tool_preloaded_before_us_still_works(void **state)
{
	check_preloaded_tool(state, "./tool.so $LD_PRELOAD");
}

static void tool_preloaded_after_us_still_works(void **state)
{
	check_preloaded_tool(state, "$LD_PRELOAD ./tool.so");
}

static void tool_linked_into_the_program_still_works(void **state)
{
	use_mpi(state);
	must("$MPICC -O2 -g \"$HERE\"/{sum,tool}.c -ldl -o app");
	assert_contains(run_alone_and_profiled("$MPIRUN -np 1 ./app"), TOOL_SAW);
	assert_calls_as_expected();
}

static void mpi_loaded_late_and_privately_is_timed(void **state)
{
	use_mpi(state);
	must("$MPICC -O2 -g -shared -fPIC \"$HERE/sum.c\" -o app.so");
	must("cc \"$HERE/late.c\" -ldl -o late");
	assert_string_equal(run_alone_and_profiled("$MPIRUN -np 2 ./late ./app.so"), "total 8\n");
	assert_calls_as_expected();
}

static void mpi4py_is_timed(void **state)
{
	use_mpi(state);
	skip_unless("$MPIPYTHON -c 'import mpi4py; mpi4py.rc.initialize = False\n"
		    "from mpi4py import MPI; assert MPI.get_vendor()[0] == \"Open MPI\"'",
		    "mpi4py is not installed for Open MPI");
	const char *command = "$MPIRUN -np 2 $MPIPYTHON \"$HERE/sum.py\"";
	assert_string_equal(run_alone_and_profiled(command), "total 160.0\n");
	json_t *row = row_of(report_json("profile"), "mpi", "call", "MPI_Allreduce");
	assert_int_equal(number_of(row, "calls"), 8);
	assert_int_equal(number_of(row, "bytes"), 8 * 80);
}

static void shim_names_no_mpi_library_or_symbol(void **state)
{
	use_mpi(state);
	const char *files =
		text("\"$BUILD\"/lib/sample-run/libsample-{run,mpi-%s}.so", (char *)*state);
	assert_lacks(must("readelf -d %s | grep NEEDED", files).out, "mpi");
	const char *imports = must("nm -D --undefined-only %s", files).out;
	assert_lacks(imports, "MPI");
	assert_lacks(imports, "ompi_");
}

static void moved_tree_finds_its_shim_or_says_that_it_has_none(void **state)
{
	use_mpi(state);
	build_sum();
	must("mkdir 'moved tree' && cp -r \"$BUILD\"/{bin,lib} 'moved tree'");
	const char *command = "'moved tree/bin/sample-run' -q -o profile $MPIRUN -np 1 ./app";
	must("%s", command);
	assert_calls_as_expected();

	must("rm -r profile 'moved tree/lib/sample-run/libsample-mpi-%s.so'", (char *)*state);
	assert_string_equal(must("%s", command).out, "total 1\n");
	assert_untimed("no shim for");
}

static void library_without_a_version_is_timed(void **state)
{
	use_mpi(state);
	build_sum();
	must("set -- $(ldd app | grep -E 'libmpi(ch)?\\.so\\.'); name=${1%%.so.*}.so;"
	     "unversion() { LC_ALL=C sed \"s/$name\\.12\\x00/$name.0\\x00\\x00/\" \"$@\"; };"
	     "unversion $3 > $name.0 && unversion -i app && readelf -d $name.0 | grep -F "
	     "\"[$name.0]\"");
	assert_string_equal(run_alone_and_profiled("env LD_LIBRARY_PATH=. $MPIRUN -np 2 ./app"),
			    "total 8\n");
	assert_calls_as_expected();
}

// Open MPI 6 is split so. Here the real library stands in for its libopen_mpi.
static void handles_in_a_library_of_their_own_are_found(void **state)
{
	use_mpi(state);
	must("$MPICC -shared -fPIC -Wl,-soname,libmpi.so.60 \"$HERE/split.c\" -ldl -o libmpi.so.60 "
	     "&&"
	     "$MPICC -O2 -g -fPIC \"$HERE/sum.c\" ./libmpi.so.60 -Wl,-rpath,\"$PWD\" -o app");
	assert_string_equal(run_alone_and_profiled("./app"), "total 1\n");
	assert_calls_as_expected();
}

static void check_foreign_mpi(const char *flags)
{
	must("cc -shared -fPIC -DLIBRARY %s \"$PROGRAMS/mpi/foreign.c\" -o libserial.so", flags);
	must("cc \"$PROGRAMS/mpi/foreign.c\" ./libserial.so -ldl -o app");
	const char *output = run_alone_and_profiled("./app");
	assert_contains(output, "errno 33, dlerror /no/such");
	assert_contains(output, "1099511627782 7 1\n0 requests\nMPI_Send: absent");
	assert_untimed("libserial.so has the ABI of neither");
}

static void serial_stub_library_passes_through(void **state G_GNUC_UNUSED)
{
	check_foreign_mpi("");
}

static void unknown_mpi_passes_through(void **state G_GNUC_UNUSED)
{
	check_foreign_mpi("-DWITH_PMPI -Wl,--hash-style=sysv");
}

static void serial_stubs_in_front_of_a_real_mpi_pass_through(void **state)
{
	use_mpi(state);
	must("cc -shared -fPIC -DLIBRARY \"$HERE/foreign.c\" -o libserial.so");
	must("$MPICC -Wl,--no-as-needed \"$HERE/foreign.c\" ./libserial.so -ldl -o app");
	assert_contains(run_alone_and_profiled("./app"), "1099511627782 7 1\n");
	assert_untimed("libserial.so has the ABI of neither");
}

static void program_without_mpi_finds_none(void **state G_GNUC_UNUSED)
{
	static const char *const ways[] = {"", "-Wl,-z,now,-z,relro", "-Wl,-z,norelro", "-no-pie"};
	must("cc -shared -fPIC -Wl,-z,now,-z,relro \"$PROGRAMS/mpi/probe.c\" -ldl -o probe.so");
	for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
		must("cc -fPIC %s \"$PROGRAMS/mpi/probe.c\" -ldl -o app", ways[i]);
		const char *output = run_alone_and_profiled("./app ./probe.so");
		assert_contains(output,
				"weak: 0 0 0\nMPI_Init: absent, undefined symbol: MPI_Init");
		assert_contains(output, "probe: found");
	}
}

static void program_with_mpi_finds_it(void **state)
{
	use_mpi(state);
	must("$MPICC -Wl,--no-as-needed \"$HERE/probe.c\" -ldl -o app");
	assert_contains(run_alone_and_profiled("./app"), "weak: 1 1 0\nMPI_Init: found");
}

// A program that is built for several MPIs may choose its calls by weak references.
static void large_count_calls_look_defined_only_if_they_are(void **state)
{
	use_mpi(state);
	must("$MPICC -O2 -g -shared -fPIC \"$HERE/newer_calls.c\" -o app.so");
	must("cc \"$HERE/late.c\" -ldl -o late");
	must("$MPICC -O2 -g \"$HERE/newer_calls.c\" -o app");
	for (const char **command = (const char *[]){"./app", "./late ./app.so", NULL}; *command;
	     command++) {
		must("rm -f expected*");
		assert_contains(run_alone_and_profiled(text("$MPIRUN -np 1 %s", *command)),
				"weak ");
		assert_calls_as_expected();
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		BOTH_MPIS_TEST(program_runs_without_mpirun),
		BOTH_MPIS_TEST(abort_keeps_its_status_and_the_counts),
		BOTH_MPIS_TEST(tool_preloaded_before_us_still_works),
		BOTH_MPIS_TEST(tool_preloaded_after_us_still_works),
		BOTH_MPIS_TEST(tool_linked_into_the_program_still_works),
		BOTH_MPIS_TEST(mpi_loaded_late_and_privately_is_timed),
		OPEN_MPI_TEST(mpi4py_is_timed),
		BOTH_MPIS_TEST(shim_names_no_mpi_library_or_symbol),
		BOTH_MPIS_TEST(moved_tree_finds_its_shim_or_says_that_it_has_none),
		MPICH_TEST(library_without_a_version_is_timed),
		OPEN_MPI_TEST(handles_in_a_library_of_their_own_are_found),
		SCRATCH_TEST(serial_stub_library_passes_through),
		SCRATCH_TEST(unknown_mpi_passes_through),
		MPICH_TEST(serial_stubs_in_front_of_a_real_mpi_pass_through),
		SCRATCH_TEST(program_without_mpi_finds_none),
		OPEN_MPI_TEST(program_with_mpi_finds_it),
		BOTH_MPIS_TEST(large_count_calls_look_defined_only_if_they_are),
	};
	return RUN_TESTS(tests, argc, argv);
}

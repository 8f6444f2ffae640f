// The way back to the user's code: through libraries, templates, and code without tables or names.
#include "tests/mpi-shim/mpi_support.h"

#define LIBRARIES "\"$PROGRAMS\"/libraries/"
#define BLAS(which)                                                                                \
	"\"$(ls /usr/lib/*/" which "/libblas.so.3)\" -Wl,-rpath,\"$(ls -d /usr/lib/*/" which ")\""

static double stacks_pct(json_t *report)
{
	return number_of(json_object_get(report, "run"), "complete_stacks_pct");
}

static void assert_at(json_t *row, const char *program, const char *mark)
{
	assert_true(g_str_has_suffix(string_of(row, "file"), program));
	assert_near(number_of(row, "line"), line_of(text("libraries/%s", program), mark), 0);
}

static void a_blas_has_its_callers(void **state G_GNUC_UNUSED)
{
	must("cc -O2 -g " LIBRARIES "callers.c -o app " BLAS("openblas-pthread"));
	// Every x86-64 runs these kernels, which are assembly without tables.
	const char *out = must("OPENBLAS_CORETYPE=Nehalem OPENBLAS_NUM_THREADS=1 sample-run -q -r "
			       "1000 -o p ./app")
				  .out;
	json_t *report = report_json("p"), *entry = row_of(report, "routines", "name", "dgemm");
	double first_s = number_after(out, "project took "),
	       second_s = number_after(out, "transform took ");
	double first = number_of(row_of(report, "functions", "name", "project"), "total_s"),
	       second = number_of(row_of(report, "functions", "name", "transform"), "total_s");
	assert_near(first / (first + second), first_s / (first_s + second_s), 0.1);
	assert_between(stacks_pct(report), 99, 100);
	assert_string_equal(string_of(entry, "caller"), "transform");
	assert_at(entry, "callers.c", "// TRANSFORM");
	assert_null(find_row(report, "findings", "property", "slow_library"));
	assert_lacks(must("sample-report p").out, "dgemm_kernel");
}

static void a_librarys_threads_that_crowd_the_ranks_are_named(void **state)
{
	use_mpi(state);
	skip_unless("taskset -c 0,1 true", "this machine has one CPU");
	must("cc -O2 -g " LIBRARIES "callers.c -o app " BLAS(
		"openblas-pthread") " && "
				    "OPENBLAS_NUM_THREADS=2 sample-run -q -o p $MPIRUN -np 2 "
				    "--bind-to none taskset -c 0,1 ./app");
	assert_contains(must("sample-report p --view findings").out, "OPENBLAS_NUM_THREADS=1");
}

static void calls_that_hdf5_makes_have_the_users_line(void **state)
{
	use_mpi(state);
	must("h5pcc -O2 -g -shlib -DWITH_HDF5 \"$PROGRAMS\"/outside/parallel_file.c -o app && "
	     "sample-run -q -o p $MPIRUN -np 2 ./app");
	json_t *site = row_of(report_json("p"), "mpi", "call", "MPI_File_open");
	assert_string_equal(string_of(site, "user_function"), "checkpoint");
	assert_true(g_str_has_suffix(string_of(site, "user_file"), "parallel_file.c"));
	assert_string_not_equal(string_of(site, "caller"), "checkpoint");
}

static void the_reference_blas_is_found(void **state G_GNUC_UNUSED)
{
	must("cc -O2 -g " LIBRARIES
	     "callers.c -o app " BLAS("blas") " && sample-run -q -o p ./app");
	json_t *finding = row_of(report_json("p"), "findings", "property", "slow_library");
	assert_string_equal(string_of(finding, "function"), "transform");
}

static void time_in_pow_is_found_at_its_line(void **state G_GNUC_UNUSED)
{
	must("cc -O2 -g " LIBRARIES "elementary.c -o app -lm && sample-run -q -o p ./app && "
	     "cc -O2 -g -DCURED " LIBRARIES "elementary.c -o app && sample-run -q -o cured ./app");
	json_t *finding = row_of(report_json("p"), "findings", "property", "math_library");
	assert_at(finding, "elementary.c", "// POW");
	assert_contains(string_of(finding, "what"), "in pow");
	assert_null(find_row(report_json("cured"), "findings", "property", "math_library"));
}

static void check_templates(const char *build)
{
	must("%s && rm -rf p && sample-run -q -r 1000 -o p ./app", build);
	json_t *report = report_json("p");
	assert_at(row_of(report, "loops", "routine", "relax"), "templates.cpp", "// RELAX");
	assert_true(number_of(row_of(report, "routines", "name", "relax"), "self_s") > 0.1);
	assert_at(row_of(report, "loops", "routine", "roots::{lambda}"), "templates.cpp",
		  "// LAMBDA");
	assert_at(row_of(report, "routines", "caller", "shuffle"), "templates.cpp", "// SORT");
	assert_lacks(must("sample-report p").out, ".h:");
}

static void loops_in_templates_are_at_the_users_code(void **state G_GNUC_UNUSED)
{
	check_templates("c++ -O2 -g " LIBRARIES "templates.cpp -o app");
	check_templates("c++ -O2 -g -DWITH_TBB " LIBRARIES "templates.cpp -o app -ltbb");
}

static void code_without_tables_has_whole_stacks(void **state G_GNUC_UNUSED)
{
	for (const char **level = (const char *[]){"-O0", "-O2 -fstack-arrays", NULL}; *level;
	     level++) {
		must("gfortran %s -g -fno-inline -fno-asynchronous-unwind-tables "
		     "-fno-unwind-tables " LIBRARIES
		     "untabled.f90 -o app && rm -rf p && sample-run -q -r 1000 -o p ./app",
		     *level);
		assert_between(stacks_pct(report_json("p")), 99, 100);
		assert_contains(must("sample-export p --format folded -o -").out,
				"untabled;work::outer;work::inner ");
	}
}

static void generated_code_has_the_names_of_its_perf_map(void **state G_GNUC_UNUSED)
{
	must("cc -O2 " LIBRARIES "generated.c -o app && rm \"$(sample-run -q -o p ./app)\"");
	assert_true(number_of(row_of(report_json("p"), "functions", "name", "kernel <3 by 3>"),
			      "self_s") > 0.1);
}

static void rust_has_its_names(void **state G_GNUC_UNUSED)
{
	for (const char **flags = (const char *[]){"", "-C symbol-mangling-version=v0", NULL};
	     *flags; flags++) {
		must("/usr/bin/rustc -O -g %s " LIBRARIES
		     "names.rs -o app && rm -rf p && sample-run -q -r 1000 -o p ./app",
		     *flags);
		json_t *report = report_json("p");
		assert_non_null(
			find_row(report, "functions", "name",
				 "<names::mesh::Cells<f64> as names::mesh::Advance>::advance"));
		assert_contains(string_of(row_of(report, "functions", "name", "names::mesh::size"),
					  "compiler"),
				"rustc");
		assert_lacks(must("sample-report p").out, "macros.rs");
	}
}

static void packed_symbols_and_mapped_sources_are_found(void **state G_GNUC_UNUSED)
{
	must("mkdir src build && cp " LIBRARIES "elementary.c src && top=$PWD && cd build && "
	     "cc -O2 -g -DCURED -ffile-prefix-map=\"$top\"=. \"$top/src/elementary.c\" -o app && "
	     "sample-run -q -o ../mapped ./app && objcopy --only-keep-debug app symbols && "
	     "strip -g symbols && xz symbols && strip app && "
	     "objcopy --add-section .gnu_debugdata=symbols.xz app && sample-run -q -o ../packed "
	     "./app");
	assert_contains(must("sample-annotate -p mapped cubes").out, "x * x * x");
	assert_non_null(find_row(report_json("packed"), "functions", "name", "cubes"));
}

static void a_stripped_program_has_no_address_on_the_first_screen(void **state G_GNUC_UNUSED)
{
	const char *screen =
		must("cc -O2 -s " LIBRARIES "callers.c -o app " BLAS(
			     "blas") " && sample-run -q -o p ./app >/dev/null && sample-report p")
			.out;
	assert_contains(screen, " dgemm ");
	assert_lacks(screen, "0x");
}

static void a_cost_that_grows_is_found(void **state G_GNUC_UNUSED)
{
	must("cc -O2 -g \"$PROGRAMS\"/findings/growing.c -o app && sample-run -q -r 1000 -o p "
	     "./app && "
	     "cc -O2 -g -DCURED \"$PROGRAMS\"/findings/growing.c -o app && sample-run -q -r 1000 "
	     "-o cured ./app");
	assert_string_equal(
		string_of(row_of(report_json("p"), "findings", "property", "growing_cost"),
			  "function"),
		"search");
	assert_null(find_row(report_json("cured"), "findings", "property", "growing_cost"));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(a_blas_has_its_callers),
		OPEN_MPI_TEST(a_librarys_threads_that_crowd_the_ranks_are_named),
		OPEN_MPI_TEST(calls_that_hdf5_makes_have_the_users_line),
		SCRATCH_TEST(the_reference_blas_is_found),
		SCRATCH_TEST(time_in_pow_is_found_at_its_line),
		SCRATCH_TEST(loops_in_templates_are_at_the_users_code),
		SCRATCH_TEST(code_without_tables_has_whole_stacks),
		SCRATCH_TEST(generated_code_has_the_names_of_its_perf_map),
		SCRATCH_TEST(rust_has_its_names),
		SCRATCH_TEST(packed_symbols_and_mapped_sources_are_found),
		SCRATCH_TEST(a_stripped_program_has_no_address_on_the_first_screen),
		SCRATCH_TEST(a_cost_that_grows_is_found),
	};
	return RUN_TESTS(tests, argc, argv);
}

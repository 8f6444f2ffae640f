// The same as outside_live.c over phases of any length, on real programs, and against heaptrack.
#include "tests/sampler/outside_support.h"

static void check_all_phases(const char *source)
{
	for (size_t i = 0; i < G_N_ELEMENTS(phase_kinds); i++) {
		check_phases(source, phase_kinds[i][0], 0.001, 3, phase_kinds[i][1]);
		check_phases(source, phase_kinds[i][0], 1, 2, phase_kinds[i][1]);
	}
}

static void phases_of_any_length_with_the_task_clock(void **state G_GNUC_UNUSED)
{
	skip_unless_perf_events();
	check_all_phases("clock");
}

static void phases_of_any_length_with_the_timer(void **state G_GNUC_UNUSED)
{
	check_all_phases("timer");
}

static void assert_wrote_file(json_t *report, const char *file)
{
	assert_near(io_sum(report, file, "write", "bytes"),
		    number_after(must("stat -c %%s .%s", file).out, ""), 0);
}

static const char *writer_of(json_t *report, const char *file)
{
	json_t *row, *most = NULL;
	size_t i;
	json_array_foreach (json_object_get(report, "io"), i, row)
		if (!json_is_null(json_object_get(row, "target")) &&
		    g_str_has_suffix(string_of(row, "target"), file) &&
		    (!most || number_of(row, "bytes") > number_of(most, "bytes")))
			most = row;
	return string_of(most, "function");
}

static void lammps_dumps_and_restarts_agree_with_their_files(void **state G_GNUC_UNUSED)
{
	skip_unless("command -v lmp && sed 's/^run.*/dump 1 all atom 10 dump.melt\\nrestart 100 "
		    "melt.restart\\nrun 200/' "
		    "/usr/share/lammps/examples/melt/in.melt > in.melt",
		    "LAMMPS and its examples are not installed");
	must("sample-run -q -o p mpirun -np 2 lmp -in in.melt");
	json_t *report = report_json("p");
	assert_wrote_file(report, "/dump.melt");
	assert_wrote_file(report, "/melt.restart.200");
	assert_contains(writer_of(report, "/dump.melt"), "LAMMPS_NS::Dump");
	assert_contains(writer_of(report, "/melt.restart.200"), "LAMMPS_NS::WriteRestart");
}

static void parallel_hdf5_leads_to_the_users_line(void **state G_GNUC_UNUSED)
{
	skip_unless("mpicc -O2 -g -DWITH_HDF5 " OUTSIDE
		    "parallel_file.c $(pkg-config --cflags --libs hdf5-openmpi) -o app",
		    "parallel HDF5 is not installed");
	must("sample-run -q -o p mpirun -np 2 ./app");
	json_t *report = report_json("p");
	double size = number_after(must("stat -c %%s field.dat").out, "");
	assert_near(io_sum(report, "/field.dat", "write", "bytes"), size, 0.001 * size);
	assert_string_equal(writer_of(report, "/field.dat"), "checkpoint");
	assert_contains(
		string_of(row_at_mark(report, "io", "parallel_file.c", "// HDF5"), "target"),
		"field.dat");
}

static void many_files_fold_into_patterns(void **state G_GNUC_UNUSED)
{
	must("sh \"$PROGRAMS/harm/build.sh\" && sample-run -q -o p ./cases many_files 200000");
	json_t *report = report_json("p");
	assert_near(io_sum(report, ".dat", "write", "bytes"), 3 * 200000, 0);
	assert_near(io_sum(report, "/step-*.dat", "write", "calls"), 199000, 100);
	assert_between(number_of(json_array_get(json_object_get(report, "ranks"), 0), "peak_bytes"),
		       1, 20e6);
}

static void allocations_agree_with_heaptrack_under_each_allocator(void **state G_GNUC_UNUSED)
{
	skip_unless("command -v heaptrack_print && ldconfig -p | grep libjemalloc.so.2 && ldconfig "
		    "-p | grep libtcmalloc_minimal.so.4",
		    "heaptrack, jemalloc or tcmalloc is not installed");
	must("c++ -O2 -g " OUTSIDE "heap.cpp -o app && heaptrack -o tracked ./app && "
	     "heaptrack_print --flamegraph-cost-type peak -F stacks tracked.*");
	// As OpenFOAM does, to fill new memory with NaNs.
	write_file("partial.c",
		   "void *__libc_malloc(unsigned long);\n"
		   "void *malloc(unsigned long size) { return __libc_malloc(size); }\n");
	must("cc -O2 -shared -fPIC partial.c -o partial.so");
	static const char *const marks[][2] = {{"// GRID", "make_grid"},
					       {"// CELLS", "make_cells"},
					       {"// SCRATCH", "use_scratch"}};
	for (const char **preload =
		     (const char *[]){"", "libjemalloc.so.2", "libtcmalloc_minimal.so.4",
				      "./partial.so", NULL};
	     *preload; preload++) {
		must("rm -rf p; LD_PRELOAD=%s sample-run -q --memory -o p ./app", *preload);
		json_t *report = report_json("p");
		for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
			double bytes = number_after(
				must("awk '/%s/ { sum += $NF } END { print sum }' stacks",
				     marks[i][1])
					.out,
				"");
			assert_near(
				number_of(row_at_mark(report, "memory", "heap.cpp", marks[i][0]),
					  "peak_bytes"),
				bytes, 0.1 * bytes);
		}
		assert_near(number_of(row_at_mark(report, "memory", "heap.cpp", "// SCRATCH"),
				      "live_bytes"),
			    0, 0);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(phases_of_any_length_with_the_task_clock),
		SCRATCH_TEST(phases_of_any_length_with_the_timer),
		SCRATCH_TEST(lammps_dumps_and_restarts_agree_with_their_files),
		SCRATCH_TEST(parallel_hdf5_leads_to_the_users_line),
		SCRATCH_TEST(many_files_fold_into_patterns),
		SCRATCH_TEST(allocations_agree_with_heaptrack_under_each_allocator),
	};
	return RUN_TESTS(tests, argc, argv);
}

// Advice must fit what the code does already, and name the same cause in every run.
#include "tests/mpi-shim/mpi_support.h"

#include <math.h>

static void a_rank_with_more_of_all_kernels_is_blamed_for_their_caller(void **state)
{
	use_mpi(state);
	struct outcome run = must("$MPICC -O2 -g -fno-optimize-sibling-calls "
				  "\"$PROGRAMS/findings/blocks.c\" -o blocks && "
				  "sample-run -q -r 1000 -o p $MPIRUN -np 2 ./blocks");
	skip_if_crowded(run.out);
	json_t *report = report_json("p"), *wait;
	size_t i;
	double running_s = 0, named_s = 0;
	json_array_foreach (json_object_get(report, "waits"), i, wait) {
		const char *cause = json_string_value(json_object_get(wait, "cause_function"));
		double seconds = cause ? number_of(wait, "wait_s") : 0;
		running_s += seconds;
		if (!g_strcmp0(cause, "element") &&
		    json_is_false(json_object_get(wait, "sporadic")))
			named_s += seconds;
	}
	assert_between(named_s, MAX(0.6 * running_s, 0.05), INFINITY);
}

static void a_team_of_one_is_told_to_do_without_openmp(void **state G_GNUC_UNUSED)
{
	write_file("app.c", "double x[64];\n"
			    "int main(void) {\n"
			    "for (int k = 0; k < 500000; k++) {\n"
			    "#pragma omp parallel for\n"
			    "for (int i = 0; i < 64; i++) x[i] += k;\n}}\n");
	must("cc -O2 -g -fopenmp app.c -o app && OMP_NUM_THREADS=1 sample-run -q -o p ./app");
	json_t *finding = row_of(report_json("p"), "findings", "property", "omp_fine_grain");
	assert_contains(string_of(finding, "advice"), "build without OpenMP");
}

static void a_comparison_says_what_was_vectorised(void **state G_GNUC_UNUSED)
{
	write_file("app.c", "float x[1024], y[1024];\n"
			    "__attribute__((noinline)) void scale(void) {\n"
			    "for (int i = 0; i < 1024; i++) x[i] = (y[i] + 1) / (y[i] + 3);\n}\n"
			    "int main(void) { for (int k = 0; k < 1000000; k++) scale(); }\n");
	must("cc -O1 -g app.c -o a && cc -O1 -ftree-vectorize -g app.c -o b && "
	     "sample-run -q -r 1000 -o pa ./a && sample-run -q -r 1000 -o pb ./b");
	assert_contains(must("sample-diff pa pb | tr -s ' \\n' ' '").out,
			"It is vectorised in B alone.");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		OPEN_MPI_TEST(a_rank_with_more_of_all_kernels_is_blamed_for_their_caller),
		SCRATCH_TEST(a_team_of_one_is_told_to_do_without_openmp),
		SCRATCH_TEST(a_comparison_says_what_was_vectorised),
	};
	return RUN_TESTS(tests, argc, argv);
}

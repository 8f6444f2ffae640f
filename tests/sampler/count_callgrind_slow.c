// The hot functions of real codes have the instructions that callgrind counts, within 0.1%.
#include "symbolize/symbolize.h"
#include "tests/sampler/count_support.h"

#include <math.h>
#include <string.h>

// Callgrind's own functions begin wherever a call lands and merge clones differently, so its counts
// are taken by address. Returns instructions by the name of their function.
static GHashTable *read_callgrind(const char *module)
{
	g_autofree char *contents = NULL;
	assert_true(g_file_get_contents("callgrind.out", &contents, NULL, NULL));
	GHashTable *functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	struct binary *binary = NULL;
	bool in_module = false, is_inclusive = false;
	for (char *rest = contents, *line; (line = strsep(&rest, "\n"));) {
		if (g_str_has_prefix(line, "ob=")) {
			in_module = strrchr(line, '/') &&
				    g_str_has_prefix(strrchr(line, '/') + 1, module);
			if (in_module && !binary)
				binary = binary_open(
					&(struct binary_identity){.path = line + 3, .build_id = ""},
					NULL, NULL);
		} else if (in_module && !is_inclusive && g_str_has_prefix(line, "0x")) {
			assert_non_null(binary);
			char *cost;
			const char *name = binary_resolve(binary, g_ascii_strtoull(line, &cost, 16))
						   .symbol->routine.name;
			if (!g_hash_table_contains(functions, name))
				g_hash_table_insert(functions, g_strdup(name), g_new0(double, 1));
			*(double *)g_hash_table_lookup(functions, name) +=
				g_ascii_strtod(cost, NULL);
		}
		is_inclusive = g_str_has_prefix(line, "calls=");
	}
	g_clear_pointer(&binary, binary_close);
	return functions;
}

static json_t *count_both_ways(const char *command)
{
	skip_unless_counting_works();
	skip_unless("command -v valgrind", "Valgrind is not installed");
	must("mpirun -np 1 valgrind -q --tool=callgrind --callgrind-out-file=callgrind.out "
	     "--dump-instr=yes --dump-line=no --compress-strings=no --compress-pos=no "
	     "--skip-plt=no %s",
	     command);
	must("sample-run -q --count -o profile mpirun -np 1 %s", command);
	return report_json("profile");
}

static double counted_in(json_t *report, const char *module, const char *name)
{
	double sum = 0;
	size_t i;
	json_t *row;
	json_array_foreach (json_object_get(report, "functions"), i, row)
		if (g_str_equal(string_of(row, "name"), name) &&
		    g_str_has_prefix(string_of(row, "module"), module))
			sum += json_number_value(json_object_get(row, "instructions"));
	return sum;
}

// Hot is a million instructions or more. The C library is never compared, as it chooses other code
// for the CPU that Valgrind presents.
static void compare(json_t *report, const char *module, int least_functions)
{
	g_autoptr(GHashTable) functions = read_callgrind(module);
	GHashTableIter each;
	g_hash_table_iter_init(&each, functions);
	int compared = 0, wrong = 0;
	double worst = 0;
	for (void *name, *value; g_hash_table_iter_next(&each, &name, &value);) {
		double expected = *(double *)value, counted = counted_in(report, module, name);
		if (expected < 1e6 && counted < 1e6)
			continue;
		double error = fabs(counted - expected) / expected;
		compared++;
		worst = MAX(worst, error);
		wrong += error > 0.001;
		if (error > 0.001)
			print_error("%s: %.0f instructions, and %.0f by callgrind\n", (char *)name,
				    counted, expected);
	}
	print_message("%s: %d functions, at most %.4f%% apart\n", module, compared, 100 * worst);
	assert_int_equal(wrong, 0);
	assert_between(compared, least_functions, 1000);
}

static void the_example_agrees_with_callgrind(void **state G_GNUC_UNUSED)
{
	compare(count_both_ways("\"$BUILD/examples/reactor\" 4"), "reactor", 3);
}

static void lammps_agrees_with_callgrind(void **state G_GNUC_UNUSED)
{
	skip_unless("command -v lmp && sed 's/^run.*/run 50/' "
		    "/usr/share/lammps/examples/melt/in.melt > in.melt",
		    "LAMMPS and its examples are not installed");
	compare(count_both_ways("lmp -in in.melt"), "liblammps", 5);
}

static void hpcc_agrees_with_callgrind(void **state G_GNUC_UNUSED)
{
	skip_unless("command -v hpcc && sed -E 's/^2 +([PQ]s)/1 \\1/; s/^1000 +Ns/400 Ns/' "
		    "/usr/share/doc/hpcc/examples/_hpccinf.txt > hpccinf.txt",
		    "hpcc is not installed");
	// A tuned BLAS, too, chooses other code for Valgrind's CPU.
	g_setenv("LD_LIBRARY_PATH", must("printf %%s /usr/lib/*/blas").out, true);
	json_t *report = count_both_ways("hpcc");
	g_unsetenv("LD_LIBRARY_PATH");
	compare(report, "hpcc", 10);
	compare(report, "libblas", 2);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(the_example_agrees_with_callgrind),
		SCRATCH_TEST(lammps_agrees_with_callgrind),
		SCRATCH_TEST(hpcc_agrees_with_callgrind),
	};
	return RUN_TESTS(tests, argc, argv);
}

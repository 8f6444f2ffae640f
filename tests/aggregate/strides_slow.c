// Seeded, generated loop nests: a stride that is shown is the source's, and nearly all are shown.
#include "tests/support/support.h"

#include <string.h>

enum {
	KERNELS = 24,
	ARRAYS = 3, // of a kernel, the first of which it stores to
	ELEMENTS = 1 << 17,
};

struct kernel {
	int element, trips;
	int steps[ARRAYS]; // in elements
};

static void choose(struct kernel *kernel, GRand *random)
{
	static const int steps[] = {1, 1, 1, 1, -1, 2, 3, 5, 16, 100, 257};
	kernel->element = g_rand_boolean(random) ? 8 : 4;
	kernel->trips = g_rand_int_range(random, 60, 240);
	for (int i = 0; i < ARRAYS; i++)
		kernel->steps[i] = steps[g_rand_int_range(random, 0, G_N_ELEMENTS(steps))];
}

// Some steps are constants, and some are known only at run time.
static char *element_at(const struct kernel *kernel, int number, int array, GRand *random,
			bool is_fortran)
{
	g_autofree char *step = g_rand_int_range(random, 0, 4)
					? g_strdup_printf("(%d)", kernel->steps[array])
					: g_strdup_printf("(%d*one)", kernel->steps[array]);
	return g_strdup_printf("%c%d%c500+j*%d+i*%s%c", 'a' + array, number, is_fortran ? '(' : '[',
			       g_rand_int_range(random, 1, 300), step, is_fortran ? ')' : ']');
}

static void append_kernel(GString *code, struct kernel *kernel, int number, GRand *random,
			  bool is_fortran)
{
	choose(kernel, random);
	g_autofree char *a = element_at(kernel, number, 0, random, is_fortran),
			*b = element_at(kernel, number, 1, random, is_fortran),
			*c = element_at(kernel, number, 2, random, is_fortran);
	int form = g_rand_int_range(random, 0, 3);
	g_autofree char *statement = form == 0 ? g_strdup_printf("%s = %s + %s", a, b, c)
				     : form == 1
					     ? g_strdup_printf("%s = %s*%s - %s", a, b, c, a)
					     : g_strdup_printf("%s = (%s + 2)*(%s + 3)", a, b, c);
	if (is_fortran)
		g_string_append_printf(code,
				       "subroutine k%1$d(n, one)\ninteger :: n, one, i, "
				       "j\nreal(%2$d), dimension(%3$d) :: a%1$d, b%1$d, c%1$d\n"
				       "common /g%1$d/ a%1$d, b%1$d, c%1$d\ndo j = 0, 99\ndo i = "
				       "0, n - 1\n%4$s\nend do\nend do\nend\n",
				       number, kernel->element, ELEMENTS, statement);
	else
		g_string_append_printf(code,
				       "%2$s a%1$d[%3$d], b%1$d[%3$d], c%1$d[%3$d];\nvoid "
				       "k%1$d_(const int *count, const int *unit) {\n"
				       "int n = *count, one = *unit;\nfor (int j = 0; j < 100; "
				       "j++)\nfor (int i = 0; i < n; i++)\n%4$s;\n}\n",
				       number, kernel->element == 8 ? "double" : "float", ELEMENTS,
				       statement);
}

static void write_program(struct kernel *kernels, guint32 seed, bool is_fortran)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	g_autoptr(GString) code = g_string_new(NULL),
			   calls = g_string_new("#include <time.h>\nint main(void) {\n");
	for (int i = 0; i < KERNELS; i++) {
		append_kernel(code, &kernels[i], i, random, is_fortran);
		g_string_append_printf(
			calls,
			"void k%1$d_(int *, int *);\nfor (clock_t end = clock() + 30000; clock() < "
			"end;)\n"
			"for (int i = 0; i < 20; i++) k%1$d_(&(int){%2$d}, &(int){1});\n",
			i, kernels[i].trips);
	}
	write_file(is_fortran ? "nests.f90" : "nests.c", code->str);
	write_file("main.c", g_string_append(calls, "}\n")->str);
}

// Returns how many of its arrays have their stride.
static int check_kernel(json_t *report, const struct kernel *kernel, int number)
{
	json_t *loop =
		row_of(report, "loops", "function",
		       text("k%d%s", number,
			    find_row(report, "loops", "function", text("k%d", number)) ? "" : "_"));
	int exact = 0;
	for (int array = 0; array < ARRAYS; array++) {
		json_t *access;
		size_t i;
		bool is_shown = false;
		json_array_foreach (json_object_get(loop, "accesses"), i, access) {
			if (g_strcmp0(json_string_value(json_object_get(access, "array")),
				      text("%c%d", 'a' + array, number)) ||
			    json_is_null(json_object_get(access, "stride_bytes")))
				continue;
			if (number_of(access, "stride_bytes") !=
			    kernel->element * kernel->steps[array])
				fail_msg("%c%d has a stride of %d, not %g", 'a' + array, number,
					 kernel->element * kernel->steps[array],
					 number_of(access, "stride_bytes"));
			is_shown = true;
		}
		if (!is_shown)
			print_message("unknown: %c%d\n", 'a' + array, number);
		exact += is_shown;
	}
	return exact;
}

static void strides_are_exact_or_unknown(void **state G_GNUC_UNUSED)
{
	static const char *const compilers[] = {"gcc", "clang", "gfortran"},
				 *const levels[] = {"-O2", "-O3", "-O3 -march=native"};
	skip_unless("command -v clang", "no clang");
	guint32 seed = g_getenv("SEED") ? g_ascii_strtoull(g_getenv("SEED"), NULL, 10) : 1;
	int exact = 0, all = 0;
	for (size_t i = 0; i < G_N_ELEMENTS(compilers) * G_N_ELEMENTS(levels); i++, seed++) {
		const char *compiler = compilers[i / G_N_ELEMENTS(levels)],
			   *level = levels[i % G_N_ELEMENTS(levels)];
		bool is_fortran = !strcmp(compiler, "gfortran");
		struct kernel kernels[KERNELS];
		write_program(kernels, seed, is_fortran);
		print_message("%s %s, seed %u\n", compiler, level, seed);
		must("cc -c main.c && %s %s -g nests.%s main.o -o nests && rm -rf p && sample-run "
		     "-q -r 1000 -o p ./nests",
		     compiler, level, is_fortran ? "f90" : "c");
		json_t *report = report_json("p");
		// With AVX-512, clang keeps indices in vectors, which a replay does not follow.
		bool must_be_known = !strstr(level, "native");
		for (int number = 0; number < KERNELS; number++, all += must_be_known * ARRAYS)
			exact += must_be_known * check_kernel(report, &kernels[number], number);
	}
	print_message("%d of %d strides are exact\n", exact, all);
	assert_between(exact, 0.95 * all, all);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {SCRATCH_TEST(strides_are_exact_or_unknown)};
	return RUN_TESTS(tests, argc, argv);
}

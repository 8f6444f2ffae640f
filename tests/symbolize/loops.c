// Every loop in the machine code is one of the source's, with its lines and depth, and none is
// lost.
#include "tests/programs/symbolize/inspect.h"

struct expectation {
	const char *name; // in the markers "NAME {" and "NAME }"
	const char *function;
	int depth;
};

static const struct expectation c_loops[] = {
	{"triad", "triad", 1},
	{"fixed", "fixed", 1},
	{"rows", "nest", 1},
	{"columns", "nest", 2},
	{"inlining", "calls_inlined", 1},
	{"caller", "holds_inlined", 1},
	{"fill", "holds_inlined", 2},
	{"switch", "dispatch", 1},
	{"search", "search", 1},
	{"do", "bottom_tested", 1},
	{"while", "top_tested", 1},
	{"parallel", "shared", 1},
	{"parallel rows", "shared_nest", 1},
	{"parallel columns", "shared_nest", 2},
	{0},
};

static const struct expectation fortran_loops[] = {
	{"triad", "triad", 1},           {"fixed", "fixed", 1},     {"planes", "stencil", 1},
	{"rows", "stencil", 2},          {"columns", "stencil", 3}, {"product", "arrays", 1},
	{"quotient", "arrays", 1},       {"while", "converge", 1},  {"sparse rows", "sparse", 1},
	{"sparse entries", "sparse", 2}, {"parallel", "shared", 1}, {0},
};

static int compare_rows(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *sorted_and_unique(GPtrArray *rows)
{
	g_ptr_array_sort(rows, compare_rows);
	const char *all = "";
	for (size_t i = 0; i < rows->len; i++)
		if (i == 0 || strcmp(rows->pdata[i - 1], rows->pdata[i]) != 0)
			all = text("%s%s\n", all, (const char *)rows->pdata[i]);
	return all;
}

static void add_row(GPtrArray *rows, const char *function, int depth, int line, int end_line)
{
	g_ptr_array_add(rows, (void *)text("%s depth %d: %d-%d", function, depth, line, end_line));
}

// The loops of `path`, which has the code of "app", one a row.
static const char *found_loops(const char *path)
{
	struct binary *binary = open_binary(path);
	g_autoptr(GArray) code = all_instructions(binary, "app");
	g_autoptr(GPtrArray) rows = g_ptr_array_new();
	for (size_t i = 0; i < code->len; i++) {
		const struct code_instruction *at =
			&g_array_index(code, struct code_instruction, i);
		struct code_place place = binary_resolve(binary, at->address);
		const struct code_loop *loop = place.loop;
		assert_int_equal(at->loop_depth, loop ? loop->depth : 0);
		if (!loop)
			continue;
		assert_in_range(at->address, loop->start, loop->end - 1);
		assert_int_equal(loop->depth, loop->parent ? loop->parent->depth + 1 : 1);
		add_row(rows, place.symbol->routine.name, loop->depth, loop->line, loop->end_line);
	}
	binary_close(binary);
	return sorted_and_unique(rows);
}

// Without an input, the loops are expected to have no lines.
static const char *expected_loops(const char *input, const struct expectation *loop)
{
	g_autoptr(GPtrArray) rows = g_ptr_array_new();
	for (; loop->name; loop++)
		add_row(rows, loop->function, loop->depth,
			input ? marked_line(input, text("%s {", loop->name)) : 0,
			input ? marked_line(input, text("%s }", loop->name)) : 0);
	return sorted_and_unique(rows);
}

static void check_levels(const char *compiler, const char *input, const struct expectation *loops)
{
	bool is_arm = strstr(compiler, "aarch64");
	const char *const levels[] = {
		"-O0", "-O1", "-O2", "-O3",
		is_arm ? "-O3 -march=armv8.4-a+sve -mbranch-protection=standard"
		       : "-O3 -mavx2 -flto"};
	skip_unless(text("echo 'int main() {}' | %s -fopenmp -flto -xc -", compiler),
		    "needs that compiler, with OpenMP and LTO");
	for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
		must("%s -g %s -fopenmp -shared -fPIC " INPUTS
		     "/%s -o app && %sstrip -g app -o bare",
		     compiler, levels[i], input, is_arm ? "aarch64-linux-gnu-" : "");
		assert_string_equal(found_loops("app"), expected_loops(input, loops));
		// gcc makes a true nest of top_tested at some levels, which only its lines can
		// undo. So does gcc 14 of an outer loop that it enters in two ways, around a vector
		// loop.
		bool splits_outer = strstr(levels[i], "-O3") && !strstr(compiler, "clang") &&
				    number_after(must("%s -dumpversion", compiler).out, "") >= 14;
		g_auto(GStrv) parts = g_regex_split_simple(
			splits_outer ? "(?:top_tested depth 2|(?:holds_inlined|shared_nest|nest) "
				       "depth 3): 0-0\n"
				     : "top_tested depth 2: 0-0\n",
			found_loops("bare"), 0, 0);
		g_autofree char *found = g_strjoinv("", parts);
		assert_string_equal(found, expected_loops(NULL, loops));
	}
}

static void c_from_gcc(void **state G_GNUC_UNUSED)
{
	check_levels("gcc", "loops.c", c_loops);
}

static void c_from_clang(void **state G_GNUC_UNUSED)
{
	check_levels("clang", "loops.c", c_loops);
}

static void fortran_from_gfortran(void **state G_GNUC_UNUSED)
{
	check_levels("gfortran", "loops.f90", fortran_loops);
}

static void aarch64_from_each_compiler(void **state G_GNUC_UNUSED)
{
	check_levels("aarch64-linux-gnu-gcc", "loops.c", c_loops);
	check_levels("aarch64-linux-gnu-gfortran", "loops.f90", fortran_loops);
	check_levels("clang --target=aarch64-linux-gnu -fuse-ld=lld -nostdlib", "loops.c", c_loops);
}

static void jump_tables_of_fixed_addresses_are_followed(void **state G_GNUC_UNUSED)
{
	write_file("rest.c", "volatile int sink; void consume(int n) { sink = n; } int main() {}");
	must("gcc -g -O2 -fopenmp -fno-pie -no-pie " INPUTS "/loops.c rest.c -o app");
	assert_string_equal(found_loops("app"), expected_loops("loops.c", c_loops));
}

static void stripped_libraries_keep_their_loops(void **state G_GNUC_UNUSED)
{
	must("gcc -O2 -shared -fPIC " INPUTS "/loops.c -o app && strip app -o bare");
	assert_string_equal(found_loops("bare"), expected_loops(NULL, c_loops));
}

static void an_edited_source_is_not_believed(void **state G_GNUC_UNUSED)
{
	must("cp " INPUTS "/loops.c . && gcc -g -O3 -shared -fPIC loops.c -o app && "
	     "sed -i 1d loops.c && touch -d tomorrow loops.c");
	const char *found = found_loops("app");
	must("rm loops.c");
	assert_string_equal(found, found_loops("app"));
	for (const struct expectation *loop = c_loops; strcmp(loop->name, "fill") != 0; loop++)
		assert_contains(found,
				expected_loops("loops.c", (struct expectation[]){*loop, {0}}));
}

static void a_vector_loop_matches_its_remainder_without_the_source(void **state G_GNUC_UNUSED)
{
	skip_unless("command -v gfortran", "gfortran is not installed");
	// Pointers may overlap, so there is a scalar version as well.
	write_file("a.f90", "subroutine scale(a, b, n)\n"
			    "  real, pointer, contiguous :: a(:), b(:)\n"
			    "  do i = 1, n\n"
			    "    a(i) = 2 * b(i)\n"
			    "  end do\n"
			    "end subroutine\n");
	must("gfortran -g -O3 -shared -fPIC a.f90 -o app && rm a.f90");
	assert_string_equal(found_loops("app"), "scale depth 1: 3-4\n");
}

static void fixed_form_loops_need_no_indentation(void **state G_GNUC_UNUSED)
{
	skip_unless("command -v gfortran", "gfortran is not installed");
	write_file("a.f", "      SUBROUTINE ADD(A, B, N)\r\n"
			  "      REAL A(1024, N), B(1024, N)\r\n"
			  "      DO 20 J = 1, N\r\n"
			  "      DO 10 I = 1, 1024\r\n"
			  "Comment\r\n"
			  "      A(I, J) = A(I, J) + B(I, J)\r\n"
			  "   10 CONTINUE\r\n"
			  "   20 CONTINUE\r\n"
			  "      END\r\n");
	must("gfortran -g -O3 -shared -fPIC a.f -o app");
	assert_string_equal(found_loops("app"), "add depth 1: 3-6\nadd depth 2: 4-6\n");
}

static void a_loop_shared_out_in_chunks_is_one_loop(void **state G_GNUC_UNUSED)
{
	write_file("a.c", "void consume(int);\n"
			  "void share(int n) {\n"
			  "#pragma omp parallel for schedule(dynamic, 8)\n"
			  "	for (int i = 0; i < n; i++) {\n"
			  "		consume(i);\n"
			  "	}\n"
			  "}\n");
	must("gcc -g -O2 -fopenmp -shared -fPIC a.c -o app");
	assert_string_equal(found_loops("app"), "share depth 1: 4-5\n");
}

static void assemble(const char *body)
{
	write_file("a.s", text(".text; .globl f; .type f, @function; f:\n%s\n.size f, . - f\n"
			       ".type die, @function; die: call f; ud2; .size die, . - die\n"
			       ".type err, @function; err: ret; .size err, . - err\n",
			       body));
	must("gcc -shared -nostdlib a.s -o app");
}

static void a_loop_with_two_entries_keeps_its_inner_loop(void **state G_GNUC_UNUSED)
{
	assemble("   test %edi, %edi; jz 3f\n"
		 "1: dec %eax; jnz 1b\n"
		 "2: dec %ecx; jz 4f\n"
		 "   test %edi, %edi; jnz 1b\n"
		 "3: inc %edx; jmp 2b\n"
		 "4: ret");
	assert_string_equal(found_loops("app"), "f depth 1: 0-0\nf depth 2: 0-0\n");
}

static void a_call_that_never_returns_closes_no_loop(void **state G_GNUC_UNUSED)
{
	static const char *const callees[] = {
		"abort@plt", "*exit@GOTPCREL(%rip)", "die", "errx@plt", "puts@plt", "err"};
	for (size_t i = 0; i < G_N_ELEMENTS(callees); i++) {
		assemble(text("   test %%edi, %%edi; jz 3f\n"
			      "1: test %%esi, %%esi; jz 2f\n"
			      "   ret\n"
			      "2: call %s\n"
			      "3: inc %%esi; jmp 1b",
			      callees[i]));
		bool returns = !strcmp(callees[i], "puts@plt") || !strcmp(callees[i], "err");
		assert_string_equal(found_loops("app"), returns ? "f depth 1: 0-0\n" : "");
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(c_from_gcc),
		SCRATCH_TEST(c_from_clang),
		SCRATCH_TEST(fortran_from_gfortran),
		SCRATCH_TEST(aarch64_from_each_compiler),
		SCRATCH_TEST(jump_tables_of_fixed_addresses_are_followed),
		SCRATCH_TEST(stripped_libraries_keep_their_loops),
		SCRATCH_TEST(an_edited_source_is_not_believed),
		SCRATCH_TEST(a_vector_loop_matches_its_remainder_without_the_source),
		SCRATCH_TEST(fixed_form_loops_need_no_indentation),
		SCRATCH_TEST(a_loop_shared_out_in_chunks_is_one_loop),
		SCRATCH_TEST(a_loop_with_two_entries_keeps_its_inner_loop),
		SCRATCH_TEST(a_call_that_never_returns_closes_no_loop),
	};
	return RUN_TESTS(tests, argc, argv);
}

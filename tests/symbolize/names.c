// A routine has one name, whichever compiler built it and whether or not it was inlined.
#include "symbolize/libraries.h"
#include "tests/programs/symbolize/inspect.h"

#define INLINED "'-DPLACEMENT=__attribute__((always_inline))'"

struct expectation {
	const char *marker, *name, *scope;
	const char *start; // the marker of its first line, if it has one
};

static const struct expectation cxx_routines[] = {
	{"// constructor", "ns::Grid<double>::Grid", "ns::Grid<double>", NULL},
	{"// destructor", "ns::Grid<double>::~Grid", "ns::Grid<double>", NULL},
	{"// method", "ns::Grid<double>::sweep", "ns::Grid<double>", "// start of sweep"},
	{"// operator", "ns::Grid<double>::operator<", "ns::Grid<double>", NULL},
	{"// function template", "ns::twice<long>", NULL, NULL},
	{"// abi tag", "ns::label", NULL, NULL},
	{"// anonymous namespace", "Hidden::work", "Hidden", NULL},
	{"// static function", "local", NULL, NULL},
	{"// lambda", "drive::{lambda}", NULL, "// start of lambda"},
	{"// parallel body", "spread", NULL, "// start of spread"},
	{"// nested parallel body", "spread", NULL, "// start of spread"},
	{"// task", "spread", NULL, "// start of spread"},
	{"// method's parallel body", "Solver::relax", "Solver", "// start of relax"},
	{0},
};

static const struct expectation fortran_routines[] = {
	{"! module procedure", "mesh::remesh", "mesh", "! start of remesh"},
	{"! parallel body", "mesh::remesh", "mesh", "! start of remesh"},
	{"! contained procedure", "inner", "mesh", NULL},
	{"! submodule procedure", "mesh::refine", "mesh", NULL},
	{"! external procedure", "old_style", NULL, NULL},
	{"! main program", "heat", NULL, "! start of heat"},
	{"! main's parallel body", "heat", NULL, "! start of heat"},
	{0},
};

static void check_routines(const char *input, const struct expectation *expected)
{
	struct binary *binary = open_binary("app");
	g_autoptr(GArray) code = all_instructions(binary, "app");
	for (; expected->marker; expected++) {
		const struct routine *routine =
			&innermost(marked_call(binary, code, input, expected->marker))->routine;
		assert_string_equal(routine->name, expected->name);
		assert_string_equal(or_none(routine->scope), or_none(expected->scope));
		assert_string_equal(or_none(routine->file),
				    text("%s/tests/programs/symbolize/%s", SOURCE_DIR, input));
		if (expected->start)
			assert_int_equal(routine->line, marked_line(input, expected->start));
	}
	assert_null(binary_problem(binary));
	binary_close(binary);
}

static void check_inlined_call(const char *compiler)
{
	struct binary *binary = open_binary("app");
	g_autoptr(GArray) code = all_instructions(binary, "app");
	struct code_place place = marked_call(binary, code, "names.cpp", "// method");
	assert_int_equal(place.frame_count, 2);
	assert_string_equal(place.symbol->routine.name, "drive");
	assert_string_equal(place.frames[0].routine.name, "drive");
	assert_int_equal(place.frames[0].line, marked_line("names.cpp", "// call of sweep"));
	assert_true(g_str_has_prefix(or_none(place.symbol->compiler), compiler));
	assert_int_equal(marked_call(binary, code, "names.cpp", "// parallel body").frame_count, 1);
	binary_close(binary);
}

// Without debug information each function keeps its name, though a class may go unrecognised.
static void check_names_survive_stripping(const char *except)
{
	must("strip -g app -o bare");
	struct binary *full = open_binary("app"), *bare = open_binary("bare");
	g_autoptr(GArray) starts = function_addresses("app");
	for (size_t i = 0; i < starts->len; i++) {
		uint64_t start = g_array_index(starts, uint64_t, i);
		const struct symbol *with = binary_resolve(full, start).symbol;
		const struct symbol *without = binary_resolve(bare, start).symbol;
		if (with->named &&
		    !g_strv_contains((const char *[]){except, "mark_", NULL}, with->routine.name))
			assert_string_equal(without->routine.name, with->routine.name);
		assert_null(without->routine.file);
	}
	binary_close(full);
	binary_close(bare);
}

static void check_cxx(const char *compiler, const char *shown_as)
{
	static const char *const levels[] = {"-O0", "-O2"};
	for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
		must("%s -g %s -fopenmp " INPUTS "/names.cpp -o app", compiler, levels[i]);
		check_routines("names.cpp", cxx_routines);
		check_names_survive_stripping("");
	}
	static const char *const inlining[] = {"-O3 -gdwarf-4", "-O2 -flto -fno-pie -no-pie"};
	for (size_t i = 0; i < G_N_ELEMENTS(inlining); i++) {
		must("%s -g %s -fopenmp " INLINED " " INPUTS "/names.cpp -o app", compiler,
		     inlining[i]);
		check_routines("names.cpp", cxx_routines);
		check_inlined_call(shown_as);
	}
}

static void cxx_from_gcc(void **state G_GNUC_UNUSED)
{
	skip_unless("command -v g++", "g++ is not installed");
	check_cxx("g++", "g++ ");
}

static void cxx_from_clang(void **state G_GNUC_UNUSED)
{
	skip_unless("echo 'int main() {}' | clang++ -fopenmp -flto -fuse-ld=lld -xc++ -",
		    "needs clang++ with libomp and lld");
	check_cxx("clang++ -fuse-ld=lld", "clang ");
}

static void fortran_from_gfortran(void **state G_GNUC_UNUSED)
{
	skip_unless("command -v gfortran", "gfortran is not installed");
	static const char *const levels[] = {"-O3 -flto", "-O2", "-O0"};
	for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
		must("gfortran -g %s -fopenmp " INPUTS "/names.f90 " INPUTS "/mark.c -o app",
		     levels[i]);
		check_routines("names.f90", fortran_routines);
		check_names_survive_stripping("heat");

		struct binary *binary = open_binary("app");
		g_autoptr(GArray) code = all_instructions(binary, "app");
		struct code_place place = marked_call(binary, code, "names.f90", "! main program");
		assert_string_equal(place.symbol->routine.name, "heat");
		assert_int_equal(place.frame_count, 1);
		assert_contains(or_none(place.symbol->compiler), "gfortran ");
		assert_contains(or_none(place.symbol->flags), levels[i]);
		binary_close(binary);
	}
	struct binary *binary = open_binary("app");
	assert_string_equal(binary_resolve(binary, address_of("app", "mark_")).symbol->routine.name,
			    "mark_");
	binary_close(binary);
}

static void symbols_alone_tell_classes_from_namespaces(void **state G_GNUC_UNUSED)
{
	skip_unless("command -v g++", "g++ is not installed");
	write_file("a.cpp", "namespace space { void f() {} }\n"
			    "struct Thing { Thing(); void f(); };\n"
			    "Thing::Thing() {}\n"
			    "void Thing::f() {}\n");
	must("g++ -shared -fPIC a.cpp -o a.so");
	struct binary *binary = open_binary("a.so");
	assert_null(
		binary_resolve(binary, address_of("a.so", "_ZN5space1fEv")).symbol->routine.scope);
	assert_string_equal(or_none(binary_resolve(binary, address_of("a.so", "_ZN5Thing1fEv"))
					    .symbol->routine.scope),
			    "Thing");
	binary_close(binary);
}

static void the_public_alias_names_a_function_and_its_cold_part(void **state G_GNUC_UNUSED)
{
	write_file("a.c", "__attribute__((cold)) void complain(int);\n"
			  "int __lib_get(int n) {\n"
			  "	if (n < 0) { complain(n); complain(2); }\n"
			  "	return n + 1;\n"
			  "}\n"
			  "int get(int) __attribute__((weak, alias(\"__lib_get\")));\n");
	must("gcc -g -O2 -shared -fPIC a.c -o a.so");
	struct binary *binary = open_binary("a.so");
	const struct symbol *hot = binary_resolve(binary, address_of("a.so", "get")).symbol;
	const struct symbol *cold =
		binary_resolve(binary, address_of("a.so", "__lib_get.cold")).symbol;
	assert_ptr_not_equal(hot, cold);
	assert_string_equal(hot->routine.name, "get");
	assert_string_equal(cold->routine.name, "get");
	assert_int_equal(cold->routine.line, 2);
	binary_close(binary);
}

static void only_the_systems_folders_hold_packaged_code(void **state G_GNUC_UNUSED)
{
	assert_true(routine_is_library("sweep", "/usr/include/grid.h"));
	assert_true(path_is_packaged("/lib64/libgrid.so"));
	assert_false(routine_is_library("sweep", "/libs/ocean/grid.c"));
	assert_false(path_is_packaged("/usr/libraries/libgrid.so"));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(cxx_from_gcc),
		SCRATCH_TEST(cxx_from_clang),
		SCRATCH_TEST(fortran_from_gfortran),
		SCRATCH_TEST(symbols_alone_tell_classes_from_namespaces),
		SCRATCH_TEST(the_public_alias_names_a_function_and_its_cold_part),
		SCRATCH_TEST(only_the_systems_folders_hold_packaged_code),
	};
	return RUN_TESTS(tests, argc, argv);
}

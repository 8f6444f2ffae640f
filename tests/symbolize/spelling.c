// Names and compilers from text alone, including those of compilers that are not installed.
#include "symbolize/dwarf/producer.h"
#include "symbolize/names/names.h"
#include "tests/programs/symbolize/inspect.h"

// Takes over `name`, and shows it as "name [scope]".
static const char *show(struct name name)
{
	const char *shown = name.is_in_scope ? text("%s [%s]", name.text, name.qualifier)
					     : text("%s", name.text);
	name_clear(&name);
	return shown;
}

#define assert_named(linker_name, expected)                                                        \
	assert_string_equal(show(name_from_linker(linker_name, true)), expected)

static void fortran_names_of_every_compiler(void **state G_GNUC_UNUSED)
{
	assert_named("__mesh_MOD_remesh", "mesh::remesh [mesh]");
	assert_named("__mesh.parts_MOD_split.isra.0", "mesh::split [mesh]");
	assert_named("mesh_mp_remesh_", "mesh::remesh [mesh]");
	assert_named("mesh.parts_mp_split_", "mesh::split [mesh]");
	assert_named("L_mesh_mp_remesh__42__par_region0_2_0", "mesh::remesh [mesh]");
	assert_named("mesh_mp_remesh_.DIR.OMP.PARALLEL.2.split", "mesh::remesh [mesh]");
	assert_named("_QMmeshPremesh..omp_par.1", "mesh::remesh [mesh]");
	assert_named("e3ls_$ck_L42_1", "e3ls");
	assert_named("_ZN4grid4norm17h79e7636c33490195E.llvm.12", "grid::norm");
	assert_named("host_IP_inner_", "inner");
	assert_named("_QMmeshPremesh", "mesh::remesh [mesh]");
	assert_named("_QMmeshSpartsPsplit", "mesh::split [mesh]");
	assert_named("_QMmeshFremeshPinner", "inner [mesh]");
	assert_named("_QPe3ls", "e3ls");
	assert_named("e3ls_", "e3ls");
	assert_named("inner.12", "inner");
	assert_named("master.0.solve_", "solve");
	assert_named("MAIN__._omp_fn.2", "MAIN");
}

static void c_names_lose_only_what_the_compiler_added(void **state G_GNUC_UNUSED)
{
	assert_named("solve.constprop.0.isra.0.cold", "solve");
	assert_named("solve.part.3.lto_priv.0", "solve");
	assert_named("solve.omp_outlined_debug__", "solve");
	assert_named("memcpy@@GLIBC_2.14", "memcpy");
	assert_named("__kmp_mp_init", "__kmp_mp_init");
	assert_named("_Zebra", "_Zebra");
	assert_string_equal(show(name_from_linker("callback_", false)), "callback_");
}

static void cxx_names_have_no_parameters_or_tags(void **state G_GNUC_UNUSED)
{
	assert_named("_ZN2ns5twiceIlEET_S1_", "ns::twice<long>");
	assert_named("_ZN2ns5labelB5cxx11Ev", "ns::label");
	assert_named("_Z6spreadi._omp_fn.0", "spread");
	assert_named("_ZN1AclEi", "A::operator() [A]");
	assert_named("_ZN2nslsIiEEvRKT_", "ns::operator<< <int>");
	assert_named("_ZNK1AcvN2ns1BEEv", "A::operator ns::B [A]");
	assert_named("_ZThn8_N1A1fEi", "A::f [A]");
	assert_named("_ZZNK1A1fEiENKUlT_E0_clIiEEDaS0_", "A::f::{lambda} [A]");
	assert_named("_ZZ5driveiENK3$_0clEi", "drive::{lambda}");
	assert_named("_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE6appendEPKc",
		     "std::string::append [std::string]");
}

static void gcc_and_the_demangler_agree(void **state G_GNUC_UNUSED)
{
	const char *expected = "run<const char*, unsigned long, 3, Box<Cell>, drive::{lambda}>";
	assert_string_equal(
		show(name_from_cxx("run<const char*, long unsigned int, 3, "
				   "Box<{anonymous}::Cell>, drive(int)::<lambda(int)> >")),
		expected);
	assert_string_equal(
		show(name_from_cxx("run<char const*, unsigned long, 3ul, Box<(anonymous "
				   "namespace)::Cell>, drive(int)::{lambda(int)#2}>")),
		expected);
}

static void a_name_that_expands_without_end_stays_mangled(void **state G_GNUC_UNUSED)
{
	// Each argument is a pair of the one before it.
	g_autoptr(GString) mangled = g_string_new("_Z1fI1PIiiE");
	for (const char *digit = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++)
		g_string_append_printf(mangled, "S0_IS%c_S%c_E", *digit, *digit);
	g_string_append(mangled, "Evv");
	assert_named(mangled->str, mangled->str);
}

static void compilers_are_named_shortly(void **state G_GNUC_UNUSED)
{
	static const char *const rows[][3] = {
		{"GNU Fortran2008 12.2.0 -g -O2", "gfortran 12.2.0", "-g -O2"},
		{"GNU C++14 8.5.0 20210514 (Red Hat 8.5.0-4) -O3", "g++ 8.5.0", "-O3"},
		{"Ubuntu clang version 14.0.0-1ubuntu1", "clang 14.0.0", "(none)"},
		{"nvfortran 23.1-0", "nvfortran 23.1-0", "(none)"},
	};
	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
		g_autofree char *compiler = producer_compiler(rows[i][0]);
		assert_string_equal(compiler, rows[i][1]);
		assert_string_equal(or_none(producer_flags(rows[i][0])), rows[i][2]);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(fortran_names_of_every_compiler),
		SCRATCH_TEST(c_names_lose_only_what_the_compiler_added),
		SCRATCH_TEST(cxx_names_have_no_parameters_or_tags),
		SCRATCH_TEST(gcc_and_the_demangler_agree),
		SCRATCH_TEST(a_name_that_expands_without_end_stays_mangled),
		SCRATCH_TEST(compilers_are_named_shortly),
	};
	return RUN_TESTS(tests, argc, argv);
}

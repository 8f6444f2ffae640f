// OpenMP's constructs are counted at their directives, and programs behave as they do alone.
#include "tests/sampler/openmp_support.h"

static void assert_constructs_as_marked(const char *runtime, const char *source, const char *flags)
{
	build_with(runtime, source, flags);
	json_t *report = profile_unharmed("OMP_WAIT_POLICY=passive", "./program");
	g_auto(GStrv) marks = g_strsplit(
		must("grep -n ' @ [a-z]' \"$PROGRAMS/openmp/%s\" | sed 's/:.* @//'", source).out,
		"\n", -1);
	assert_true(g_strv_length(marks) > 5);
	for (char **mark = marks; **mark; mark++) {
		g_auto(GStrv) words = g_strsplit(*mark, " ", 3);
		json_t *row =
			construct_at(report, words[1], (int)g_ascii_strtoll(words[0], NULL, 10));
		assert_near(number_of(row, "count"), g_ascii_strtod(words[2], NULL), 0);
	}
	assert_time_adds_up(report);
}

static void every_construct_is_counted_at_its_directive(void **state)
{
	assert_constructs_as_marked(*state, "constructs.c", "");
}

static void fortran_is_counted_too_when_bound_at_load_time(void **state)
{
	assert_constructs_as_marked(*state, "constructs.f90", "-fno-plt -Wl,-z,now");
}

static void a_modules_time_in_openmp_is_shown(void **state)
{
	build_with(*state, "classes.f90", "");
	const char *out;
	json_t *report = profile_of("", "./program", &out);
	json_t *region = row_of(report, "openmp", "construct", "parallel");
	assert_near(number_of(row_of(report, "classes", "name", "uneven"), "openmp_s"),
		    number_of(json_object_get(report, "run"), "openmp_s"), 0.05);
	assert_between(number_of(region, "wait_s"), 0.1, 10);
	assert_contains(must("sample-report profile --view classes").out, "Total  OpenMP");
}

static double regions_run(json_t *report)
{
	size_t i;
	json_t *row;
	double count = 0;
	json_array_foreach (json_object_get(report, "openmp"), i, row)
		if (!strcmp(string_of(row, "construct"), "parallel"))
			count += number_of(row, "count");
	return count;
}

// Wheels bundle the runtime under a name of their own. Which of two a call will be bound to is not
// known before the call, so the second of the lazy libraries is not timed.
static void each_plug_in_keeps_its_own_runtime(void **state)
{
	build_with(*state, "plugin.c", "-shared -fPIC");
	must("gcc \"$PROGRAMS/openmp/loader.c\" -o loader -ldl && mv program plain.so && "
	     "rename() { LC_ALL=C sed 's/libgomp\\.so\\.1/libgomp-x.so/g' \"$1\" > \"$2\"; } && "
	     "rename plain.so wheel.so && rename \"$(gcc -print-file-name=libgomp.so.1)\" "
	     "libgomp-x.so");
	static const char *const orders[] = {"now ./wheel.so ./plain.so",
					     "lazy ./plain.so ./wheel.so"};
	for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
		const char *out;
		json_t *report =
			profile_of("LD_LIBRARY_PATH=.", text("./loader %s", orders[i]), &out);
		assert_string_equal(out, "sees 0 0\n303 303\n303 303\n");
		assert_near(regions_run(report), i ? 2 : 4, 0);
		assert_time_adds_up(report);
	}
}

static void a_library_is_timed_from_its_constructor_on(void **state)
{
	build_with(*state, "plugin.c", "-shared -fPIC -DAT_LOAD");
	must("gcc \"$PROGRAMS/openmp/loader.c\" -o loader -ldl");
	assert_near(regions_run(profile_unharmed("", "./loader only ./program")), 1, 0);
}

static void a_tool_of_the_users_is_left_to_run(void **state)
{
	build_with(*state, "constructs.c", "");
	must("gcc -shared -fPIC \"$PROGRAMS/openmp/tool.c\" -o tool.so");
	static const char *const ways[] = {"OMP_TOOL_LIBRARIES", "LD_PRELOAD"};
	for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
		const char *out;
		json_t *report = profile_of(text("%s=$PWD/tool.so", ways[i]), "./program", &out);
		assert_contains(out, "the tool runs");
		assert_int_equal(json_array_size(json_object_get(report, "openmp")), 0);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		BOTH_RUNTIMES_TEST(every_construct_is_counted_at_its_directive),
		RUNTIME_TEST(every_construct_is_counted_at_its_directive, "gcc_on_libomp"),
		RUNTIME_TEST(fortran_is_counted_too_when_bound_at_load_time, "libgomp"),
		RUNTIME_TEST(a_modules_time_in_openmp_is_shown, "libgomp"),
		RUNTIME_TEST(each_plug_in_keeps_its_own_runtime, "libgomp"),
		BOTH_RUNTIMES_TEST(a_library_is_timed_from_its_constructor_on),
		RUNTIME_TEST(a_tool_of_the_users_is_left_to_run, "libomp"),
	};
	return RUN_TESTS(tests, argc, argv);
}

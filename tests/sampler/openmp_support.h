// What the OpenMP scenarios share: each runs with a compiler and a runtime.
#pragma once

#include "tests/support/support.h"

#include <string.h>

#define RUNTIME_TEST(test, runtime)                                                                \
	((struct CMUnitTest){#test "_with_" runtime, test, scratch_enter, scratch_leave, runtime})
#define BOTH_RUNTIMES_TEST(test) RUNTIME_TEST(test, "libgomp"), RUNTIME_TEST(test, "libomp")

// Builds a program of tests/programs/openmp. The runtime "gcc_on_libomp" is gcc's code on LLVM's.
static inline void build_with(const char *runtime, const char *source, const char *flags)
{
	const char *compiler = !strcmp(runtime, "libomp")         ? "clang"
			       : g_str_has_suffix(source, ".f90") ? "gfortran"
								  : "gcc";
	const char *linker = !strcmp(runtime, "libgomp") ? compiler : "clang";
	skip_unless(text("command -v %s && echo 'int main(void) { return 0; }' > probe.c && "
			 "%s -fopenmp probe.c",
			 compiler, linker),
		    text("needs %s and %s with OpenMP", compiler, linker));
	must("%s -O2 -g -fopenmp -I\"$SOURCE\" %s -c \"$PROGRAMS/openmp/%s\" -o program.o && "
	     "%s -fopenmp program.o %s -o program -latomic",
	     compiler, flags, source, linker, flags);
}

static inline json_t *profile_of(const char *environment, const char *command, const char **out)
{
	*out = must("rm -rf profile && %s sample-run -q -o profile %s", environment, command).out;
	return report_json("profile");
}

static inline json_t *profile_unharmed(const char *environment, const char *command)
{
	const char *alone = must("%s %s", environment, command).out, *profiled;
	json_t *report = profile_of(environment, command, &profiled);
	assert_string_equal(profiled, alone);
	return report;
}

static inline json_t *construct_at(json_t *report, const char *construct, int line)
{
	size_t i;
	json_t *row;
	json_array_foreach (json_object_get(report, "openmp"), i, row)
		if (!strcmp(string_of(row, "construct"), construct) &&
		    json_integer_value(json_object_get(row, "line")) == line)
			return row;
	fail_msg("no %s at line %d in:\n%s", construct, line,
		 must("sample-report profile --view openmp --top 0").out);
	return NULL;
}

static inline double sum_over(json_t *report, const char *table, const char *key)
{
	size_t i;
	json_t *row;
	double sum = 0;
	json_array_foreach (json_object_get(report, table), i, row)
		sum += json_number_value(json_object_get(row, key));
	return sum;
}

static inline void assert_time_adds_up(json_t *report)
{
	size_t i;
	json_t *thread;
	double wall_s = 0;
	json_array_foreach (json_object_get(report, "threads"), i, thread)
		wall_s += json_is_true(json_object_get(thread, "working"))
				  ? number_of(thread, "wall_s")
				  : 0;
	assert_near(sum_over(report, "functions", "self_s"), wall_s, 0.02 * wall_s + 0.002);
}

// What the tests of counted runs share.
#pragma once

#include "tests/support/support.h"

// The tests of harm and of MPI are built a second time with this set, for `make test-slow`. Each
// profiled run is then followed by a counted one, which must behave the same.
#ifndef ALSO_COUNTED
#define ALSO_COUNTED false
#endif

// A missing library is no reason to skip.
static inline void skip_unless_counting_works(void)
{
	skip_unless("[ $(uname -m) = x86_64 ]", "counting works on x86-64 only");
	static bool has_memory;
	if (has_memory)
		return;
	must("cc \"$PROGRAMS/count/executable_memory.c\" -o probe");
	skip_unless("./probe && rm probe", "executable memory is refused here");
	has_memory = true;
}

// Profiles a command into `profile` and counts it. Returns the counted run, whose output must be
// the plain run's. `options` are for both.
static inline struct outcome run_plain_and_counted(const char *options, const char *command)
{
	skip_unless_counting_works();
	struct outcome plain = must("rm -rf profile; sample-run -q -o profile %s %s", options,
				    command),
		       counted = must("sample-run -q --count-into profile %s %s", options, command);
	assert_string_equal(counted.out, plain.out);
	return counted;
}

static inline const char *counts_of(json_t *report)
{
	return string_of(json_object_get(report, "run"), "counts");
}

static inline bool counts_are_exact(json_t *report)
{
	return json_is_true(json_object_get(json_object_get(report, "run"), "counts_exact"));
}

static inline double coverage_of(json_t *report)
{
	return number_of(json_object_get(report, "run"), "covered_pct");
}

// Of all the functions whose names match a glob pattern.
static inline double instructions_of(json_t *report, const char *pattern)
{
	double sum = 0;
	size_t i;
	json_t *row;
	json_array_foreach (json_object_get(report, "functions"), i, row)
		if (g_pattern_match_simple(pattern, string_of(row, "name")))
			sum += json_number_value(json_object_get(row, "instructions"));
	return sum;
}

static inline void assert_instructions(json_t *report, const char *pattern, double expected)
{
	assert_string_equal(counts_of(report), "counted");
	double counted = instructions_of(report, pattern);
	if (counted != expected)
		fail_msg("%s has %.0f instructions, not %.0f", pattern, counted, expected);
}

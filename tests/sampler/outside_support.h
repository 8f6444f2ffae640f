// What the tests of I/O, kernel time, sleeps and memory share.
#pragma once

#include "tests/mpi-shim/mpi_support.h"

#include <math.h>
#include <string.h>

#define OUTSIDE "\"$PROGRAMS\"/outside/"

static inline json_t *row_at_mark(json_t *report, const char *table, const char *program,
				  const char *mark)
{
	return row_at_marker(report, table, text("outside/%s", program), mark);
}

// Over the rows of io[] with that operation on that file.
static inline double io_sum(json_t *report, const char *file, const char *operation,
			    const char *key)
{
	double sum = 0;
	size_t i;
	json_t *row;
	json_array_foreach (json_object_get(report, "io"), i, row)
		if (!json_is_null(json_object_get(row, "target")) &&
		    g_str_has_suffix(string_of(row, "target"), file) &&
		    !strcmp(string_of(row, "operation"), operation))
			sum += number_of(row, key);
	return sum;
}

// The share of a phase that samples see has this standard deviation at most.
static inline double sampling_error_s(double run_s, double period_s)
{
	return sqrt(run_s * period_s) / 2;
}

// A routine's total lacks only the time in which it had no CPU.
static inline void check_phases(const char *source, const char *kind, double phase_s, double run_s,
				const char *reason)
{
	must("[ -x phases ] || cc -O2 -g -D_GNU_SOURCE " OUTSIDE "phases.c -o phases");
	const char *out = must("rm -rf p; sample-run -q -o p --source %s ./phases %s %g %g", source,
			       kind, phase_s, run_s)
				  .out;
	json_t *report = report_json("p");
	print_message("%s, %s: %s", kind, source, out);
	const double longest_tick_s = 0.01;
	double lost_s = number_after(out, "queued "),
	       margin_s = 3 * sampling_error_s(run_s, longest_tick_s);
	for (const char **name = (const char *[]){"guilty", "innocent", NULL}; *name; name++) {
		double own_s = number_after(out, text("%s ", *name));
		assert_between(number_of(row_of(report, "functions", "name", *name), "total_s"),
			       0.95 * own_s - margin_s - lost_s, 1.05 * own_s + margin_s);
	}
	size_t i;
	json_t *row;
	json_array_foreach (json_object_get(report, "states"), i, row)
		if (!g_strcmp0(json_string_value(json_object_get(row, "near")), "innocent"))
			assert_between(number_of(row, "self_s"), 0, 0.02 * run_s);
	if (reason)
		assert_string_equal(string_of(row_of(report, "states", "reason", reason), "near"),
				    "guilty");
}

static const char *const phase_kinds[][2] = {{"sync", NULL},
					     {"kernel", "read"},
					     {"faults", "page fault"},
					     {"blocked", "read"},
					     {"sleep", "clock_nanosleep"}};

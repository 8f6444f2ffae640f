// Runs tests/programs/openmp/planted.c, and compares findings with what it saw.
#pragma once

#include "tests/analysis/first_finding.h"
#include "tests/sampler/openmp_support.h"

#include <math.h>

struct planted {
	json_t *report;
	double all_s;
	// As the program measured them, in percent of that.
	double lost_pct, planted_pct, queued_pct, stolen_pct;
};

static inline struct planted run_planted(const char *environment, const char *command)
{
	const char *out;
	json_t *report = profile_of(environment, command, &out);
	double all_s = number_of(json_object_get(report, "run"), "time_s"), scale = 100 / all_s;
	assert_time_adds_up(report);
	return (struct planted){report,
				all_s,
				scale * number_after(out, "lost"),
				scale * number_after(out, "planted"),
				scale * number_after(out, "queued"),
				scale * fmax(number_after(out, "stolen"), 0)};
}

static inline int planted_line(const char *marker)
{
	return line_of("openmp/planted.c", marker);
}

// A thread without a CPU holds up the other too, so twice that time may be no fault of the
// program's. But however busy the machine, the planted work has to be waited for.
static inline json_t *assert_found(struct planted planted, const char *property, const char *marker)
{
	json_t *finding = first_finding(planted.report);
	assert_string_equal(string_of(finding, "property"), property);
	assert_near(number_of(finding, "line"), planted_line(marker), 0);
	double doubt_pct = 2 * planted.queued_pct + planted.stolen_pct;
	assert_between(number_of(finding, "severity_pct"),
		       fmax(planted.lost_pct - 3 - doubt_pct, planted.planted_pct / 2),
		       planted.lost_pct + 3);
	return finding;
}

// Most of the waiting that a busy machine causes must be put down to that.
static inline void assert_twin_is_clean(const char *name, const char *property)
{
	struct planted twin = run_planted("", text("./program %s clean", name));
	json_t *finding = find_row(twin.report, "findings", "property", property);
	assert_between(finding ? number_of(finding, "severity_pct") : 0, 0,
		       3 + twin.stolen_pct + twin.queued_pct / 4);
}

static inline struct planted plant(void **state, const char *name)
{
	build_with(*state, "planted.c", "");
	return run_planted("", text("./program %s", name));
}

static inline double percent_of(struct planted planted, json_t *row, const char *key)
{
	return 100 * number_of(row, key) / planted.all_s;
}

// Runs tests/programs/openmp/planted.c, and compares findings with what it saw.
#pragma once

#include "tests/scenario/openmp_support.h"

struct planted {
	json_t *report;
	double all_s, lost_pct; // the second as the program measured it
	// A thread without a CPU holds up the other too. That much of any wait may be no fault of
	// the program's.
	double doubt_pct;
};

static inline struct planted run_planted(const char *environment, const char *command)
{
	const char *out;
	json_t *report = profile_of(environment, command, &out);
	double all_s = number_of(json_object_get(report, "run"), "time_s");
	assert_time_adds_up(report);
	return (struct planted){report, all_s, 100 * number_after(out, "lost") / all_s,
				200 * sum_over(report, "threads", "waiting_s") / all_s};
}

static inline int planted_line(const char *marker)
{
	return line_of("openmp/planted.c", marker);
}

static inline bool is_about_the_machine(json_t *finding)
{
	return strstr("lost_cpu oversubscribed bad_pinning", string_of(finding, "property"));
}

static inline json_t *first_finding(json_t *report)
{
	size_t i;
	json_t *finding;
	json_array_foreach (json_object_get(report, "findings"), i, finding)
		if (!is_about_the_machine(finding))
			return finding;
	return NULL;
}

// Returns NULL only if the machine was busy enough to hide it.
static inline json_t *assert_found(struct planted planted, const char *property, const char *marker)
{
	json_t *finding = first_finding(planted.report);
	if (planted.doubt_pct >= planted.lost_pct / 2) // then another may rightly come before it
		finding = find_row(planted.report, "findings", "property", property);
	if (!finding && planted.doubt_pct >= planted.lost_pct - 3)
		return NULL;
	assert_non_null(finding);
	assert_string_equal(string_of(finding, "property"), property);
	assert_near(number_of(finding, "line"), planted_line(marker), 0);
	assert_between(number_of(finding, "severity_pct"), planted.lost_pct - 3 - planted.doubt_pct,
		       planted.lost_pct + 3);
	return finding;
}

static inline void assert_twin_is_clean(const char *name, const char *property)
{
	struct planted twin = run_planted("", text("./program %s clean", name));
	json_t *finding = find_row(twin.report, "findings", "property", property);
	// What a virtual machine's host takes away is not known to the kernel, but the program sees
	// it.
	if (finding)
		assert_between(number_of(finding, "severity_pct"), 0,
			       twin.lost_pct + twin.doubt_pct);
}

static inline struct planted plant(void **state, const char *environment, const char *name)
{
	build_with(*state, "planted.c", "");
	return run_planted(environment, text("./program %s", name));
}

static inline double percent_of(struct planted planted, json_t *row, const char *key)
{
	return 100 * number_of(row, key) / planted.all_s;
}

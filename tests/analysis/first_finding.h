// A busy machine takes CPUs from any program, and that finding may come before a planted one.
#pragma once

#include "tests/support/support.h"

static inline bool is_about_the_machine(json_t *finding)
{
	return g_strv_contains(
		(const char *const[]){"lost_cpu", "oversubscribed", "bad_pinning", NULL},
		string_of(finding, "property"));
}

// The first that is about the program, in the report of the directory `profile`.
static inline json_t *first_finding(json_t *report)
{
	size_t i;
	json_t *finding;
	json_array_foreach (json_object_get(report, "findings"), i, finding)
		if (!is_about_the_machine(finding))
			return finding;
	fail_msg("no finding in:\n%s", must("sample-report profile").out);
	return NULL;
}

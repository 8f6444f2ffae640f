// Two sides as text: the verdict, why, and the tables of what changed.
#pragma once

#include "analysis/diff/comparison.h"
#include "report/report.h"

// `record` is the comparison's, and `report` any of the runs'. `top` is as in view_print.
void pair_print(FILE *out, const struct report *report, const struct comparison *comparison,
		const json_t *record, int top);
// Its sentences, for the page too. The caller frees each. A reason has "change_s" and "text".
char *pair_verdict(const json_t *comparison);
json_t *pair_reasons(const json_t *comparison);
json_t *pair_method(const json_t *comparison);

// Both sides' costs beside a function's source. Fails if no function has that name.
bool pair_annotate(FILE *out, struct comparison *comparison, const char *name, GError **error);

// The two views of who calls whom: the tree, and gprof's callers and callees.
#pragma once

#include "report/table.h"

// Depth first, the costliest child first.
json_t *records_of_tree(const struct report *report);
// The `top` costliest nodes, which always include their ancestors.
json_t *arrange_tree(const struct report *report, const json_t *records, int top);
struct label tree_label(const json_t *record);

// For each of the `top` functions by total time: its callers, itself, and its callees.
json_t *arrange_callers(const struct report *report, const json_t *records, int top);
struct label callers_label(const json_t *record);

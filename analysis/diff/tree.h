// The call trees of all runs as one. Paths are the same if their functions' names are.
#pragma once

#include "analysis/diff/comparison.h"

struct compared_path {
	int id, parent;
	const char *name;
	enum function_kind kind;
	bool is_inlined; // in every run that has it
	bool is_system;
	double largest_s; // of the totals
	double total_s[]; // the mean over each side's runs
};

// Largest first, so that a parent comes before its children.
GPtrArray *comparison_tree(const struct comparison *comparison);

// One function's source with the costs of two sides, line by line.
#pragma once

#include "analysis/diff/comparison.h"

struct compared_line {
	int numbers[2]; // 0 on a side whose source lacks it
	char *text;     // NULL if the source was not kept
	double seconds[2], instructions[2];
};

// An array of struct compared_line, which the caller unrefs; empty without debug information.
GArray *compare_lines(struct comparison *comparison, const struct unit *function);

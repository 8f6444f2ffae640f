// What a comparison comes to, in sentences that hold the user's own bytes.
#pragma once

#include "analysis/diff/scaling.h"

enum {
	MOST_REASONS = 3
};

// What does not apply is NULL.
typedef struct verdict {
	char *headline;
	struct reason {
		double change_s;
		char *text;
	} reasons[MOST_REASONS + 1]; // the functions that changed most, up to one without a text
	char *advice;                // if each of two builds is faster in some source files
	char *method, *lack;         // how to read the tables, and what they could not tell
} Verdict;

// `scaling` matters only for a comparison of sizes, which needs scaling_finish first.
struct verdict verdict_of(const struct comparison *comparison, enum scaling scaling);
void verdict_clear(struct verdict *verdict);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Verdict, verdict_clear)

bool comparison_estimates_cycles(const struct comparison *comparison);

// What is worth fixing, in order (docs/findings.md).
#pragma once

#include "analysis/overview.h"

struct finding {
	const struct property *property;
	double seconds;    // of all threads' time, that could be won back
	double confidence; // from 0 to 1
	// What happens and where, and why if that is known: whole sentences, without the advice.
	char *what, *why;
	const char *advice; // NULL for the property's own
	// Where; NONE and 0 for what does not apply.
	int function, file, line, end_line, context;
	int is_sporadic; // or NONE
	int cause_rank, cause_frame;
	bool is_estimate;
};

// What a property looks at, and adds to.
struct analysis {
	const struct profile *profile;
	const struct overview *overview;
	const struct property *property;
	GArray *findings;
};

struct property {
	const char *name;
	void (*find)(struct analysis *analysis);
	const char *advice;
	// Tells the page where the evidence is: "waits", "balance", "openmp", "cpus", "code" or
	// "rates".
	const char *topic;
};

// An array of struct finding, the largest first, which the caller unrefs.
GArray *findings_find(const struct profile *profile, const struct overview *overview);

// For properties. Whether that much time is worth a finding.
bool analysis_is_worth(const struct analysis *analysis, double seconds);
// Returns a finding that is nowhere yet. It is valid until the next is added.
struct finding *analysis_add(struct analysis *analysis, double seconds, double confidence);
// Advice that depends on the case. Like any other, it is never freed.
const char *advice_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);

// The sentences that qualify a report: how processes ended, warnings, and how it was measured.
// Text and the page share them, as arrays of paragraphs.
#pragma once

#include "report/records.h"

// Takes over the paragraphs.
void paragraphs_print(FILE *out, const char *prefix, json_t *paragraphs);

// The profile's own warnings, or its hints.
json_t *notes_stored(const struct profile *profile, bool warnings);
void notes_print_warnings(FILE *out, const struct profile *profile);
// Which processes did not end in order, how, and where they were: why a job hung or died.
json_t *notes_on_endings(const struct report *report);
// How many samples there are and how good, and then notes_on_sources.
json_t *notes_on_method(const struct report *report);
// What kept the profile from having more, and other hints.
json_t *notes_on_sources(const struct profile *profile);
// What follows a table with rates from a counted run. `remark` may be NULL.
void notes_print_about_rates(FILE *out, const struct profile *profile, const char *remark);

#define LINE_RATES                                                                                 \
	"A line's IPC and Gflop/s are those of the loops that run it: samples cannot tell "        \
	"neighbouring lines apart."
#define PATH_RATES                                                                                 \
	"Counts are by function, so a call path has rates only if it holds nearly all its "        \
	"functions' time."

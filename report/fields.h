// The named values that a row of the profile offers: the keys of JSON, the columns of CSV, and
// what text columns and --sort refer to.
#pragma once

#include "report/records.h"

// An array with an object for each of the rows. `keys` are separated by spaces, and "key=field"
// gives a field another name. "counts" stands for those of columns.def, "evidence" for those of
// evidence.h, "user_place" for those of record_add_user_place, and "timed_kinds" for the seconds in
// each kind of timed call.
json_t *records_of_rows(const struct report *report, const GPtrArray *rows, const char *keys);
json_t *record_of_row(const struct report *report, const struct row *row, const char *keys);

#define SPREAD_KEYS "min_s mean_s max_s slowest_rank"
#define TIME_KEYS "self_s total_s self_pct total_pct samples " SPREAD_KEYS " counts"

// The seconds of the kinds of time from `first` up to `end`; null where `sums` did not measure one.
void record_add_kinds(json_t *record, const struct thread *sums, const double *time_s, int first,
		      int end);

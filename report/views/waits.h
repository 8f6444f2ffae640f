// The views of MPI beyond time by site: waits and their causes, durations, sizes and traffic.
#pragma once

#include "report/views.h"

// Each costliest first.
json_t *records_of_waits(const struct report *report);
json_t *records_of_durations(const struct report *report);
json_t *records_of_sizes(const struct report *report);
json_t *records_of_traffic(const struct report *report);

void waits_print(FILE *out, const struct report *report, const json_t *records, int top);
// These two take `top` as a number of sites, each with all its classes.
void durations_print(FILE *out, const struct report *report, const json_t *records, int top);
void sizes_print(FILE *out, const struct report *report, const json_t *records, int top);

extern const struct column wait_columns[], duration_columns[], size_columns[], traffic_columns[];
struct label traffic_label(const json_t *record);
// With a ~ where it is an estimate.
char *format_wait(const json_t *record, const json_t *value);
// cause_function, cause_file and cause_line, of a frame or NONE.
void record_add_cause_place(json_t *record, const struct profile *profile, int frame);

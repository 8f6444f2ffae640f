// Counts and rates, as members of records and as the columns that show them.
#pragma once

#include "analysis/rates.h"
#include "report/table.h"

// Adds cycles, instructions, flops, ipc, gflops, vector_pct and events, and after a counted run the
// rest of its counts. Without `with_rates` the rates are null: those of a wait describe its
// spinning, and no work.
void record_add_totals(json_t *record, const struct profile *profile, const struct totals *totals,
		       bool with_rates);

// A struct column for each rate that was measured and each requested event; `exact` ones spell
// their counts out. The caller frees the array.
GArray *event_columns(const struct profile *profile, bool exact);

// null for NAN.
json_t *json_measured(double value);

char *format_rate(const json_t *record, const json_t *value);
char *format_whole_percent(const json_t *record, const json_t *value);
// "1.25G"; `format_work` marks the counts of a record that was not covered as too low.
char *format_estimate(const json_t *record, const json_t *value);
char *format_work(const json_t *record, const json_t *value);
char *format_work_bytes(const json_t *record, const json_t *value);
char *format_trips(const json_t *record, const json_t *value);

// Counts and rates, as members of records and as the columns that show them.
#pragma once

#include "aggregate/rates.h"
#include "report/table.h"

// Adds cycles, instructions, flops, ipc, gflops, vector_pct and events. Without `with_rates` the
// rates are null: those of a wait describe its spinning, and no work.
void record_add_tally(json_t *record, const struct profile *profile, const struct tally *tally,
		      bool with_rates);

// A struct column for each rate that was measured and each requested event; `exact` ones spell
// their counts out. The caller frees the array.
GArray *event_columns(const struct profile *profile, bool exact);

// null for NAN.
json_t *json_measured(double value);

char *format_rate(const json_t *record, const json_t *value);

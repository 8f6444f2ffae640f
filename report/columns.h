// The columns of the text views, CSV, JSON and the page. columns.def is their table.
#pragma once

#include "report/formats.h"

struct column {
	const char *heading;
	const char *key;     // what it shows, and sorts by; NULL ends a list
	cell_format *format; // NULL for a column of the table
	enum {
		ALWAYS,
		WITH_RANKS, // only for several
		IF_ROOM,    // the same, and gives way to labels on a narrow screen
		SPARE,      // always, but gives way likewise
		WITH_CYCLES,
		WITH_INSTRUCTIONS,
		WITH_FLOPS,
		WITH_VECTOR_FLOPS,
		WITH_VECTOR_BITS,
		WITH_WORK, // counted, or from samples of instructions
		WITH_COUNTING,
		WITHOUT_COUNTING, // gives way to a counted run's columns
		IN_EVENTS,        // its key is in the record's "events"
		// Each of these stands for several columns.
		EACH_KIND,       // of time that was measured
		EACH_TIMED_KIND, // of those, other than computing, that took any time
		EACH_CALL_KIND,  // the same without OpenMP, and with MPI only for several ranks
		EACH_RATE,       // that was measured, and each requested event
	} shown;
};

// A list has columns of the table, perhaps under another heading or condition, and its view's own.
// clang-format off
#define COLUMNS(...) (const struct column[]){__VA_ARGS__, {0}}
#define COL(key) {NULL, #key, NULL, ALWAYS}
#define COL_AS(key, heading) {heading, #key, NULL, ALWAYS}
#define COL_IF(key, shown) {NULL, #key, NULL, shown}
#define COLS(each) {"", "", format_word, each}
// clang-format on
#define SELF_COLUMNS COL(self_pct), COL_IF(self_s, SPARE)
#define SPREAD_COLUMNS COL(min_s), COL(mean_s), COL(max_s)
#define FAULT_COLUMNS COL(fault_s), COL(refault_s), COL(growth_bytes)

// With what it leaves to the table filled in.
struct column column_complete(struct column column);
const char *column_heading(const char *key);
// Whether its values get a "~".
bool column_is_estimated(const char *key, const struct profile *profile);
// An array of the complete columns of a list that this report shows. The caller frees it.
GArray *columns_shown(const struct report *report, const struct column *list);
// The same for EACH_RATE, as it would show beside that list.
GArray *columns_of_rates(const struct report *report, const struct column *list);
bool column_is_rate(const char *key);
// The caller frees it. A null shows as "-", and a key that the record lacks as nothing.
char *column_cell(const struct column *column, const json_t *record);
// The key of the table's column that the record has under this heading, or NULL.
const char *column_key_of_heading(const char *heading, const json_t *record);
// The shown columns of a list, for the page.
json_t *columns_describe(const struct report *report, const struct column *list);

// Adds the table's counts and rates, and the events. Without `with_rates` the rates are null: those
// of a wait describe its spinning, and no work.
void record_add_totals(json_t *record, const struct profile *profile, const struct totals *totals,
		       bool with_rates);
void record_add_rates(json_t *record, const struct profile *profile, const struct totals *totals);

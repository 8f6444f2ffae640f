// How a number shows in a cell. The page has those that it needs by the same names (format.js).
#pragma once

#include "report/records.h"

// Not called for a null. The caller frees the result.
typedef char *cell_format(const json_t *record, const json_t *value);

cell_format format_percent, format_whole_percent, format_seconds, format_count, format_number,
	format_bytes, format_rate, format_trips, format_factor, format_word;
cell_format format_slowest;  // "1.20 r3"
cell_format format_wait;     // with a ~ where the wait is an estimate
cell_format format_estimate; // "1.25G"
// With a > where the counted run missed some of the record's work.
cell_format format_work, format_work_bytes;

// "word" for one that only its own view has.
const char *format_name(cell_format *format);

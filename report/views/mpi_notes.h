// What the MPI views say under their tables, or in place of an empty one: what a table leaves out,
// and what is not known.
#pragma once

#include "report/report.h"

void print_unknown_waits(FILE *out, const struct report *report, bool is_empty);
void print_notes_on_waits(FILE *out, const struct report *report, bool is_empty);
void print_notes_on_sizes(FILE *out, const struct report *report, bool is_empty);
void print_notes_on_traffic(FILE *out, const struct report *report, bool is_empty);

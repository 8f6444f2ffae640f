// What bounds a loop and how it goes through memory, as members of its record and as text.
#pragma once

#include "report/records.h"

// "_evidence" has the same in words: the diagnosis, and then a line for each access.
void record_add_evidence(json_t *record, const struct profile *profile, const struct row *loop);
// Of the hottest loops of a function, or with NONE of all. An empty line comes before each.
void evidence_print(FILE *out, const struct report *report, int function, int most);

// From the waits of a thread's logged calls to those of all its calls.
#pragma once

#include "aggregate/waits/ledger.h"

// Fills in the strata. With `clocks_differ`, even a whole log gives only an estimate.
void estimate_waits(struct book *book, bool clocks_differ, bool is_traced);

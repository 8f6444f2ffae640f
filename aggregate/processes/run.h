// Settles what no single raw file can tell: ranks, endings, and whether the run is whole.
#pragma once

#include "aggregate/processes/table.h"

// Once all processes and their threads are in the profile.
void run_settle(struct process_table *table);

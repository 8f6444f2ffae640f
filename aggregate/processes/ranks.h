// Each process's rank, which process is a rank's program, and which threads work.
#pragma once

#include "aggregate/processes/table.h"

// Numbers the ranks of all worlds, and gives each child its parent's rank.
void ranks_follow_lineage(struct process_table *table);
// Counts the ranks and hosts, finds each rank's program, and notes the ranks that are missing.
void ranks_settle(struct process_table *table);

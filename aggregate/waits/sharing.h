// What the processes of a team tell each other while each finds the waits of the threads that it
// owns. All of them make each call. For a process on its own they do nothing.
#pragma once

#include "aggregate/waits/groups.h"

// Gives the communication events of all threads to each process that owns any.
void share_comm_events(struct job_logs *logs);

// Brings the values and the rest of the logs of the threads that the own groups waited for.
// Returns, for each process, the threads that it has asked this one for.
GPtrArray *share_late_logs(const struct grouping *grouping);
// Brings the same threads' groups, as they are now.
void share_late_groups(struct grouping *grouping, GPtrArray *asked_for);

// Brings the first process the values, groups, aligned clocks and long waits of all.
void share_results(struct grouping *grouping);

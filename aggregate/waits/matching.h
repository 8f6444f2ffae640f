// Pairs the communication events of each message and collective, and so finds when each logged
// call's partners arrived.
#pragma once

#include "aggregate/waits/job_logs.h"

// Also aligns the hosts' clocks, and fills in each thread log's matched calls.
void match_comm_events(struct job_logs *logs);

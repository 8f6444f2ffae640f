// Pairs the communication events of each message and collective, and so finds when each logged
// call's partners arrived.
#pragma once

#include "aggregate/waits/job_logs.h"

// What one communication event learns from the others of its communication event.
struct match {
	const struct comm_event *late;
	int64_t arrival;
	enum wait_kind kind;
	bool is_paired;   // all that it could have waited for were found
	bool is_unpaired; // some will never be, and not just because the logs were thinned
	bool is_doubtful; // a partner was outside MPI for long, which may have held the call up
	bool overlaps;    // a partner was in a call for this communication event during ours
};

// Also aligns the hosts' clocks, and fills in each thread log's matched calls.
void match_comm_events(struct job_logs *job_logs);

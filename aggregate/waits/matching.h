// Pairs the parties of each message and collective, and so finds when each logged call's partners
// arrived.
#pragma once

#include "aggregate/waits/job_logs.h"

// What one party learns from the others of its contact.
struct match {
	const struct party *late;
	int64_t arrival;
	enum wait_kind kind;
	bool is_paired;   // all that it could have waited for were found
	bool is_unpaired; // some will never be, and not just because the logs were thinned
	bool is_doubtful; // a partner was outside MPI for long, which may have held the call up
	bool overlaps;    // a partner was in a call for this contact during ours
};

// Also aligns the hosts' clocks, and fills in each book's instances.
void match_parties(struct ledger *ledger);

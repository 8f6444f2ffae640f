// Finds the partners of each logged call, and so how long it waited and for whom.
#pragma once

#include "aggregate/waits/ledger.h"

// Fills in each book's instances.
void match_parties(struct ledger *ledger);

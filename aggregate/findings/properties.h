// The function of each row in findings.c.
#pragma once

#include "aggregate/findings/findings.h"

// waits.c
void find_late_senders(struct inquiry *inquiry);
void find_late_receivers(struct inquiry *inquiry);
void find_waits_at_collectives(struct inquiry *inquiry);
void find_load_imbalance(struct inquiry *inquiry);
// messages.c
void find_small_messages(struct inquiry *inquiry);
// Where both hold, a wait is the cost of small messages, and no finding of its own.
bool has_many_small_messages(const struct inquiry *inquiry);
bool wait_is_latency(const struct profile *profile, const struct waiting *wait);

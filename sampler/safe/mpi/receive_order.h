// MPI gives a message to the earliest posted receive that fits it. So a receive that an open
// wildcard could take messages from has no number until that wildcard's source and tag are known.
// Until then it is a posting here. Thread-safe, and signal-safe.
#pragma once

#include "sampler/safe/mpi/channels.h"

extern bool receive_order_is_needed;           // a wildcard may bear on a receive
extern uint32_t receive_order_late_numberings; // changes when postings have got their numbers late

// For a receive or probe. The event gets its number or a posting.
void receive_order_post(struct comm_event *event, const struct envelope *envelope, uint64_t posted);

// The rest are for an event with a posting.

// What a wildcard received, or NULL if that will never be known.
void receive_order_match(struct comm_event *event, const struct envelope *message);
// If the posting has its number by now, moves that into the event.
bool receive_order_take(struct comm_event *event);
// Leaves the event unpaired. Its message still counts for the receives after it.
void receive_order_abandon(struct comm_event *event);
void receive_order_withdraw(struct comm_event *event); // it was cancelled

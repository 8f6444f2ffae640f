// Gives each message and collective a number that all its ranks work out alike, without talking.
// MPI delivers the messages of one communicator, sender and tag in order, so both ends count
// those. Signal-safe.
#pragma once

#include "sampler/calls.h"
#include "sampler/safe/system/tables.h"

// Counts the messages of one communicator, peer, direction and tag, or a communicator's
// collectives.
struct numbering {
	uint64_t next;
	uint32_t withdrawn;      // how many receives were cancelled
	uint32_t last_withdrawn; // the number of the latest of those
};

// Mostly has one numbering. Tags may count steps without end, and a program may copy a communicator
// at every step, so the later ones of a peer share a channel and keep only their numbering apart.
struct channel {
	uint64_t id; // the same at both ends once an event's sequence is added
	struct numbering numbering;
	uint64_t last_posted, last_ended; // ticks
	uint64_t last_repeated;           // the end of the last probe or flush
	uint64_t messages, bytes;         // sent
	int peer;
	uint32_t index;
	uint64_t communicator;
	uint64_t written; // belongs to the raw writer
};

// Of the process.
extern struct pool channels;
extern bool calls_overlap; // threads may be in MPI at once

// Returns the total from before.
static inline uint64_t add_to_total(uint64_t *total, uint64_t amount)
{
	if (calls_overlap)
		return __atomic_fetch_add(total, amount, __ATOMIC_RELAXED);
	STORE(*total, *total + amount);
	return *total - amount;
}

// Fills in the event of an envelope without wildcards; `posted` is in ticks. At a limit the event
// has no channel.
void channel_number(struct comm_event *event, const struct envelope *envelope, uint64_t posted);
// Makes it one whose partner cannot be found.
void channel_unpair(struct comm_event *event);
// Gives the number of a cancelled receive to those posted after it.
void channel_withdraw(const struct comm_event *event);

// The event's sequence, less the earlier receives that were cancelled since it was posted.
static inline uint64_t channel_final_sequence(const struct comm_event *event)
{
	const struct numbering *numbering = event->numbering;
	if (!numbering || numbering->withdrawn == event->withdrawn)
		return event->sequence;
	uint64_t lowest = event->sequence - (uint32_t)(numbering->withdrawn - event->withdrawn);
	return (int32_t)(numbering->last_withdrawn - (uint32_t)lowest) <= 0 ? lowest
									    : event->sequence;
}

void channels_forget(void);

#include "sampler/safe/mpi/comm_events.h"

#include "sampler/safe/mpi/receive_order.h"
#include "sampler/safe/output/trace.h"
#include "sampler/safe/system/process.h"
#include "sampler/safe/system/ticks.h"

#include <string.h>

enum {
	HIGHEST_LEVEL = 40,
	// A large job has many ranks to learn from, and its merge must hold all their logs.
	ENTRIES_OF_JOB = 1 << 20,
	FEWEST_ENTRIES = 256,
	MOST_ENTRIES = 4096,
	FEWEST_CALLS_IN_LOG = 4,
	FEWEST_SWEEPS_IN_LOG = 2,
	// A call with more events keeps only some for each peer once the log is short of room.
	MOST_EVENTS_ALL_KEPT = 32,
	LOWEST_PRIORITY = 1,
};

struct comm_log *comm_log_create(uint64_t first_ticks)
{
	struct comm_log *log = sys_map(sizeof *log);
	uint32_t entries = process_share(ENTRIES_OF_JOB, FEWEST_ENTRIES, MOST_ENTRIES);
	if (log) {
		log->first_ticks = first_ticks;
		log_init(&log->entries, sizeof(struct comm_log_entry), entries);
		log_init(&log->history.log, sizeof(struct lead_up_entry), entries);
	}
	return log;
}

// The same on every rank, and 1 higher for half as many numbers. Channels that go in step have
// their messages chosen together.
static unsigned level_of(uint64_t sequence)
{
	return __builtin_ctzll(raw_mix(sequence + 1) | 1ULL << HIGHEST_LEVEL);
}

// The start of the time that an event stands for. Events that all stood for the same time would
// push everything else out of the log.
static uint64_t take_interval(const struct comm_log *log, const struct comm_event *event,
			      uint64_t end)
{
	struct channel *channel = event->channel;
	uint64_t before = event->before ? event->before : log->first_ticks;
	// A probe or a flush ends the same event any number of times.
	if (event->role == RAW_PROBES || event->role == RAW_LOCKS_SHARED ||
	    event->role == RAW_LOCKS_EXCLUSIVE) {
		before = MAX(before, channel->last_repeated);
		channel->last_repeated = end;
	} else if (!raw_role_is_of_lock(event->role)) {
		// While a request is queued behind others, the time is theirs.
		before += ticks_between(event->posted, channel->last_ended);
	}
	return before;
}

// The calls of a sweep have one priority, so a sweep that outgrew the log would empty it. Only the
// first are kept, and those that took a good part of the time since `from`.
static bool is_spare_in_sweep(struct comm_log *log, const struct ended_call *call,
			      const struct comm_event *event, uint64_t from)
{
	struct sweep *sweep = &log->sweeps[call->site % LENGTH(log->sweeps)];
	if (sweep->sequence != event->sequence || sweep->first == event->channel || !sweep->first)
		*sweep = (struct sweep){event->channel, event->sequence, 0};
	const uint32_t most_long = 32;
	return ++sweep->calls > log->entries.capacity / FEWEST_SWEEPS_IN_LOG &&
	       ticks_between(call->began, call->end) * most_long < ticks_between(from, call->end);
}

static uint32_t route_of(const struct comm_event *event)
{
	return 2 * (uint32_t)event->channel->peer + raw_role_sends(event->role);
}

// Holds the leader's index + 1, or 0 if the event's peer and direction have none yet.
static uint16_t *leader_slot(struct comm_log *log, const struct comm_event *ended,
			     const struct comm_event *event)
{
	for (uint32_t at = raw_mix(route_of(event));; at++) {
		uint16_t *slot = &log->leaders[at % LENGTH(log->leaders)];
		if (!*slot || route_of(&ended[*slot - 1]) == route_of(event))
			return slot;
	}
}

// Both ends choose the same of the messages between them: the last of the highest tag.
static void choose_leaders(struct comm_log *log, const struct comm_event *ended, uint32_t count)
{
	memset(log->leaders, 0, sizeof log->leaders);
	for (const struct comm_event *event = ended; event < ended + count; event++) {
		uint16_t *slot = leader_slot(log, ended, event);
		const struct comm_event *leader = *slot ? &ended[*slot - 1] : event;
		if (event->tag != leader->tag ? event->tag > leader->tag
					      : event->sequence >= leader->sequence)
			*slot = event - ended + 1;
	}
}

static bool goes_with_leader(struct comm_log *log, const struct comm_event *ended,
			     const struct comm_event *event)
{
	return event->sequence == ended[*leader_slot(log, ended, event) - 1].sequence;
}

// A call is kept with a chance in proportion to the time from the channel's previous message to the
// call's end. That is at least as long as either side can have waited.
static void log_call(struct comm_log *log, const struct ended_call *call,
		     const struct comm_event *ended, uint32_t count, uint32_t of_call)
{
	uint32_t priority = 0, level = 0;
	uint64_t from = call->began;
	bool is_large = count > MOST_EVENTS_ALL_KEPT;
	if (is_large)
		choose_leaders(log, ended, count);
	for (const struct comm_event *event = ended; event < ended + count; event++) {
		uint64_t earliest = MIN(take_interval(log, event, call->end), call->began);
		from = MIN(earliest, from);
		if (is_large && !goes_with_leader(log, ended, event))
			continue;
		uint32_t own = level_of(raw_role_is_of_lock(event->role) ? 0 : event->sequence);
		level = MAX(own, level);
		priority = MAX(own + class_of(ticks_to_ns(ticks_between(earliest, call->end))),
			       priority);
	}
	if (is_large) // the leaders stand for the time of the others too
		priority = level + class_of(ticks_to_ns(ticks_between(from, call->end)));
	if (priority < log->entries.threshold ||
	    (count && is_spare_in_sweep(log, call, ended, from)))
		return;
	uint32_t lead_up = history_want_lead_up(&log->history, from, call->began, priority),
		 most = log->entries.capacity / FEWEST_CALLS_IN_LOG;
	for (const struct comm_event *event = ended; event < ended + count && most; event++) {
		uint32_t own = !is_large || goes_with_leader(log, ended, event) ? priority
										: LOWEST_PRIORITY;
		if (own < log->entries.threshold)
			continue;
		most--;
		const struct channel *channel = event->channel;
		struct comm_log_entry entry = {{.priority = own},
					       raw_mix(channel->id + event->sequence),
					       channel->last_ended,
					       event->posted,
					       call->began,
					       call->end,
					       channel->peer,
					       call->site,
					       call->node,
					       lead_up,
					       of_call,
					       event->role,
					       !event->numbering};
		log_add(&log->entries, &entry.header);
	}
}

// Of the call's `of_call` communication events, `count` are at hand.
static void record(struct comm_log *log, const struct ended_call *call, struct comm_event *ended,
		   uint32_t count, uint32_t of_call)
{
	uint32_t kept = 0;
	for (uint32_t i = 0; i < count; i++) {
		if (ended[i].posting)
			receive_order_abandon(&ended[i]);
		ended[i].sequence = channel_final_sequence(&ended[i]);
		if (ended[i].channel && kept++ != i)
			ended[kept - 1] = ended[i];
	}
	if (trace_is_on())
		trace_add_call(call, ended, kept);
	log_call(log, call, ended, kept, of_call);
	for (uint32_t i = 0; i < kept; i++)
		if (ended[i].role != RAW_PROBES)
			ended[i].channel->last_ended = call->end;
}

static bool take_numbers(struct comm_event *ended, uint32_t count)
{
	bool has_all = true;
	for (uint32_t i = 0; i < count; i++)
		has_all &= !ended[i].posting || receive_order_take(&ended[i]);
	return has_all;
}

static void hold(struct comm_log *log, const struct ended_call *call,
		 const struct comm_event *ended, uint32_t count)
{
	log->held_calls[log->held_call_count++] = (struct held_call){*call, count};
	for (uint32_t i = 0; i < count; i++)
		log->held[log->held_count++] = ended[i];
}

static __attribute__((noinline)) void release(struct comm_log *log, bool all)
{
	uint32_t calls = log->held_call_count;
	struct comm_event *ended = log->held;
	log->held_call_count = log->held_count = 0;
	log->late_numberings = LOAD(receive_order_late_numberings);
	for (uint32_t i = 0; i < calls; i++) {
		struct held_call held = log->held_calls[i];
		if (take_numbers(ended, held.count) || all)
			record(log, &held.call, ended, held.count, held.count);
		else
			hold(log, &held.call, ended, held.count);
		ended += held.count;
	}
}

void comm_log_release_held(struct comm_log *log)
{
	release(log, true);
}

void comm_log_close_call(struct comm_log *log, const struct ended_call *call)
{
	uint32_t count = log->count;
	log->count = 0;
	// The events that did not fit are in the trace already, and their call must follow.
	if (count > MOST_COMM_EVENTS) {
		record(log, call, log->ended, MOST_COMM_EVENTS, count);
		return;
	}
	if (log->held_count && log->late_numberings != LOAD(receive_order_late_numberings))
		release(log, false);
	if (take_numbers(log->ended, count) || log->held_count + count > MOST_COMM_EVENTS)
		record(log, call, log->ended, count, count);
	else
		hold(log, call, log->ended, count);
}

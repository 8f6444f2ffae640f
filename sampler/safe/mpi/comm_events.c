#include "sampler/safe/mpi/comm_events.h"

#include "sampler/safe/mpi/receive_order.h"
#include "sampler/safe/output/trace.h"
#include "sampler/safe/system/process.h"
#include "sampler/safe/system/ticks.h"

enum {
	HIGHEST_LEVEL = 40,
	// A large job has many ranks to learn from, and its merge must hold all their logs.
	ENTRIES_OF_JOB = 1 << 20,
	FEWEST_ENTRIES = 256,
	MOST_ENTRIES = 4096,
	FEWEST_CALLS_IN_LOG = 4,
};

struct comm_log *comm_log_create(uint64_t first_ticks)
{
	struct comm_log *comm_events = sys_map(sizeof *comm_events);
	uint32_t entries = ENTRIES_OF_JOB / (process.size > 0 ? process.size : 1);
	entries = entries < FEWEST_ENTRIES ? FEWEST_ENTRIES : entries;
	entries = entries > MOST_ENTRIES ? MOST_ENTRIES : entries;
	if (comm_events) {
		comm_events->first_ticks = first_ticks;
		log_init(&comm_events->log, sizeof(struct comm_log_entry), entries);
		log_init(&comm_events->history.log, sizeof(struct lead_up_entry), entries);
	}
	return comm_events;
}

// The same on every rank, and 1 higher for half as many numbers. Channels that go in step have
// their messages chosen together.
static unsigned level_of(uint64_t sequence)
{
	return __builtin_ctzll(raw_mix(sequence + 1) | 1ULL << HIGHEST_LEVEL);
}

// A call is kept with a chance in proportion to the time from the channel's message before to the
// call's end. That is at least as long as either side can have waited.
static void log_call(struct comm_log *comm_events, const struct ended_call *call,
		     const struct comm_event *ended, uint32_t count, uint32_t of_call)
{
	uint32_t priority = 0;
	uint64_t from = call->began;
	for (const struct comm_event *comm_event = ended; comm_event < ended + count;
	     comm_event++) {
		uint64_t before =
				 comm_event->before ? comm_event->before : comm_events->first_ticks,
			 earliest = before < call->began ? before : call->began;
		uint32_t own = level_of(comm_event->sequence) +
			       class_of(ticks_to_ns(ticks_between(earliest, call->end)));
		priority = own > priority ? own : priority;
		from = earliest < from ? earliest : from;
	}
	if (priority < comm_events->log.threshold)
		return;
	uint32_t lead_up = history_want_lead_up(&comm_events->history, from, call->began, priority),
		 most = comm_events->log.capacity / FEWEST_CALLS_IN_LOG;
	for (const struct comm_event *comm_event = ended; comm_event < ended + count && most--;
	     comm_event++) {
		const struct channel *channel = comm_event->channel;
		struct comm_log_entry entry = {{.priority = priority},
					       raw_mix(channel->id + comm_event->sequence),
					       channel->last_ended,
					       comm_event->posted,
					       call->began,
					       call->end,
					       channel->peer,
					       call->site,
					       call->node,
					       lead_up,
					       of_call,
					       comm_event->role,
					       !comm_event->numbering};
		log_add(&comm_events->log, &entry.header);
	}
}

// Of the call's `of_call` communication events, `count` are at hand.
static void record(struct comm_log *comm_events, const struct ended_call *call,
		   struct comm_event *ended, uint32_t count, uint32_t of_call)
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
	log_call(comm_events, call, ended, kept, of_call);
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

static void hold(struct comm_log *comm_events, const struct ended_call *call,
		 const struct comm_event *ended, uint32_t count)
{
	comm_events->held_calls[comm_events->held_call_count++] = (struct held_call){*call, count};
	for (uint32_t i = 0; i < count; i++)
		comm_events->held[comm_events->held_count++] = ended[i];
}

static __attribute__((noinline)) void release(struct comm_log *comm_events, bool all)
{
	uint32_t calls = comm_events->held_call_count;
	struct comm_event *ended = comm_events->held;
	comm_events->held_call_count = comm_events->held_count = 0;
	comm_events->settled = LOAD(receive_order_settled);
	for (uint32_t i = 0; i < calls; i++) {
		struct held_call held = comm_events->held_calls[i];
		if (take_numbers(ended, held.count) || all)
			record(comm_events, &held.call, ended, held.count, held.count);
		else
			hold(comm_events, &held.call, ended, held.count);
		ended += held.count;
	}
}

void comm_log_release_held(struct comm_log *comm_events)
{
	release(comm_events, true);
}

void comm_log_close_call(struct comm_log *comm_events, const struct ended_call *call)
{
	uint32_t count = comm_events->count;
	comm_events->count = 0;
	// The trace has the communication events that did not fit already, and needs their call
	// next.
	if (count > MOST_COMM_EVENTS) {
		record(comm_events, call, comm_events->ended, MOST_COMM_EVENTS, count);
		return;
	}
	if (comm_events->held_count && comm_events->settled != LOAD(receive_order_settled))
		release(comm_events, false);
	if (take_numbers(comm_events->ended, count) ||
	    comm_events->held_count + count > MOST_COMM_EVENTS)
		record(comm_events, call, comm_events->ended, count, count);
	else
		hold(comm_events, call, comm_events->ended, count);
}

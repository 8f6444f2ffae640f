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

struct contacts *contacts_create(uint64_t first_ticks)
{
	struct contacts *contacts = sys_map(sizeof *contacts);
	uint32_t entries = ENTRIES_OF_JOB / (process.size > 0 ? process.size : 1);
	entries = entries < FEWEST_ENTRIES ? FEWEST_ENTRIES : entries;
	entries = entries > MOST_ENTRIES ? MOST_ENTRIES : entries;
	if (contacts) {
		contacts->first_ticks = first_ticks;
		log_init(&contacts->log, sizeof(struct contact_entry), entries);
		log_init(&contacts->history.log, sizeof(struct trail_entry), entries);
	}
	return contacts;
}

// The same on every rank, and 1 higher for half as many numbers. Channels that go in step have
// their messages chosen together.
static unsigned level_of(uint64_t sequence)
{
	return __builtin_ctzll(raw_mix(sequence + 1) | 1ULL << HIGHEST_LEVEL);
}

// A call is kept with a chance in proportion to the time from the channel's message before to the
// call's end. That is at least as long as either side can have waited.
static void log_call(struct contacts *contacts, const struct ended_call *call,
		     const struct contact *ended, uint32_t count, uint32_t of_call)
{
	uint32_t priority = 0;
	uint64_t from = call->began;
	for (const struct contact *contact = ended; contact < ended + count; contact++) {
		uint64_t before = contact->before ? contact->before : contacts->first_ticks,
			 earliest = before < call->began ? before : call->began;
		uint32_t own = level_of(contact->sequence) +
			       class_of(ticks_to_ns(ticks_between(earliest, call->end)));
		priority = own > priority ? own : priority;
		from = earliest < from ? earliest : from;
	}
	if (priority < contacts->log.threshold)
		return;
	uint32_t trail = history_want_trail(&contacts->history, from, call->began, priority),
		 most = contacts->log.capacity / FEWEST_CALLS_IN_LOG;
	for (const struct contact *contact = ended; contact < ended + count && most--; contact++) {
		const struct channel *channel = contact->channel;
		struct contact_entry entry = {{.priority = priority},
					      raw_mix(channel->id + contact->sequence),
					      channel->last_ended,
					      contact->posted,
					      call->began,
					      call->end,
					      channel->peer,
					      call->site,
					      call->node,
					      trail,
					      of_call,
					      contact->role,
					      !contact->numbering};
		log_add(&contacts->log, &entry.header);
	}
}

// Of the call's `of_call` contacts, `count` are at hand.
static void record(struct contacts *contacts, const struct ended_call *call, struct contact *ended,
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
	log_call(contacts, call, ended, kept, of_call);
	for (uint32_t i = 0; i < kept; i++)
		if (ended[i].role != RAW_PROBES)
			ended[i].channel->last_ended = call->end;
}

static bool take_numbers(struct contact *ended, uint32_t count)
{
	bool has_all = true;
	for (uint32_t i = 0; i < count; i++)
		has_all &= !ended[i].posting || receive_order_take(&ended[i]);
	return has_all;
}

static void hold(struct contacts *contacts, const struct ended_call *call,
		 const struct contact *ended, uint32_t count)
{
	contacts->held_calls[contacts->held_call_count++] = (struct held_call){*call, count};
	for (uint32_t i = 0; i < count; i++)
		contacts->held[contacts->held_count++] = ended[i];
}

static __attribute__((noinline)) void release(struct contacts *contacts, bool all)
{
	uint32_t calls = contacts->held_call_count;
	struct contact *ended = contacts->held;
	contacts->held_call_count = contacts->held_count = 0;
	contacts->settled = LOAD(receive_order_settled);
	for (uint32_t i = 0; i < calls; i++) {
		struct held_call held = contacts->held_calls[i];
		if (take_numbers(ended, held.count) || all)
			record(contacts, &held.call, ended, held.count, held.count);
		else
			hold(contacts, &held.call, ended, held.count);
		ended += held.count;
	}
}

void contacts_release_held(struct contacts *contacts)
{
	release(contacts, true);
}

void contacts_close_call(struct contacts *contacts, const struct ended_call *call)
{
	uint32_t count = contacts->count;
	contacts->count = 0;
	// The trace has the contacts that did not fit already, and needs their call next.
	if (count > MOST_CONTACTS) {
		record(contacts, call, contacts->ended, MOST_CONTACTS, count);
		return;
	}
	if (contacts->held_count && contacts->settled != LOAD(receive_order_settled))
		release(contacts, false);
	if (take_numbers(contacts->ended, count) || contacts->held_count + count > MOST_CONTACTS)
		record(contacts, call, contacts->ended, count, count);
	else
		hold(contacts, call, contacts->ended, count);
}

// The part of calls.h that is about messages and collectives.
#include "sampler/calls.h"

#include "sampler/safe/mpi/receive_order.h"
#include "sampler/safe/sampling/counted.h"
#include "sampler/safe/sampling/thread_state.h"

void sample_run_calls_may_overlap(bool may_overlap)
{
	calls_overlap = may_overlap;
}

void sample_run_partners_come_from(list_partners *lister)
{
	STORE(partners_lister, lister);
}

static inline __attribute__((always_inline)) void
post(struct thread_state *thread, struct comm_event *event, const struct envelope *envelope)
{
	enum raw_role role = envelope->role;
	bool receives = role == RAW_RECEIVES || role == RAW_PROBES;
	if (role == RAW_SENDS || (envelope->bytes && !receives))
		site_add_to_histogram(thread->open_site, RAW_BY_SIZE, envelope->bytes);
	if (receives && (LOAD(receive_order_is_needed) || envelope_is_wildcard(envelope)))
		receive_order_post(event, envelope, thread->open_ticks);
	else
		channel_number(event, envelope, thread->open_ticks);
}

// The waits are those of the plain run, so a counted one has no communication events.
static struct thread_state *thread_in_call(void)
{
	struct thread_state *thread = own_thread;
	return thread && thread->open_site && !counting ? thread : NULL;
}

void sample_run_comm_event_post(struct comm_event *event, const struct envelope *envelope)
{
	struct thread_state *thread = thread_in_call();
	if (thread)
		post(thread, event, envelope);
	else
		*event = (struct comm_event){0};
}

void sample_run_comm_event_repost(struct comm_event *event)
{
	if (thread_in_call())
		event->posted = own_thread->open_ticks;
}

void sample_run_comm_event_match(struct comm_event *event, const struct envelope *message)
{
	if (event->posting)
		receive_order_match(event, message);
}

void sample_run_comm_event_withdraw(struct comm_event *event)
{
	if (event->posting)
		receive_order_withdraw(event);
	else
		channel_withdraw(event);
}

void sample_run_comm_event_abandon(struct comm_event *event)
{
	if (event->posting)
		receive_order_abandon(event);
}

static bool has_room(const struct thread_state *thread)
{
	return thread->comm_events && thread->comm_events->count < MOST_COMM_EVENTS;
}

static __attribute__((noinline)) void end_without_room(struct thread_state *thread,
						       struct comm_event *event)
{
	if (!thread->comm_events)
		STORE(thread->comm_events, comm_log_create(thread->first_ticks));
	struct comm_log *comm_events = thread->comm_events;
	if (comm_events && comm_events->count++ < MOST_COMM_EVENTS) {
		comm_events->ended[comm_events->count - 1] = *event;
		return;
	}
	sample_run_comm_event_abandon(event);
	if (trace_is_on() && event->channel) {
		thread_set_busy(thread, true);
		trace_add_comm_event(event);
		thread_set_busy(thread, false);
	}
}

void sample_run_comm_event_end(const struct comm_event *event, uint64_t bytes)
{
	if (!event->channel && !event->posting)
		return;
	struct thread_state *thread = thread_in_call();
	struct comm_event spare,
		*ended = thread && has_room(thread)
				 ? &thread->comm_events->ended[thread->comm_events->count++]
				 : &spare;
	*ended = *event;
	ended->bytes = bytes;
	if (!thread)
		sample_run_comm_event_abandon(ended);
	else if (ended == &spare)
		end_without_room(thread, ended);
}

void sample_run_comm_event_make(const struct envelope *envelope)
{
	struct thread_state *thread = thread_in_call();
	if (!thread)
		return;
	struct comm_event spare,
		*ended = has_room(thread) ? &thread->comm_events->ended[thread->comm_events->count]
					  : &spare;
	post(thread, ended, envelope);
	ended->bytes = envelope->bytes;
	if (!ended->channel && !ended->posting)
		return;
	if (ended == &spare)
		end_without_room(thread, ended);
	else
		thread->comm_events->count++;
}

void sample_run_call_add_bytes(struct call_site *site, uint64_t bytes)
{
	if (site)
		add_to_total(&site->late_bytes, bytes);
}

void sample_run_request_lost(void)
{
	process_lose(RAW_LOST_REQUESTS);
}

#include "aggregate/waits/matched_calls.h"

#include "aggregate/waits/long_waits.h"
#include "aggregate/waits/progress.h"

enum {
	// Of a trace's calls, by late thread. They would otherwise grow with the square of the
	// ranks.
	SUMS_OF_JOB = 1 << 18,
	FEWEST_SUMS = 256, // of a thread
};

// The event for which a call may have waited.
struct candidate {
	const struct comm_event *own, *late;
	int64_t arrival;
	enum wait_kind kind;
};

static double wait_of(const struct candidate *candidate)
{
	return candidate->late ? (double)(candidate->arrival - candidate->own->start) : 0;
}

static struct matched_call call_of(const struct candidate *candidate)
{
	const struct comm_event *own = candidate->own, *late = candidate->late;
	return (struct matched_call){.calls = 1,
				     .ns = (double)MAX(own->end - own->start, 1),
				     .wait_ns = wait_of(candidate),
				     .since = own->since,
				     .start = own->start,
				     .lead_up = own->lead_up,
				     .late_lead_up = late ? late->lead_up : 0,
				     .stratum = own->stratum,
				     .late_thread = late ? late->thread : NONE,
				     .kind = candidate->kind,
				     .is_logged = late && own->priority && late->priority};
}

// A call waits for the latest of its partners. In an exchange the late rank posts its receive and
// its send within moments of each other, and it is the data that we lack.
static struct matched_call matched_call_of(const struct job_logs *logs,
					   const struct comm_event *events,
					   const struct match *matches, guint count)
{
	struct candidate latest = {.own = events}, sender = latest;
	guint paired = 0;
	bool is_unpaired = logs->is_whole && count < events->of_call, overlaps = false,
	     only_sends = true, is_doubtful = false;
	for (guint i = 0; i < count; i++) {
		struct candidate own = {&events[i], matches[i].late, match_arrival(&matches[i]),
					matches[i].kind};
		paired += matches[i].is_paired;
		is_unpaired |= matches[i].is_unpaired;
		overlaps |= matches[i].overlaps;
		is_doubtful |= matches[i].is_doubtful;
		only_sends &= raw_role_sends(events[i].role);
		if (!i || wait_of(&own) > wait_of(&latest))
			latest = own;
		if (own.kind == WAIT_LATE_SENDER && wait_of(&own) > wait_of(&sender))
			sender = own;
	}
	const double least_sender_share = 0.5; // of the wait: the send was about as late
	if (sender.late && wait_of(&sender) >= least_sender_share * wait_of(&latest)) {
		sender.arrival = latest.arrival;
		latest = sender;
	}
	bool has_all = paired >= events->of_call;
	// A long receive whose messages were all there before it began has waited for something
	// else.
	is_unpaired |= has_all && !latest.late && !overlaps && !only_sends &&
		       events->end - events->start >= LONG_CALL_NS;
	is_unpaired |=
		is_doubtful && events->end - MAX(events->start, latest.arrival) >= LONG_CALL_NS;
	struct matched_call call = call_of(&latest);
	call.pairing = is_unpaired             ? UNPAIRED
		       : has_all               ? PAIRED
		       : paired || latest.late ? PARTLY_LOGGED
					       : NOT_LOGGED;
	return call;
}

static void add_to_sums(const struct job_logs *logs, struct thread_log *log,
			struct matched_call call)
{
	bool is_full =
		log->sums.count >= (size_t)MAX(SUMS_OF_JOB / job_logs_count(logs), FEWEST_SUMS);
	int key[] = {(int)call.stratum, call.pairing, call.kind, call.late_thread};
	// A thread that is often late has come up before. The others' lateness is left unassigned.
	if (is_full && !interner_has(&log->sums, key, sizeof key))
		key[3] = call.late_thread = NONE;
	int *id = interner_slot(&log->sums, key, sizeof key);
	if (*id == NONE) {
		call.lead_up = call.late_lead_up = 0;
		*id = (int)g_array_append_val(log->matched_calls, call)->len - 1;
		return;
	}
	struct matched_call *sum = &g_array_index(log->matched_calls, struct matched_call, *id);
	sum->calls++;
	sum->ns += call.ns;
	sum->wait_ns += call.wait_ns;
}

void matched_calls_add(const struct matching *matching, const struct comm_event *events,
		       guint count)
{
	const struct job_logs *logs = matching->logs;
	struct thread_log *log = thread_log_at(logs, events->thread);
	struct matched_call call = matched_call_of(logs, events, match_of(matching, events), count);
	long_waits_add(logs, events->thread, &call);
	if (logs->is_traced && !call.is_logged)
		add_to_sums(logs, log, call);
	else
		g_array_append_val(log->matched_calls, call);
}

void matched_calls_add_all(const struct matching *matching)
{
	for (int id = 0; id < job_logs_count(matching->logs); id++) {
		const GArray *events = thread_log_at(matching->logs, id)->comm_events;
		for (guint first = 0, count; matching->matches[id] && first < events->len;
		     first += count) {
			count = comm_events_of_call(events, first);
			matched_calls_add(matching,
					  &g_array_index(events, struct comm_event, first), count);
		}
		g_clear_pointer(&matching->matches[id], g_free);
	}
}

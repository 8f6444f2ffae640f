#include "aggregate/waits/matching.h"

#include "aggregate/waits/clock_alignment.h"
#include "aggregate/waits/locks.h"
#include "aggregate/waits/progress.h"

enum {
	// How far apart the times of one moment may be, on one host and on two that were aligned.
	SKEW_ON_HOST_NS = 10000,
	SKEW_BETWEEN_HOSTS_NS = 1000000,
};

DEFINE_ORDER(by_post, struct comm_event *, (*item)->posted)

static enum wait_kind kind_of(const struct comm_event *event)
{
	switch (event->role) {
	case RAW_SENDS:
		return WAIT_LATE_RECEIVER;
	case RAW_RECEIVES:
	case RAW_PROBES:
		return WAIT_LATE_SENDER;
	case RAW_ONE_TO_N_LEAF:
		return WAIT_LATE_BROADCAST;
	case RAW_N_TO_ONE_ROOT:
		return WAIT_EARLY_REDUCE;
	case RAW_SIGNALS:
	case RAW_AWAITS:
		return event->is_of_epoch ? WAIT_EPOCH : WAIT_COLLECTIVE;
	default:
		return WAIT_COLLECTIVE;
	}
}

// A partner that came after our call had ended was not needed, as for a buffered send. One that had
// posted in time may still hold us up until it next calls MPI, which is when most messages move.
static void consider(struct match *match, const struct comm_event *own,
		     const struct comm_event *other)
{
	if (!other || other == own)
		return;
	int64_t arrival =
		other->start <= own->end ? MAX(other->start, other->posted) : other->posted;
	match->overlaps |= other->posted <= own->end && other->end >= own->start;
	if (arrival > own->start && arrival <= own->end && arrival > match_arrival(match)) {
		match->late = other;
		match->arrives_at_post = arrival != other->start;
	}
}

static int64_t last_arrival(const struct match *match, const struct comm_event *own)
{
	return MAX(own->start, match_arrival(match));
}

// For a partner that has posted, and whose own call for this event does not last to
// our end. The sender of a message that it has handed over is no longer needed.
static void consider_progress(const struct job_logs *logs, struct match *match,
			      const struct comm_event *own, const struct comm_event *other)
{
	int64_t from = last_arrival(match, own);
	if (other->start <= own->end)
		from = own->role == RAW_SENDS ? MAX(from, other->end) : own->end;
	if (other->posted > own->end || other->thread == own->thread ||
	    own->end - from < LONG_CALL_NS)
		return;
	struct progress progress = progress_of(thread_log_at(logs, other->thread), from, own->end);
	match->is_doubtful |= progress.was_outside && !progress.back;
	if (progress.back) {
		match->late = progress.back;
		match->arrives_at_post = false;
	}
}

// No message arrives before it is sent. If one seems to, the two ends have counted differently.
static bool can_be_pair(const struct job_logs *logs, const struct comm_event *send,
			const struct comm_event *receive)
{
	bool on_one_host = thread_log_at(logs, send->thread)->host ==
			   thread_log_at(logs, receive->thread)->host;
	// Without a number, an earlier or later message of that tag has the same ID.
	if ((send->is_unnumbered || receive->is_unnumbered) && send->end < receive->posted)
		return false;
	return send->role == RAW_SIGNALS ||
	       send->posted <=
		       receive->end + (on_one_host ? SKEW_ON_HOST_NS : SKEW_BETWEEN_HOSTS_NS);
}

static void match_message(const struct matching *matching, struct comm_event *const *group,
			  guint count)
{
	for (guint i = 0; i < count; i++) {
		const struct comm_event *own = group[i];
		if (!matching->matches[own->thread])
			continue;
		struct match *match = match_of(matching, own);
		bool sends = raw_role_sends(own->role), has_other_end = false;
		for (guint j = i > MOST_COMM_EVENTS_TRIED ? i - MOST_COMM_EVENTS_TRIED : 0;
		     j < MIN(count, i + MOST_COMM_EVENTS_TRIED); j++) {
			const struct comm_event *other = group[j];
			if (raw_role_sends(other->role) == sends || other->role == RAW_PROBES)
				continue;
			has_other_end = true;
			if (can_be_pair(matching->logs, sends ? own : other, sends ? other : own)) {
				match->is_paired = true;
				consider(match, own, other);
				consider_progress(matching->logs, match, own, other);
			}
		}
		match->is_unpaired =
			!match->is_paired &&
			(has_other_end || matching->logs->is_whole || own->peer == RAW_OTHER_JOB);
	}
}

// A broadcast passes through other ranks, which are not known.
static void consider_forwarder(struct match *match, const struct comm_event *own,
			       const struct comm_event *last)
{
	int64_t from = last_arrival(match, own);
	if (last && ends_promptly(from, last->start, own->end))
		consider(match, own, last);
	else if (last && last->start - from >= LONG_CALL_NS)
		match->is_doubtful = true;
}

// The members of a nonblocking collective arrive twice: when they post it, and when they wait for
// it.
static void match_collective(const struct matching *matching, struct comm_event *const *group,
			     guint count)
{
	g_autofree struct comm_event **by_start = g_new(struct comm_event *, count);
	const struct comm_event *root = NULL;
	for (guint i = 0; i < count; i++) {
		by_start[i] = group[i];
		if (group[i]->role == RAW_ONE_TO_N_ROOT)
			root = group[i];
	}
	qsort(by_start, count, sizeof(struct comm_event *), comm_events_by_start);
	for (guint i = 0; i < count; i++) {
		const struct comm_event *own = group[i];
		if (!matching->matches[own->thread])
			continue;
		struct match *match = match_of(matching, own);
		bool is_whole = matching->logs->is_whole;
		guint started = count_leading_in(by_start, count, (*item)->start <= own->end);
		const struct comm_event *last_started = started ? by_start[started - 1] : NULL;
		if (own->role == RAW_ONE_TO_N_LEAF) {
			consider(match, own, root);
			consider_forwarder(match, own, last_started);
		} else {
			guint posted = count_leading_in(group, count, (*item)->posted <= own->end);
			consider(match, own, posted ? group[posted - 1] : NULL);
			consider(match, own, last_started);
		}
		for (guint j = started; j < MIN(count, started + MOST_COMM_EVENTS_TRIED); j++)
			consider_progress(matching->logs, match, own, by_start[j]);
		if (own->role == RAW_ONE_TO_N_LEAF) {
			match->is_paired = root;
			match->is_unpaired = !root && is_whole;
			continue;
		}
		match->overlaps |= count > 1;
		match->is_unpaired = own->is_unnumbered ||
				     thread_log_at(matching->logs, own->thread)->lacks_ranks;
		// The members' priorities differ by about one, so near a threshold some may be
		// missing.
		match->is_paired = !match->is_unpaired &&
				   (is_whole || own->priority > matching->logs->highest_threshold);
	}
}

static void match_group(const struct matching *matching, struct lock_matching *locks,
			struct comm_event **group, guint count)
{
	bool has_own = false;
	for (guint i = 0; i < count; i++)
		has_own |= matching->matches[group[i]->thread] != NULL;
	if (!has_own)
		return;
	enum raw_role role = group[0]->role;
	if (raw_role_is_of_lock(role))
		lock_matching_set_window(locks, group, count);
	else if (role != RAW_UNPAIRED)
		qsort(group, count, sizeof(struct comm_event *), by_post);
	for (guint i = 0; i < count; i++)
		if (matching->matches[group[i]->thread])
			*match_of(matching, group[i]) =
				raw_role_is_of_lock(role)
					? lock_match(locks, group[i])
					: (struct match){.kind = kind_of(group[i]),
							 .is_unpaired = role == RAW_UNPAIRED};
	if (raw_role_is_of_pair(role))
		match_message(matching, group, count);
	else if (raw_role_is_collective(role))
		match_collective(matching, group, count);
}

static int by_id(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
	uint64_t left = (*(struct comm_event *const *)a)->id,
		 right = (*(struct comm_event *const *)b)->id;
	return (left > right) - (left < right);
}

static void sort_bucket(struct comm_event **events, guint count)
{
	guint sorted = 1;
	while (sorted < count && events[sorted - 1]->id <= events[sorted]->id)
		sorted++;
	if (sorted < count)
		g_qsort_with_data(events, (int)count, sizeof(struct comm_event *), by_id, NULL);
}

// Brings equal IDs together, and keeps the order among them. IDs are hashes, so their first bits
// leave few in a bucket. One sort of all would miss the cache at every step.
static GPtrArray *group_by_id(const struct job_logs *logs)
{
	guint count = 0;
	for_each (const struct thread_log, log, logs->thread_logs)
		count += log->comm_events ? log->comm_events->len : 0;
	guint bits = g_bit_storage(count / 2), buckets = 1U << bits;
	g_autofree guint *ends = g_new0(guint, buckets + 1); // at first the starts
	for_each (const struct thread_log, log, logs->thread_logs)
		for (guint i = 0; log->comm_events && i < log->comm_events->len; i++)
			ends[1 + (g_array_index(log->comm_events, struct comm_event, i).id >>
				  (64 - bits))]++;
	for (guint i = 1; i < buckets; i++)
		ends[i] += ends[i - 1];
	GPtrArray *events = g_ptr_array_new();
	g_ptr_array_set_size(events, (int)count);
	for_each (const struct thread_log, log, logs->thread_logs)
		for (guint i = 0; log->comm_events && i < log->comm_events->len; i++) {
			struct comm_event *event =
				&g_array_index(log->comm_events, struct comm_event, i);
			events->pdata[ends[event->id >> (64 - bits)]++] = event;
		}
	for (guint i = 0, first = 0; count && i < buckets; first = ends[i++])
		sort_bucket((struct comm_event **)events->pdata + first, ends[i] - first);
	return events;
}

void matching_init(struct matching *matching, struct job_logs *logs)
{
	*matching = (struct matching){logs, group_by_id(logs),
				      g_new0(struct match *, job_logs_count(logs) + 1)};
}

void matching_deinit(struct matching *matching)
{
	for (int id = 0; id < job_logs_count(matching->logs); id++)
		g_free(matching->matches[id]);
	g_free(matching->matches);
	g_ptr_array_unref(matching->by_id);
}

void matching_run(struct matching *matching)
{
	for (int id = 0; id < job_logs_count(matching->logs); id++) {
		const struct thread_log *log = thread_log_at(matching->logs, id);
		matching->matches[id] =
			log->sites ? g_new(struct match, log->comm_events->len + 1) : NULL;
	}
	struct lock_matching locks;
	lock_matching_init(&locks, matching->logs);
	for (guint first = 0, count; first < matching->by_id->len; first += count) {
		count = comm_events_with_id(matching->by_id, first);
		match_group(matching, &locks, (struct comm_event **)matching->by_id->pdata + first,
			    count);
	}
	lock_matching_deinit(&locks);
}

#include "aggregate/waits/trace_matching.h"

#include "aggregate/waits/clock_alignment.h"
#include "aggregate/waits/matched_calls.h"
#include "aggregate/waits/progress.h"
#include "aggregate/waits/trace_events.h"

enum {
	DEFAULT_WINDOW = 200000,
	FEWEST_IN_BATCH = 16,
	MOST_IN_BATCH = 4096,
};

struct windows {
	struct job_logs *logs;
	GSequence *unread; // the streams that have more, by how far they have been read
	guint window, batch;
	int64_t horizon; // every call that began by then has been read
	// Calls that ended before this wait no longer for their partners, as too many events were
	// kept.
	int64_t given_up;
};

static int by_progress(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
	const struct event_stream *left = a, *right = b;
	if (left->last_end != right->last_end)
		return left->last_end < right->last_end ? -1 : 1;
	return left->thread - right->thread;
}

static void read_on(struct windows *windows)
{
	windows->horizon = INT64_MAX;
	for (guint count = 0; !g_sequence_is_empty(windows->unread);) {
		GSequenceIter *first = g_sequence_get_begin_iter(windows->unread);
		struct event_stream *stream = g_sequence_get(first);
		if (count >= windows->window) {
			windows->horizon = stream->last_end;
			break;
		}
		guint added = event_stream_read(stream, windows->batch);
		if (added)
			g_sequence_sort_changed(first, by_progress, NULL);
		else
			g_sequence_remove(first);
		count += added;
	}
	for_each (struct thread_log, log, windows->logs->thread_logs)
		if (log->sites)
			comm_events_sort(log->comm_events);
}

static void find_settled(const struct windows *windows, const struct matching *matching)
{
	struct comm_event *const *all = (struct comm_event **)matching->by_id->pdata;
	for (guint first = 0, count; first < matching->by_id->len; first += count) {
		count = comm_events_with_id(matching->by_id, first);
		for (guint i = first; i < first + count; i++) {
			const struct comm_event *event = all[i];
			struct match *match = match_of(matching, event);
			bool lacks_members = raw_role_is_collective(event->role) &&
					     event->members != (int)count,
			     lacks_peer = raw_role_is_of_pair(event->role) && !match->is_paired &&
					  event->peer != RAW_OTHER_JOB;
			match->is_settled =
				!(lacks_members || lacks_peer) || event->end < windows->given_up;
			// The members of a blocking one that are not at hand came too late to
			// matter.
			match->is_unpaired |= lacks_members && windows->given_up != INT64_MIN &&
					      event->posted != event->start;
		}
	}
}

struct span {
	int64_t start, end;
};

// Appends to `open` the long calls that are left for later.
static void add_settled_calls(const struct windows *windows, const struct matching *matching,
			      const GArray *events, GArray *open)
{
	for (guint first = 0, count; first < events->len; first += count) {
		struct comm_event *call = &g_array_index(events, struct comm_event, first);
		count = comm_events_of_call(events, first);
		if (call->is_done)
			continue;
		bool is_settled = call->end < windows->horizon;
		for (guint i = 0; i < count; i++)
			is_settled &= match_of(matching, call + i)->is_settled;
		if (is_settled || windows->horizon == INT64_MAX) {
			matched_calls_add(matching, call, count);
			for (guint i = 0; i < count; i++)
				call[i].is_done = true;
		} else if (call->end - call->start >= LONG_CALL_NS) {
			g_array_append_vals(open, &(struct span){call->start, call->end}, 1);
		}
	}
}

// Marks each event that is not done, and those that it may be matched with.
static void keep_partners(const struct matching *matching)
{
	struct comm_event *const *all = (struct comm_event **)matching->by_id->pdata;
	for (guint first = 0, count; first < matching->by_id->len; first += count) {
		count = comm_events_with_id(matching->by_id, first);
		guint reach =
			raw_role_is_collective(all[first]->role) ? count : MOST_COMM_EVENTS_TRIED;
		for (guint i = 0, marked = 0; i < count; i++) {
			if (all[first + i]->is_done)
				continue;
			for (marked = MAX(marked, i - MIN(i, reach));
			     marked < MIN(count, i + reach); marked++)
				match_of(matching, all[first + marked])->is_kept = true;
		}
	}
}

// Marks the events that progress_of may look at for an open call. The spans are by end, and each
// has the earliest start of it and all later ones.
static void keep_history(const struct matching *matching, const GArray *events, const GArray *open)
{
	for (guint i = events->len, left = 0, last_span = open->len; i--;) {
		const struct comm_event *event = &g_array_index(events, struct comm_event, i);
		guint span = count_leading(struct span, open, item->end < event->start);
		if (span != last_span)
			left = MOST_CALLS_TRIED + 1;
		last_span = span;
		if (!left || span == open->len)
			continue;
		match_of(matching, event)->is_kept = true;
		left = event->end < g_array_index(open, struct span, span).start ? 0 : left - 1;
	}
}

// Into a new array, as each would otherwise stay as large as it ever was.
static guint drop_the_rest(const struct matching *matching, struct thread_log *log)
{
	GArray *kept = g_array_new(FALSE, FALSE, sizeof(struct comm_event));
	for_each (const struct comm_event, event, log->comm_events)
		if (match_of(matching, event)->is_kept)
			g_array_append_vals(kept, event, 1);
	g_array_unref(log->comm_events);
	log->comm_events = kept;
	return kept->len;
}

DEFINE_ORDER(by_end, struct span, item->end)

static void match_window(struct windows *windows)
{
	struct matching matching;
	matching_init(&matching, windows->logs);
	matching_run(&matching);
	find_settled(windows, &matching);
	g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(struct span));
	// For the calls that are yet to be read.
	g_array_append_vals(open, &(struct span){windows->horizon, windows->horizon}, 1);
	for_each (const struct thread_log, log, windows->logs->thread_logs)
		if (log->sites)
			add_settled_calls(windows, &matching, log->comm_events, open);
	g_array_sort(open, by_end);
	for (struct span *span = &g_array_index(open, struct span, open->len - 1);
	     span > (struct span *)open->data; span--)
		span[-1].start = MIN(span[-1].start, span->start);
	keep_partners(&matching);
	guint kept = 0;
	for_each (struct thread_log, log, windows->logs->thread_logs)
		if (log->sites) {
			keep_history(&matching, log->comm_events, open);
			kept += drop_the_rest(&matching, log);
		}
	if (kept > MAX(windows->window, DEFAULT_WINDOW))
		windows->given_up = windows->horizon;
	matching_deinit(&matching);
}

bool trace_match(struct job_logs *logs, const char *profile_directory, guint window)
{
	struct event_streams streams;
	if (!event_streams_open(&streams, logs, profile_directory))
		return false;
	logs->is_traced = logs->is_whole = true;
	g_autoptr(GSequence) unread = g_sequence_new(NULL);
	for_each (struct event_stream, stream, streams.all)
		g_sequence_insert_sorted(unread, stream, by_progress, NULL);
	struct windows windows = {logs, unread, window ? window : DEFAULT_WINDOW,
				  .given_up = INT64_MIN};
	// What is read beyond the horizon is matched twice.
	windows.batch =
		CLAMP(windows.window / 8 / streams.all->len, FEWEST_IN_BATCH, MOST_IN_BATCH);
	do {
		read_on(&windows);
		match_window(&windows);
	} while (windows.horizon != INT64_MAX);
	event_streams_close(&streams);
	return true;
}

#include "aggregate/waits/locks.h"

#include "aggregate/waits/progress.h"

enum {
	// Releases of other targets' locks are passed over up to this many.
	MOST_RELEASES_TRIED = 256,
};

static const struct process *process_of(const struct job_logs *logs, int thread)
{
	return process_at(logs->profile, thread_at(logs->profile, thread)->process);
}

void lock_matching_init(struct lock_matching *matching, const struct job_logs *logs)
{
	*matching = (struct lock_matching){logs, .releases = g_ptr_array_new()};
	for (int id = job_logs_count(logs) - 1; id >= 0; id--) {
		const struct process *process = process_of(logs, id);
		if (thread_log_at(logs, id)->comm_events)
			*INTERNED(&matching->threads, process->world,
				  process->rank - process->first_rank) = id;
	}
}

void lock_matching_deinit(struct lock_matching *matching)
{
	interner_deinit(&matching->threads);
	g_ptr_array_unref(matching->releases);
}

static bool is_exclusive(const struct comm_event *event)
{
	return event->role == RAW_LOCKS_EXCLUSIVE || event->role == RAW_UNLOCKS_EXCLUSIVE;
}

void lock_matching_set_window(struct lock_matching *matching, struct comm_event *const *events,
			      guint count)
{
	g_ptr_array_set_size(matching->releases, 0);
	for (guint i = 0; i < count; i++)
		if (events[i]->role >= RAW_UNLOCKS_SHARED)
			g_ptr_array_add(matching->releases, events[i]);
	g_ptr_array_sort(matching->releases, comm_events_by_start);
}

// A flush or an unlock can have waited only for a lock that was asked for before its own.
static bool could_hold_up(const struct comm_event *release, const struct comm_event *own)
{
	return release->thread != own->thread && (is_exclusive(release) || is_exclusive(own)) &&
	       (release->peer == own->peer || release->peer < 0 || own->peer < 0) &&
	       (own->posted == own->start || release->posted < own->posted);
}

static const struct comm_event *last_release_during(const GPtrArray *releases,
						    const struct comm_event *own)
{
	struct comm_event *const *all = (struct comm_event *const *)releases->pdata;
	guint after = count_leading_in(all, releases->len, (*item)->start <= own->end);
	for (guint i = after;
	     i && after - i < MOST_RELEASES_TRIED && all[i - 1]->start > own->start; i--)
		if (could_hold_up(all[i - 1], own))
			return all[i - 1];
	return NULL;
}

// The call with which the target came back to MPI just before ours ended, or NULL.
static const struct comm_event *return_of_target(struct lock_matching *matching,
						 const struct comm_event *own)
{
	int thread = *INTERNED(&matching->threads, process_of(matching->logs, own->thread)->world,
			       own->peer);
	if (thread == NONE || thread == own->thread)
		return NULL;
	return progress_of(thread_log_at(matching->logs, thread), own->start, own->end).back;
}

struct match lock_match(struct lock_matching *matching, const struct comm_event *own)
{
	const struct comm_event *release = last_release_during(matching->releases, own);
	if (release)
		return (struct match){release, .kind = WAIT_LOCK, .is_paired = true};
	if (own->end - own->start < LONG_CALL_NS)
		return (struct match){.kind = WAIT_LOCK, .is_paired = matching->logs->is_whole};
	const struct comm_event *target = return_of_target(matching, own);
	if (target)
		return (struct match){target, .kind = WAIT_PROGRESS, .is_paired = true};
	return (struct match){.kind = WAIT_LOCK, .is_unpaired = true};
}

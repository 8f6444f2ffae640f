// What all ranks recorded of their calls and communication events, gathered for working out who
// waited for whom (docs/internals/waits.md). Times are ns on one clock.
#pragma once

#include "aggregate/parallel/team.h"
#include "aggregate/raw/reader.h"
#include "base/interner.h"
#include "profile/call_kinds.h"
#include "profile/profile.h"

// One rank's part in a message or collective.
struct comm_event {
	uint64_t id;
	int64_t since, posted, start, end; // as in RAW_COMM_EVENT; `since` may be 0
	int thread;
	union {
		int peer;
		int members; // of a collective in a trace
	};
	uint32_t stratum, lead_up, of_call;
	uint8_t role;
	uint8_t priority; // 0 if only the trace has the event
	bool is_unnumbered : 1;
	bool is_of_epoch : 1, is_of_finalize : 1; // the kind of its call
	bool is_done : 1;                         // of a trace: its call is among the matched calls
};

struct interval {
	int64_t start, end;
	uint64_t ns : 56, activity : 8; // enum raw_activity; a merge holds millions
	uint32_t lead_up;
	int context;
};

// Calls that are alike: of one site, path and class of duration. The logged ones stand for all.
struct stratum {
	int site, class;
	uint32_t node; // of the raw thread, for long calls
	int context;   // NONE for short calls, which are spread over the site's paths
	bool is_poll;  // the polls that found nothing
	double calls, ns;
	// Worked out.
	const struct matched_call *matched; // its logged calls
	guint matched_count;
	bool is_estimate;
	double waited[WAIT_KINDS];
	double unknown_ns; // may be waiting or transfer
};

struct log_site {
	struct call_type type;
	int context;   // its costliest
	GArray *paths; // struct share: where its short calls were made
	bool has_comm_events, has_failed_polls;
	double between_polls_ns;
};

struct share {
	int context;
	double part;
};

// What one communication event learns from its partners.
struct match {
	const struct comm_event *late;
	bool arrives_at_post; // of the late event, and not at the start of its call
	uint8_t kind;         // enum wait_kind
	bool is_paired;       // all partners that it could have waited for were found
	bool is_unpaired;     // some will never be, and not just because the logs were thinned
	bool is_doubtful;     // a partner was outside MPI for long, which may have held the call up
	bool overlaps;        // a partner was in its own call for the event during ours
	// In a window of a trace.
	bool is_settled; // no partner is yet to be read
	bool is_kept;    // a call that is not done may need the event
};

static inline int64_t match_arrival(const struct match *match)
{
	if (!match->late)
		return 0;
	return match->arrives_at_post ? match->late->posted : match->late->start;
}

enum pairing {
	PAIRED,
	UNPAIRED,      // its time beyond the wait that was found is unknown
	PARTLY_LOGGED, // some partners were thinned out of their logs
	NOT_LOGGED,    // all partners were
};

// A logged call, as far as its partners were logged too; or the sum of a trace's calls that are
// alike and have no lead-ups.
struct matched_call {
	double calls, ns, wait_ns;
	int64_t since, start;
	uint32_t lead_up, late_lead_up, stratum;
	int late_thread; // NONE if the call did not wait, or it is not known for whom
	uint8_t pairing, kind;
	bool is_logged; // it waited, and both it and the late call are in the logs
};

// Two marks this far apart show how much the alignment has stretched a clock.
static const int64_t MARK_DISTANCE_NS = 60000000000;

// A thread without MPI calls has only its host and start. Of one that another process of the team
// owns, this one has only what it was sent (sharing.h).
struct thread_log {
	int owner, rank, host;
	bool lacks_ranks;   // some rank of its world has no thread log
	int64_t start;      // of its timeline, or 0
	int64_t marks[2];   // the time of its host's struct raw_clock, and MARK_DISTANCE_NS later
	unsigned threshold; // of its log
	uint32_t
		traced_nodes; // how many nodes its trace may name; 0 unless that has all its events
	double ns_per_tick;
	GArray *comm_events;        // by time
	struct interval *intervals; // by lead-up
	guint interval_count;
	GArray *sites, *strata, *matched_calls;
	struct interner sums; // finds the matched calls that stand for several
	GByteArray *values;   // profile/mpi_values.h
};

struct job_logs {
	struct profile *profile;
	const struct team *team;
	GArray *thread_logs; // by thread
	GArray *hosts;       // struct raw_clock, of the first process seen there
	struct interner host_numbers;
	struct correction *corrections; // by host, once the clocks are aligned; or NULL
	unsigned highest_threshold;
	int64_t origin_ns; // the earliest start
	bool is_traced;    // every thread log has all its communication events
	bool is_whole;     // traced, or no log was thinned
};

void job_logs_init(struct job_logs *logs, struct profile *profile, const struct team *team);
void job_logs_deinit(struct job_logs *logs);

// The contexts of a raw thread's items, by their indices.
struct raw_contexts {
	const int *nodes, *sites, *intervals;
	int open_call;
};

// Until the log is added to the job's logs, its times are ticks, and it has no host or thread.
void thread_log_init(struct thread_log *log, const struct raw_process *process,
		     const struct raw_thread *raw, const struct raw_contexts *contexts);
void thread_log_deinit(struct thread_log *log);
// Replaces each of the log's times that is known, and so not 0.
void thread_log_convert_times(struct thread_log *log, int64_t (*convert)(int64_t, const void *),
			      const void *data);

// For a trace's calls, which take the strata that the index finds, and add to them.
struct interner thread_log_index_strata(const struct thread_log *log);
guint thread_log_stratum_of_call(struct thread_log *log, struct interner *strata, guint site,
				 guint node, uint64_t ticks);
// By end.
void comm_events_sort(GArray *events);

// From a host's ticks to ns, before the clocks are aligned.
int64_t job_logs_time(const struct job_logs *logs, int host, int64_t ticks);
// For each thread of the profile in turn. Leaves *taken empty.
void job_logs_add_thread(struct job_logs *logs, const struct raw_process *process,
			 struct thread_log *taken);
// The same for a host that is among the logs' already.
void job_logs_add_on_host(struct job_logs *logs, int host, struct thread_log *taken);

static inline int job_logs_count(const struct job_logs *logs)
{
	return (int)logs->thread_logs->len;
}

static inline struct thread_log *thread_log_at(const struct job_logs *logs, int thread)
{
	return &g_array_index(logs->thread_logs, struct thread_log, thread);
}

static inline bool job_logs_owns(const struct job_logs *logs, int thread)
{
	return thread_log_at(logs, thread)->owner == logs->team->rank;
}

static inline struct stratum *stratum_at(const struct thread_log *log, guint index)
{
	return &g_array_index(log->strata, struct stratum, index);
}

static inline struct log_site *log_site_at(const struct thread_log *log, int index)
{
	return &g_array_index(log->sites, struct log_site, index);
}

// Sets what an event has of its call's site.
static inline void comm_event_set_site(struct comm_event *event, const struct log_site *site)
{
	event->is_of_epoch = site->type.kind == CALL_EPOCH;
	event->is_of_finalize = site->type.kind == CALL_FINALIZE;
}

DEFINE_ORDER(comm_events_by_start, struct comm_event *, (*item)->start)

static inline double stratum_wait(const struct stratum *stratum)
{
	double sum = 0;
	for (int kind = 0; kind < WAIT_KINDS; kind++)
		sum += stratum->waited[kind];
	return sum;
}

// Long calls have one path, and short calls those of their site.
static inline guint stratum_share_count(const struct thread_log *log, const struct stratum *stratum)
{
	return stratum->context == NONE ? log_site_at(log, stratum->site)->paths->len : 1;
}

static inline struct share stratum_share(const struct thread_log *log,
					 const struct stratum *stratum, guint index)
{
	if (stratum->context != NONE)
		return (struct share){stratum->context, 1};
	return g_array_index(log_site_at(log, stratum->site)->paths, struct share, index);
}

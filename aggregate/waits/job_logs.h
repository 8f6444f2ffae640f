// What all ranks recorded of their calls and communication events, gathered for working out who
// waited for whom (docs/waits.md). Times are ns on one clock.
#pragma once

#include "aggregate/raw/reader.h"
#include "profile/call_kinds.h"
#include "profile/profile.h"

// One rank's part in a message or collective.
struct comm_event {
	uint64_t id;
	int64_t since, posted, start, end; // as in RAW_COMM_EVENT; `since` may be 0
	int thread, peer;
	uint32_t stratum, lead_up, of_call;
	uint8_t role, priority; // the second is 0 if only the trace has it
	bool is_unnumbered;
};

struct interval {
	int64_t start, end;
	double ns;
	uint32_t lead_up;
	int context;
	enum raw_activity activity;
};

// Calls that are alike: of one site, path and class of duration. The logged ones stand for all.
struct stratum {
	int site, class;
	int context;  // NONE for short calls, which are spread over the site's paths
	bool is_poll; // the polls that found nothing
	double calls, ns;
	// Worked out.
	bool is_estimate;
	double waited[WAIT_KINDS];
	double unknown_ns; // may be waiting or transfer
};

struct log_site {
	struct call_type type;
	int context;   // its costliest
	GArray *paths; // struct share: where its short calls were made
	bool has_comm_events;
	double between_polls_ns;
};

struct share {
	int context;
	double part;
};

// A logged call, as far as its partners were logged too.
struct matched_call {
	const struct comm_event *own, *late; // the second is NULL if it did not wait
	int64_t arrival;
	enum {
		PAIRED,
		UNPAIRED,      // what its wait leaves of it is unknown
		PARTLY_LOGGED, // in these two, partners' logs were thinned
		NOT_LOGGED,
	} pairing;
	enum wait_kind kind;
};

// One thread's. Without MPI calls it has only its host and start.
struct thread_log {
	int rank, host;
	bool lacks_ranks;   // some rank of its world has no thread log
	int64_t start;      // of its timeline, or 0
	int64_t marks[2];   // its host's struct raw_clock, and a minute after that
	unsigned threshold; // of its log
	GArray *traced; // all its communication events, or NULL; until they take the place of the
			// logged
	GArray *comm_events; // by time
	GArray *intervals;   // by lead-up
	GArray *sites, *strata, *matched_calls;
	GByteArray *values; // profile/mpi_values.h
};

struct job_logs {
	struct profile *profile;
	GArray *thread_logs; // by thread
	GArray *hosts;       // struct raw_clock, of the first process seen there
	GHashTable *host_numbers;
	int64_t origin_ns; // the earliest start
	bool is_traced;    // every thread log has all its communication events
	bool is_whole;     // the same, or no log was thinned
};

void job_logs_init(struct job_logs *job_logs, struct profile *profile);
void job_logs_deinit(struct job_logs *job_logs);

// From the contexts of the thread's nodes and of its sites. Until the thread log is in the job's
// logs, its times are ticks, and it knows neither its host nor its thread.
void thread_log_init(struct thread_log *thread_log, const struct raw_process *process,
		     const struct raw_thread *raw, const int *node_contexts,
		     const int *site_contexts);
void thread_log_deinit(struct thread_log *thread_log);

// For each thread of the profile in turn. Leaves *taken empty.
void job_logs_add_thread(struct job_logs *job_logs, const struct raw_process *process,
			 struct thread_log *taken);

// Once the profile has all threads and their values: works the waits out, and stores them.
void job_logs_finish(struct job_logs *job_logs);

static inline struct thread_log *thread_log_at(const struct job_logs *job_logs, int thread)
{
	return &g_array_index(job_logs->thread_logs, struct thread_log, thread);
}

static inline struct stratum *stratum_at(const struct thread_log *thread_log, guint index)
{
	return &g_array_index(thread_log->strata, struct stratum, index);
}

static inline struct log_site *log_site_at(const struct thread_log *thread_log, int index)
{
	return &g_array_index(thread_log->sites, struct log_site, index);
}

static inline int comm_events_by_start(const void *a, const void *b)
{
	const struct comm_event *left = *(struct comm_event *const *)a,
				*right = *(struct comm_event *const *)b;
	return (left->start > right->start) - (left->start < right->start);
}

// How many have a time up to `time` in the field at that offset, by which they are sorted.
static inline guint comm_events_until(struct comm_event *const *comm_events, guint count,
				      size_t field, int64_t time)
{
	guint low = 0, high = count;
	while (low < high) {
		guint middle = low + (high - low) / 2;
		if (G_STRUCT_MEMBER(int64_t, comm_events[middle], field) <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static inline double matched_call_wait(const struct matched_call *matched_call)
{
	return matched_call->late ? (double)(matched_call->arrival - matched_call->own->start) : 0;
}

static inline double stratum_wait(const struct stratum *stratum)
{
	double sum = 0;
	for (int kind = 0; kind < WAIT_KINDS; kind++)
		sum += stratum->waited[kind];
	return sum;
}

// The paths of a stratum's calls. `whole` is room for the one that long calls have.
static inline const struct share *stratum_shares(const struct thread_log *thread_log,
						 const struct stratum *stratum, struct share *whole,
						 guint *count)
{
	const GArray *paths = log_site_at(thread_log, stratum->site)->paths;
	*whole = (struct share){stratum->context, 1};
	*count = stratum->context == NONE ? paths->len : 1;
	return stratum->context == NONE ? (const struct share *)paths->data : whole;
}

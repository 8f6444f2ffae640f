// Makes a thread's log from its raw records.
#include "aggregate/waits/job_logs.h"

#include "aggregate/waits/message_sizes.h"
#include "profile/mpi_values.h"

#include <math.h>

struct entry {
	struct thread_log *log;
	const struct raw_thread *raw;
	const struct raw_contexts *contexts;
	struct interner strata;
};

enum {
	POLLS = RAW_CLASSES
}; // in place of a class

static guint stratum_for(struct thread_log *log, struct interner *strata, guint site, int class,
			 guint node, int context)
{
	int *index = INTERNED(strata, site, class, node);
	if (*index == NONE) {
		struct stratum stratum = {(int)site, class, node, context,
					  .is_poll = class == POLLS};
		*index = (int)g_array_append_val(log->strata, stratum)->len - 1;
	}
	return *index;
}

struct interner thread_log_index_strata(const struct thread_log *log)
{
	struct interner strata = {0};
	for (guint i = 0; i < log->strata->len; i++) {
		const struct stratum *stratum = stratum_at(log, i);
		*INTERNED(&strata, stratum->site, stratum->class, stratum->node) = (int)i;
	}
	return strata;
}

static void add_to_stratum(struct entry *entry, guint site, int class, guint node, double calls,
			   double ns)
{
	guint index = stratum_for(entry->log, &entry->strata, site, class, node,
				  node ? entry->contexts->nodes[node] : NONE);
	struct stratum *stratum = stratum_at(entry->log, index);
	stratum->calls = MAX(stratum->calls + calls, 0);
	stratum->ns = MAX(stratum->ns + ns, 0);
}

static void add_sites(struct entry *entry)
{
	for (guint i = 0; i < entry->raw->sites->len; i++) {
		const struct raw_site *raw = raw_site_at(entry->raw, i);
		struct log_site site = {call_type_of(raw->name),
					entry->contexts->sites[i],
					g_array_new(FALSE, TRUE, sizeof(struct share)),
					raw->with_comm_events > 0,
					raw->failed_polls > 0,
					(double)raw->between_polls_ns};
		g_array_append_val(entry->log->sites, site);
		// Without a clock there is no log, so whether the calls waited is unknown.
		if (entry->log->ns_per_tick == 0)
			add_to_stratum(entry, i, RAW_CLASSES - 1, 0, (double)raw->calls,
				       (double)raw->ns);
		if (raw->failed_polls)
			add_to_stratum(entry, i, POLLS, 0, (double)raw->failed_polls,
				       (double)raw->failed_ns);
		for (int class = 0; class < RAW_CLASSES; class ++) {
			struct raw_class bucket = raw->classes[RAW_BY_DURATION][class];
			if (bucket.count)
				add_to_stratum(entry, i, class, 0, (double)bucket.count,
					       (double)bucket.amount);
		}
	}
}

// Long calls move to strata of their own paths. The rest of a path's time is in short calls.
static void add_paths(struct entry *entry)
{
	const struct raw_thread *raw = entry->raw;
	g_autofree double *short_ns = g_new0(double, raw->nodes->len);
	for (guint i = 1; i < raw->nodes->len; i++) {
		const struct raw_node *cell = raw_node_at(raw, i),
				      *call = raw_node_at(raw, cell->parent);
		if (cell->kind != RAW_CELL || call->kind != RAW_CALL)
			continue;
		double ns = (double)cell->value, calls = (double)cell->count;
		int class = (int)cell->which - RAW_FIRST_CLASS_NS;
		if (cell->which == RAW_CALL_NS) {
			short_ns[cell->parent] += ns;
		} else if (class >= 0) {
			short_ns[cell->parent] -= ns;
			add_to_stratum(entry, call->which, class, cell->parent, calls, ns);
			add_to_stratum(entry, call->which, class, 0, -calls, -ns);
		}
	}
	g_autofree double *sums = g_new0(double, raw->sites->len);
	for (guint i = 1; i < raw->nodes->len; i++)
		if (short_ns[i] > 0)
			sums[raw_node_at(raw, i)->which] += short_ns[i];
	for (guint i = 1; i < raw->nodes->len; i++) {
		int site = (int)raw_node_at(raw, i)->which;
		if (short_ns[i] > 0)
			g_array_append_vals(log_site_at(entry->log, site)->paths,
					    &(struct share){entry->contexts->nodes[i],
							    short_ns[i] / sums[site]},
					    1);
	}
	for (guint i = 0; i < raw->sites->len; i++) {
		struct log_site *site = log_site_at(entry->log, (int)i);
		if (!site->paths->len)
			g_array_append_vals(site->paths, &(struct share){site->context, 1}, 1);
	}
}

guint thread_log_stratum_of_call(struct thread_log *log, struct interner *strata, guint site,
				 guint node, uint64_t ticks)
{
	if (log_site_at(log, (int)site)->has_failed_polls)
		return stratum_for(log, strata, site, POLLS, 0, NONE);
	double ns = (double)ticks * log->ns_per_tick;
	int class = ns < 1 ? 0 : MIN(ilogb(ns) + 1, RAW_CLASSES - 1);
	// The tick's length is known a little better by now, which may move a call across a border.
	for (const int *step = (const int[]){0, 1, -1, INT_MAX}; *step != INT_MAX; step++) {
		int index = *INTERNED(strata, site, class + *step, node);
		if (index != NONE && class + *step != POLLS)
			return index;
	}
	return stratum_for(log, strata, site, class, 0, NONE);
}

DEFINE_ORDER(by_end, struct comm_event, item->end)

// A trace is mostly in order already, and sorting would take as much memory again.
void comm_events_sort(GArray *events)
{
	const struct comm_event *all = (const struct comm_event *)events->data;
	guint sorted = 1;
	while (sorted < events->len && all[sorted - 1].end <= all[sorted].end)
		sorted++;
	if (sorted < events->len)
		g_array_sort(events, by_end);
}

static int by_lead_up(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
	uint32_t left = ((const struct interval *)a)->lead_up,
		 right = ((const struct interval *)b)->lead_up;
	return (left > right) - (left < right);
}

static void add_comm_events(struct entry *entry)
{
	for_each (const struct raw_comm_event, c, entry->raw->comm_events) {
		if (!c->of_call || c->priority < entry->raw->comm_events_threshold)
			continue;
		struct comm_event event = {
			c->id,
			(int64_t)c->since,
			(int64_t)c->posted,
			(int64_t)c->start,
			(int64_t)c->end,
			NONE,
			{c->peer},
			thread_log_stratum_of_call(entry->log, &entry->strata, c->site, c->node,
						   c->end - c->start),
			c->priority >= entry->raw->lead_ups_threshold ? c->lead_up : 0,
			c->of_call,
			c->role,
			c->priority,
			.is_unnumbered = c->is_unnumbered};
		comm_event_set_site(&event, log_site_at(entry->log, (int)c->site));
		g_array_append_val(entry->log->comm_events, event);
	}
}

static void add_logs(struct entry *entry)
{
	const struct raw_thread *raw = entry->raw;
	struct thread_log *log = entry->log;
	add_comm_events(entry);
	for_each (const struct raw_interval, e, raw->intervals) {
		struct interval interval = {
			(int64_t)e->start,
			(int64_t)e->end,
			e->ns,
			e->activity,
			e->lead_up,
			entry->contexts
				->intervals[e - (const struct raw_interval *)raw->intervals->data]};
		if (e->lead_up && e->priority >= raw->lead_ups_threshold &&
		    interval.context != NONE)
			log->intervals[log->interval_count++] = interval;
	}
	comm_events_sort(log->comm_events);
	g_qsort_with_data(log->intervals, (int)log->interval_count, sizeof *log->intervals,
			  by_lead_up, NULL);
}

// A call that never ended has no partner in the logs, and has been waiting for one.
static void add_open_call(const struct entry *entry)
{
	const struct raw_thread *raw = entry->raw;
	if (!raw->open_site)
		return;
	struct call_type type = log_site_at(entry->log, (int)raw->open_site - 1)->type;
	struct mpi_value value = {MPI_WAIT,     entry->contexts->open_call, WAIT_COLLECTIVE, 1,
				  raw->open_ns, .cause = NO_CAUSE};
	if (type.time != TIME_MPI || type.kind == CALL_INIT)
		value.kind = MPI_UNKNOWN;
	else if (type.kind == CALL_SEND)
		value.class = WAIT_LATE_RECEIVER;
	else if (type.kind >= CALL_EXCHANGE && type.kind <= CALL_POLL)
		value.class = WAIT_LATE_SENDER;
	else if (type.kind == CALL_ACCESS || type.kind == CALL_EPOCH)
		value.class = WAIT_EPOCH;
	if (type.is_mpi)
		mpi_values_append(entry->log->values, value);
}

void thread_log_init(struct thread_log *log, const struct raw_process *process,
		     const struct raw_thread *raw, const struct raw_contexts *contexts)
{
	*log = (struct thread_log){.threshold = raw->comm_events_threshold,
				   .traced_nodes = raw->is_traced ? raw->nodes->len : 0,
				   .ns_per_tick = process->clock.ns_per_tick};
	log->start = raw->timeline->len ? (int64_t)raw->timeline_start : 0;
	if (!raw->sites->len || process->rank == NONE)
		return;
	log->comm_events =
		g_array_sized_new(FALSE, FALSE, sizeof(struct comm_event), raw->comm_events->len);
	log->intervals = g_new(struct interval, raw->intervals->len + 1);
	log->sites = g_array_new(FALSE, TRUE, sizeof(struct log_site));
	log->strata = g_array_new(FALSE, TRUE, sizeof(struct stratum));
	log->matched_calls = g_array_new(FALSE, TRUE, sizeof(struct matched_call));
	log->values = g_byte_array_new();
	struct entry entry = {log, raw, contexts, {0}};
	add_sites(&entry);
	add_paths(&entry);
	add_logs(&entry);
	message_sizes_append(log->values, process, raw, contexts->sites);
	add_open_call(&entry);
	interner_deinit(&entry.strata);
}

void thread_log_deinit(struct thread_log *log)
{
	for (guint i = 0; log->sites && i < log->sites->len; i++)
		g_array_unref(log_site_at(log, (int)i)->paths);
	GArray **arrays[] = {&log->comm_events, &log->sites, &log->strata, &log->matched_calls};
	for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
		g_clear_pointer(arrays[i], g_array_unref);
	g_clear_pointer(&log->intervals, g_free);
	interner_deinit(&log->sums);
	g_clear_pointer(&log->values, g_byte_array_unref);
}

void thread_log_convert_times(struct thread_log *log, int64_t (*convert)(int64_t, const void *),
			      const void *data)
{
#define CONVERT(time) ((time) = (time) ? convert(time, data) : 0)
	CONVERT(log->start);
	CONVERT(log->marks[0]);
	CONVERT(log->marks[1]);
	for (guint i = 0; log->comm_events && i < log->comm_events->len; i++) {
		struct comm_event *event = &g_array_index(log->comm_events, struct comm_event, i);
		CONVERT(event->since);
		CONVERT(event->posted);
		CONVERT(event->start);
		CONVERT(event->end);
	}
	for (guint i = 0; i < log->interval_count; i++) {
		CONVERT(log->intervals[i].start);
		CONVERT(log->intervals[i].end);
	}
#undef CONVERT
}

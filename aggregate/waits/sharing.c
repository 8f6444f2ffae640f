#include "aggregate/waits/sharing.h"

#include "aggregate/parallel/packing.h"
#include "profile/blob.h"

static bool owns_any(const struct job_logs *logs, int rank)
{
	for_each (const struct thread_log, log, logs->thread_logs)
		if (log->owner == rank)
			return true;
	return false;
}

static void pack_times(GByteArray *out, const struct job_logs *logs, int thread)
{
	append_number(out, thread);
	PACK(out, thread_log_at(logs, thread)->start);
	PACK(out, thread_log_at(logs, thread)->marks);
}

// Returns the thread.
static int unpack_times(struct cursor *in, const struct job_logs *logs)
{
	int thread = (int)cursor_number(in);
	UNPACK(in, thread_log_at(logs, thread)->start);
	UNPACK(in, thread_log_at(logs, thread)->marks);
	return thread;
}

static void pack_comm_events(void *data, int to, GByteArray *out)
{
	const struct job_logs *logs = data;
	if (!owns_any(logs, to))
		return;
	append_number(out, logs->highest_threshold);
	for (int id = 0; id < job_logs_count(logs); id++)
		if (job_logs_owns(logs, id)) {
			pack_times(out, logs, id);
			pack_array(out, thread_log_at(logs, id)->comm_events);
		}
}

static void unpack_comm_events(void *data, int from G_GNUC_UNUSED, struct cursor *in)
{
	struct job_logs *logs = data;
	unsigned threshold = cursor_number(in);
	logs->highest_threshold = MAX(logs->highest_threshold, threshold);
	while (in->at != in->end) {
		struct thread_log *log = thread_log_at(logs, unpack_times(in, logs));
		log->comm_events = unpack_array(in);
	}
}

void share_comm_events(struct job_logs *logs)
{
	team_exchange(logs->team, pack_comm_events, unpack_comm_events, logs);
}

static void pack_values(GByteArray *out, const struct job_logs *logs, int thread)
{
	struct cursor values = blob_begin(thread_values_at(logs->profile, thread)->packed);
	pack_bytes(out, values.at, values.end - values.at);
}

static void unpack_values(struct cursor *in, const struct job_logs *logs, int thread)
{
	struct cursor values = unpack_bytes(in);
	GBytes **packed = &thread_values_at(logs->profile, thread)->packed;
	if (!*packed)
		*packed = g_bytes_new(values.at, values.end - values.at);
}

static void pack_groups(GByteArray *out, const struct grouping *grouping, int thread)
{
	struct group_range range = grouping->of_thread[thread];
	pack_bytes(out, range.first < range.end ? group_at(grouping, range.first) : NULL,
		   (range.end - range.first) * sizeof(struct wait_group));
}

static void unpack_groups(struct cursor *in, struct grouping *grouping, int thread)
{
	struct cursor groups = unpack_bytes(in);
	struct group_range range = {.first = grouping->groups->len};
	range.end = g_array_append_vals(grouping->groups, groups.at,
					(groups.end - groups.at) / sizeof(struct wait_group))
			    ->len;
	for (guint i = range.first; i < range.end; i++)
		group_at(grouping, i)->weighted_calls = NULL;
	grouping->of_thread[thread] = range;
}

struct fetching {
	const struct job_logs *logs;
	struct grouping *grouping;
	const bool *is_late;  // by thread
	GPtrArray *asked_for; // by process, an array of threads
};

static void pack_request(void *data, int to, GByteArray *out)
{
	const struct fetching *fetching = data;
	for (int id = 0; id < job_logs_count(fetching->logs); id++)
		if (fetching->is_late[id] && thread_log_at(fetching->logs, id)->owner == to)
			append_number(out, id);
}

static void unpack_request(void *data, int from, struct cursor *in)
{
	while (in->at != in->end)
		g_array_append_vals(((struct fetching *)data)->asked_for->pdata[from],
				    &(int){(int)cursor_number(in)}, 1);
}

static void pack_logs(void *data, int to, GByteArray *out)
{
	const struct fetching *fetching = data;
	for_each (const int, thread, (GArray *)fetching->asked_for->pdata[to]) {
		const struct thread_log *log = thread_log_at(fetching->logs, *thread);
		append_number(out, *thread);
		pack_values(out, fetching->logs, *thread);
		append_number(out, log->interval_count);
		pack_bytes(out, log->intervals, log->interval_count * sizeof *log->intervals);
		pack_array(out, log->strata);
		pack_array(out, log->sites);
		for_each (const struct log_site, site, log->sites)
			pack_array(out, site->paths);
	}
}

static void unpack_logs(void *data, int from G_GNUC_UNUSED, struct cursor *in)
{
	const struct fetching *fetching = data;
	while (in->at != in->end) {
		int thread = (int)cursor_number(in);
		struct thread_log *log = thread_log_at(fetching->logs, thread);
		unpack_values(in, fetching->logs, thread);
		log->interval_count = cursor_number(in);
		log->intervals = g_new(struct interval, log->interval_count + 1);
		unpack_into(in, log->intervals, log->interval_count * sizeof *log->intervals);
		log->strata = unpack_array(in);
		log->sites = unpack_array(in);
		for_each (struct log_site, site, log->sites)
			site->paths = unpack_array(in);
	}
}

GPtrArray *share_late_logs(const struct grouping *grouping)
{
	const struct job_logs *logs = grouping->logs;
	g_autofree bool *is_late = g_new0(bool, job_logs_count(logs) + 1);
	for_each (const struct wait_group, group, grouping->groups)
		for_each (const struct weighted_call, one, group->weighted_calls)
			is_late[one->call->late_thread] = true;
	struct fetching fetching = {logs, NULL, is_late,
				    g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
	for (int rank = 0; rank < logs->team->size; rank++)
		g_ptr_array_add(fetching.asked_for, g_array_new(FALSE, FALSE, sizeof(int)));
	team_exchange(logs->team, pack_request, unpack_request, &fetching);
	team_exchange(logs->team, pack_logs, unpack_logs, &fetching);
	return fetching.asked_for;
}

static void pack_late_groups(void *data, int to, GByteArray *out)
{
	const struct fetching *fetching = data;
	for_each (const int, thread, (GArray *)fetching->asked_for->pdata[to]) {
		append_number(out, *thread);
		pack_groups(out, fetching->grouping, *thread);
	}
}

static void unpack_late_groups(void *data, int from G_GNUC_UNUSED, struct cursor *in)
{
	while (in->at != in->end) {
		int thread = (int)cursor_number(in);
		unpack_groups(in, ((struct fetching *)data)->grouping, thread);
	}
}

void share_late_groups(struct grouping *grouping, GPtrArray *asked_for)
{
	team_exchange(grouping->logs->team, pack_late_groups, unpack_late_groups,
		      &(struct fetching){.grouping = grouping, .asked_for = asked_for});
}

// A message for every few threads, so that neither end needs their memory twice.
static void send_results(const struct grouping *grouping)
{
	const guint batch_bytes = 1 << 20;
	const struct job_logs *logs = grouping->logs;
	g_autoptr(GByteArray) out = g_byte_array_new();
	pack_array(out, logs->profile->tables[TABLE_LONG_WAITS]);
	for (int id = 0; id < job_logs_count(logs); id++) {
		if (!job_logs_owns(logs, id))
			continue;
		if (out->len > batch_bytes)
			team_send(logs->team, 0, out);
		const GByteArray *mpi_values = thread_log_at(logs, id)->values;
		pack_times(out, logs, id);
		pack_values(out, logs, id);
		pack_groups(out, grouping, id);
		append_number(out, mpi_values != NULL);
		if (mpi_values)
			pack_bytes(out, mpi_values->data, mpi_values->len);
	}
	team_send(logs->team, 0, out);
}

static void receive_results(struct grouping *grouping, int rank)
{
	const struct job_logs *logs = grouping->logs;
	g_autoptr(GByteArray) message = g_byte_array_new();
	struct cursor in = team_receive(logs->team, rank, message);
	g_autoptr(GArray) long_waits = unpack_array(&in);
	g_array_append_vals(logs->profile->tables[TABLE_LONG_WAITS], long_waits->data,
			    long_waits->len);
	for (int id = 0; id < job_logs_count(logs); id++) {
		struct thread_log *log = thread_log_at(logs, id);
		if (log->owner != rank)
			continue;
		if (in.at == in.end)
			in = team_receive(logs->team, rank, message);
		unpack_times(&in, logs);
		unpack_values(&in, logs, id);
		unpack_groups(&in, grouping, id);
		if (!cursor_number(&in))
			continue;
		struct cursor values = unpack_bytes(&in);
		log->values =
			g_byte_array_append(g_byte_array_new(), values.at, values.end - values.at);
	}
}

void share_results(struct grouping *grouping)
{
	const struct team *team = grouping->logs->team;
	if (team->rank)
		send_results(grouping);
	for (int rank = 1; !team->rank && rank < team->size; rank++)
		receive_results(grouping, rank);
}

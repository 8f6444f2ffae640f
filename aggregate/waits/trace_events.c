#include "aggregate/waits/trace_events.h"

#include "aggregate/processes/worlds.h"
#include "aggregate/waits/clock_alignment.h"

static bool open_files(struct event_streams *streams, const struct job_logs *logs,
		       const char *directory)
{
	for_each (const struct thread_log, log, logs->thread_logs)
		if (log->sites && !log->traced_nodes)
			return false;
	for (int thread = 0; thread < job_logs_count(logs); thread++) {
		int id = thread_at(logs->profile, thread)->process;
		struct process *process = process_at(logs->profile, id);
		if (!thread_log_at(logs, thread)->sites || streams->files->pdata[id])
			continue;
		struct trace_file *file = streams->files->pdata[id] =
			trace_file_read(directory, process->trace, process->trace_bytes);
		if (file->damage) {
			process->trace_problem = profile_intern(logs->profile, file->damage);
			return false;
		}
	}
	return true;
}

static int *members_slot(struct interner *counts, const struct process *process,
			 const struct trace_channel *channel)
{
	return INTERNED(counts, process->world, (int64_t)channel->id,
			(int64_t)channel->communicator);
}

// Every member of a communicator has the channel of its collectives.
static void count_members(const struct event_streams *streams, const struct profile *profile)
{
	g_auto(Interner) counts = {0}; // each less 1
	for (int id = 0; id < (int)streams->files->len; id++) {
		const struct trace_file *file = streams->files->pdata[id];
		if (!file)
			continue;
		for_each (const struct trace_channel, channel, file->channels)
			if (channel->peer < 0)
				++*members_slot(&counts, process_at(profile, id), channel);
	}
	for (int id = 0; id < (int)streams->files->len; id++) {
		const struct trace_file *file = streams->files->pdata[id];
		if (!file)
			continue;
		int *members = streams->members->pdata[id] = g_new0(int, file->channels->len + 1);
		for_each (const struct trace_channel, channel, file->channels)
			*members++ = channel->peer < 0
					     ? 1 + *members_slot(&counts, process_at(profile, id),
								 channel)
					     : 0;
	}
}

static void add_stream(struct event_streams *streams, struct job_logs *logs, int id)
{
	const struct thread *thread = thread_at(logs->profile, id);
	struct thread_log *log = thread_log_at(logs, id);
	struct event_stream stream = {
		logs,
		id,
		process_at(logs->profile, thread->process)->world,
		trace_reader_begin(streams->files->pdata[thread->process], thread->number),
		streams->members->pdata[thread->process],
		log->comm_events,
		thread_log_index_strata(log),
		INT64_MIN};
	log->comm_events = g_array_new(FALSE, FALSE, sizeof(struct comm_event));
	g_array_append_val(streams->all, stream);
}

bool event_streams_open(struct event_streams *streams, struct job_logs *logs,
			const char *profile_directory)
{
	*streams =
		(struct event_streams){g_array_new(FALSE, FALSE, sizeof(struct event_stream)),
				       g_ptr_array_new(), g_ptr_array_new_with_free_func(g_free)};
	g_ptr_array_set_size(streams->files, profile_count(logs->profile, TABLE_PROCESSES));
	g_ptr_array_set_size(streams->members, (int)streams->files->len);
	if (open_files(streams, logs, profile_directory)) {
		count_members(streams, logs->profile);
		for (int id = 0; id < job_logs_count(logs); id++)
			if (thread_log_at(logs, id)->sites)
				add_stream(streams, logs, id);
	}
	if (streams->all->len)
		return true;
	event_streams_close(streams);
	return false;
}

void event_streams_close(struct event_streams *streams)
{
	for_each (struct event_stream, stream, streams->all) {
		g_array_unref(stream->logged);
		interner_deinit(&stream->strata);
	}
	for_each_pointer (struct trace_file, file, streams->files)
		if (file)
			trace_file_free(file);
	g_array_unref(streams->all);
	g_ptr_array_unref(streams->files);
	g_ptr_array_unref(streams->members);
}

static int64_t time_of(const struct event_stream *stream, uint64_t ticks)
{
	int host = thread_log_at(stream->logs, stream->thread)->host;
	return ticks ? clocks_correct(stream->logs, host,
				      job_logs_time(stream->logs, host, (int64_t)ticks))
		     : 0;
}

static void add_event(const struct event_stream *stream, GArray *events,
		      const struct trace_event *traced)
{
	struct comm_event event = {world_id(stream->world, traced->id),
				   .posted = time_of(stream, traced->start),
				   .thread = stream->thread,
				   .peer = traced->channel->peer,
				   .role = traced->role,
				   .is_unnumbered = traced->is_unnumbered};
	if (raw_role_is_collective(event.role))
		event.members = stream->members[traced->index];
	g_array_append_val(events, event);
}

static void end_call(struct event_stream *stream, struct comm_event *events, guint count,
		     const struct trace_event *call)
{
	int64_t start = time_of(stream, call->began), end = time_of(stream, call->end);
	guint stratum = thread_log_stratum_of_call(thread_log_at(stream->logs, stream->thread),
						   &stream->strata, call->index, call->node,
						   call->end - call->began);
	const struct comm_event *logged = (const struct comm_event *)stream->logged->data;
	guint after = count_leading(struct comm_event, stream->logged, item->end <= end);
	for (struct comm_event *event = events; event < events + count; event++) {
		event->start = start;
		event->end = end;
		event->stratum = stratum;
		event->of_call = count;
		comm_event_set_site(event, log_site_at(thread_log_at(stream->logs, stream->thread),
						       (int)call->index));
		for (guint i = after; i-- && logged[i].end == end;) {
			if (i + 1 < after && logged[i].id != event->id)
				continue;
			event->since = logged[i].since;
			event->lead_up = logged[after - 1].lead_up;
			event->priority = logged[after - 1].priority;
			if (logged[i].id == event->id)
				break;
		}
	}
	stream->last_end = MAX(stream->last_end, end);
}

guint event_stream_read(struct event_stream *stream, guint least)
{
	const struct thread_log *log = thread_log_at(stream->logs, stream->thread);
	GArray *events = log->comm_events;
	guint before = events->len, ended = before;
	for (struct trace_event event;
	     ended - before < least && trace_reader_next(&stream->reader, &event);) {
		if (event.kind == TRACE_COMM_EVENT)
			add_event(stream, events, &event);
		// The import has checked the indices, but the file may have changed since.
		if (event.kind != TRACE_CALL || ended == events->len ||
		    event.index >= log->sites->len || event.node >= log->traced_nodes)
			continue;
		end_call(stream, &g_array_index(events, struct comm_event, ended),
			 events->len - ended, &event);
		ended = events->len;
	}
	g_array_set_size(events, ended);
	trace_reader_release(&stream->reader);
	return ended - before;
}

#include "aggregate/trace/communicators.h"

#include "aggregate/processes/worlds.h"

static int *index_of(struct communicators *communicators, int world, int rank)
{
	return INTERNED(&communicators->indices, world, rank);
}

static GArray *members_of(struct communicators *communicators, int world, uint64_t id)
{
	int *index = INTERNED(&communicators->by_id, world, id);
	if (*index == NONE) {
		*index = (int)communicators->all->len;
		g_ptr_array_add(communicators->all, g_array_new(FALSE, FALSE, sizeof(int)));
	}
	return communicators->all->pdata[*index];
}

static void add_thread(struct communicators *communicators, const struct trace_file *file,
		       const struct profile *profile, int thread)
{
	const struct process *process = process_at(profile, thread_at(profile, thread)->process);
	int world = process->world,
	    own = *index_of(communicators, world, process->rank - process->first_rank);
	g_autofree bool *is_seen = g_new0(bool, file->channels->len + 1);
	struct trace_reader reader = trace_reader_begin(file, thread_at(profile, thread)->number);
	for (struct trace_event event; trace_reader_next(&reader, &event);) {
		if (event.kind != TRACE_COMM_EVENT || event.role > RAW_N_TO_ONE_LEAF)
			continue;
		if (event.role == RAW_ONE_TO_N_ROOT || event.role == RAW_N_TO_ONE_ROOT)
			*INTERNED(&communicators->roots, world_id(world, event.id)) = own;
		if (!is_seen[event.index])
			g_array_append_vals(
				members_of(communicators, world, event.channel->communicator),
				(int[]){own, *index_of(communicators, world, event.channel->peer)},
				2);
		is_seen[event.index] = true;
	}
}

DEFINE_ORDER(by_value, int, *item)

static void sort_members(GArray *members)
{
	g_array_sort(members, by_value);
	int *all = (int *)members->data;
	guint kept = 0;
	for (guint i = 0; i < members->len; i++)
		if (all[i] != NONE && (!kept || all[kept - 1] != all[i]))
			all[kept++] = all[i];
	g_array_set_size(members, kept);
}

void communicators_init(struct communicators *communicators, struct tracer *tracer,
			const GArray *threads)
{
	const struct profile *profile = tracer->profile;
	*communicators = (struct communicators){
		g_array_new(FALSE, FALSE, sizeof(int)), g_array_new(FALSE, FALSE, sizeof(int)),
		.all = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
	g_autoptr(GArray) with_rank = g_array_new(FALSE, FALSE, sizeof(int));
	for (guint i = 0; i < threads->len; i++) {
		int thread = g_array_index(threads, int, i);
		if (!tracer_has_events(tracer, thread))
			continue;
		const struct process *process =
			process_at(profile, thread_at(profile, thread)->process);
		int rank = process->rank - process->first_rank;
		bool is_first = process->rank != NONE &&
				*index_of(communicators, process->world, rank) == NONE;
		if (is_first)
			*index_of(communicators, process->world, rank) =
				(int)communicators->ranks->len;
		g_array_append_val(is_first ? communicators->ranks : communicators->other_threads,
				   thread);
		if (process->rank != NONE)
			g_array_append_val(with_rank, thread);
	}
	for_each (const int, thread, with_rank)
		if (tracer_has_events(tracer, *thread))
			add_thread(communicators, tracer->file, profile, *thread);
	for_each_pointer (GArray, members, communicators->all)
		sort_members(members);
}

void communicators_deinit(struct communicators *communicators)
{
	g_array_unref(communicators->ranks);
	g_array_unref(communicators->other_threads);
	g_ptr_array_unref(communicators->all);
	interner_deinit(&communicators->by_id);
	interner_deinit(&communicators->roots);
	interner_deinit(&communicators->indices);
}

bool communicators_address(struct communicators *communicators,
			   const struct trace_comm_event *comm_event,
			   struct address_in_group *address)
{
	int world = comm_event->world,
	    index = *INTERNED(&communicators->by_id, world, comm_event->channel->communicator);
	if (index == NONE || comm_event->role > RAW_N_TO_ONE_LEAF)
		return false;
	int member = comm_event->role > RAW_N_TO_N
			     ? *INTERNED(&communicators->roots, comm_event->id)
			     : *index_of(communicators, world, comm_event->channel->peer);
	*address = (struct address_in_group){index, member};
	return address->member != NONE || comm_event->role >= RAW_N_TO_N;
}

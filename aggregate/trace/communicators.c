#include "aggregate/trace/communicators.h"

#include "aggregate/processes/worlds.h"

// IDs are 64 bits, as pointers are.
static void *key_of(uint64_t id)
{
	return GSIZE_TO_POINTER(id);
}

static int index_of(const struct communicators *communicators, int world, int rank)
{
	return GPOINTER_TO_INT(
		       g_hash_table_lookup(communicators->indices, key_of(world_id(world, rank)))) -
	       1;
}

static GArray *members_of(struct communicators *communicators, uint64_t id)
{
	guint number = GPOINTER_TO_UINT(g_hash_table_lookup(communicators->by_id, key_of(id)));
	if (!number) {
		g_ptr_array_add(communicators->all, g_array_new(FALSE, FALSE, sizeof(int)));
		number = communicators->all->len;
		g_hash_table_insert(communicators->by_id, key_of(id), GUINT_TO_POINTER(number));
	}
	return communicators->all->pdata[number - 1];
}

static void add_thread(struct communicators *communicators, const struct trace_file *file,
		       const struct profile *profile, int thread)
{
	const struct process *process = process_at(profile, thread_at(profile, thread)->process);
	int world = process->world,
	    own = index_of(communicators, world, process->rank - process->first_rank);
	g_autofree bool *is_seen = g_new0(bool, file->channels->len + 1);
	struct trace_reader reader = trace_reader_begin(file, thread_at(profile, thread)->number);
	for (struct trace_event event; trace_reader_next(&reader, &event);) {
		if (event.kind != TRACE_COMM_EVENT || event.role > RAW_N_TO_ONE_LEAF)
			continue;
		if (event.role == RAW_ONE_TO_N_ROOT || event.role == RAW_N_TO_ONE_ROOT)
			g_hash_table_insert(communicators->roots, key_of(world_id(world, event.id)),
					    GINT_TO_POINTER(own + 1));
		if (!is_seen[event.index])
			g_array_append_vals(
				members_of(communicators,
					   world_id(world, event.channel->communicator)),
				(int[]){own, index_of(communicators, world, event.channel->peer)},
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
		g_array_new(FALSE, FALSE, sizeof(int)),
		g_array_new(FALSE, FALSE, sizeof(int)),
		g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
		g_hash_table_new(NULL, NULL),
		g_hash_table_new(NULL, NULL),
		g_hash_table_new(NULL, NULL)};
	g_autoptr(GArray) with_rank = g_array_new(FALSE, FALSE, sizeof(int));
	for (guint i = 0; i < threads->len; i++) {
		int thread = g_array_index(threads, int, i);
		if (!tracer_has_events(tracer, thread))
			continue;
		const struct process *process =
			process_at(profile, thread_at(profile, thread)->process);
		int rank = process->rank - process->first_rank;
		bool is_first = process->rank != NONE &&
				index_of(communicators, process->world, rank) == NONE;
		g_array_append_val(is_first ? communicators->ranks : communicators->other_threads,
				   thread);
		if (is_first)
			g_hash_table_insert(communicators->indices,
					    key_of(world_id(process->world, rank)),
					    GUINT_TO_POINTER(communicators->ranks->len));
		if (process->rank != NONE)
			g_array_append_val(with_rank, thread);
	}
	for (guint i = 0; i < with_rank->len; i++)
		if (tracer_has_events(tracer, g_array_index(with_rank, int, i)))
			add_thread(communicators, tracer->file, profile,
				   g_array_index(with_rank, int, i));
	for (guint i = 0; i < communicators->all->len; i++)
		sort_members(communicators->all->pdata[i]);
}

void communicators_deinit(struct communicators *communicators)
{
	g_array_unref(communicators->ranks);
	g_array_unref(communicators->other_threads);
	g_ptr_array_unref(communicators->all);
	g_hash_table_unref(communicators->by_id);
	g_hash_table_unref(communicators->roots);
	g_hash_table_unref(communicators->indices);
}

bool communicators_address(const struct communicators *communicators,
			   const struct trace_comm_event *comm_event,
			   struct address_in_group *address)
{
	guint number = GPOINTER_TO_UINT(g_hash_table_lookup(
		communicators->by_id,
		key_of(world_id(comm_event->world, comm_event->channel->communicator))));
	if (!number || comm_event->role > RAW_N_TO_ONE_LEAF)
		return false;
	void *root = g_hash_table_lookup(communicators->roots, key_of(comm_event->id));
	int member = comm_event->role > RAW_N_TO_N ? GPOINTER_TO_INT(root) - 1
						   : index_of(communicators, comm_event->world,
							      comm_event->channel->peer);
	*address = (struct address_in_group){number - 1, member};
	return address->member != NONE || comm_event->role >= RAW_N_TO_N;
}

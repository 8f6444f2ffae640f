#include "aggregate/trace/communicators.h"

#include "aggregate/selection.h"

static int index_of(const struct communicators *communicators, int rank)
{
	return rank >= 0 && rank < communicators->world_size ? communicators->index_of_rank[rank]
							     : NONE;
}

// IDs are 64 bits, as pointers are.
static void *key_of(uint64_t id)
{
	return GSIZE_TO_POINTER(id);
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

// Members are world ranks until all threads have been seen.
static void add_thread(struct communicators *communicators, const struct trace_file *file,
		       const struct profile *profile, int thread)
{
	int rank = thread_rank(profile, thread);
	g_autofree bool *is_seen = g_new0(bool, file->channels->len + 1);
	struct trace_reader reader = trace_reader_begin(file, thread_at(profile, thread)->number);
	for (struct trace_event event; trace_reader_next(&reader, &event);) {
		if (event.kind != TRACE_CONTACT)
			continue;
		if (event.role == RAW_SPREADS || event.role == RAW_GATHERS)
			g_hash_table_insert(communicators->roots, key_of(event.id),
					    GINT_TO_POINTER(rank + 1));
		if (!is_seen[event.index])
			g_array_append_vals(members_of(communicators, event.channel->communicator),
					    (int[]){rank, event.channel->peer}, 2);
		is_seen[event.index] = true;
	}
}

static int by_value(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static void number_members(const struct communicators *communicators, GArray *members)
{
	g_array_sort(members, by_value);
	int *all = (int *)members->data;
	guint kept = 0;
	for (guint i = 0; i < members->len; i++) {
		int index = index_of(communicators, all[i]);
		if (index != NONE && (!kept || all[kept - 1] != index))
			all[kept++] = index;
	}
	g_array_set_size(members, kept);
}

void communicators_init(struct communicators *communicators, struct tracer *tracer,
			const GArray *threads)
{
	const struct profile *profile = tracer->profile;
	int size = run_of(profile)->ranks;
	*communicators = (struct communicators){
		g_array_new(FALSE, FALSE, sizeof(int)),
		g_array_new(FALSE, FALSE, sizeof(int)),
		g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
		g_hash_table_new(NULL, NULL),
		g_hash_table_new(NULL, NULL),
		g_new(int, size + 1),
		size};
	for (int rank = 0; rank < size; rank++)
		communicators->index_of_rank[rank] = NONE;
	for (guint i = 0; i < threads->len; i++) {
		int thread = g_array_index(threads, int, i), rank = thread_rank(profile, thread);
		if (!tracer_has_events(tracer, thread))
			continue;
		bool is_first = rank != NONE && index_of(communicators, rank) == NONE;
		if (is_first)
			communicators->index_of_rank[rank] = (int)communicators->ranks->len;
		g_array_append_val(is_first ? communicators->ranks : communicators->other_threads,
				   thread);
		if (rank != NONE)
			add_thread(communicators, tracer->file, profile, thread);
	}
	for (guint i = 0; i < communicators->all->len; i++)
		number_members(communicators, communicators->all->pdata[i]);
}

void communicators_deinit(struct communicators *communicators)
{
	g_array_unref(communicators->ranks);
	g_array_unref(communicators->other_threads);
	g_ptr_array_unref(communicators->all);
	g_hash_table_unref(communicators->by_id);
	g_hash_table_unref(communicators->roots);
	g_free(communicators->index_of_rank);
}

bool communicators_address(const struct communicators *communicators,
			   const struct trace_contact *contact, struct address_in_group *address)
{
	guint number = GPOINTER_TO_UINT(
		g_hash_table_lookup(communicators->by_id, key_of(contact->channel->communicator)));
	if (!number)
		return false;
	void *root = g_hash_table_lookup(communicators->roots, key_of(contact->id));
	int rank = contact->role > RAW_MEETS ? GPOINTER_TO_INT(root) - 1 : contact->channel->peer;
	*address = (struct address_in_group){number - 1, index_of(communicators, rank)};
	return address->member != NONE || contact->role >= RAW_MEETS;
}

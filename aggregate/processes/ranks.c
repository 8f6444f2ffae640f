#include "aggregate/processes/ranks.h"

#include "aggregate/processes/worlds.h"
#include "analysis/selection.h"
#include "format/layout.h"

static int by_start(const void *a, const void *b, void *table)
{
	uint64_t left = process_entry_at(table, *(const int *)a)->start_ns,
		 right = process_entry_at(table, *(const int *)b)->start_ns;
	return (left > right) - (left < right);
}

void ranks_follow_lineage(struct process_table *table)
{
	struct profile *profile = table->profile;
	int count = profile_count(profile, TABLE_PROCESSES);
	g_autofree int *order = g_new(int, count + 1);
	for (int id = 0; id < count; id++)
		order[id] = id;
	g_qsort_with_data(order, count, sizeof *order, by_start, table);
	worlds_assign(table, order);
	g_auto(Interner) latest = {0}; // by host and process ID
	for (int i = 0; i < count; i++) {
		struct process *process = process_at(profile, order[i]);
		struct process_entry *entry = process_entry_at(table, order[i]);
		int parent = *INTERNED(&latest, (intptr_t)process->host, entry->parent_pid);
		entry->has_sampled_parent = parent != NONE;
		if (process->rank == NONE && parent != NONE)
			process->rank = process_at(profile, parent)->rank;
		int *last = INTERNED(&latest, (intptr_t)process->host, process->pid);
		if (*last != NONE)
			process_entry_at(table, *last)->has_successor = true;
		*last = order[i];
	}
}

static void count_ranks(struct process_table *table)
{
	struct profile *profile = table->profile;
	struct run *run = run_of(profile);
	g_autoptr(GHashTable) hosts = g_hash_table_new(NULL, NULL);
	for_each (const struct process, process, profile->tables[TABLE_PROCESSES])
		run->ranks = MAX(run->ranks, process->first_rank + process->world_size);
	for_each (struct process, process, profile->tables[TABLE_PROCESSES]) {
		if (!run->ranks)
			process->rank = 0;
		if (process->rank != NONE)
			g_hash_table_add(hosts, (void *)process->host);
	}
	run->ranks = MAX(run->ranks, 1);
	run->hosts = (int)g_hash_table_size(hosts);
}

// Whether a process is likelier than its rival to be the rank's program.
static bool outranks(const struct process_table *table, int id, int rival)
{
	bool uses_mpi = process_at(table->profile, id)->mpi_state != RAW_MPI_NONE;
	if (uses_mpi != (process_at(table->profile, rival)->mpi_state != RAW_MPI_NONE))
		return uses_mpi;
	return process_entry_at(table, id)->cpu_s > process_entry_at(table, rival)->cpu_s;
}

static void find_working_threads(struct process_table *table)
{
	struct profile *profile = table->profile;
	int ranks = run_of(profile)->ranks;
	g_autofree struct thread **longest = g_new0(struct thread *, ranks);
	g_autofree double *working_s = g_new0(double, ranks);
	for (int id = 0; id < profile_count(profile, TABLE_THREADS); id++) {
		struct thread *thread = thread_at(profile, id);
		int rank = thread_rank(profile, id);
		process_entry_at(table, thread->process)->cpu_s +=
			thread->user_s + thread->kernel_s;
		thread->working &= rank != NONE;
		if (thread->working)
			working_s[rank] += thread->wall_s;
		if (rank != NONE && !thread->number &&
		    (!longest[rank] || thread->wall_s > longest[rank]->wall_s))
			longest[rank] = thread;
	}
	// A rank that mostly sleeps in all its threads still took its time.
	for (int rank = 0; rank < ranks; rank++)
		if (longest[rank] && working_s[rank] < longest[rank]->wall_s / 2)
			longest[rank]->working = true;
}

void ranks_settle(struct process_table *table)
{
	struct profile *profile = table->profile;
	struct run *run = run_of(profile);
	count_ranks(table);
	find_working_threads(table);
	g_autofree int *mains = g_new0(int, run->ranks); // ids + 1
	for (int id = 0; id < profile_count(profile, TABLE_PROCESSES); id++) {
		int rank = process_at(profile, id)->rank;
		if (rank != NONE && (!mains[rank] || outranks(table, id, mains[rank] - 1)))
			mains[rank] = id + 1;
	}
	g_autoptr(GArray) missing = g_array_new(FALSE, FALSE, sizeof(int));
	for (int rank = 0; rank < run->ranks; rank++)
		if (mains[rank])
			process_at(profile, mains[rank] - 1)->is_main = true;
		else
			g_array_append_val(missing, rank);
	run->complete &= !missing->len;
	if (!missing->len || !profile_count(profile, TABLE_PROCESSES))
		return;
	g_autofree char *list = number_list_format((int *)missing->data, missing->len);
	profile_note(profile, true, "%s %s of %d %s missing: no readable file. " HOW_TO_GATHER,
		     missing->len == 1 ? "Rank" : "Ranks", list, run->ranks,
		     missing->len == 1 ? "is" : "are");
}

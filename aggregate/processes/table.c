#include "aggregate/processes/table.h"

#include <string.h>

void process_table_init(struct process_table *table, struct profile *profile, const struct job *job)
{
	*table = (struct process_table){
		profile, job, g_array_new(FALSE, TRUE, sizeof(struct process_entry)),
		g_array_new(FALSE, FALSE, sizeof(struct raw_child)), .first_start_ns = UINT64_MAX};
}

void process_table_deinit(struct process_table *table)
{
	g_array_unref(table->entries);
	g_array_unref(table->children);
	interner_deinit(&table->child_ids);
}

// On another host, a process lives if it has kept its promise to write again, give or take.
static bool is_alive(const struct raw_process *raw, const struct job *job)
{
	enum {
		GRACE_S = 15
	};
	if (!strcmp(raw->host, g_get_host_name()))
		return raw->start_ticks && process_start_ticks(raw->pid) == raw->start_ticks;
	int64_t due = raw->modified + 2 * (int64_t)(raw->next_write_ns / 1000000000) + GRACE_S;
	return !job->ended && raw->next_write_ns && g_get_real_time() / G_USEC_PER_SEC < due;
}

int process_table_add(struct process_table *table, const struct raw_process *raw)
{
	static const enum ending endings[] = {[RAW_RUNNING] = ENDED_UNSEEN,
					      [RAW_EXITED] = ENDED_EXIT,
					      [RAW_SIGNALLED] = ENDED_SIGNAL,
					      [RAW_ABORTED] = ENDED_ABORT,
					      [RAW_EXECUTED] = ENDED_EXEC};
	struct profile *profile = table->profile;
	struct process_entry entry = {.program = profile_intern(profile, raw->program),
				      .executed = profile_intern(profile, raw->executed),
				      .parent_pid = raw->parent_pid,
				      .launch = raw->launch,
				      .launched = raw->launched,
				      .start_ns = raw->start_since_1970_ns,
				      .end_ns = raw->start_since_1970_ns + raw->wall_ns,
				      .next_write_ns = raw->next_write_ns};
	g_array_append_val(table->entries, entry);
	table->first_start_ns = MIN(table->first_start_ns, entry.start_ns);
	for_each (const struct raw_child, child, raw->children)
		*INTERNED(&table->child_ids, (intptr_t)profile_intern(profile, raw->host),
			  child->pid) = (int)g_array_append_val(table->children, *child)->len - 1;
	bool alive = raw->ending == RAW_RUNNING && is_alive(raw, table->job);
	return profile_add(
		profile, TABLE_PROCESSES,
		&(struct process){.rank = raw->rank,
				  .world_size = raw->size,
				  .host = profile_intern(profile, raw->host),
				  .command = profile_intern(profile, raw->command),
				  .host_cpus = profile_intern(
					  profile, *raw->host_cpus ? raw->host_cpus : NULL),
				  .pid = raw->pid,
				  .ending = alive ? NOT_ENDED : endings[raw->ending],
				  .ending_code = raw->ending_code,
				  .mpi_state = raw->mpi_state,
				  .wall_s = (double)raw->wall_ns / 1e9,
				  .before_mpi_s = (double)raw->before_mpi_ns / 1e9,
				  .peak_kib = (int64_t)raw->peak_kib});
}

#include "aggregate/processes/run.h"

#include "aggregate/processes/endings.h"
#include "aggregate/processes/ranks.h"

// From the first start to the last end on any one host, as their clocks may differ.
static double longest_span_s(const struct process_table *table)
{
	g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
	int count = profile_count(table->profile, TABLE_PROCESSES);
	for (int id = 0; id < count; id++) {
		void *host = (void *)process_at(table->profile, id)->host;
		const struct process_entry *first = g_hash_table_lookup(firsts, host);
		if (!first || process_entry_at(table, id)->start_ns < first->start_ns)
			g_hash_table_insert(firsts, host, process_entry_at(table, id));
	}
	uint64_t longest = 0;
	for (int id = 0; id < count; id++) {
		const struct process_entry *first =
			g_hash_table_lookup(firsts, process_at(table->profile, id)->host);
		longest = MAX(longest, process_entry_at(table, id)->end_ns - first->start_ns);
	}
	return (double)longest / 1e9;
}

void run_settle(struct process_table *table)
{
	ranks_follow_lineage(table);
	endings_settle(table);
	ranks_settle(table);
	const struct job *job = table->job;
	struct profile *profile = table->profile;
	struct run *run = run_of(profile);
	uint64_t start = table->first_start_ns;
	int first_main = NONE;
	for (int id = 0; id < profile_count(profile, TABLE_PROCESSES); id++) {
		const struct process *process = process_at(profile, id);
		run->running |= process->ending == NOT_ENDED;
		if (process->ending > ENDED_EXEC && !process_was_cut_off(process))
			run->complete = false;
		if (process->is_main &&
		    (first_main == NONE || process->rank < process_at(profile, first_main)->rank))
			first_main = id;
	}
	if (!job->ended && !g_strcmp0(job->host, g_get_host_name()) && job->start_ticks &&
	    process_start_ticks(job->pid) == job->start_ticks)
		run->running = true;
	run->complete &= !run->running;
	const char *program =
		first_main == NONE ? job->program : process_entry_at(table, first_main)->program;
	g_autofree char *name = g_path_get_basename(program ? program : "?");
	const char *command = first_main == NONE ? "" : process_at(profile, first_main)->command;
	run->program = profile_intern(profile, name);
	run->command = profile_intern(profile, job->command ? job->command : command);
	run->started = start < UINT64_MAX ? (int64_t)(start / 1000000000) : 0;
	run->wall_s = job->ended ? job->wall_s : longest_span_s(table);
	run->exit_status = job->ended ? job->exit_status : NONE;
}

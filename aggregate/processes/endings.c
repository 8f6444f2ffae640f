#include "aggregate/processes/endings.h"

#include "aggregate/executable.h"
#include "format/launchers.h"

#include <sys/wait.h>

static void explain_lost_exec(struct process_table *table, int id)
{
	const char *program = process_entry_at(table, id)->executed;
	g_autofree char *path = program[0] ? g_find_program_in_path(program) : NULL;
	const char *obstacle = path ? executable_obstacle(path) : NULL;
	if (g_regex_match_simple("/(valgrind/[^/]*|[^/]*-(amd64|arm64)-linux)$", program,
				 G_REGEX_RAW, 0))
		profile_note(table->profile, true, NO_PROFILE_UNDER_VALGRIND);
	else if (obstacle)
		profile_note(table->profile, true, "%s has no profile: it %s.", program, obstacle);
	else if (process_at(table->profile, id)->ending_code == RAW_EXEC_WITHOUT_SAMPLER)
		profile_note(table->profile, true,
			     "%s has no profile: it was started with LD_PRELOAD or "
			     "SAMPLE_RUN_SETTINGS removed from its environment.",
			     program);
	else if (!path_is_launcher(program))
		profile_note(table->profile, true, "%s has no profile: it left no file.", program);
}

static const struct raw_child *waited_for(struct process_table *table, const char *host, int pid)
{
	int id = *INTERNED(&table->child_ids, (intptr_t)host, pid);
	return id == NONE ? NULL : &g_array_index(table->children, struct raw_child, id);
}

struct others {
	bool has_script; // outside the ranks, which may have dropped the launcher's status
	bool has_died;
};

// A launcher's status of 0 is that of all its ranks, unless a signal has stopped the job: Hydra
// then kills them, and may exit with 0 too.
static bool launcher_has_succeeded(struct process_table *table, int id, struct others others)
{
	const struct process *process = process_at(table->profile, id);
	const struct process_entry *entry = process_entry_at(table, id);
	if (!entry->launched || entry->has_sampled_parent || others.has_died ||
	    process->mpi_state == RAW_MPI_STARTED)
		return false;
	const struct raw_child *launcher = waited_for(table, process->host, entry->parent_pid);
	return launcher ? !launcher->wait_status
			: !others.has_script && table->job->ended && !table->job->exit_status;
}

// What its parent, sample-run or a launcher saw of a process's end. The pid is 0 if nobody saw it,
// and the time 0 if it is not known.
static struct raw_child observed_end(struct process_table *table, int id, struct others others)
{
	const struct job *job = table->job;
	const struct process *process = process_at(table->profile, id);
	const struct process_entry *entry = process_entry_at(table, id);
	const struct raw_child *own = waited_for(table, process->host, process->pid);
	if (own && own->since_1970_ns >= entry->start_ns)
		return *own;
	if (!job->ended || entry->parent_pid != job->pid ||
	    g_strcmp0(job->host, process->host) != 0)
		return (struct raw_child){
			.pid = launcher_has_succeeded(table, id, others) ? process->pid : 0};
	if (job->exit_status == 128 + SIGKILL)
		return (struct raw_child){process->pid, .wait_status = SIGKILL};
	// Above 128, a status may be a signal's number too.
	if (job->exit_status < 0 || job->exit_status > 128)
		return (struct raw_child){0};
	return (struct raw_child){process->pid, W_EXITCODE(job->exit_status, 0),
				  table->first_start_ns + (uint64_t)(job->wall_s * 1e9)};
}

// A process that is killed, or exits by a bare system call as Go does, cannot record its end.
void endings_settle(struct process_table *table)
{
	const double latest_write_s = 0.5; // on a busy machine
	struct profile *profile = table->profile;
	struct others others = {0};
	for (int id = 0; id < profile_count(profile, TABLE_PROCESSES); id++) {
		const struct process *process = process_at(profile, id);
		if (process->ending == ENDED_EXEC && !process_entry_at(table, id)->has_successor)
			explain_lost_exec(table, id);
		others.has_script |= process->rank == NONE && process->ending != ENDED_EXEC;
		others.has_died |=
			process->ending == ENDED_SIGNAL || process->ending == ENDED_ABORT;
	}
	for (int id = 0; id < profile_count(profile, TABLE_PROCESSES); id++) {
		struct process *process = process_at(profile, id);
		if (process->ending != ENDED_UNSEEN)
			continue;
		struct raw_child end = observed_end(table, id, others);
		if (!end.pid)
			continue;
		if (WIFSIGNALED(end.wait_status)) {
			process->ending_code = WTERMSIG(end.wait_status);
			if (process->ending_code != SIGKILL)
				process->ending = ENDED_SIGNAL;
			continue;
		}
		process->ending = ENDED_EXIT;
		process->ending_code = WEXITSTATUS(end.wait_status);
		const struct process_entry *entry = process_entry_at(table, id);
		double missing_s = ((double)end.since_1970_ns - (double)entry->end_ns) / 1e9;
		if (missing_s > (double)entry->next_write_ns / 1e9 + latest_write_s) {
			run_of(profile)->complete = false;
			profile_note(profile, true, "The record of %s stops %.1f s before its end.",
				     process->command, missing_s);
		} else {
			profile_note(profile, false,
				     "%s exited without a last write, so up to %.2f s at its end "
				     "are missing.",
				     process->command, (double)entry->next_write_ns / 1e9);
		}
	}
}

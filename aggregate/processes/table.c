#include "aggregate/processes/table.h"

#include "aggregate/executable.h"
#include "aggregate/processes/worlds.h"
#include "analysis/selection.h"
#include "format/layout.h"

#include <string.h>
#include <sys/wait.h>

struct entry {
	const char *program, *executed;
	int parent_pid, launched;
	bool has_sampled_parent;
	uint64_t launch, start_ns, end_ns, next_write_ns;
	double cpu_s; // of its threads
};

static struct entry *entry_at(const struct process_table *process_table, int process)
{
	return &g_array_index(process_table->entries, struct entry, process);
}

void process_table_init(struct process_table *process_table, struct profile *profile)
{
	*process_table = (struct process_table){
		profile, g_array_new(FALSE, TRUE, sizeof(struct entry)),
		.children = g_array_new(FALSE, FALSE, sizeof(struct raw_child))};
	interner_init(&process_table->child_ids);
}

void process_table_deinit(struct process_table *process_table)
{
	g_array_unref(process_table->entries);
	g_array_unref(process_table->children);
	interner_deinit(&process_table->child_ids);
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

int process_table_add(struct process_table *process_table, const struct raw_process *raw,
		      const struct job *job)
{
	static const enum ending endings[] = {[RAW_RUNNING] = ENDED_UNSEEN,
					      [RAW_EXITED] = ENDED_EXIT,
					      [RAW_SIGNALLED] = ENDED_SIGNAL,
					      [RAW_ABORTED] = ENDED_ABORT,
					      [RAW_EXECUTED] = ENDED_EXEC};
	struct profile *profile = process_table->profile;
	struct entry entry = {.program = profile_intern(profile, raw->program),
			      .executed = profile_intern(profile, raw->executed),
			      .parent_pid = raw->parent_pid,
			      .launch = raw->launch,
			      .launched = raw->launched,
			      .start_ns = raw->start_since_1970_ns,
			      .end_ns = raw->start_since_1970_ns + raw->wall_ns,
			      .next_write_ns = raw->next_write_ns};
	g_array_append_val(process_table->entries, entry);
	for (guint i = 0; i < raw->children->len; i++) {
		struct raw_child child = g_array_index(raw->children, struct raw_child, i);
		*INTERNED(&process_table->child_ids, (intptr_t)profile_intern(profile, raw->host),
			  child.pid) =
			(int)g_array_append_val(process_table->children, child)->len - 1;
	}
	bool alive = raw->ending == RAW_RUNNING && is_alive(raw, job);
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

static int by_start(const void *a, const void *b, void *process_table)
{
	uint64_t left = entry_at(process_table, *(const int *)a)->start_ns,
		 right = entry_at(process_table, *(const int *)b)->start_ns;
	return (left > right) - (left < right);
}

static void explain_lost_exec(struct process_table *process_table, int id)
{
	const char *program = entry_at(process_table, id)->executed;
	g_autofree char *path = program[0] ? g_find_program_in_path(program) : NULL;
	const char *obstacle = path ? executable_obstacle(path) : NULL;
	if (g_regex_match_simple("/(valgrind/[^/]*|[^/]*-(amd64|arm64)-linux)$", program,
				 G_REGEX_RAW, 0))
		profile_note(process_table->profile, true, NO_PROFILE_UNDER_VALGRIND);
	else if (obstacle)
		profile_note(process_table->profile, true, "%s has no profile: it %s.", program,
			     obstacle);
	else if (process_at(process_table->profile, id)->ending_code == RAW_EXEC_WITHOUT_SAMPLER)
		profile_note(process_table->profile, true,
			     "%s has no profile: it was started with LD_PRELOAD or "
			     "SAMPLE_RUN_SETTINGS removed from its environment.",
			     program);
	else if (!g_regex_match_simple(
			 "(^|/)(mpirun|mpiexec|orterun|prterun|srun|aprun|jsrun|ssh)[^/]*$",
			 program, G_REGEX_RAW, 0))
		profile_note(process_table->profile, true, "%s has no profile: it left no file.",
			     program);
}

static void number_ranks(const struct process_table *process_table, const int *processes_by_start)
{
	g_autofree struct world_member *members =
		g_new(struct world_member, process_table->entries->len + 1);
	for (int id = 0; id < (int)process_table->entries->len; id++) {
		const struct entry *entry = entry_at(process_table, id);
		members[id] = (struct world_member){entry->launch, entry->launched, entry->start_ns,
						    entry->end_ns};
	}
	worlds_assign(process_table->profile, members, processes_by_start);
}

// Follows each process ID through time: a child belongs to its parent's rank, and an exec should
// be followed by the new program's file.
static void follow_lineage(struct process_table *process_table)
{
	struct profile *profile = process_table->profile;
	int count = profile_count(profile, TABLE_PROCESSES);
	g_autofree int *order = g_new(int, count + 1);
	for (int id = 0; id < count; id++)
		order[id] = id;
	g_qsort_with_data(order, count, sizeof *order, by_start, process_table);
	number_ranks(process_table, order);
	struct interner latest;
	interner_init(&latest);
	for (int i = 0; i < count; i++) {
		struct process *process = process_at(profile, order[i]);
		int parent = *INTERNED(&latest, (intptr_t)process->host,
				       entry_at(process_table, order[i])->parent_pid);
		entry_at(process_table, order[i])->has_sampled_parent = parent != NONE;
		if (process->rank == NONE && parent != NONE)
			process->rank = process_at(profile, parent)->rank;
		*INTERNED(&latest, (intptr_t)process->host, process->pid) = order[i];
	}
	for (int id = 0; id < count; id++) {
		const struct process *process = process_at(profile, id);
		if (process->ending == ENDED_EXEC &&
		    *INTERNED(&latest, (intptr_t)process->host, process->pid) == id)
			explain_lost_exec(process_table, id);
	}
	interner_deinit(&latest);
}

static uint64_t first_start_ns(const struct process_table *process_table)
{
	uint64_t start = UINT64_MAX;
	for (guint id = 0; id < process_table->entries->len; id++)
		start = MIN(start, entry_at(process_table, (int)id)->start_ns);
	return start;
}

static const struct raw_child *waited_for(struct process_table *process_table, const char *host,
					  int pid)
{
	int id = *INTERNED(&process_table->child_ids, (intptr_t)host, pid);
	return id == NONE ? NULL : &g_array_index(process_table->children, struct raw_child, id);
}

struct others {
	bool has_script; // outside the ranks, which may have dropped the launcher's status
	bool has_died;
};

// A launcher's status of 0 is that of all its ranks, unless a signal has stopped the job: Hydra
// then kills them, and may exit with 0 too.
static bool launcher_has_succeeded(struct process_table *process_table, const struct job *job,
				   int id, struct others others)
{
	const struct process *process = process_at(process_table->profile, id);
	const struct entry *entry = entry_at(process_table, id);
	if (!entry->launched || entry->has_sampled_parent || others.has_died ||
	    process->mpi_state == RAW_MPI_STARTED)
		return false;
	const struct raw_child *launcher =
		waited_for(process_table, process->host, entry->parent_pid);
	return launcher ? !launcher->wait_status
			: !others.has_script && job->ended && !job->exit_status;
}

// What its parent, sample-run or a launcher saw of a process's end. The pid is 0 if nobody saw it,
// and the time 0 if it is not known.
static struct raw_child witnessed_end(struct process_table *process_table, const struct job *job,
				      int id, struct others others)
{
	const struct process *process = process_at(process_table->profile, id);
	const struct entry *entry = entry_at(process_table, id);
	const struct raw_child *own = waited_for(process_table, process->host, process->pid);
	if (own && own->since_1970_ns >= entry->start_ns)
		return *own;
	if (!job->ended || entry->parent_pid != job->pid ||
	    g_strcmp0(job->host, process->host) != 0)
		return (struct raw_child){
			.pid = launcher_has_succeeded(process_table, job, id, others) ? process->pid
										      : 0};
	if (job->exit_status == 128 + SIGKILL)
		return (struct raw_child){process->pid, .wait_status = SIGKILL};
	// Above 128, a status may be a signal's number too.
	if (job->exit_status < 0 || job->exit_status > 128)
		return (struct raw_child){0};
	return (struct raw_child){process->pid, W_EXITCODE(job->exit_status, 0),
				  first_start_ns(process_table) + (uint64_t)(job->wall_s * 1e9)};
}

// A process that is killed, or exits by a bare system call as Go does, cannot record its end.
static void finish_unseen_endings(struct process_table *process_table, const struct job *job)
{
	const double latest_write_s = 0.5; // on a busy machine
	struct profile *profile = process_table->profile;
	struct others others = {0};
	for (int id = 0; id < profile_count(profile, TABLE_PROCESSES); id++) {
		const struct process *process = process_at(profile, id);
		others.has_script |= process->rank == NONE && process->ending != ENDED_EXEC;
		others.has_died |=
			process->ending == ENDED_SIGNAL || process->ending == ENDED_ABORT;
	}
	for (int id = 0; id < profile_count(profile, TABLE_PROCESSES); id++) {
		struct process *process = process_at(profile, id);
		if (process->ending != ENDED_UNSEEN)
			continue;
		struct raw_child end = witnessed_end(process_table, job, id, others);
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
		const struct entry *entry = entry_at(process_table, id);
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

static void count_ranks(struct process_table *process_table)
{
	struct profile *profile = process_table->profile;
	struct run *run = run_of(profile);
	g_autoptr(GHashTable) hosts = g_hash_table_new(NULL, NULL);
	int count = profile_count(profile, TABLE_PROCESSES);
	for (int id = 0; id < count; id++)
		run->ranks = MAX(run->ranks, process_at(profile, id)->first_rank +
						     process_at(profile, id)->world_size);
	for (int id = 0; id < count; id++) {
		struct process *process = process_at(profile, id);
		process->rank = run->ranks ? process->rank : 0;
		if (process->rank != NONE)
			g_hash_table_add(hosts, (void *)process->host);
	}
	run->ranks = MAX(run->ranks, 1);
	run->hosts = (int)g_hash_table_size(hosts);
}

static bool outranks(const struct process_table *process_table, int id, int rival)
{
	bool uses_mpi = process_at(process_table->profile, id)->mpi_state != RAW_MPI_NONE;
	if (rival == NONE ||
	    uses_mpi != (process_at(process_table->profile, rival)->mpi_state != RAW_MPI_NONE))
		return rival == NONE || uses_mpi;
	return entry_at(process_table, id)->cpu_s > entry_at(process_table, rival)->cpu_s;
}

// Settles which threads are working, and returns each rank's leading process.
static int *find_workers(struct process_table *process_table)
{
	struct profile *profile = process_table->profile;
	int ranks = run_of(profile)->ranks, *leaders = g_new(int, ranks);
	g_autofree int *longest = g_new(int, ranks);
	g_autofree double *working_s = g_new0(double, ranks);
	for (int rank = 0; rank < ranks; rank++)
		leaders[rank] = longest[rank] = NONE;
	for (int id = 0; id < profile_count(profile, TABLE_THREADS); id++) {
		struct thread *thread = thread_at(profile, id);
		int rank = thread_rank(profile, id);
		entry_at(process_table, thread->process)->cpu_s +=
			thread->user_s + thread->kernel_s;
		thread->working &= rank != NONE;
		if (rank == NONE)
			continue;
		working_s[rank] += thread->working ? thread->wall_s : 0;
		if (!thread->number && (longest[rank] == NONE ||
					thread->wall_s > thread_at(profile, longest[rank])->wall_s))
			longest[rank] = id;
	}
	// A rank that mostly sleeps in all its threads still took its time.
	for (int rank = 0; rank < ranks; rank++)
		if (longest[rank] != NONE &&
		    working_s[rank] < thread_at(profile, longest[rank])->wall_s / 2)
			thread_at(profile, longest[rank])->working = true;
	for (int id = 0; id < profile_count(profile, TABLE_PROCESSES); id++) {
		int rank = process_at(profile, id)->rank;
		if (rank != NONE && outranks(process_table, id, leaders[rank]))
			leaders[rank] = id;
	}
	return leaders;
}

static void find_missing(struct process_table *process_table, const int *leaders)
{
	struct run *run = run_of(process_table->profile);
	g_autoptr(GArray) missing = g_array_new(FALSE, FALSE, sizeof(int));
	for (int rank = 0; rank < run->ranks; rank++)
		if (leaders[rank] == NONE)
			g_array_append_val(missing, rank);
		else
			process_at(process_table->profile, leaders[rank])->is_main = true;
	if (!missing->len)
		return;
	run->complete = false;
	g_autofree char *list = number_list_format((int *)missing->data, missing->len);
	profile_note(process_table->profile, true,
		     "%s %s of %d %s missing: no readable file. " HOW_TO_GATHER,
		     missing->len == 1 ? "Rank" : "Ranks", list, run->ranks,
		     missing->len == 1 ? "is" : "are");
}

// From the first start to the last end on any one host, as their clocks may differ.
static double longest_span_s(const struct process_table *process_table)
{
	g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
	int count = profile_count(process_table->profile, TABLE_PROCESSES);
	for (int id = 0; id < count; id++) {
		void *host = (void *)process_at(process_table->profile, id)->host;
		const struct entry *first = g_hash_table_lookup(firsts, host);
		if (!first || entry_at(process_table, id)->start_ns < first->start_ns)
			g_hash_table_insert(firsts, host, entry_at(process_table, id));
	}
	uint64_t longest = 0;
	for (int id = 0; id < count; id++) {
		const struct entry *first =
			g_hash_table_lookup(firsts, process_at(process_table->profile, id)->host);
		longest = MAX(longest, entry_at(process_table, id)->end_ns - first->start_ns);
	}
	return (double)longest / 1e9;
}

static void describe_run(struct process_table *process_table, const struct job *job)
{
	struct profile *profile = process_table->profile;
	struct run *run = run_of(profile);
	uint64_t start = first_start_ns(process_table);
	int first_leader = NONE;
	for (int id = 0; id < profile_count(profile, TABLE_PROCESSES); id++) {
		const struct process *process = process_at(profile, id);
		run->running |= process->ending == NOT_ENDED;
		if (process->ending > ENDED_EXEC && !process_was_cut_off(process))
			run->complete = false;
		if (process->is_main && (first_leader == NONE ||
					 process->rank < process_at(profile, first_leader)->rank))
			first_leader = id;
	}
	if (!job->ended && !g_strcmp0(job->host, g_get_host_name()) && job->start_ticks &&
	    process_start_ticks(job->pid) == job->start_ticks)
		run->running = true;
	run->complete &= !run->running;
	const char *program = first_leader == NONE ? job->program
						   : entry_at(process_table, first_leader)->program;
	g_autofree char *name = g_path_get_basename(program ? program : "?");
	const char *command =
		first_leader == NONE ? "" : process_at(profile, first_leader)->command;
	run->program = profile_intern(profile, name);
	run->command = profile_intern(profile, job->command ? job->command : command);
	run->started = start < UINT64_MAX ? (int64_t)(start / 1000000000) : 0;
	run->wall_s = job->ended ? job->wall_s : longest_span_s(process_table);
	run->exit_status = job->ended ? job->exit_status : NONE;
}

void process_table_finish(struct process_table *process_table, const struct job *job)
{
	follow_lineage(process_table);
	finish_unseen_endings(process_table, job);
	count_ranks(process_table);
	g_autofree int *leaders = find_workers(process_table);
	if (profile_count(process_table->profile, TABLE_PROCESSES))
		find_missing(process_table, leaders);
	else
		run_of(process_table->profile)->complete = false;
	describe_run(process_table, job);
}

#include "aggregate/counted/run.h"

#include "aggregate/places/places.h"
#include "aggregate/processes/run.h"
#include "aggregate/raw/listing.h"
#include "format/layout.h"
#include "profile/work.h"

#include <string.h>
#include <unistd.h>

struct call_pair *counted_run_call(const struct counted_run *run, const char *name)
{
	struct call_pair *pair = g_hash_table_lookup(run->calls, name);
	if (!pair) {
		pair = g_new0(struct call_pair, 1);
		pair->name = profile_intern(run->profile, name);
		g_hash_table_insert(run->calls, (char *)pair->name, pair);
	}
	return pair;
}

static int add_module(struct counted_run *run, struct interner *indices,
		      struct binary_identity module)
{
	if (!module.path || module.path[0] == '[' || path_is_profiler(module.path))
		return NONE;
	module.path = profile_intern(run->profile, module.path);
	module.build_id = profile_intern(run->profile, module.build_id);
	int *slot = INTERNED(indices, (intptr_t)module.path, (intptr_t)module.build_id,
			     module.build_id[0] ? 0 : module.mtime_ns);
	if (*slot == NONE) {
		*slot = (int)run->modules->len;
		g_array_append_val(run->modules, module);
	}
	return *slot;
}

static void add_block(struct counted_run *run, struct interner *indices, int module,
		      struct raw_code_block block)
{
	block.module = module;
	int *slot = INTERNED(indices, block.module, block.address, block.size, block.kind);
	if (*slot == NONE) {
		*slot = (int)run->blocks->len;
		g_array_append_val(run->blocks, block);
		return;
	}
	uint64_t *sum = &g_array_index(run->blocks, struct raw_code_block, *slot).count;
	*sum = amount_sum((int64_t)*sum, (int64_t)block.count, 1);
}

static void add_code(struct counted_run *run, struct interner *indices,
		     const struct raw_process *raw)
{
	g_autofree int *modules = g_new0(int, raw->code_modules->len + 1);
	for (guint i = 0; i < raw->code_modules->len; i++)
		modules[i] = add_module(
			run, indices, g_array_index(raw->code_modules, struct binary_identity, i));
	for_each_pointer (const struct raw_thread, thread, raw->threads)
		for_each (const struct raw_code_block, block, thread->blocks)
			if (modules[block->module] != NONE)
				add_block(run, indices, modules[block->module], *block);
}

static void add_threads(struct counted_run *run, int process, const struct raw_process *raw)
{
	bool has_blocks = false;
	for_each_pointer (const struct raw_thread, thread, raw->threads) {
		profile_add(run->profile, TABLE_THREADS,
			    &(struct thread){.process = process,
					     .number = (int)thread->number,
					     .wall_s = (double)thread->wall_ns / 1e9,
					     .user_s = (double)thread->cpu_ns / 1e9});
		has_blocks |= thread->blocks->len > 0;
		for_each (const struct raw_site, site, thread->sites) {
			struct call_totals *sum = &counted_run_call(run, site->name)->counted;
			sum->calls += (double)site->calls;
			sum->bytes += (double)site->bytes;
		}
	}
	run->counted += has_blocks;
	run->uncounted += !raw->not_counted || raw->not_counted[0];
	run->has_launcher |= raw->rank != NONE;
	run->cpu_s += (double)raw->cpu_ns / 1e9;
	if ((int64_t)raw->newest_input_ns > run->newest_input_ns) {
		run->newest_input = profile_intern(run->profile, raw->newest_input);
		run->newest_input_ns = (int64_t)raw->newest_input_ns;
	}
	run->departures += (double)raw->departures;
	if (raw->not_counted && raw->not_counted[0])
		run->reason = profile_intern(run->profile, raw->not_counted);
}

static void note_fault(struct counted_run *run, const char *path, const char *fault)
{
	g_autofree char *text =
		g_strdup_printf(COUNTED_DIRECTORY "%s: %s", strrchr(path, '/'), fault);
	if (!run->fault)
		run->fault = profile_intern(run->profile, text);
}

static void add_file(struct counted_run *run, struct process_table *process_table,
		     struct interner *indices, const char *path)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(RawProcess) raw = raw_process_read(path, run->job.key, &error);
	if (!raw) {
		run->has_unreadable_file |= access(path, R_OK) != 0;
		note_fault(run, path, error->message);
		return;
	}
	if (raw->damage)
		note_fault(run, path, raw->damage);
	add_threads(run, process_table_add(process_table, raw), raw);
	add_code(run, indices, raw);
	g_ptr_array_add(run->paths, g_strdup(path));
}

void counted_run_init(struct counted_run *run, const char *directory)
{
	*run = (struct counted_run){
		.profile = profile_create(),
		.directory = directory,
		.paths = g_ptr_array_new_with_free_func(g_free),
		.modules = g_array_new(FALSE, FALSE, sizeof(struct binary_identity)),
		.blocks = g_array_new(FALSE, FALSE, sizeof(struct raw_code_block)),
		.calls = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
	profile_add(run->profile, TABLE_RUN, &(struct run){.complete = true});
	struct process_table process_table;
	g_auto(Interner) indices = {0}; // of the modules and blocks in the run's arrays
	process_table_init(&process_table, run->profile, &run->job);
	g_autoptr(GPtrArray) paths = list_run_files(directory, &run->job, NULL);
	for (guint i = 0; paths && i < paths->len; i++)
		add_file(run, &process_table, &indices, paths->pdata[i]);
	run_settle(&process_table);
	// In the per-rank form the job file comes before the ranks' files.
	run_of(run->profile)->running |=
		!run->job.host && !run->job.ended && (!paths || !paths->len);
	process_table_deinit(&process_table);
}

void counted_run_deinit(struct counted_run *run)
{
	profile_destroy(run->profile);
	job_clear(&run->job);
	g_ptr_array_unref(run->paths);
	g_array_unref(run->modules);
	g_array_unref(run->blocks);
	g_hash_table_unref(run->calls);
}

// A process is known by its rank, its whole command, and how many before it had the same.
static int *command_slot(struct interner *commands, struct interner *turns,
			 const struct process *process)
{
	guint hash = g_str_hash(process->command);
	int turn = ++*INTERNED(turns, process->rank, hash);
	return INTERNED(commands, process->rank, hash, turn);
}

void counted_run_follow(struct counted_run *run, const struct profile *plain)
{
	g_auto(Interner) commands = {0}, mains = {0}, plain_turns = {0}, counted_turns = {0};
	for (int id = 0; id < (int)run->paths->len; id++) {
		const struct process *process = process_at(run->profile, id);
		*command_slot(&commands, &counted_turns, process) = id;
		if (process->is_main && process->mpi_state == RAW_MPI_NONE)
			*INTERNED(&mains, process->rank) = id;
	}
	for_each (const struct process, process, plain->tables[TABLE_PROCESSES]) {
		int partner = *command_slot(&commands, &plain_turns, process),
		    main_process = *INTERNED(&mains, process->rank);
		if (!process->is_main || partner == NONE || main_process == NONE ||
		    partner == main_process)
			continue;
		process_at(run->profile, main_process)->is_main = false;
		process_at(run->profile, partner)->is_main = true;
		if (!process->rank)
			run_of(run->profile)->program =
				profile_intern(run->profile, run_of(plain)->program);
	}
}

// A process is known as its rank's program, or else by its rank, its program's name, and how many
// before it had the same.
static int *role_slot(struct interner *roles, struct interner *turns, const struct process *process)
{
	g_autofree char *name = g_strndup(process->command, strcspn(process->command, " "));
	guint hash = process->is_main ? 0 : g_str_hash(name);
	int turn = ++*INTERNED(turns, process->rank, process->is_main, hash);
	return INTERNED(roles, process->rank, process->is_main, hash, turn);
}

int *counted_run_match(const struct counted_run *run, const struct profile *plain)
{
	g_auto(Interner) roles = {0}, plain_turns = {0}, counted_turns = {0};
	for (int id = 0; id < profile_count(plain, TABLE_PROCESSES); id++)
		*role_slot(&roles, &plain_turns, process_at(plain, id)) = id;
	int *matches = g_new0(int, run->paths->len + 1);
	for (int id = 0; id < (int)run->paths->len; id++)
		matches[id] = *role_slot(&roles, &counted_turns, process_at(run->profile, id));
	return matches;
}

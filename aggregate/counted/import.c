#include "aggregate/counted/import.h"

#include "aggregate/counted/check.h"
#include "aggregate/counted/work_plan.h"

struct import {
	struct places *places;
	struct profile *profile;
	const struct counted_run *run;
	struct interner modules; // by identity: the id + 1, or 0 for one that is left out
	struct interner threads; // of the plain run, by process and number
	struct interner stand_ins;
	struct executed executed;
	struct work_plan plan;
	struct work_list *lists; // by thread of the plain run
	double runs;             // of blocks
	double stray_runs;       // in threads that the plain run lacked
	bool lacks_code;
	struct counted_totals totals;
};

static int find_module(struct import *import, const struct binary_identity *identity)
{
	if (identity->path[0] == '[' || path_is_profiler(identity->path))
		return NONE;
	if (module_replaced_by(import->run, import->profile, identity) != NONE) {
		import->lacks_code = true;
		return NONE;
	}
	int id = module_of_build(import->profile, identity);
	if (id == NONE)
		id = places_module(import->places, identity);
	if (!module_does_work(import->profile, id))
		return NONE;
	places_attach(import->places, id, identity);
	const struct module_source *source = places_module_source(import->places, id);
	if (source->binary)
		return id;
	import->lacks_code = true;
	profile_note(import->profile, true, "No counts for %s: %s",
		     module_at(import->profile, id)->name, source->error);
	return NONE;
}

static int module_id(struct import *import, const GArray *modules, guint index)
{
	const struct binary_identity *identity =
		&g_array_index(modules, struct binary_identity, index);
	if (!identity->path)
		return NONE;
	int *slot = INTERNED(
		&import->modules, (intptr_t)profile_intern(import->profile, identity->path),
		(intptr_t)profile_intern(import->profile, identity->build_id), identity->mtime_ns);
	if (*slot == NONE)
		*slot = find_module(import, identity) + 1;
	return *slot - 1;
}

static void add_blocks(struct import *import, const GArray *identities,
		       const struct raw_thread *thread)
{
	g_autofree int *modules = g_new0(int, identities->len + 1);
	for (guint i = 0; i < identities->len; i++)
		modules[i] = module_id(import, identities, i);
	executed_add(&import->executed, thread, modules);
}

static bool is_ours(const struct raw_process *raw, const struct raw_node *node)
{
	return raw_node_is_profiler_mark(node) ||
	       (node->kind == RAW_FRAME && node->which &&
		path_is_profiler(
			g_array_index(raw->modules, struct binary_identity, node->which - 1).path));
}

// A sample in the program's own code, and not in a copy of it, was missed.
static void add_samples(struct import *import, const struct raw_process *raw,
			const struct raw_thread *thread, struct work_list *list)
{
	struct run *run = run_of(import->profile);
	for (guint i = 1; i < thread->nodes->len; i++) {
		const struct raw_node *cell = raw_node_at(thread, i),
				      *leaf = raw_node_at(thread, cell->parent);
		if (!raw_node_is_time(thread, cell) || !cell->count || leaf->kind == RAW_CALL)
			continue;
		int64_t ns = (int64_t)(cell->which == RAW_SAMPLED_NS
					       ? cell->value
					       : cell->count * 1000000000 / raw->rate_hz);
		import->totals.sampled_s += (double)ns / 1e9;
		if (!cell->parent || is_ours(raw, leaf)) {
			run->counted_samples += (int64_t)cell->count;
			continue;
		}
		run->missed_samples += (int64_t)cell->count;
		int module = leaf->kind == RAW_FRAME && leaf->which
				     ? module_id(import, raw->modules, leaf->which - 1)
				     : NONE;
		if (module == NONE)
			continue;
		const struct symbol *symbol = binary_symbol(
			places_module_source(import->places, module)->binary, leaf->address);
		struct work work = {{[WORK_MISSED_NS] = ns}};
		work_list_append(list,
				 places_whole(import->places,
					      places_function(import->places, module, symbol)),
				 &work);
	}
}

// The work of a thread that the plain run lacked goes to the first of its process, or else of its
// rank.
static int *stand_in(struct import *import, int process, int rank)
{
	return INTERNED(&import->stand_ins, process, process == NONE ? MAX(rank, 0) : NONE);
}

static void add_thread(struct import *import, const struct raw_process *raw,
		       const struct raw_thread *thread, int process, int rank)
{
	double runs = 0;
	for (guint i = 0; i < thread->blocks->len; i++)
		runs += (double)g_array_index(thread->blocks, struct raw_code_block, i).count;
	int id = *INTERNED(&import->threads, process, thread->number);
	import->runs += runs;
	if (id == NONE) {
		import->stray_runs += runs;
		id = *stand_in(import, process, rank);
	}
	if (id == NONE)
		return;
	struct work_list *list = &import->lists[id];
	if (!list->bytes)
		list->bytes = g_byte_array_new();
	executed_reset(&import->executed);
	add_blocks(import, raw->code_modules, thread);
	work_plan_apply(&import->plan, list);
	add_samples(import, raw, thread, list);
}

// The files are read again, as those of all ranks may not fit in memory together.
static void add_processes(struct import *import, const int *matches)
{
	for (guint id = 0; id < import->run->paths->len; id++) {
		g_autoptr(RawProcess) raw =
			raw_process_read(import->run->paths->pdata[id], NULL, NULL);
		import->lacks_code |= !raw;
		for (guint i = 0; raw && i < raw->threads->len; i++)
			add_thread(import, raw, raw->threads->pdata[i], matches[id],
				   process_at(import->run->profile, (int)id)->rank);
	}
}

static void store_lists(struct import *import)
{
	const double negligible_share = 0.01; // such as a library's helper threads have
	double cpu_s = 0, uncounted_s = 0;
	for (int id = 0; id < profile_count(import->profile, TABLE_THREADS); id++) {
		GByteArray *bytes = import->lists[id].bytes;
		struct thread_values *values = thread_values_at(import->profile, id);
		cpu_s += thread_at(import->profile, id)->time_s[TIME_COMPUTE];
		g_clear_pointer(&values->counted, g_bytes_unref);
		if (!bytes)
			uncounted_s += thread_at(import->profile, id)->time_s[TIME_COMPUTE];
		else if (bytes->len)
			values->counted = g_byte_array_free_to_bytes(bytes);
		else
			g_byte_array_unref(bytes);
	}
	import->totals.has_other_threads = uncounted_s > negligible_share * cpu_s ||
					   import->stray_runs > negligible_share * import->runs;
}

// Programs that cannot be sampled leave no file, and their time counts as missed. Returns whether
// there is more of that than a launcher, and the end of each process, would use.
static bool add_unseen_time(const struct counted_run *run, struct profile *profile)
{
	const double usual_s = run->has_launcher ? 0.5 : 0.1, usual_share = 0.25;
	double unseen_s = run->job.cpu_s - run->cpu_s;
	if (unseen_s <= MAX(usual_s, usual_share * run->job.cpu_s))
		return false;
	run_of(profile)->missed_samples += (int64_t)(unseen_s * run_of(profile)->rate_hz);
	profile_note(profile, true,
		     "%.2f s of the second run's CPU time are in no process that was counted.",
		     unseen_s);
	return true;
}

struct counted_totals counted_import(struct places *places, const struct counted_run *run)
{
	struct profile *profile = places->profile;
	int threads = profile_count(profile, TABLE_THREADS);
	g_autofree struct work_list *lists = g_new0(struct work_list, threads + 1);
	g_autofree int *matches = counted_run_match(run, profile);
	struct import import = {.places = places, .profile = profile, .run = run, .lists = lists};
	for (int id = threads; id--;) {
		const struct thread *thread = thread_at(profile, id);
		const struct process *process = process_at(profile, thread->process);
		*INTERNED(&import.threads, thread->process, thread->number) = id;
		*stand_in(&import, thread->process, NONE) = id;
		if (process->is_main)
			*stand_in(&import, NONE, process->rank) = id;
	}
	run_of(profile)->counted_samples = run_of(profile)->missed_samples = 0;

	executed_init(&import.executed, places);
	add_blocks(&import, run->modules, &(struct raw_thread){.blocks = run->blocks});
	work_plan_init(&import.plan, &import.executed);
	add_processes(&import, matches);
	store_lists(&import);
	if (run->reason)
		profile_note(profile, true, "Not every process was counted: %s.", run->reason);
	if (import.executed.undecoded)
		profile_note(profile, true,
			     "Some counted code could not be decoded, and is left out.");

	work_plan_deinit(&import.plan);
	executed_deinit(&import.executed);
	interner_deinit(&import.modules);
	interner_deinit(&import.threads);
	interner_deinit(&import.stand_ins);
	import.totals.is_whole = !add_unseen_time(run, profile) && !run->job.warning &&
				 !run->uncounted && run->departures == 0 &&
				 !run_of(profile)->missed_samples && !import.lacks_code &&
				 !import.executed.undecoded;
	return import.totals;
}

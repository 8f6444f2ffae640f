#include "aggregate/counted/check.h"

#include "aggregate/places/places.h"

#include <string.h>

static bool is_same_build(const struct profile *profile, int id,
			  const struct binary_identity *identity)
{
	const struct module *module = module_at(profile, id);
	if (module->build_id[0] || identity->build_id[0])
		return !strcmp(module->build_id, identity->build_id);
	return !strcmp(module->path, identity->path) && (uint64_t)module->size == identity->size &&
	       (uint64_t)module->mtime_ns == identity->mtime_ns;
}

int module_of_build(const struct profile *profile, const struct binary_identity *identity)
{
	int found = NONE;
	for (int id = 0; id < profile_count(profile, TABLE_MODULES); id++)
		if (is_same_build(profile, id, identity) &&
		    (found == NONE || !strcmp(module_at(profile, id)->path, identity->path)))
			found = id;
	return found;
}

static bool was_loaded(const struct counted_run *run, const struct profile *plain, int module)
{
	for_each (const struct binary_identity, identity, run->modules)
		if (is_same_build(plain, module, identity))
			return true;
	return false;
}

// 0 for a module that only earlier counts know of.
static double share_of_time(const struct profile *profile, int module)
{
	double all = 0, own = 0;
	for_each_row (row, profile, VIEW_MODULES) {
		all += row->time.self;
		// A trace of its total, so that a module that only calls others is above 0.
		if (row->key.module == module)
			own += row->time.self + row->time.total / 1e6;
	}
	return all > 0 ? own / all : 0;
}

int module_replaced_by(const struct counted_run *run, const struct profile *plain,
		       const struct binary_identity *identity)
{
	g_autofree char *name = g_path_get_basename(identity->path);
	if (module_of_build(plain, identity) != NONE)
		return NONE;
	for (int id = 0; id < profile_count(plain, TABLE_MODULES); id++)
		if (!strcmp(module_at(plain, id)->name, name) && !was_loaded(run, plain, id))
			return id;
	return NONE;
}

// A system library with less of the time may be another build, as on another node.
static const double LEAST_SYSTEM_SHARE = 0.01;

static bool matters(const struct profile *plain, int module)
{
	return module != NONE && module_does_work(plain, module) &&
	       share_of_time(plain, module) >
		       (module_at(plain, module)->is_system ? LEAST_SYSTEM_SHARE : 0);
}

// It may have had other arguments, in a script whose busiest process was another.
static bool ran_the_program(const struct counted_run *run, const struct profile *plain)
{
	for (int id = 0; id < profile_count(plain, TABLE_MODULES); id++)
		if (!strcmp(module_at(plain, id)->name, run_of(plain)->program))
			return was_loaded(run, plain, id);
	return false;
}

static char *check_builds(const struct counted_run *run, const struct profile *plain, bool *may_fix)
{
	for_each (const struct binary_identity, identity, run->modules) {
		int replaced = module_replaced_by(run, plain, identity);
		if (matters(plain, replaced))
			return g_strdup_printf("it ran another build of %s",
					       module_at(plain, replaced)->name);
		g_autoptr(GError) error = NULL;
		if (matters(plain, module_of_build(plain, identity)))
			binary_close(
				binary_open_kept(identity, run->directory, run->binaries, &error));
		*may_fix = error;
		if (error)
			return g_strdup(error->message);
	}
	return NULL;
}

static char *check_endings(const struct counted_run *run, const struct profile *plain)
{
	g_autofree int *matches = counted_run_match(run, plain);
	for (int id = 0; id < (int)run->paths->len; id++) {
		const struct process *process = process_at(run->profile, id),
				     *partner = matches[id] == NONE
							? NULL
							: process_at(plain, matches[id]);
		bool as_before = partner && partner->ending == process->ending &&
				 partner->ending_code == process->ending_code;
		if (!process->is_main || process->ending == ENDED_EXEC ||
		    (as_before && process->ending < ENDED_UNSEEN))
			continue;
		if (process->ending == ENDED_SIGNAL)
			return g_strdup_printf("rank %d died of signal %d", process->rank,
					       process->ending_code);
		if (process->ending != ENDED_EXIT)
			return g_strdup_printf("rank %d %s", process->rank,
					       process->ending == ENDED_ABORT
						       ? "called MPI_Abort"
						       : "did not record its end");
		if (process->ending_code && (!partner || !partner->ending_code))
			return g_strdup_printf("rank %d exited with status %d", process->rank,
					       process->ending_code);
	}
	return NULL;
}

static char *check_ranks(const struct counted_run *run, const struct profile *plain, bool *may_fix)
{
	int ranks = run_of(run->profile)->ranks, present = 0;
	for (int id = 0; id < (int)run->paths->len; id++)
		present += process_at(run->profile, id)->is_main;
	if (ranks != run_of(plain)->ranks)
		return g_strdup_printf("it had %d rank%s, and the plain run %d", ranks,
				       ranks == 1 ? "" : "s", run_of(plain)->ranks);
	*may_fix = present < ranks;
	return present < ranks
		       ? g_strdup_printf("%d of its %d ranks left no file", ranks - present, ranks)
		       : NULL;
}

char *counted_refusal(const struct counted_run *run, const struct profile *plain, bool *may_fix)
{
	const struct run *counted = run_of(run->profile);
	*may_fix = false;
	if (!run->counted && run->reason)
		return g_strdup(run->reason);
	char *refusal = run->fault ? NULL : check_endings(run, plain);
	if (refusal)
		return refusal;
	if (counted->exit_status > 0 && run_of(plain)->exit_status <= 0)
		return g_strdup_printf("it exited with status %d", counted->exit_status);
	*may_fix = run->has_unreadable_file;
	if (run->fault)
		return g_strdup(run->fault);
	if (!run->counted)
		return g_strdup(run->job.warning ? run->job.warning : "no process wrote counts");
	if (strcmp(counted->program, run_of(plain)->program) != 0 && !ran_the_program(run, plain))
		return g_strdup_printf("it ran %s, and the plain run %s", counted->program,
				       run_of(plain)->program);
	refusal = check_ranks(run, plain, may_fix);
	return refusal ? refusal : check_builds(run, plain, may_fix);
}

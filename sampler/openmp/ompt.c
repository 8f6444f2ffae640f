// The tool that LLVM's and Intel's runtimes look for.
#include "sampler/openmp/guard.h"
#include "sampler/openmp/hooks.h"
#include "sampler/openmp/ompt_types.h"
#include "sampler/safe/system/process.h"
#include "sampler/start.h"
#include "sampler/wrap/next.h"

#include <stdlib.h>

#define UNUSED __attribute__((unused))

// For fork_call.S.
THREAD_LOCAL struct fork_call {
	uint64_t body;
	struct opener opener; // its stack pointer is 0 where that is not noted
} ompt_fork_call;
const void *next___kmpc_fork_call;
void hook___kmpc_fork_call(void);
LIST_HOOK(__kmpc_fork_call, hook___kmpc_fork_call, 1); // libomp refuses to run beside a copy

static const struct member *hooked_member(const struct thread_state *thread)
{
	const struct member *member = omp_member(thread->omp);
	return member && member->is_hooked && !thread->omp->untimed ? member : NULL;
}

static __attribute__((noinline)) bool walk_to_opener(struct thread_state *thread,
						     const void *caller, struct opener *opener)
{
	const struct member *outer = omp_member(thread->omp);
	struct walker walker;
	walker_from_here(&walker, thread->stack);
	omp_find_caller(&walker, caller, outer ? outer->opener_sp : 0);
	*opener = opener_from(&walker.registers);
	opener->pc = walker.frame ? walker.frame->pc : 0;
	return walker.frame;
}

static void begin_parallel(union ompt_data *task UNUSED, const void *frame UNUSED,
			   union ompt_data *parallel, unsigned threads UNUSED, int flags,
			   const void *caller)
{
	struct fork_call call = ompt_fork_call;
	ompt_fork_call.body = ompt_fork_call.opener.sp = 0;
	parallel->pointer = NULL;
	ENTERED thread = flags & OMPT_PARALLEL_IS_LEAGUE ? NULL : thread_enter();
	if (!thread || (hooked_member(thread) && !hooked_member(thread)->size))
		return;
	bool has_opener = call.opener.sp || walk_to_opener(thread, caller, &call.opener);
	struct team *team = parallel->pointer =
		omp_begin_team(thread, has_opener ? &call.opener : NULL,
			       call.body ? call.body : call.opener.pc, false);
	if (team)
		team->return_address = caller;
}

static void end_parallel(union ompt_data *parallel UNUSED, union ompt_data *task UNUSED, int flags,
			 const void *caller UNUSED)
{
	ENTERED thread = flags & OMPT_PARALLEL_IS_LEAGUE ? NULL : thread_enter();
	if (thread && !hooked_member(thread))
		omp_end_team(thread);
}

static void implicit_task(int endpoint, union ompt_data *parallel, union ompt_data *task,
			  unsigned size, unsigned index, int flags)
{
	if (own_thread && flags & OMPT_TASK_IS_INITIAL && size > 1 && index)
		own_thread->is_in_league = true;
	ENTERED thread = endpoint == OMPT_SCOPE_BEGIN && flags & OMPT_TASK_IS_IMPLICIT
				 ? thread_enter()
				 : NULL;
	if (!thread)
		return;
	task->value = 0;
	// A master goes by its own record: the data of a serialised region is not always its own.
	const struct member *own = omp_member(thread->omp);
	struct team *team = index                                  ? parallel->pointer
			    : own && !own->size && !own->is_hooked ? own->team
								   : NULL;
	if (team)
		omp_enter_team(thread, team, size);
}

// Older runtimes have one kind for all implicit barriers. At the end of a region they give the
// master the region's address, and a worker none.
static bool is_end_of_region(const struct member *member, int kind, const void *caller)
{
	return kind == OMPT_SYNC_END_OF_PARALLEL ||
	       (member->opener_sp ? caller == member->team->return_address : !caller);
}

static void begin_barrier(int kind, const void *caller)
{
	ENTERED thread = thread_enter_working(BY_OMPT);
	if (!thread)
		return;
	uint64_t now = ticks_now();
	omp_begin_barrier(thread,
			  is_end_of_region(omp_member(thread->omp), kind, caller)
				  ? NULL
				  : omp_call_site(thread, caller),
			  now);
}

static void wait_in_sync_region(int kind, int endpoint, union ompt_data *parallel,
				union ompt_data *task UNUSED, const void *caller)
{
	bool is_for_tasks = kind == OMPT_SYNC_TASKWAIT || kind == OMPT_SYNC_TASKGROUP;
	if (kind == OMPT_SYNC_REDUCTION || kind == OMPT_SYNC_END_OF_TEAMS)
		return;
	if (is_for_tasks && endpoint == OMPT_SCOPE_BEGIN)
		record_begin_wait(BY_OMPT,
				  kind == OMPT_SYNC_TASKWAIT ? RAW_OMP_TASKWAIT : RAW_OMP_TASKGROUP,
				  caller);
	else if (is_for_tasks)
		record_end_wait(BY_OMPT);
	else if (endpoint == OMPT_SCOPE_BEGIN)
		begin_barrier(kind, caller);
	// A worker hears of the end of a region's last barrier only when it is woken for the next.
	else if (parallel && kind != OMPT_SYNC_END_OF_PARALLEL)
		record_end_barrier(BY_OMPT);
}

static void work(int kind, int endpoint, union ompt_data *parallel UNUSED,
		 union ompt_data *task UNUSED, uint64_t count UNUSED, const void *caller)
{
	bool is_single = kind == OMPT_WORK_SINGLE_EXECUTOR || kind == OMPT_WORK_SINGLE_OTHER;
	ENTERED thread =
		is_single && endpoint == OMPT_SCOPE_BEGIN ? thread_enter_working(BY_OMPT) : NULL;
	if (thread)
		omp_note_single(thread, omp_call_site(thread, caller),
				kind == OMPT_WORK_SINGLE_EXECUTOR);
}

// Locks have hooks instead.
static bool is_section(int kind)
{
	return kind >= OMPT_MUTEX_CRITICAL && kind <= OMPT_MUTEX_ORDERED;
}

static void acquire_mutex(int kind, unsigned hint UNUSED, unsigned implementation UNUSED,
			  uint64_t id UNUSED, const void *caller)
{
	if (is_section(kind))
		record_begin_wait(BY_OMPT,
				  kind == OMPT_MUTEX_CRITICAL ? RAW_OMP_CRITICAL
				  : kind == OMPT_MUTEX_ATOMIC ? RAW_OMP_ATOMIC
							      : RAW_OMP_ORDERED,
				  caller);
}

// The runtime tells of a release only once the next holder may have asked who held the lock,
// so the holder is noted when it acquires it.
static void mutex_acquired(int kind, uint64_t id, const void *caller UNUSED)
{
	ENTERED thread = is_section(kind) ? thread_enter_team(BY_OMPT) : NULL;
	if (!thread)
		return;
	const struct construct *construct = thread->omp->waiting;
	omp_take_lock(thread, (const void *)id);
	if (construct)
		omp_blame_holder((const void *)id, construct->frame);
}

static void mutex_released(int kind, uint64_t id, const void *caller UNUSED)
{
	ENTERED thread = is_section(kind) ? thread_enter_team(BY_OMPT) : NULL;
	if (thread)
		omp_release_lock(thread, (const void *)id);
}

// libomp before 13 passes a wait for dependences off as such a task, and aborts at the next one
// inside it if that has a value.
static bool is_wait_for_dependences(int flags, int has_dependences)
{
	return has_dependences && flags & OMPT_TASK_IS_UNDEFERRED && flags & OMPT_TASK_IS_MERGEABLE;
}

static void create_task(union ompt_data *parent UNUSED, const void *frame UNUSED,
			union ompt_data *task, int flags, int has_dependences, const void *caller)
{
	bool is_task =
		flags & OMPT_TASK_IS_EXPLICIT && !is_wait_for_dependences(flags, has_dependences);
	ENTERED thread = is_task ? thread_enter_team(BY_OMPT) : NULL;
	task->value = thread ? omp_new_task(omp_call_site(thread, caller)) : 0;
}

// A task holds a value only while it does not run. At a region's end libomp copies the running
// task's to where a later wait for dependences aborts unless it finds 0.
static void schedule_task(union ompt_data *prior, int status UNUSED, union ompt_data *next)
{
	if (!prior || !next)
		return;
	omp_activity resumed = next->value;
	next->value = 0;
	ENTERED thread = thread_enter_team(BY_OMPT);
	if (thread)
		prior->value = omp_switch_task(thread, resumed);
}

static int initialize(ompt_lookup *lookup, int device UNUSED, union ompt_data *data UNUSED)
{
	// A wait whose end went unreported would swallow the work after it.
	static const struct {
		enum ompt_event event;
		ompt_function *callback;
	} callbacks[] = {
		{OMPT_PARALLEL_BEGIN, (ompt_function *)begin_parallel},
		{OMPT_PARALLEL_END, (ompt_function *)end_parallel},
		{OMPT_IMPLICIT_TASK, (ompt_function *)implicit_task},
		{OMPT_SYNC_REGION_WAIT, (ompt_function *)wait_in_sync_region},
		{OMPT_WORK, (ompt_function *)work},
		{OMPT_MUTEX_ACQUIRE, (ompt_function *)acquire_mutex},
		{OMPT_MUTEX_ACQUIRED, (ompt_function *)mutex_acquired},
		{OMPT_MUTEX_RELEASED, (ompt_function *)mutex_released},
		{OMPT_TASK_CREATE, (ompt_function *)create_task},
		{OMPT_TASK_SCHEDULE, (ompt_function *)schedule_task},
	};
	ompt_set_callback *set = (ompt_set_callback *)lookup("ompt_set_callback");
	struct dso runtime;
	if (!set || !dso_at((const void *)lookup, &runtime))
		return false;
	for (size_t i = 0; i < LENGTH(callbacks); i++)
		if (set(callbacks[i].event, callbacks[i].callback) != OMPT_SET_ALWAYS)
			return false;
	openmp_note_runtime(&runtime);
	return true;
}

static void finalize(union ompt_data *data UNUSED)
{
}

// A runtime has a definition too, which only looks for the next.
static bool is_tool(const struct dso *dso, void *unused UNUSED)
{
	return !dso->is_ours && dso_symbol(dso, "ompt_start_tool") &&
	       !dso_symbol(dso, "__kmpc_fork_call");
}

static bool is_sanitizer(const struct dso *dso, void *unused UNUSED)
{
	return dso_symbol(dso, "__tsan_init");
}

// LLVM's runtime loads a tool by itself for ThreadSanitizer.
bool ompt_has_other_tool(void)
{
	const char *libraries = getenv("OMP_TOOL_LIBRARIES");
	return (libraries && *libraries) || dso_find(is_tool, NULL, NULL) ||
	       dso_find(is_sanitizer, NULL, NULL);
}

EXPORT ompt_start ompt_start_tool;
struct ompt_tool *ompt_start_tool(unsigned version, const char *runtime)
{
	static struct ompt_tool ours = {initialize, finalize, {0}};
	struct dso tool;
	if (dso_find(is_tool, NULL, &tool))
		return ((ompt_start *)dso_symbol(&tool, "ompt_start_tool"))(version, runtime);
	return start_early() && !process.is_to_count && !ompt_has_other_tool() ? &ours : NULL;
}

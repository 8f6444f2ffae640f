// Tasks as gcc compiles them. The runtime reads and writes a task's data, differently from version
// to version, so that is left alone: each task function gets a stand-in of its own.
#include "sampler/openmp/guard.h"
#include "sampler/openmp/hooks.h"
#include "sampler/safe/system/process.h"

typedef void task_function(void *data);

enum {
	STAND_IN_BITS = 9,
	STAND_INS = 1 << STAND_IN_BITS
};
static task_function *functions[STAND_INS];

static bool begin_task(task_function *function, omp_activity *left)
{
	ENTERED thread = thread_enter_team(BY_HOOKS);
	if (thread)
		*left = omp_switch_task(thread, omp_new_task(frames_find((uint64_t)function)));
	return thread;
}

static __attribute__((noinline)) void run_task(void *data, unsigned index)
{
	omp_activity left;
	task_function *function = LOAD(functions[index]);
	bool has_begun = begin_task(function, &left);
	function(data);
	ENTERED thread = has_begun ? thread_enter_team(BY_HOOKS) : NULL;
	if (thread)
		omp_switch_task(thread, left);
}

// Applies EACH to the octal numbers up to 0777.
#define TIMES_8(EACH, n)                                                                           \
	EACH(n##0) EACH(n##1) EACH(n##2) EACH(n##3) EACH(n##4) EACH(n##5) EACH(n##6) EACH(n##7)
#define TIMES_64(EACH, n)                                                                          \
	TIMES_8(EACH, n##0)                                                                        \
	TIMES_8(EACH, n##1)                                                                        \
	TIMES_8(EACH, n##2)                                                                        \
	TIMES_8(EACH, n##3)                                                                        \
	TIMES_8(EACH, n##4) TIMES_8(EACH, n##5) TIMES_8(EACH, n##6) TIMES_8(EACH, n##7)
#define TIMES_512(EACH)                                                                            \
	TIMES_64(EACH, 00)                                                                         \
	TIMES_64(EACH, 01)                                                                         \
	TIMES_64(EACH, 02)                                                                         \
	TIMES_64(EACH, 03)                                                                         \
	TIMES_64(EACH, 04) TIMES_64(EACH, 05) TIMES_64(EACH, 06) TIMES_64(EACH, 07)
#define DEFINE(n)                                                                                  \
	static void stand_in_##n(void *data)                                                       \
	{                                                                                          \
		run_task(data, n);                                                                 \
	}
#define NAME(n) stand_in_##n,
TIMES_512(DEFINE)
static task_function *const stand_ins[STAND_INS] = {TIMES_512(NAME)};

static task_function *stand_in_for(task_function *function)
{
	uint64_t first = (uint64_t)function * 0x9e3779b97f4a7c15U >> (64 - STAND_IN_BITS);
	for (uint64_t i = first; i < first + STAND_INS; i++) {
		task_function **slot = &functions[i % STAND_INS], *seen = LOAD(*slot);
		if ((!seen && __atomic_compare_exchange_n(slot, &seen, function, false,
							  __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) ||
		    seen == function)
			return stand_ins[i % STAND_INS];
	}
	process_lose(RAW_LOST_CONSTRUCTS);
	return function;
}

// Older compilers pass fewer arguments, and their flags tell the runtime not to use the rest.
HOOK(void, GOMP_task, task_function *function, void *data, void *copy, long size, long alignment,
     bool may_defer, unsigned flags, void **depend, int priority, void *detach)
{
	REAL(GOMP_task)
	(stand_in_for(function), data, copy, size, alignment, may_defer, flags, depend, priority,
	 detach);
}

// It waits for its tasks inside the runtime.
#define TASKLOOP(name)                                                                             \
	HOOK(void, name, task_function *function, void *data, void *copy, long size,               \
	     long alignment, unsigned flags, unsigned long tasks, int priority, long start,        \
	     long end, long step)                                                                  \
	{                                                                                          \
		record_begin_wait(BY_HOOKS, RAW_OMP_TASKLOOP, CALLER);                             \
		REAL(name)                                                                         \
		(stand_in_for(function), data, copy, size, alignment, flags, tasks, priority,      \
		 start, end, step);                                                                \
		record_end_wait(BY_HOOKS);                                                         \
	}
TASKLOOP(GOMP_taskloop)
TASKLOOP(GOMP_taskloop_ull)

#define WAIT(name, kind, parameter, argument)                                                      \
	HOOK(void, name, parameter)                                                                \
	{                                                                                          \
		record_begin_wait(BY_HOOKS, kind, CALLER);                                         \
		REAL(name)(argument);                                                              \
		record_end_wait(BY_HOOKS);                                                         \
	}
WAIT(GOMP_taskwait, RAW_OMP_TASKWAIT, void, )
WAIT(GOMP_taskwait_depend, RAW_OMP_TASKWAIT, void **depend, depend)
WAIT(GOMP_taskgroup_end, RAW_OMP_TASKGROUP, void, )

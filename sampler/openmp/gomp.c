// Parallel regions, barriers and singles, as gcc compiles them.
#include "sampler/openmp/guard.h"
#include "sampler/openmp/hooks.h"

typedef void body_function(void *data);

static void enter(struct team *team, unsigned size)
{
	ENTERED thread = thread_enter();
	if (thread)
		omp_enter_team(thread, team, size);
}

static void begin_barrier(const void *caller)
{
	ENTERED thread = thread_enter_working(BY_HOOKS);
	if (!thread)
		return;
	uint64_t now = ticks_now();
	omp_begin_barrier(thread, caller ? omp_call_site(thread, caller) : NULL, now);
}

// The runtime's barrier follows the body without a call that we could see.
static void run_body(void *argument)
{
	struct team *team = argument;
	unsigned size = openmp_team_sizes[team->runtime]();
	__builtin_prefetch(&team->endings[size % OMP_ENDINGS]);
	body_function *body = team->body;
	void *data = team->data;
	enter(team, size);
	body(data);
	begin_barrier(NULL);
}

// What to hand to the runtime.
struct region_call {
	body_function *body;
	void *data;
	bool has_begun;
};

// Inlined, so that the opener is the hook's own frame.
static inline __attribute__((always_inline)) struct region_call begin_region(body_function *body,
									     void *data)
{
	struct registers here;
	arch_registers_here(&here);
	struct opener opener = opener_from(&here);
	ENTERED thread = thread_enter();
	struct team *team = thread ? omp_begin_team(thread, &opener, (uint64_t)body, true) : NULL;
	if (!team)
		return (struct region_call){body, data, thread};
	if (team->runtime != openmp_runtime) // so that workers keep their copy of the line
		team->runtime = openmp_runtime;
	team->body = body;
	team->data = data;
	return (struct region_call){run_body, team, true};
}

static void end_region(const struct region_call *call)
{
	ENTERED thread = call->has_begun ? thread_enter() : NULL;
	if (thread)
		omp_end_team(thread);
}

#define UNPACK(...) __VA_ARGS__
#define REGION(name, parameters, arguments)                                                        \
	HOOK(void, name, body_function *body, void *data, unsigned threads, UNPACK parameters)     \
	{                                                                                          \
		struct region_call call = begin_region(body, data);                                \
		REAL(name)(call.body, call.data, threads, UNPACK arguments);                       \
		end_region(&call);                                                                 \
	}
#define LOOP(schedule)                                                                             \
	REGION(GOMP_parallel_loop_##schedule,                                                      \
	       (long start, long end, long step, long chunk, unsigned flags),                      \
	       (start, end, step, chunk, flags))
#define LOOP_WITHOUT_CHUNK(schedule)                                                               \
	REGION(GOMP_parallel_loop_##schedule, (long start, long end, long step, unsigned flags),   \
	       (start, end, step, flags))

REGION(GOMP_parallel, (unsigned flags), (flags))
REGION(GOMP_parallel_sections, (unsigned count, unsigned flags), (count, flags))
LOOP(static)
LOOP(dynamic)
LOOP(guided)
LOOP(nonmonotonic_dynamic)
LOOP(nonmonotonic_guided)
LOOP_WITHOUT_CHUNK(runtime)
LOOP_WITHOUT_CHUNK(nonmonotonic_runtime)
LOOP_WITHOUT_CHUNK(maybe_nonmonotonic_runtime)

// The runtime finds the reductions through the first word of the data.
HOOK(unsigned, GOMP_parallel_reductions, body_function *body, void *data, unsigned threads,
     unsigned flags)
{
	struct region_call call = begin_region(body, data);
	if (call.body != body)
		((struct team *)call.data)->first_word = *(void **)data;
	unsigned size = REAL(GOMP_parallel_reductions)(call.body, call.data, threads, flags);
	end_region(&call);
	return size;
}

#define BARRIER(name)                                                                              \
	HOOK(void, name, void)                                                                     \
	{                                                                                          \
		begin_barrier(CALLER);                                                             \
		REAL(name)();                                                                      \
		record_end_barrier(BY_HOOKS);                                                      \
	}                                                                                          \
	HOOK(bool, name##_cancel, void)                                                            \
	{                                                                                          \
		begin_barrier(CALLER);                                                             \
		bool is_cancelled = REAL(name##_cancel)();                                         \
		record_end_barrier(BY_HOOKS);                                                      \
		return is_cancelled;                                                               \
	}
BARRIER(GOMP_barrier)
BARRIER(GOMP_loop_end)
BARRIER(GOMP_sections_end)

static void note_single(const void *caller, bool runs_it)
{
	ENTERED thread = thread_enter_working(BY_HOOKS);
	if (thread)
		omp_note_single(thread, omp_call_site(thread, caller), runs_it);
}

HOOK(bool, GOMP_single_start, void)
{
	bool runs_it = REAL(GOMP_single_start)();
	note_single(CALLER, runs_it);
	return runs_it;
}

// With copyprivate, the others wait in here for the data.
HOOK(void *, GOMP_single_copy_start, void)
{
	record_begin_wait(BY_HOOKS, RAW_OMP_SINGLE, CALLER);
	void *data = REAL(GOMP_single_copy_start)();
	record_end_wait(BY_HOOKS);
	note_single(CALLER, !data);
	return data;
}

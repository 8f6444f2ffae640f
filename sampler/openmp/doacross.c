// The waits of doacross loops. `ordered depend(sink)` is an ordered construct with nothing inside.
#include "sampler/openmp/guard.h"
#include "sampler/openmp/hooks.h"

#include <stdarg.h>

// An iteration may be one statement, which timers would slow several times. So where the calls
// follow each other closely most are only counted, and their time is sampled as the runtime's.
enum {
	SHORTEST_TIMED_NS = 5 * NS_PER_US,
	MOST_SKIPPED = 255
};

static inline bool only_count(const void *caller)
{
	struct omp_thread *omp = own_thread ? own_thread->omp : NULL;
	for (size_t i = 0; omp && i < LENGTH(omp->sinks); i++) {
		struct sink *sink = &omp->sinks[i];
		if (sink->caller == caller && sink->calls < sink->skipped) {
			sink->calls++;
			sink->construct->sums.totals[RAW_INSTANCES]++;
			return true;
		}
	}
	return false;
}

static void end_wait(enum event_source source, const void *caller)
{
	ENTERED thread = thread_enter_team(source);
	struct construct *construct = thread ? thread->omp->waiting : NULL;
	if (!construct)
		return;
	omp_end_wait(thread);
	struct sink *sink = thread->omp->sinks, *last = sink + LENGTH(thread->omp->sinks) - 1;
	while (sink < last && sink->caller && sink->caller != caller)
		sink++;
	uint64_t now = ticks_now();
	bool is_dense = sink->caller == caller &&
			ticks_to_ns(now - sink->timed) < (sink->calls + 1ULL) * SHORTEST_TIMED_NS;
	// Doubled each time, so that one quick pair of calls does not hide the long waits after it.
	uint32_t skipped = is_dense ? (2 * sink->skipped + 1) & MOST_SKIPPED : 0;
	*sink = (struct sink){caller, construct, now, .skipped = skipped};
}

#define WAIT(source, call)                                                                         \
	if (only_count(CALLER)) {                                                                  \
		call;                                                                              \
	} else {                                                                                   \
		record_begin_wait(source, RAW_OMP_ORDERED, CALLER);                                \
		call;                                                                              \
		end_wait(source, CALLER);                                                          \
	}

// gcc passes an index for each loop of the nest, and only the runtime knows how many those are. So
// more are passed on than any nest has, and the rest are words of the caller's stack.
#define FIVE(at, i) (at)[i], (at)[(i) + 1], (at)[(i) + 2], (at)[(i) + 3], (at)[(i) + 4]
#define GCC_WAIT(name)                                                                             \
	HOOK(void, name, long first, ...)                                                          \
	{                                                                                          \
		long rest[20];                                                                     \
		va_list arguments;                                                                 \
		va_start(arguments, first);                                                        \
		_Pragma("GCC unroll 20") for (size_t i = 0; i < LENGTH(rest); i++) rest[i] =       \
			va_arg(arguments, long);                                                   \
		va_end(arguments);                                                                 \
		WAIT(BY_HOOKS, REAL(name)(first, FIVE(rest, 0), FIVE(rest, 5), FIVE(rest, 10),     \
					  FIVE(rest, 15)))                                         \
	}
GCC_WAIT(GOMP_doacross_wait)
GCC_WAIT(GOMP_doacross_ull_wait)

// OMPT tells of such a wait only once it is over.
HOOK(void, __kmpc_doacross_wait, void *place, int thread_id, const void *indices)
{
	WAIT(BY_OMPT, REAL(__kmpc_doacross_wait)(place, thread_id, indices))
}

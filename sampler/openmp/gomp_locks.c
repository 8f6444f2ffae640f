// Critical sections and their like as gcc compiles them, and the locks of any compiler.
#include "sampler/openmp/guard.h"
#include "sampler/openmp/hooks.h"

#define SECTION(name, kind, id)                                                                    \
	HOOK(void, name##_start, void)                                                             \
	{                                                                                          \
		record_begin_wait(BY_HOOKS, kind, CALLER);                                         \
		REAL(name##_start)();                                                              \
		record_take_lock(BY_HOOKS, id);                                                    \
	}                                                                                          \
	HOOK(void, name##_end, void)                                                               \
	{                                                                                          \
		record_release_lock(BY_HOOKS, id);                                                 \
		REAL(name##_end)();                                                                \
	}

static const void *own_team(void)
{
	const struct member *member = own_thread ? omp_member(own_thread->omp) : NULL;
	return member ? member->team : NULL;
}

SECTION(GOMP_critical, RAW_OMP_CRITICAL, &REAL(GOMP_critical_start))
SECTION(GOMP_atomic, RAW_OMP_ATOMIC, &REAL(GOMP_atomic_start))
SECTION(GOMP_ordered, RAW_OMP_ORDERED, own_team())

#define LOCK(take, release, kind, sources)                                                         \
	HOOK(void, take, void *lock)                                                               \
	{                                                                                          \
		record_begin_wait(sources, kind, CALLER);                                          \
		REAL(take)(lock);                                                                  \
		record_take_lock(sources, lock);                                                   \
	}                                                                                          \
	HOOK(void, release, void *lock)                                                            \
	{                                                                                          \
		record_release_lock(sources, lock);                                                \
		REAL(release)(lock);                                                               \
	}

LOCK(GOMP_critical_name_start, GOMP_critical_name_end, RAW_OMP_CRITICAL, BY_HOOKS)
// In any team: some OMPT runtimes report a failed omp_test_lock as a wait that never ends.
LOCK(omp_set_lock, omp_unset_lock, RAW_OMP_LOCK, BY_HOOKS | BY_OMPT)
LOCK(omp_set_lock_, omp_unset_lock_, RAW_OMP_LOCK, BY_HOOKS | BY_OMPT)
LOCK(omp_set_nest_lock, omp_unset_nest_lock, RAW_OMP_LOCK, BY_HOOKS | BY_OMPT)
LOCK(omp_set_nest_lock_, omp_unset_nest_lock_, RAW_OMP_LOCK, BY_HOOKS | BY_OMPT)

// A loop of tries that fail is a wait for the lock.
#define TRY(name)                                                                                  \
	HOOK(int, name, void *lock)                                                                \
	{                                                                                          \
		record_begin_wait(BY_HOOKS | BY_OMPT, RAW_OMP_LOCK, CALLER);                       \
		int depth = REAL(name)(lock);                                                      \
		if (depth)                                                                         \
			record_take_lock(BY_HOOKS | BY_OMPT, lock);                                \
		else                                                                               \
			record_end_wait(BY_HOOKS | BY_OMPT);                                       \
		return depth;                                                                      \
	}
TRY(omp_test_lock)
TRY(omp_test_lock_)
TRY(omp_test_nest_lock)
TRY(omp_test_nest_lock_)

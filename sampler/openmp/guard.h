// The way into the thread's record, and out again, for both kinds of runtime.
#pragma once

#include "sampler/safe/openmp/stacks.h"
#include "sampler/safe/openmp/teams.h"
#include "sampler/safe/openmp/waits.h"

static inline struct lane *lane_enter(void)
{
	struct lane *lane = own_lane;
	if (!lane || lane->busy)
		return NULL;
	lane_set_busy(lane, true);
	return lane;
}

static inline void lane_leave(struct lane **lane)
{
	if (*lane)
		lane_set_busy(*lane, false);
}

// Gcc's code on an OMPT runtime would be heard twice, so a team listens to the one that opened it.
enum event_source {
	BY_HOOKS = 1,
	BY_OMPT = 2
};

static inline struct lane *lane_enter_team(enum event_source sources)
{
	const struct lane *lane = own_lane;
	const struct member *member = lane ? omp_member(lane->omp) : NULL;
	return member && !lane->omp->untimed && !lane->open_site &&
			       sources & (member->is_hooked ? BY_HOOKS : BY_OMPT)
		       ? lane_enter()
		       : NULL;
}

// For what only the program's own code does. The thread cannot then be waiting.
static inline struct lane *lane_enter_working(enum event_source sources)
{
	struct lane *lane = lane_enter_team(sources);
	if (lane && lane->omp->waiting) {
		omp_abandon_wait(lane);
		lane_leave(&lane);
		return lane_enter_team(sources);
	}
	return lane;
}

// Declares a lane that is busy until the end of the block, or NULL.
#define ENTERED __attribute__((cleanup(lane_leave))) struct lane *

static inline void record_begin_wait(enum event_source sources, enum raw_construct_kind kind,
				     const void *caller)
{
	ENTERED lane = lane_enter_working(sources);
	if (lane)
		omp_begin_wait(lane, kind, omp_call_site(lane, caller));
}

static inline void record_end_wait(enum event_source sources)
{
	ENTERED lane = lane_enter_team(sources);
	if (lane)
		omp_end_wait(lane);
}

static inline void record_take_lock(enum event_source sources, const void *id)
{
	ENTERED lane = lane_enter_team(sources);
	if (lane)
		omp_take_lock(lane, id);
}

static inline void record_release_lock(enum event_source sources, const void *id)
{
	ENTERED lane = lane_enter_team(sources);
	if (lane)
		omp_blame_holder(id, omp_release_lock(lane, id));
}

// The part of OpenMP 5's tool interface that we use, as omp-tools.h is not on every machine.
#pragma once

#include <stdint.h>

union ompt_data {
	uint64_t value;
	void *pointer;
};

typedef void ompt_function(void);
typedef ompt_function *ompt_lookup(const char *name);
typedef int ompt_set_callback(int event, ompt_function *callback);

struct ompt_tool {
	int (*initialize)(ompt_lookup *lookup, int initial_device, union ompt_data *tool_data);
	void (*finalize)(union ompt_data *tool_data);
	union ompt_data tool_data;
};
typedef struct ompt_tool *ompt_start(unsigned version, const char *runtime);

enum ompt_event {
	OMPT_PARALLEL_BEGIN = 3,
	OMPT_PARALLEL_END = 4,
	OMPT_TASK_CREATE = 5,
	OMPT_TASK_SCHEDULE = 6,
	OMPT_IMPLICIT_TASK = 7,
	OMPT_SYNC_REGION_WAIT = 16,
	OMPT_MUTEX_RELEASED = 17,
	OMPT_WORK = 20,
	OMPT_MUTEX_ACQUIRE = 26,
	OMPT_MUTEX_ACQUIRED = 27,
};

enum {
	OMPT_SET_ALWAYS = 5,
	OMPT_SCOPE_BEGIN = 1,

	OMPT_SYNC_TASKWAIT = 5,
	OMPT_SYNC_TASKGROUP = 6,
	OMPT_SYNC_REDUCTION = 7,
	OMPT_SYNC_END_OF_PARALLEL = 9,
	OMPT_SYNC_END_OF_TEAMS = 10,

	OMPT_MUTEX_CRITICAL = 5,
	OMPT_MUTEX_ATOMIC = 6,
	OMPT_MUTEX_ORDERED = 7,

	OMPT_WORK_SINGLE_EXECUTOR = 3,
	OMPT_WORK_SINGLE_OTHER = 4,

	OMPT_TASK_IS_INITIAL = 1,
	OMPT_TASK_IS_IMPLICIT = 2,
	OMPT_TASK_IS_EXPLICIT = 4,
	OMPT_TASK_IS_UNDEFERRED = 0x08000000,
	OMPT_TASK_IS_MERGEABLE = 0x40000000,
	OMPT_PARALLEL_IS_LEAGUE = 0x40000000,
};

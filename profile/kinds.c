#include "profile/kinds.h"

const struct function_kind_row function_kinds[FUNCTION_KINDS] = {
	[FUNCTION_CODE] = {"code", .time = TIME_COMPUTE},
	[FUNCTION_MPI] = {"mpi", "[MPI]", .time = TIME_MPI, .has_calls = true},
	[FUNCTION_STATE] = {"state", .time = NONE},
	[FUNCTION_MARK] = {"mark", .time = NONE},
	[FUNCTION_OPENMP] = {"openmp", "[OpenMP]", .time = TIME_OPENMP},
	[FUNCTION_IO] = {"io", "[files]", .time = TIME_IO, .has_calls = true},
};

const struct time_kind_row time_kinds[TIME_KINDS] = {
	[TIME_COMPUTE] = {"compute_s", "Compute", FUNCTION_CODE},
	[TIME_MPI] = {"mpi_s", "MPI", FUNCTION_MPI},
	[TIME_OPENMP] = {"openmp_s", "OpenMP", FUNCTION_OPENMP},
	[TIME_IO] = {"io_s", "I/O", FUNCTION_IO, .since = 3},
};

const char *const state_names[STATES] = {
	[STATE_KERNEL] = "[kernel]",     [STATE_NO_CPU] = "[waiting for a CPU]",
	[STATE_BLOCKED] = "[blocked]",   [STATE_UNSAMPLED] = "[not sampled]",
	[STATE_PROFILER] = "[profiler]",
};

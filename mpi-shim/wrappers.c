// The one body of all calls that are plain rows of calls.def.
#include "mpi-shim/bytes.h"
#include "mpi-shim/requests.h"
#include "mpi-shim/wrapper.h"

// A call that makes a request and knows its bytes already.
#define POSTED(bytes) (request_forget(*request), (bytes))
// One that learns them when the request completes. Without room to note it, the most that can
// arrive stands in for them.
#define EXPECTED(at_most) (request_expect(*request, site) ? 0 : (at_most))

#define TIMED(name, parameters, prepare, bytes)                                                    \
	WRAPPER(name, parameters)                                                                  \
	{                                                                                          \
		struct call_site *site = call_begin(name_##name);                                  \
		prepare;                                                                           \
		int rc = next(ARGUMENTS parameters);                                               \
		if (site)                                                                          \
			call_end(site, rc != MPI_SUCCESS ? 0 : (bytes));                           \
		return rc;                                                                         \
	}

#define NEED_STATUS                                                                                \
	MPI_Status own_status = {0};                                                               \
	if (status == MPI_STATUS_IGNORE)                                                           \
	status = &own_status

#define CALL(name, parameters, bytes) TIMED(name, parameters, , bytes)
#define RECEIVE(name, parameters) TIMED(name, parameters, NEED_STATUS, status_bytes(status))
#define BY_HAND(name)
#define FORTRAN(name, lower)
// A call that moves no data has 0 bytes after success and failure alike.
// NOLINTBEGIN(bugprone-branch-clone)
#include "mpi-shim/calls.def"
// NOLINTEND(bugprone-branch-clone)

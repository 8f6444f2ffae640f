// The one body of all calls that are plain rows of calls.def, and the words that those rows use.
// Each word comes to the call's bytes.
#include "mpi-shim/bytes.h"
#include "mpi-shim/requests.h"
#include "mpi-shim/wrapper.h"

// A call that makes a request and knows its bytes already.
#define POSTED(bytes) (request_forget(*request), (bytes))
// One that learns them when the request completes. Without room to note it, the most that can
// arrive stands in for them.
#define EXPECTED(address, at_most) (request_expect(*request, site, address) ? 0 : (at_most))
#define NOWHERE ((struct address){0})
#define ADDRESS address_of(comm, peer, tag)
#define SIZE bytes_to(peer, count, type)

ALWAYS_INLINE uint64_t sent(struct address address, uint64_t bytes)
{
	return make_message(address, RAW_SENDS, bytes);
}

ALWAYS_INLINE uint64_t sending(MPI_Request request, struct address address, uint64_t bytes)
{
	struct envelope envelope;
	if (address.group)
		envelope = message_to(address, RAW_SENDS, bytes);
	request_follow(request, address.group ? &envelope : NULL);
	return bytes;
}

static uint64_t meeting(MPI_Request request, MPI_Comm comm, enum raw_role role, uint64_t bytes)
{
	const struct group *group = group_of_comm(comm);
	request_follow(request, group ? &(struct envelope){group->id, bytes, -1, 0, role} : NULL);
	return bytes;
}

#define ARRIVED(role, bytes) (end_arrival(comm, status, role), (bytes))
#define POLLED(bytes) (*flag ? (bytes) : (sample_run_call_found_nothing(), 0))
#define FROM_ROOT role_beside(root, comm, RAW_SPREADS)
#define TO_ROOT role_beside(root, comm, RAW_GATHERS)
// All members of the communicator, window or file make the call.
#define ON_COMM(bytes) met(group_of_comm(comm), RAW_MEETS, bytes)
#define ON(object, bytes) met(group_of_object((uintptr_t)(object)), RAW_MEETS, bytes)
#define MADE_COMM (group_comm_made(*comm_out), 0)
#define MADE(object) (group_object_made((uintptr_t)(object), comm), ON_COMM(0))

#define TIMED(symbol, name, parameters, prepare, bytes)                                            \
	WRAPPER(symbol, parameters)                                                                \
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

#define CALL(name, parameters, bytes) TIMED(name, name, parameters, , bytes)
#define RECEIVE(name, parameters, bytes) TIMED(name, name, parameters, NEED_STATUS, bytes)
#define BY_HAND(name)
#define FORTRAN(name, lower)
// A call that moves no data has 0 bytes after success and failure alike.
// NOLINTBEGIN(bugprone-branch-clone)
#include "mpi-shim/calls.def"

// A large-count form counts under the name of the plain call.
#define CALL(name, parameters, bytes) TIMED(name##_c, name, parameters, , bytes)
#define RECEIVE(name, parameters, bytes) TIMED(name##_c, name, parameters, NEED_STATUS, bytes)
#include "mpi-shim/large_calls.def"
// NOLINTEND(bugprone-branch-clone)

// Forgotten first, as another thread may get the handle at once.
#define FREES_COMM(name) TIMED(name, name, (comm_out), if (comm_out) group_comm_freed(*comm_out), 0)
FREES_COMM(Comm_free)       // NOLINT(bugprone-branch-clone)
FREES_COMM(Comm_disconnect) // NOLINT(bugprone-branch-clone)

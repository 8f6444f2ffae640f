// The one body of all calls that are plain rows of calls.def, and the words that those rows use.
// Each word comes to the call's bytes.
#include "mpi-shim/bytes.h"
#include "mpi-shim/epochs.h"
#include "mpi-shim/neighbors.h"
#include "mpi-shim/partners.h"

#include <string.h>

// Messages
#define SENT envelope_to(group_of_comm(comm), peer, tag, RAW_SENDS, bytes_to(peer, count, type))
#define SENDING(persistence) request_track(*request, persistence, SENT)
#define EXPECTED(persistence, envelope, group)                                                     \
	request_track_receive(*request, persistence, &(struct receive){envelope, group, site, true})
#define RECEIVING(persistence)                                                                     \
	({                                                                                         \
		struct group *from = group_of_comm(comm);                                          \
		EXPECTED(persistence, envelope_to(from, peer, tag, RAW_RECEIVES, 0), from);        \
	})
#define EXCHANGING (expect_reply(*request, comm, source, rtag), request_add_part(*request, SENT))
#define ARRIVED(role, bytes) (end_arrival(comm, status, role), (bytes))
#define PARTITIONED(role, bytes)                                                                   \
	partitioned(envelope_to(group_of_comm(comm), peer, tag, role, bytes))
#define POLLED(bytes) (*flag ? (bytes) : (found_nothing = true, 0))

// Requests whose partners are not followed. READING learns its bytes on completion.
#define POSTED(bytes) (request_track(*request, ONCE, unpaired(0)), (bytes))
#define READING EXPECTED(ONCE, unpaired(0), NULL)

// Collectives, which all members of the communicator, window or file make.
#define FROM_ROOT role_beside(root, comm, RAW_ONE_TO_N_ROOT)
#define TO_ROOT role_beside(root, comm, RAW_N_TO_ONE_ROOT)
#define ON_COMM(bytes) collective(group_of_comm(comm), RAW_N_TO_N, bytes)
#define ON(object, bytes) collective(group_of_object((uintptr_t)(object)), RAW_N_TO_N, bytes)
#define MADE_COMM ON_COMM((group_comm_made(*comm_out, comm), 0))
#define COPIED_COMM (group_comm_copied(*comm_out, comm), 0)
#define FORMED_COMM(tag) formed(*comm_out, tag)
#define MADE_WINDOW ON_COMM((group_window_made(*win_out, comm), 0))

ALWAYS_INLINE void end_arrival(MPI_Comm comm, const MPI_Status *status, enum raw_role role)
{
	make_comm_event(envelope_to(group_of_comm(comm), status->MPI_SOURCE, status->MPI_TAG, role,
				    status_bytes(status)));
}

static void expect_reply(MPI_Request request, MPI_Comm comm, int source, int tag)
{
	struct group *group = group_of_comm(comm);
	request_track_receive(request, ONCE,
			      &(struct receive){envelope_to(group, source, tag, RAW_RECEIVES, 0),
						group, NULL, ISENDRECV_HAS_STATUS});
}

// Partitioned requests are matched once, in the order of their making and only with each other.
static struct envelope partitioned(struct envelope envelope)
{
	uint64_t key = raw_mix(envelope.communicator + 1) + (uint32_t)envelope.tag;
	unsigned earlier = count_use(raw_mix(key) + ((uint64_t)envelope.peer << 8 | envelope.role));
	envelope.communicator = raw_mix(raw_mix(key) + earlier);
	return envelope;
}

static uint64_t collective(const struct group *group, enum raw_role role, uint64_t bytes)
{
	return make_comm_event(envelope_to_all(group, role, bytes));
}

// Persistent collectives are matched in the order of their making, and may start in any order.
static uint64_t collective_request(MPI_Request request, enum persistence persistence, MPI_Comm comm,
				   enum raw_role role, uint64_t bytes)
{
	struct group *group = group_of_comm(comm);
	struct envelope envelope = envelope_to_all(group, role, bytes);
	if (group && persistence == PERSISTENT) {
		collective(group, RAW_N_TO_N, 0);
		envelope.tag = (int)++group->persistent;
	}
	return request_track(request, persistence, envelope);
}

static uint64_t tag_of_name(const char *name)
{
	return name ? raw_checksum((const uint8_t *)name, strlen(name)) : 0;
}

static uint64_t formed(MPI_Comm comm, uint64_t tag)
{
	group_comm_formed(comm, tag);
	return comm == mpi.no_comm ? 0 : collective(group_of_comm(comm), RAW_N_TO_N, 0);
}

#define ENTER(type)                                                                                \
	(call_kind_is_on_files(call_kind_of_row(type)) ? sample_run_file_call_enter                \
	 : (type) == CALL_POLL                         ? poll_enter                                \
						       : sample_run_call_enter)

// A receive that was too short has failed, but has taken its message, which must be counted.
#define TIMED(symbol, name, call_type, parameters, prepare, bytes)                                 \
	WRAPPER_OF(symbol, parameters)                                                             \
	{                                                                                          \
		struct call_site *site = call_begin_with(ENTER(call_type), name_##name);           \
		struct arguments arguments = {0};                                                  \
		EACH(KEEP, ARGUMENTS parameters);                                                  \
		if (site)                                                                          \
			partners_note(call_type, &arguments);                                      \
		prepare;                                                                           \
		int rc = next(ARGUMENTS parameters);                                               \
		if (!site)                                                                         \
			return rc;                                                                 \
		int outcome = call_outcome(rc);                                                    \
		uint64_t moved = 0;                                                                \
		bool found_nothing = false;                                                        \
		if (outcome == MPI_SUCCESS ||                                                      \
		    (receives && error_class(outcome) == MPI_ERR_TRUNCATE))                        \
			moved = (bytes);                                                           \
		if (found_nothing)                                                                 \
			poll_end_failed(site);                                                     \
		else                                                                               \
			call_end(site, outcome == MPI_SUCCESS ? moved : 0);                        \
		return rc;                                                                         \
	}

#define NO_STATUS const bool receives = false
#define NEEDS_STATUS                                                                               \
	const bool receives = true;                                                                \
	MPI_Status own_status = {0};                                                               \
	if (status == MPI_STATUS_IGNORE)                                                           \
	status = &own_status

#define CALL(name, kind, parameters, bytes)                                                        \
	TIMED(MPI_##name, name, CALL_##kind, parameters, NO_STATUS, bytes)
#define RECEIVE(name, kind, parameters, bytes)                                                     \
	TIMED(MPI_##name, name, CALL_##kind, parameters, NEEDS_STATUS, bytes)
#define EXTENSION(name, parameters, bytes)                                                         \
	TIMED(MPIX_##name, name, CALL_OTHER, parameters, NO_STATUS, bytes)
#define BY_HAND(name, kind)
#include "format/calls.def"

// A large-count form counts under the name of the plain call.
#define CALL(name, kind, parameters, bytes)                                                        \
	TIMED(MPI_##name##_c, name, CALL_##kind, parameters, NO_STATUS, bytes)
#define RECEIVE(name, kind, parameters, bytes)                                                     \
	TIMED(MPI_##name##_c, name, CALL_##kind, parameters, NEEDS_STATUS, bytes)
#include "mpi-shim/large_calls.def"

// The handle is looked up first, as another thread may get it at once.
#define FREES_COMM(name)                                                                           \
	TIMED(MPI_##name, name, CALL_OTHER, (comm_out), NO_STATUS;                                 \
	      if (comm_out) group_comm_freed(*comm_out), 0)
FREES_COMM(Comm_free)
FREES_COMM(Comm_disconnect)
#define FREES_OBJECT(name, kind, handle)                                                           \
	TIMED(MPI_##name, name, CALL_##kind, (handle), NO_STATUS;                                  \
	      struct envelope all = envelope_to_all(                                               \
		      (handle) ? group_of_object((uintptr_t) * (handle)) : NULL, RAW_N_TO_N, 0),   \
	      make_comm_event(all))
FREES_OBJECT(Win_free, OTHER, win_out)
FREES_OBJECT(File_close, METADATA, file_out)

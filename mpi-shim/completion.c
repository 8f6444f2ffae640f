// The waits and tests. They have no bytes of their own, but credit those of the receives they end.
#include "mpi-shim/requests.h"
#include "mpi-shim/wrapper.h"

#include <errno.h>
#include <stdlib.h>

#define FEW 16

// A call that may complete requests.
struct watch {
	struct call_site *site;
	int count;
	struct request_record *records; // NULL if no request can be under way
	MPI_Status *statuses, *own_statuses;
	void *heap;
	bool has_peeked; // the statuses were read from the requests before the call
};

// Apart from the watch, which can then stay in registers for a poll that finds nothing.
struct space {
	struct request_record records[FEW];
	MPI_Status statuses[FEW];
};

// Returns the statuses to pass on: our own, where we need them and the program does not.
// Every ABI has one value for MPI_STATUS_IGNORE and MPI_STATUSES_IGNORE.
ALWAYS_INLINE MPI_Status *watch_begin(struct watch *watch, struct space *space,
				      struct call_site *site, int count,
				      const MPI_Request *requests, MPI_Status *statuses)
{
	*watch = (struct watch){.site = site, .count = count};
	if (!site || !requests)
		return statuses;
	struct request_record *records = space->records;
	MPI_Status *own_statuses = space->statuses;
	if (__builtin_expect(count > FEW, false)) {
		int app_errno = errno;
		records = watch->heap = malloc(count * (sizeof(*records) + sizeof(*statuses)));
		errno = app_errno;
		if (!records)
			return statuses;
		own_statuses = (MPI_Status *)(records + count);
	}
	for (int i = 0; requests_are_serial && i < count; i++) {
		records[i].request = requests[i];
		records[i].is_under_way = true;
	}
	if (!requests_are_serial && !requests_look_up(count, requests, records))
		return statuses;
	sample_run_mpi_open_call.requests = watch->records = records;
	sample_run_mpi_open_call.needs_all = false;
	__atomic_store_n(&sample_run_mpi_open_call.awaited, count, __ATOMIC_RELEASE);
	watch->own_statuses = own_statuses;
	watch->statuses = statuses == MPI_STATUSES_IGNORE ? own_statuses : statuses;
	return watch->statuses;
}

// Open MPI's MPI_Waitall may overlook a request that has failed before the call, depending on
// whether it gets statuses. Where there is one, this takes the statuses from the requests, so that
// the program's own argument can be passed on.
static bool watch_peek_at_failure(struct watch *watch, const MPI_Request *requests)
{
	for (int i = 0; watch->records && i < watch->count && !watch->has_peeked; i++)
		watch->has_peeked =
			request_peek(requests[i]) && request_peek(requests[i])->MPI_ERROR;
	if (!watch->has_peeked)
		return false;
	watch->statuses = watch->own_statuses;
	for (int i = 0; i < watch->count; i++)
		watch->statuses[i] = request_peek(requests[i])
					     ? *request_peek(requests[i])
					     : (MPI_Status){.MPI_ERROR = MPI_ERR_UNKNOWN};
	return true;
}

// Whether the call has set its results, and they are of interest.
static bool watch_has_results(const struct watch *watch, int outcome)
{
	return watch->records &&
	       (outcome == MPI_SUCCESS || error_class(outcome) == MPI_ERR_IN_STATUS ||
		error_class(outcome) == MPI_ERR_TRUNCATE);
}

// The request at `index` has its status at `position`.
static void watch_credit(const struct watch *watch, int outcome, int index, int position)
{
	if (index < 0 || index >= watch->count || !watch->records[index].is_under_way)
		return;
	const MPI_Status *status = &watch->statuses[position];
	int error = error_class(outcome);
	if (error == MPI_ERR_IN_STATUS || watch->has_peeked)
		error = error_class(status->MPI_ERROR);
	if (error != MPI_ERR_PENDING)
		request_complete(&watch->records[index],
				 !error || error == MPI_ERR_TRUNCATE ? status : NULL, error);
}

ALWAYS_INLINE void watch_free(const struct watch *watch)
{
	if (__builtin_expect(!watch->heap, true))
		return;
	__atomic_store_n(&sample_run_mpi_open_call.awaited, 0, __ATOMIC_SEQ_CST);
	int app_errno = errno;
	free(watch->heap);
	errno = app_errno;
}

// Ends the call if it is a test that has found nothing.
ALWAYS_INLINE bool watch_end_failed(const struct watch *watch, int rc, const int *found)
{
	if (!watch->site || call_outcome(rc) != MPI_SUCCESS || *found)
		return false;
	watch_free(watch);
	poll_end_failed(watch->site);
	return true;
}

static int watch_end(const struct watch *watch, int rc)
{
	watch_free(watch);
	call_end(watch->site, 0);
	return rc;
}

static int watch_end_all(struct watch watch, int rc)
{
	int outcome = call_outcome(rc);
	if (watch_has_results(&watch, outcome))
		for (int i = 0; i < watch.count; i++)
			watch_credit(&watch, outcome, i, i);
	return watch_end(&watch, rc);
}

static int watch_end_any(struct watch watch, int rc, const int *index)
{
	int outcome = call_outcome(rc);
	if (watch_has_results(&watch, outcome))
		watch_credit(&watch, outcome, *index, 0);
	return watch_end(&watch, rc);
}

static int watch_end_some(struct watch watch, int rc, const int *count, const int *indices)
{
	int outcome = call_outcome(rc);
	if (watch_has_results(&watch, outcome))
		for (int i = 0; i < *count; i++)
			watch_credit(&watch, outcome, indices[i], i);
	return watch_end(&watch, rc);
}

WRAPPER(Wait, (request, status))
{
	struct watch watch;
	struct space space;
	status = watch_begin(&watch, &space, call_begin(name_Wait), 1, request, status);
	return watch_end_all(watch, next(request, status));
}

WRAPPER(Test, (request, flag, status))
{
	struct watch watch;
	struct space space;
	status = watch_begin(&watch, &space, poll_begin(name_Test), 1, request, status);
	int rc = next(request, flag, status);
	return watch_end_failed(&watch, rc, flag) ? rc : watch_end_all(watch, rc);
}

WRAPPER(Request_get_status, (handle, flag, status))
{
	struct watch watch;
	struct space space;
	status = watch_begin(&watch, &space, poll_begin(name_Request_get_status), 1, &handle,
			     status);
	int rc = next(handle, flag, status);
	return watch_end_failed(&watch, rc, flag) ? rc : watch_end_all(watch, rc);
}

WRAPPER(Waitall, (count, requests, statuses))
{
	struct watch watch;
	struct space space;
	MPI_Status *passed =
		watch_begin(&watch, &space, call_begin(name_Waitall), count, requests, statuses);
	sample_run_mpi_open_call.needs_all = true;
	if (watch_peek_at_failure(&watch, requests))
		passed = statuses;
	return watch_end_all(watch, next(count, requests, passed));
}

#define TESTS_ALL(name)                                                                            \
	WRAPPER(name, (count, requests, flag, statuses))                                           \
	{                                                                                          \
		struct watch watch;                                                                \
		struct space space;                                                                \
		statuses = watch_begin(&watch, &space, poll_begin(name_##name), count, requests,   \
				       statuses);                                                  \
		int rc = next(count, requests, flag, statuses);                                    \
		return watch_end_failed(&watch, rc, flag) ? rc : watch_end_all(watch, rc);         \
	}
TESTS_ALL(Testall)
TESTS_ALL(Request_get_status_all)

WRAPPER(Waitany, (count, requests, index, status))
{
	struct watch watch;
	struct space space;
	status = watch_begin(&watch, &space, call_begin(name_Waitany), count, requests, status);
	return watch_end_any(watch, next(count, requests, index, status), index);
}

#define TESTS_ANY(name)                                                                            \
	WRAPPER(name, (count, requests, index, flag, status))                                      \
	{                                                                                          \
		struct watch watch;                                                                \
		struct space space;                                                                \
		status = watch_begin(&watch, &space, poll_begin(name_##name), count, requests,     \
				     status);                                                      \
		int rc = next(count, requests, index, flag, status);                               \
		return watch_end_failed(&watch, rc, flag) ? rc : watch_end_any(watch, rc, index);  \
	}
TESTS_ANY(Testany)
TESTS_ANY(Request_get_status_any)

#define COMPLETES_SOME(name)                                                                       \
	WRAPPER(name, (count, requests, count_out, indices, statuses))                             \
	{                                                                                          \
		struct watch watch;                                                                \
		struct space space;                                                                \
		statuses = watch_begin(&watch, &space, poll_begin(name_##name), count, requests,   \
				       statuses);                                                  \
		int rc = next(count, requests, count_out, indices, statuses);                      \
		return watch_end_failed(&watch, rc, count_out)                                     \
			       ? rc                                                                \
			       : watch_end_some(watch, rc, count_out, indices);                    \
	}
COMPLETES_SOME(Waitsome)
COMPLETES_SOME(Testsome)
COMPLETES_SOME(Request_get_status_some)

// Whether the receive took a message before it was cancelled decides the numbers of later ones.
static void complete_if_cancelled(MPI_Request request)
{
	struct request_record record;
	MPI_Status status;
	int is_complete = false;
	if (requests_look_up(1, &request, &record) && record.is_cancelled && record.receives &&
	    mpi.Request_get_status(request, &is_complete, &status) == MPI_SUCCESS && is_complete)
		request_complete(&record, &status, false);
}

WRAPPER(Request_free, (request))
{
	struct call_site *site = call_begin(name_Request_free);
	if (site && request) {
		complete_if_cancelled(*request);
		request_forget(*request);
	}
	int rc = next(request);
	call_end(site, 0);
	return rc;
}

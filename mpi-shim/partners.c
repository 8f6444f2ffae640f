#include "mpi-shim/partners.h"

#include "mpi-shim/requests.h"

// The thread is inside MPI, or has just come back from it.
unsigned partners_list(struct partner *partners, unsigned most)
{
	const struct open_call *open = &sample_run_mpi_open_call;
	unsigned count = 0;
	for (int i = 0; open->site && i < open->awaited && count < most; i++) {
		const struct request_record *record =
			open->requests ? request_under_way(&open->requests[i]) : NULL;
		if (open->requests && (!record || request_peek(record->request)))
			continue;
		struct envelope envelope = record ? record->envelope : open->envelopes[i];
		bool has_bytes = raw_role_is_of_pair(envelope.role) &&
				 envelope.role != RAW_PROBES && !(record && record->receives);
		if (envelope.role < RAW_UNPAIRED)
			partners[count++] = (struct partner){
				envelope, has_bytes,
				open->awaited > 1 &&
					!(record && mpi.status_offset && open->needs_all)};
	}
	return count;
}

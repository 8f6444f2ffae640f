#include "profile/mpi_values.h"

#include "profile/call_kinds.h"

void mpi_values_append(GByteArray *packed, struct mpi_value value)
{
	blob_append(packed, &mpi_value_format, &value, NULL);
}

bool mpi_values_next(struct cursor *cursor, struct mpi_value *value)
{
	*value = (struct mpi_value){.cause = NO_CAUSE};
	return blob_next(cursor, &mpi_value_format, value);
}

void mpi_values_add_up(const struct profile *profile, int id)
{
	struct thread *thread = thread_at(profile, id);
	thread->wait_s = thread->unknown_s = 0;
	struct cursor cursor = blob_begin(thread_values_at(profile, id)->mpi);
	for (struct mpi_value value; mpi_values_next(&cursor, &value);) {
		if (value.kind != MPI_WAIT && value.kind != MPI_UNKNOWN)
			continue;
		const char *call =
			function_at(profile, context_function(profile, value.context))->name;
		double seconds = (double)value.amount / 1e9;
		if (value.kind == MPI_UNKNOWN && call_is_communication(call))
			thread->unknown_s += seconds;
		if (value.kind == MPI_WAIT && call_type_of(call).time == TIME_MPI)
			thread->wait_s += seconds;
		if (value.kind == MPI_WAIT && call_is_setup(call))
			thread->setup_s = MAX(thread->setup_s - seconds, 0);
	}
}

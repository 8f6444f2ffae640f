#include "profile/mpi_values.h"

#include "profile/call_kinds.h"
#include "profile/values.h"

void mpi_values_append(GByteArray *packed, struct mpi_value value)
{
	const struct cause *cause = &value.cause;
	const uint64_t numbers[] = {value.kind,
				    value.context + 1,
				    value.class,
				    value.count,
				    value.amount,
				    value.estimated_ns,
				    value.between_polls_ns,
				    value.is_sporadic,
				    cause->rank + 1,
				    cause->via_rank + 1,
				    cause->activity + 1,
				    cause->context + 1,
				    cause->frame + 1,
				    cause->is_shared};
	for (size_t i = 0; i < (value.kind == MPI_WAIT ? G_N_ELEMENTS(numbers) : 5); i++)
		append_number(packed, numbers[i]);
}

static int small_number(struct cursor *cursor)
{
	uint64_t number = cursor_number(cursor);
	cursor->failed |= number > INT_MAX;
	return (int)MIN(number, INT_MAX);
}

bool mpi_values_next(struct cursor *cursor, struct mpi_value *value)
{
	if (cursor->at == cursor->end)
		return false;
	*value = (struct mpi_value){.kind = small_number(cursor), .cause = NO_CAUSE};
	value->context = small_number(cursor) - 1;
	value->class = small_number(cursor);
	value->count = cursor_number(cursor);
	value->amount = cursor_number(cursor);
	if (value->kind != MPI_WAIT)
		return true;
	value->estimated_ns = cursor_number(cursor);
	value->between_polls_ns = cursor_number(cursor);
	value->is_sporadic = cursor_number(cursor);
	struct cause *cause = &value->cause;
	int *fields[] = {&cause->rank, &cause->via_rank, &cause->activity, &cause->context,
			 &cause->frame};
	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
		*fields[i] = small_number(cursor) - 1;
	cause->is_shared = cursor_number(cursor) != 0;
	return true;
}

void mpi_values_add_up(const struct profile *profile, int id)
{
	struct thread *thread = thread_at(profile, id);
	thread->wait_s = thread->unknown_s = 0;
	struct cursor cursor = values_begin(thread_values_at(profile, id)->mpi);
	for (struct mpi_value value; mpi_values_next(&cursor, &value);) {
		if (value.kind != MPI_WAIT && value.kind != MPI_UNKNOWN)
			continue;
		const char *call =
			function_at(profile, context_function(profile, value.context))->name;
		double seconds = (double)value.amount / 1e9;
		if (value.kind == MPI_UNKNOWN && call_is_communication(call))
			thread->unknown_s += seconds;
		if (value.kind == MPI_WAIT)
			thread->wait_s += seconds;
		if (value.kind == MPI_WAIT && call_is_setup(call))
			thread->setup_s = MAX(thread->setup_s - seconds, 0);
	}
}

static bool is_valid(const struct profile *profile, const struct mpi_value *value)
{
	int contexts = profile_count(profile, TABLE_CONTEXTS), ranks = run_of(profile)->ranks;
	if (value->kind == MPI_TRAFFIC)
		return true;
	const struct cause *cause = &value->cause;
	return value->kind < MPI_VALUE_KINDS && value->context != NONE &&
	       value->context < contexts &&
	       value->class < (value->kind == MPI_WAIT ? (int)WAIT_KINDS : (int)RAW_CLASSES) &&
	       cause->rank < ranks && cause->via_rank < ranks && cause->activity < RAW_ACTIVITIES &&
	       cause->context < contexts && cause->frame < profile_count(profile, TABLE_FRAMES);
}

bool mpi_values_are_valid(const struct profile *profile, GBytes *packed)
{
	struct cursor cursor = values_begin(packed);
	for (struct mpi_value value; mpi_values_next(&cursor, &value);)
		if (!is_valid(profile, &value))
			return false;
	return !cursor.failed;
}

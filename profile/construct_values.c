#include "profile/construct_values.h"

#include "profile/values.h"

#include <string.h>

const char *construct_function_name(enum raw_construct_kind kind)
{
	static const char *const names[RAW_OMP_KINDS] = {
		[RAW_OMP_PARALLEL] = "omp parallel", [RAW_OMP_BARRIER] = "omp barrier",
		[RAW_OMP_SINGLE] = "omp single",     [RAW_OMP_CRITICAL] = "omp critical",
		[RAW_OMP_LOCK] = "omp lock",         [RAW_OMP_ATOMIC] = "omp atomic",
		[RAW_OMP_ORDERED] = "omp ordered",   [RAW_OMP_TASK] = "omp task",
		[RAW_OMP_TASKWAIT] = "omp taskwait", [RAW_OMP_TASKGROUP] = "omp taskgroup",
		[RAW_OMP_TASKLOOP] = "omp taskloop", [RAW_OMP_IDLE] = "omp idle",
		[RAW_OMP_RUNTIME] = "omp runtime"};
	return names[kind];
}

const char *construct_name(enum raw_construct_kind kind)
{
	return construct_function_name(kind) + strlen("omp ");
}

bool function_is_construct(const struct profile *profile, int id, enum raw_construct_kind kind)
{
	const struct function *function = function_at(profile, id);
	return function->kind == FUNCTION_OPENMP &&
	       !strcmp(function->name, construct_function_name(kind));
}

bool construct_is_mutex(enum raw_construct_kind kind)
{
	return kind >= RAW_OMP_CRITICAL && kind <= RAW_OMP_ORDERED;
}

void construct_values_append(GByteArray *packed, const struct construct_value *value)
{
	const int ids[] = {value->kind, value->location, value->holder, value->context,
			   value->region};
	for (size_t i = 0; i < G_N_ELEMENTS(ids); i++)
		append_number(packed, ids[i] + 1);
	for (size_t i = 0; i < G_N_ELEMENTS(value->totals); i++)
		append_number(packed, value->totals[i]);
	for (size_t i = 0; i < RAW_OVERHEADS; i++)
		append_number(packed, value->lost_ns[i]);
}

bool construct_values_next(struct cursor *cursor, struct construct_value *value)
{
	if (cursor->at == cursor->end)
		return false;
	int *ids[] = {&value->kind, &value->location, &value->holder, &value->context,
		      &value->region};
	for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
		uint64_t number = cursor_number(cursor);
		*ids[i] = (int)MIN(number, INT_MAX) - 1;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(value->totals); i++)
		value->totals[i] = cursor_number(cursor);
	for (size_t i = 0; i < RAW_OVERHEADS; i++)
		value->lost_ns[i] = cursor_number(cursor);
	return true;
}

bool construct_values_are_valid(const struct profile *profile, GBytes *packed)
{
	int locations = profile_count(profile, TABLE_LOCATIONS);
	struct cursor cursor = values_begin(packed);
	for (struct construct_value value; construct_values_next(&cursor, &value);)
		if (value.kind == NONE || value.kind >= RAW_OMP_IDLE || value.location == NONE ||
		    value.location >= locations || value.holder >= locations ||
		    value.context >= profile_count(profile, TABLE_CONTEXTS) ||
		    value.region >= profile_count(profile, TABLE_REGIONS))
			return false;
	return !cursor.failed;
}

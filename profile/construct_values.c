#include "profile/construct_values.h"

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

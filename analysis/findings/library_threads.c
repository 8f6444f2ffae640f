#include "analysis/findings/library_threads.h"

#include <string.h>

const char *library_threads_variable(const struct profile *profile, int module)
{
	static const char *const variables[][2] = {{"openblas", "OPENBLAS_NUM_THREADS"},
						   {"libmkl_", "MKL_NUM_THREADS"},
						   {"libblis", "BLIS_NUM_THREADS"}};
	for (size_t i = 0; module != NONE && i < G_N_ELEMENTS(variables); i++)
		if (strstr(module_at(profile, module)->name, variables[i][0]))
			return variables[i][1];
	return NULL;
}

int library_of_thread(const struct profile *profile, int context)
{
	int outermost = NONE;
	for (; context != NONE; context = context_at(profile, context)->parent) {
		const struct function *function = function_in(profile, context);
		if (function->kind == FUNCTION_CODE &&
		    !module_is_c_library(profile, function->module))
			outermost = function->module;
	}
	return library_threads_variable(profile, outermost) ? outermost : NONE;
}

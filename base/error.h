// The error domain of everything outside the target. Callers tell errors apart by message only.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Sets the error and is false, so that a function can `return fail_with(...)`.
#define fail_with(error, ...)                                                                      \
	(g_set_error(error, g_quark_from_static_string("sample-run"), 0, __VA_ARGS__), false)

// Which of a profile's code is the user's own, and the way back to it from any context.
// symbolize/libraries.c has the rules.
#include "profile/profile.h"

#include "symbolize/libraries.h"

#include <string.h>

bool function_is_users(const struct profile *profile, int id)
{
	const struct function *function = function_at(profile, id);
	return function->kind == FUNCTION_CODE && function->module != NONE &&
	       !module_at(profile, function->module)->is_system;
}

bool function_is_library(const struct profile *profile, int id)
{
	struct function *function = function_at(profile, id);
	if (!function->origin)
		function->origin =
			routine_is_library(function->name,
					   function->file == NONE
						   ? NULL
						   : source_file_at(profile, function->file)->path)
				? FROM_LIBRARY
				: FROM_MODULE;
	return function->kind == FUNCTION_CODE &&
	       (function->origin == FROM_LIBRARY || !function_is_users(profile, id));
}

bool function_is_nameless(const struct profile *profile, const struct function *function)
{
	const char *module =
		function->module == NONE ? NULL : module_at(profile, function->module)->name;
	return module && g_str_has_prefix(function->name, module) &&
	       g_str_has_prefix(function->name + strlen(module), "+0x");
}

bool function_is_user_written(const struct profile *profile, int id)
{
	const struct function *function = function_at(profile, id);
	return function_is_users(profile, id) && !function->is_starter &&
	       !function_is_library(profile, id) && !function_is_nameless(profile, function);
}

const struct frame *location_users_frame(const struct profile *profile, int id)
{
	const struct location *location = location_at(profile, id);
	const struct frame *first = frame_at(profile, location->first_frame);
	for (const struct frame *frame = first + location->frame_count; frame-- > first;)
		if (function_is_user_written(profile, frame->function))
			return frame;
	return NULL;
}

int location_routine(const struct profile *profile, int id)
{
	const struct location *location = location_at(profile, id);
	int of_loop = location->loop == NONE ? NONE : loop_at(profile, location->loop)->routine;
	if (of_loop != NONE && function_is_user_written(profile, of_loop))
		return of_loop;
	for (int i = 0; i < location->frame_count; i++) {
		int function = frame_at(profile, location->first_frame + i)->function;
		if (function_is_user_written(profile, function))
			return function;
	}
	return NONE;
}

const struct frame *context_frame(const struct profile *profile, int context)
{
	int id = context_at(profile, context)->location;
	const struct frame *users = location_users_frame(profile, id);
	const struct location *location = location_at(profile, id);
	return users ? users : frame_at(profile, location_innermost_frame(location));
}

int context_in_user_code(const struct profile *profile, int context)
{
	int in_module = NONE, innermost = NONE;
	for (; context != NONE; context = context_at(profile, context)->parent) {
		int function = context_function(profile, context);
		// The outermost frame is the program's entry point.
		bool is_entry = context_at(profile, context)->parent == NONE;
		if (location_users_frame(profile, context_at(profile, context)->location) &&
		    (!is_entry || innermost == NONE))
			return context;
		if (in_module == NONE && function_is_users(profile, function) && !is_entry)
			in_module = context;
		if (innermost == NONE && function_at(profile, function)->kind == FUNCTION_CODE)
			innermost = context;
	}
	return in_module == NONE ? innermost : in_module;
}

int context_user_frames(const struct profile *profile, int context, const struct frame **frames,
			int most)
{
	int count = 0;
	// The outermost frame is the program's entry point.
	for (; count < most && context != NONE && context_at(profile, context)->parent != NONE;
	     context = context_at(profile, context)->parent) {
		const struct location *location =
			location_at(profile, context_at(profile, context)->location);
		for (int i = location->frame_count; i-- && count < most;) {
			const struct frame *frame = frame_at(profile, location->first_frame + i);
			if (function_is_user_written(profile, frame->function))
				frames[count++] = frame;
		}
	}
	return count;
}

void profile_find_libraries(struct profile *profile)
{
	int count = profile_count(profile, TABLE_CONTEXTS);
	g_autofree bool *is_under_own = g_new0(bool, count + 1);
	for (int id = 0; id < count; id++) {
		int parent = context_at(profile, id)->parent,
		    module = function_in(profile, id)->module;
		is_under_own[id] = parent != NONE && is_under_own[parent];
		if (module == NONE || module_at(profile, module)->is_system)
			continue;
		if (!path_is_packaged(module_at(profile, module)->path))
			is_under_own[id] = true;
		else if (is_under_own[id] && strstr(module_at(profile, module)->name, ".so"))
			module_at(profile, module)->is_system = true;
	}
}

#include "analysis/wording.h"

#include "analysis/blame.h"
#include "symbolize/libraries.h"

#include <math.h>
#include <string.h>

char *frame_place(const struct profile *profile, const struct frame *frame)
{
	if (frame->file == NONE)
		return g_strdup(function_at(profile, frame->function)->name);
	g_autofree char *name = g_path_get_basename(source_file_at(profile, frame->file)->path);
	return g_strdup_printf("%s:%d", name, frame->line);
}

char *module_in_words(const struct module *module)
{
	char *package = python_package_of(module->path);
	if (package && strcmp(package, "python") != 0)
		return package;
	g_free(package);
	return g_strdup(module->name);
}

char *frame_in_words(const struct profile *profile, const struct frame *frame, int context)
{
	if (frame->function == NONE)
		return g_strdup("unknown code");
	const char *name = function_at(profile, frame->function)->name;
	g_autofree char *place = frame_place(profile, frame);
	if (frame->file != NONE)
		return g_strdup_printf("%s (%s)", name, place);
	const struct function *function = function_at(profile, frame->function);
	if (!function_is_nameless(profile, function))
		return g_strdup(name);
	const char *module = module_at(profile, function->module)->name;
	const struct frame *caller;
	if (!context_user_frames(profile, context, &caller, 1))
		return g_strdup_printf("code without a name in %s", module);
	return g_strdup_printf("code without a name in %s (under %s)", module,
			       function_at(profile, caller->function)->name);
}

char *context_call_path(const struct profile *profile, int context, int most)
{
	g_autofree const struct frame **frames = g_new(const struct frame *, most);
	GString *path = g_string_new(NULL);
	for (int i = 0, count = context_user_frames(profile, context, frames, most); i < count;
	     i++) {
		g_autofree char *place = frame_place(profile, frames[i]);
		g_string_append_printf(path, "%s%s", i ? " <- " : "", place);
	}
	return g_string_free(path, FALSE);
}

char *call_in_words(const struct profile *profile, int context, int most)
{
	const char *name = function_in(profile, context)->name;
	g_autofree char *path = context_call_path(profile, context, most);
	return *path ? g_strdup_printf("%s (%s)", name, path) : g_strdup(name);
}

const char *cause_reason(const struct profile *profile, const struct cause *cause)
{
	if (cause->frame == NONE ||
	    (cause->activity != RAW_IN_KERNEL && cause->activity != RAW_BLOCKED))
		return NULL;
	int state = cause->activity == RAW_BLOCKED ? STATE_BLOCKED : STATE_KERNEL;
	const struct frame *frame = frame_at(profile, cause->frame);
	const struct row *most = NULL;
	for_each_row (row, profile, VIEW_STATES)
		if (row->key.caller == frame->function && row->key.line == frame->line &&
		    function_state(function_at(profile, row->key.function)) == state &&
		    (!most || row->time.self > most->time.self))
			most = row;
	return most ? row_detail(profile, most) : NULL;
}

void append_reason(GString *text, const char *reason)
{
	if (reason)
		g_string_append_printf(text, ", in %s%s", reason,
				       g_str_equal(reason, RAW_PAGE_FAULT) ? "s" : "");
}

static void append_activity(GString *text, const struct profile *profile, const struct cause *cause)
{
	static const char *const words[] = {[RAW_RAN] = "was in",
					    [RAW_IN_KERNEL] = "was in the kernel",
					    [RAW_WITHOUT_CPU] = "had lost its CPU",
					    [RAW_BLOCKED] = "was blocked"};
	const struct frame *frame = cause->frame == NONE ? NULL : frame_at(profile, cause->frame);
	bool is_known = cause->activity >= 0 && cause->activity < RAW_ACTIVITIES;
	g_string_append_printf(text, " %s",
			       !is_known                              ? "was late"
			       : cause->activity == RAW_RAN && !frame ? "had more to do"
								      : words[cause->activity]);
	if (!frame)
		return;
	g_autofree char *name = frame_in_words(profile, frame, cause->context);
	if (cause->activity != RAW_RAN)
		g_string_append_printf(text, " %s", state_preposition(profile));
	g_string_append_printf(text, " %s", name);
	g_autofree char *place =
		function_kinds[function_at(profile, frame->function)->kind].has_calls
			? context_call_path(profile, cause->context, 1)
			: NULL;
	if (place && *place)
		g_string_append_printf(text, " (%s)", place);
	if (cause->is_shared && cause->activity == RAW_RAN) {
		double ratio = blame_ratio(profile, cause);
		if (isnan(ratio))
			g_string_append(text, " for longer");
		else
			g_string_append_printf(text, " %.*f times as long", ratio < 9.95, ratio);
	}
	append_reason(text, cause_reason(profile, cause));
}

enum {
	MOST_FRAMES = 64
};

// Work that only the late rank has starts with the routine in which its path leaves the waiting
// rank's. That is where it can be moved or shared.
static void append_branch(GString *text, const struct profile *profile, const struct wait_row *wait)
{
	const struct frame *late[MOST_FRAMES], *waiting[MOST_FRAMES];
	int depth = context_user_frames(profile, wait->cause.context, late, MOST_FRAMES),
	    other = context_user_frames(profile, wait->context, waiting, MOST_FRAMES);
	if (depth == MOST_FRAMES || other == MOST_FRAMES)
		return;
	while (depth && other && late[depth - 1]->function == waiting[other - 1]->function)
		depth--, other--;
	for (int i = 0; i < depth - 1; i++)
		if (late[i]->function == frame_at(profile, wait->cause.frame)->function &&
		    late[i]->function != late[depth - 1]->function) {
			g_string_append_printf(
				text, ", under %s",
				function_at(profile, late[depth - 1]->function)->name);
			return;
		}
}

char *cause_in_words(const struct profile *profile, const struct wait_row *wait)
{
	const struct cause *cause = &wait->cause;
	if (cause->rank == NONE)
		return NULL;
	GString *text = g_string_new(NULL);
	const double mostly = 0.7; // of the waiting, for one rank to be named alone
	if (wait->cause_rank_s > mostly * wait->seconds || wait->cause_ranks < 2)
		g_string_append_printf(text, "Rank %d", cause->rank);
	else
		g_string_append_printf(text, "One of %d ranks, most often %d,", wait->cause_ranks,
				       cause->rank);
	append_activity(text, profile, cause);
	if (cause->frame != NONE && cause->activity == RAW_RAN && !cause->is_shared)
		append_branch(text, profile, wait);
	if (cause->via_rank != NONE)
		g_string_append_printf(text, ", and held up rank %d", cause->via_rank);
	return g_string_free(g_string_append_c(text, '.'), FALSE);
}

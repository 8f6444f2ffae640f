#include "report/report.h"

#include "aggregate/failure.h"
#include "aggregate/summarize.h"

bool report_init(struct report *report, struct profile *profile, const struct selection *selection,
		 GError **error)
{
	*report =
		(struct report){.profile = profile, .is_partial = selection_is_partial(selection)};
	if (report->is_partial)
		summarize(profile, selection);
	overview_init(&report->overview, profile, selection);
	if (!report->is_partial || report->overview.threads->len)
		return true;
	report_deinit(report);
	return fail_with(error,
			 "no such rank or thread: the ranks are 0 to %d, and `--view threads` "
			 "lists their threads",
			 run_of(profile)->ranks - 1);
}

void report_deinit(struct report *report)
{
	overview_deinit(&report->overview);
}

char *report_frame_place(const struct report *report, const struct frame *frame)
{
	if (frame->file == NONE)
		return g_strdup(function_at(report->profile, frame->function)->name);
	g_autofree char *name =
		g_path_get_basename(source_file_at(report->profile, frame->file)->path);
	return g_strdup_printf("%s:%d", name, frame->line);
}

char *report_call_path(const struct report *report, int context, int most)
{
	const struct profile *profile = report->profile;
	GString *path = g_string_new(NULL);
	// The outermost frame is the program's entry point.
	for (; context != NONE && context_at(profile, context)->parent != NONE;
	     context = context_at(profile, context)->parent) {
		if (!function_is_users(profile, context_function(profile, context)))
			continue;
		const struct frame *first = frame_at(
			profile,
			location_at(profile, context_at(profile, context)->location)->first_frame);
		for (const struct frame *frame = context_frame(profile, context) + 1;
		     frame-- > first && most-- > 0;) {
			// gfortran's `main`, which only calls the program.
			const struct function *function = function_at(profile, frame->function);
			if (path->len && frame->file != NONE && frame->line == function->line &&
			    g_str_equal(function->name, "main"))
				continue;
			g_autofree char *place = report_frame_place(report, frame);
			g_string_append_printf(path, "%s%s", path->len ? " <- " : "", place);
		}
	}
	return g_string_free(path, FALSE);
}

json_t *json_text(const char *text)
{
	g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
	return valid ? json_string(valid) : json_null();
}

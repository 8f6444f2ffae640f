#include "bin/opened.h"

#include "base/error.h"
#include "base/files.h"
#include "format/layout.h"
#include "report/html/profile_page.h"
#include "report/progress.h"

#include <signal.h>

bool opened_load(struct opened *opened, GError **error)
{
	signal(SIGXFSZ, SIG_IGN); // a merge that cannot be saved is still shown
	opened->merge.progress = progress_show;
	if (selection_end_s(&opened->selection) <= MAX(opened->selection.from_s, DBL_MIN))
		return fail_with(error, "the span is empty: --to must be later than --from");
	if (!opened->path && !(opened->path = profile_find_newest(error)))
		return false;
	bool had_page = directory_holds(opened->path, PAGE_FILE);
	g_autoptr(Profile) profile = profile_open(
		opened->path, opened->needs_values || selection_is_partial(&opened->selection),
		&opened->merge, error);
	// Opening it merged news, which made its page stale.
	if (profile && had_page && !directory_holds(opened->path, PAGE_FILE))
		page_leave(opened->path, profile, NULL);
	if (profile && report_init(&opened->report, profile, &opened->selection, error))
		return g_steal_pointer(&profile);
	opened->report.profile = NULL;
	return false;
}

void opened_clear(struct opened *opened)
{
	if (opened->report.profile) {
		report_deinit(&opened->report);
		profile_destroy(opened->report.profile);
	}
	g_clear_pointer(&opened->selection.ranks, g_array_unref);
	g_clear_pointer(&opened->selection.threads, g_array_unref);
	g_strfreev(opened->selection.regions);
	g_strfreev(opened->merge.source_directories);
	g_free(opened->path);
}

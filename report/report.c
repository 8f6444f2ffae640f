#include "report/report.h"

#include "analysis/hoisting.h"
#include "analysis/narrowing/narrow.h"
#include "analysis/summaries/summarize.h"
#include "base/error.h"

static GHashTable *group_site_callers(const struct profile *profile)
{
	GHashTable *groups =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GPtrArray) rows = rows_of_view(profile, VIEW_MPI_CALLERS);
	for (guint i = 0; i < rows->len; i++) {
		struct row *site = row_at(profile, ((struct row *)rows->pdata[i])->key.parent);
		if (!g_hash_table_contains(groups, site))
			g_hash_table_insert(groups, site, g_ptr_array_new());
		g_ptr_array_add(g_hash_table_lookup(groups, site), rows->pdata[i]);
	}
	return groups;
}

bool report_init(struct report *report, struct profile *profile, const struct selection *selection,
		 GError **error)
{
	*report = (struct report){.profile = profile,
				  .is_partial = selection_is_partial(selection),
				  .is_span = selection_has_span(selection)};
	if (selection_narrows(selection) && !profile_narrow(profile, selection, error))
		return false;
	if (report->is_partial)
		summarize(profile, selection);
	report->is_hoisted = g_new0(bool, profile_count(profile, TABLE_LOCATIONS) + 1);
	lines_leave_out_hoisted(profile, report->is_hoisted);
	overview_init(&report->overview, profile, selection);
	report->scope = selection_scope(selection);
	report->site_callers = group_site_callers(profile);
	if (!report->is_partial ||
	    (report->overview.threads->len &&
	     number_list_starts_below(selection->ranks, run_of(profile)->ranks)))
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
	g_free(report->scope);
	g_free(report->is_hoisted);
	g_hash_table_unref(report->site_callers);
}

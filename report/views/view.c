#include "report/views/view.h"

#include "analysis/summaries/summarize.h"

json_t *view_records(const struct report *report, const struct table_view *view)
{
	if (view->make_records)
		return view->make_records(report);
	g_autoptr(GPtrArray) rows = rows_of_view(report->profile, view->rows);
	return records_of_rows(report, rows, view->keys);
}

void view_visit_records(const struct report *report, const struct table_view *view,
			const json_t *records, record_visitor *visit, void *data)
{
	if (view->visit_records) {
		view->visit_records(report, visit, data);
		return;
	}
	g_autoptr(json_t) all =
		records ? json_incref((json_t *)records) : view_records(report, view);
	for (size_t i = 0; i < json_array_size(all); i++)
		visit(data, json_array_get(all, i));
}

void view_print_first(FILE *out, const struct report *report, const struct table_view *view,
		      const json_t *records, int top)
{
	size_t left_out = json_array_size(records) - MIN(json_array_size(records), (size_t)top);
	g_autoptr(json_t) shown = view->arrange ? view->arrange(report, records, top, &left_out)
						: records_first(records, top);
	table_print(out, report, &view->layout, shown);
	print_how_many_more(out, left_out);
	if (run_of(report->profile)->counting && !view->has_no_rates &&
	    view->layout.counts != NO_COUNTS)
		notes_print_about_rates(out, report->profile, view->about_rates);
}

void view_print(FILE *out, const struct report *report, const struct table_view *view,
		const json_t *records, int top)
{
	bool is_empty = !json_array_size(records);
	if (is_empty && view->when_empty)
		text_paragraph(out, "", "%s", view->when_empty);
	if (!is_empty && view->is_of_whole_run && report->scope)
		text_paragraph(out, "", "This view is of the whole run, and not only %s.",
			       report->scope);
	if (view->print && !(is_empty && view->when_empty))
		view->print(out, report, records, top_or(top, view->default_top));
	else if (!is_empty)
		view_print_first(out, report, view, records, top_or(top, view->default_top));
	if (view->print_notes)
		view->print_notes(out, report, is_empty);
}

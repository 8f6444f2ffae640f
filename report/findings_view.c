#include "report/findings_view.h"

#include "aggregate/findings/findings.h"
#include "aggregate/wording.h"
#include "report/text.h"
#include "report/wait_views.h"

#include <string.h>

static json_t *finding_record(const struct report *report, const struct finding *finding)
{
	const struct profile *profile = report->profile;
	const char *advice = finding->advice ? finding->advice : finding->property->advice;
	g_autofree char *message =
		finding->why ? g_strjoin(" ", finding->what, finding->why, advice, NULL)
			     : g_strjoin(" ", finding->what, advice, NULL);
	g_autofree char *path = context_call_path(profile, finding->context, 8);
	bool has_line = finding->file != NONE;
	json_t *record = json_pack(
		"{ss sf sf sb sf so so so so so so so so so so so}", "property",
		finding->property->name, "severity_pct", report_percent(report, finding->seconds),
		"severity_s", finding->seconds, "estimated", finding->is_estimate, "confidence",
		finding->confidence, "message", json_text(message), "what",
		json_text(finding->what), "why", json_text(finding->why), "advice",
		json_text(advice), "function",
		json_text(finding->function == NONE
				  ? NULL
				  : function_at(profile, finding->function)->name),
		"file", json_text(has_line ? source_file_at(profile, finding->file)->path : NULL),
		"line", has_line ? json_integer(finding->line) : json_null(), "end_line",
		has_line && finding->end_line ? json_integer(finding->end_line) : json_null(),
		"path", json_text(*path ? path : NULL), "sporadic",
		finding->is_sporadic == NONE ? json_null() : json_boolean(finding->is_sporadic),
		"cause_rank",
		finding->cause_rank == NONE ? json_null() : json_integer(finding->cause_rank));
	record_add_cause_place(record, profile, finding->cause_frame);
	return record;
}

json_t *records_of_findings(const struct report *report)
{
	g_autoptr(GArray) findings = findings_find(report->profile, &report->overview);
	json_t *records = json_array();
	for (guint i = 0; i < findings->len; i++)
		json_array_append_new(
			records,
			finding_record(report, &g_array_index(findings, struct finding, i)));
	return records;
}

void findings_print(FILE *out, const struct report *report G_GNUC_UNUSED, const json_t *records,
		    int top)
{
	for (size_t i = 0; i < MIN(json_array_size(records), (size_t)top); i++) {
		const json_t *record = json_array_get(records, i);
		g_autofree char *share =
			g_strdup_printf("%s%.0f%%", record_has(record, "estimated") ? "~" : "",
					record_number(record, "severity_pct"));
		g_autofree char *prefix = g_strdup_printf("%zu. %3s  ", i + 1, share),
				*indent = g_strnfill(strlen(prefix), ' ');
		// The cause starts a line of its own.
		text_paragraph(out, prefix, "%s",
			       record_text(record, record_has(record, "why") ? "what" : "message"));
		if (record_has(record, "why"))
			text_paragraph(out, indent, "%s %s", record_text(record, "why"),
				       record_text(record, "advice"));
	}
	if (json_array_size(records) > (size_t)top)
		fprintf(out, "%zu more; --view findings --top 0 shows all.\n",
			json_array_size(records) - top);
}

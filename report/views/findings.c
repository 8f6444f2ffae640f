// The findings, as records and as the numbered list that opens the summary.
#include "analysis/findings/findings.h"
#include "report/views/view.h"

#include <string.h>

static json_t *finding_record(const struct report *report, const struct finding *finding)
{
	const struct profile *profile = report->profile;
	const char *advice = finding->advice ? finding->advice : finding->property->advice;
	g_autofree char *message =
		finding->why ? g_strjoin(" ", finding->what, finding->why, advice, NULL)
			     : g_strjoin(" ", finding->what, advice, NULL);
	bool has_line = finding->file != NONE;
	json_t *record = json_pack(
		"{ss sf sf sb sf so so so so so so so so so so so}", "property",
		finding->property->name, "severity_pct", report_percent(report, finding->seconds),
		"severity_s", finding->seconds, "estimated", finding->is_estimate, "confidence",
		finding->confidence, "message", json_text(message), "what",
		json_text(finding->what), "why", json_text(finding->why), "advice",
		json_text(advice), "function", json_function(profile, finding->function), "file",
		json_file(profile, finding->file), "line", json_line(finding->file, finding->line),
		"end_line",
		has_line && finding->end_line ? json_integer(finding->end_line) : json_null(),
		"path", json_call_path(profile, finding->context), "sporadic",
		finding->is_sporadic == NONE ? json_null() : json_boolean(finding->is_sporadic),
		"cause_rank", json_number_or_none(finding->cause_rank));
	json_object_set_new(record, "bound", json_text(finding->bound));
	record_add_cause_place(record, profile, finding->cause_frame);
	bool is_in_mpi = finding->function != NONE &&
			 function_at(profile, finding->function)->kind == FUNCTION_MPI;
	record_extend(record, json_pack("{ss sb}", "_topic", finding->property->topic, "_in_mpi",
					is_in_mpi));
	return record;
}

static json_t *records_of_findings(const struct report *report)
{
	g_autoptr(GArray) findings = findings_find(report->profile, &report->overview);
	json_t *records = json_array();
	for (guint i = 0; i < findings->len; i++)
		json_array_append_new(
			records,
			finding_record(report, &g_array_index(findings, struct finding, i)));
	return records;
}

static char *share_of(const json_t *record)
{
	return g_strdup_printf("%s%.0f%%", record_has(record, "estimated") ? "~" : "",
			       record_number(record, "severity_pct"));
}

// What does not fit one line breaks before the cause, or else before the advice.
static void print_finding(FILE *out, const char *prefix, const json_t *record)
{
	g_autofree char *indent = g_strnfill(strlen(prefix), ' '),
			*message = text_printable(record_text(record, "message")),
			*what = text_printable(record_text(record, "what"));
	int room = paragraph_width(out) - (int)strlen(prefix);
	bool has_why = record_has(record, "why");
	if (!has_why && (text_width(message) <= room || text_width(what) > room)) {
		text_paragraph(out, prefix, "%s", message);
		return;
	}
	text_paragraph(out, prefix, "%s", what);
	text_paragraph(out, indent, "%s%s%s", has_why ? record_text(record, "why") : "",
		       has_why ? " " : "", record_text(record, "advice"));
}

static void findings_print(FILE *out, const struct report *report G_GNUC_UNUSED,
			   const json_t *records, int top)
{
	size_t count = MIN(json_array_size(records), (size_t)top);
	int width = 3;
	for (size_t i = 0; i < count; i++) {
		g_autofree char *share = share_of(json_array_get(records, i));
		width = MAX(width, (int)strlen(share));
	}
	for (size_t i = 0; i < count; i++) {
		g_autofree char *share = share_of(json_array_get(records, i));
		g_autofree char *prefix =
			g_strdup_printf("%*zu. %*s  ", count > 9 ? 2 : 1, i + 1, width, share);
		print_finding(out, prefix, json_array_get(records, i));
	}
	if (json_array_size(records) > (size_t)top)
		fprintf(out, "%zu more; --view findings --top 0 shows all.\n",
			json_array_size(records) - top);
}

const struct table_view findings_view = {
	"findings", .default_top = 20, .make_records = records_of_findings,
	.when_empty = "Nothing was found that could win back 2% of the time.",
	.print = findings_print};

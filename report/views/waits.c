// Who waited for whom in MPI, and why.
#include "analysis/wait_split.h"
#include "analysis/wording.h"
#include "report/views/mpi_notes.h"
#include "report/views/view.h"

static json_t *wait_record(const struct report *report, const struct wait_row *wait)
{
	static const char *const kinds[] = {
		"late_sender",  "late_receiver",  "wait_at_collective", "late_broadcast",
		"early_reduce", "wait_for_epoch", "wait_for_lock",      "wait_for_progress"};
	static const char *const activities[] = {"running", "kernel", "lost_cpu", "blocked"};
	const struct profile *profile = report->profile;
	json_t *record = record_of_row(report, row_at(report->profile, wait->site),
				       "call=name caller file line");
	record_extend(
		record,
		json_pack(
			"{so ss sf sf sb sb sI sf si si sf so si so so}", "path",
			json_call_path(profile, wait->context), "kind", kinds[wait->kind], "wait_s",
			wait->seconds, "wait_pct", report_percent(report, wait->seconds),
			"wait_estimated", wait_is_estimated(wait->estimated_s, wait->seconds),
			"sporadic", wait->is_sporadic, "calls",
			(json_int_t)CLAMP(wait->calls, 0, 0x1p62), "between_polls_s",
			wait->between_polls_s, "ranks", wait->ranks, "rank", wait->rank, "rank_s",
			wait->rank_s, "cause_rank", json_number_or_none(wait->cause.rank),
			"cause_ranks", wait->cause_ranks, "via_rank",
			json_number_or_none(wait->cause.via_rank), "cause",
			json_text(wait->cause.activity < 0 || wait->cause.activity >= RAW_ACTIVITIES
					  ? NULL
					  : activities[wait->cause.activity])));
	record_add_cause_place(record, profile, wait->cause.frame);
	json_object_set_new(record, "why", json_taken(cause_in_words(profile, wait)));
	record_add_user_place(record, profile, wait->context);
	json_object_set_new(record, "_callers", json_callers(profile, wait->context));
	return record;
}

static int by_seconds(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
	return descending((*(struct wait_row *const *)a)->seconds,
			  (*(struct wait_row *const *)b)->seconds);
}

static json_t *records_of_waits(const struct report *report)
{
	g_autoptr(GPtrArray) waits = sorted_items(report->profile, TABLE_WAITS, by_seconds);
	json_t *records = json_array();
	for (guint i = 0; i < waits->len; i++)
		json_array_append_new(records, wait_record(report, waits->pdata[i]));
	return records;
}

static char *format_waiter(const json_t *record, const json_t *value)
{
	double others = record_number(record, "ranks") - 1;
	return others > 0 ? g_strdup_printf("%.0f +%.0f", json_number_value(value), others)
			  : format_number(record, value);
}

static struct label wait_label(const json_t *record)
{
	if (!record_has(record, "call"))
		return (struct label){.indent = 2, .name = g_strdup(record_text(record, "why"))};
	struct label label = call_label(record);
	g_autofree char *kind = g_strdelimit(g_strdup(record_text(record, "kind")), "_", ' '),
			*call = label.name;
	label.name = g_strdup_printf("%s, %s%s", call,
				     record_has(record, "sporadic") ? "sporadic " : "", kind);
	const char *caller =
		json_string_value(json_array_get(json_object_get(record, "_callers"), 0));
	label.remark = caller ? g_strconcat("<- ", caller, NULL) : NULL;
	return label;
}

static void waits_print(FILE *out, const struct report *report, const json_t *records, int top)
{
	if (!json_array_size(records))
		return;
	g_autoptr(json_t) shown = json_array();
	size_t count = MIN(json_array_size(records), (size_t)top);
	bool has_estimates = false;
	// Tiny waits are jitter, and are shown only with --top 0.
	while (count > 1 && top != INT_MAX &&
	       record_number(json_array_get(records, count - 1), "wait_pct") < LEAST_PERCENT)
		count--;
	for (size_t i = 0; i < count; i++) {
		json_t *record = json_array_get(records, i);
		json_array_append(shown, record);
		has_estimates |= record_has(record, "wait_estimated");
		if (record_has(record, "why"))
			json_array_append_new(
				shown, json_pack("{sO}", "why", json_object_get(record, "why")));
	}
	table_print(out, report, &waits_view.layout, shown);
	print_how_many_more(out, json_array_size(records) - count);
	if (has_estimates)
		text_paragraph(out, "",
			       "~ estimated from a sample of the calls, or between hosts' clocks.");
}

const struct table_view waits_view = {
	"waits",
	.default_top = 15,
	.make_records = records_of_waits,
	.layout = {COLUMNS({"Wait", "wait_pct", format_percent, ALWAYS}, COL_AS(wait_s, "Seconds"),
			   COL(calls), {"Rank", "rank", format_waiter, ALWAYS}),
		   "Call, kind of wait and site; cause", wait_label, NO_COUNTS},
	.page_columns = COLUMNS(COL(calls)),
	.print = waits_print,
	.print_notes = print_notes_on_waits};

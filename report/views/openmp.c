// OpenMP's constructs, those that lose most time first.
#include "profile/construct_values.h"
#include "report/views/view.h"

#include <math.h>
#include <string.h>

static json_t *construct_record(const struct report *report, const struct construct_row *row)
{
	const struct profile *profile = report->profile;
	bool is_timed = row->kind < RAW_OMP_IDLE;
	double lost_s = construct_lost_s(row);
	json_t *record = json_pack(
		"{ss so so so so so sf sf sf so sf sf sf sf so so s[]}", "construct",
		construct_name(row->kind), "function", json_function(profile, row->function),
		"file", json_file(profile, row->file), "line", json_line(row->file, row->line),
		"address", json_location(profile, row->location), "count",
		is_timed ? json_whole(row->count) : json_null(), "time_s", row->time_s, "wait_s",
		lost_s, "wait_pct", report_percent(report, lost_s), "work_s",
		json_positive(row->work_s), "imbalance_s", row->imbalance_s, "synchronisation_s",
		row->synchronisation_s, "limited_s", row->limited_s, "management_s",
		row->management_s, "caused_s",
		json_measured(construct_is_mutex(row->kind) ? row->caused_s : NAN), "path",
		json_call_path(profile, row->context), "threads");
	record_add_cause_place(record, profile, row->holder);
	return record;
}

static int by_loss(const void *a, const void *b)
{
	const json_t *left = *(json_t *const *)a, *right = *(json_t *const *)b;
	int order = descending(record_number(left, "wait_s"), record_number(right, "wait_s"));
	return order ? order
		     : descending(record_number(left, "time_s"), record_number(right, "time_s"));
}

static json_t *records_of_openmp(const struct report *report)
{
	const struct profile *profile = report->profile;
	g_autoptr(GPtrArray) all = g_ptr_array_new();
	for (int id = 0; id < profile_count(profile, TABLE_CONSTRUCTS); id++)
		g_ptr_array_add(all, construct_record(report, construct_row_at(profile, id)));
	for (int id = 0; id < profile_count(profile, TABLE_CONSTRUCT_THREADS); id++) {
		const struct construct_thread *share = construct_thread_at(profile, id);
		json_t *record = all->pdata[share->construct];
		json_array_append_new(
			json_object_get(record, "threads"),
			json_pack("{si so sf}", "thread", share->number, "work_s",
				  json_measured(record_has(record, "work_s") ? share->work_s : NAN),
				  "wait_s", share->wait_s));
	}
	g_ptr_array_sort(all, by_loss);
	json_t *records = json_array();
	for (guint i = 0; i < all->len; i++)
		json_array_append_new(records, all->pdata[i]);
	return records;
}

static const struct overhead {
	const char *key, *name;
} overheads[] = {{"imbalance_s", "imbalance"},
		 {"synchronisation_s", "synchronisation"},
		 {"limited_s", "limited parallelism"},
		 {"management_s", "management"}};

static char *format_class(const json_t *record, const json_t *value)
{
	const struct overhead *most = overheads;
	for (size_t i = 1; i < G_N_ELEMENTS(overheads); i++)
		if (record_number(record, overheads[i].key) > record_number(record, most->key))
			most = &overheads[i];
	return g_strndup(most->name, json_number_value(value) > 0 ? strcspn(most->name, " ") : 0);
}

static struct label construct_label(const json_t *record)
{
	if (!record_has(record, "construct"))
		return (struct label){2, .name = g_strdup(record_text(record, "note"))};
	struct label label = site_label(record, record_text(record, "construct"),
					record_text(record, "function"));
	// The name of a function without a symbol ends in the address already.
	if (!record_has(record, "file") && label.place && label.remark &&
	    g_str_has_suffix(label.place, label.remark))
		g_clear_pointer(&label.remark, g_free);
	return label;
}

static void append_thread(json_t *shown, const json_t *thread, const char *remark)
{
	g_autofree char *note =
		g_strdup_printf("thread %.0f%s", record_number(thread, "thread"), remark);
	json_array_append_new(shown,
			      json_pack("{sO sO ss}", "wait_s", json_object_get(thread, "wait_s"),
					"work_s", json_object_get(thread, "work_s"), "note", note));
}

// The construct's threads; of a large team, only the two that wait least and most.
static void append_details(json_t *shown, const json_t *record, size_t most_threads)
{
	const json_t *threads = json_object_get(record, "threads");
	const json_t *least = json_array_get(threads, 0), *most = least;
	size_t count = json_array_size(threads);
	for (size_t i = 0; count > 1 && i < count; i++) {
		const json_t *thread = json_array_get(threads, i);
		if (record_number(thread, "wait_s") < record_number(least, "wait_s"))
			least = thread;
		if (record_number(thread, "wait_s") > record_number(most, "wait_s"))
			most = thread;
		if (count <= most_threads)
			append_thread(shown, thread, "");
	}
	if (count > most_threads) {
		append_thread(shown, least, ", which waits least");
		append_thread(shown, most, ", which waits most");
	}
	if (!record_has(record, "cause_file"))
		return;
	g_autofree char *file = g_path_get_basename(record_text(record, "cause_file"));
	g_autofree char *note = g_strdup_printf("mostly held from %s:%.0f", file,
						record_number(record, "cause_line"));
	json_array_append_new(shown, json_pack("{so}", "note", json_text(note)));
}

static void print_openmp(FILE *out, const struct report *report, const json_t *records, int top)
{
	view_print_first(out, report, &openmp_view, records, top);
	g_autoptr(GString) line = g_string_new("Lost to");
	for (size_t i = 0; i < G_N_ELEMENTS(overheads); i++) {
		double seconds = 0;
		for (size_t j = 0; j < json_array_size(records); j++)
			seconds += record_number(json_array_get(records, j), overheads[i].key);
		g_string_append_printf(line, "%s %s %.1f%%", i ? "," : "", overheads[i].name,
				       report_percent(report, seconds));
	}
	text_paragraph(out, "", "%s.", line->str);
}

static json_t *arrange_openmp(const struct report *report G_GNUC_UNUSED, const json_t *records,
			      int top, size_t *left_out G_GNUC_UNUSED)
{
	enum {
		MOST_THREADS = 4,
		DETAILED_PERCENT = 1 // a construct that loses this much has its threads listed
	};
	size_t count = MIN(json_array_size(records), (size_t)top);
	json_t *shown = json_array();
	for (size_t i = 0; i < count; i++) {
		json_t *record = json_array_get(records, i);
		json_array_append(shown, record);
		if (top == INT_MAX || record_number(record, "wait_pct") >= DETAILED_PERCENT)
			append_details(shown, record, top == INT_MAX ? SIZE_MAX : MOST_THREADS);
	}
	return shown;
}

static void print_leading(FILE *out, const struct report *report)
{
	g_autoptr(json_t) records = records_of_openmp(report);
	size_t count = 0;
	while (count < MOST_LEADING_ROWS &&
	       record_number(json_array_get(records, count), "wait_pct") >= LEAST_LEADING_PERCENT)
		count++;
	g_autoptr(json_t) shown = records_first(records, count);
	table_print_first(out, report, &openmp_view.layout, shown, INT_MAX);
}

const struct table_view openmp_view = {
	"openmp",
	.default_top = 20,
	.make_records = records_of_openmp,
	.layout = {COLUMNS({"Lost", "wait_pct", format_percent, ALWAYS}, COL(wait_s), COL(work_s),
			   COL(count), {"Mostly", "wait_pct", format_class, ALWAYS}),
		   "OpenMP construct", construct_label, NO_COUNTS},
	.when_empty = "No OpenMP constructs were timed.",
	.page_columns = COLUMNS(COL(work_s), COL(count), COL(imbalance_s), COL(synchronisation_s),
				COL(limited_s), COL(management_s)),
	.arrange = arrange_openmp,
	.print = print_openmp,
	.print_leading = print_leading};
